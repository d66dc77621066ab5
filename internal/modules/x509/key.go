package x509

import (
	"cmp"
	"context"
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha1"
	"crypto/x509"
	"encoding/asn1"
	"encoding/pem"
	"errors"
	"fmt"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

func parseKey(der []byte) (crypto.Signer, error) {
	if key, err := x509.ParsePKCS1PrivateKey(der); err == nil {
		return key, nil
	}
	if key, err := x509.ParseECPrivateKey(der); err == nil {
		return key, nil
	}
	key, _ := x509.ParsePKCS8PrivateKey(der)
	if signer, ok := key.(crypto.Signer); ok {
		return signer, nil
	}
	return nil, errors.New("it is no RSA, EC or Ed25519 key in a form that Brine reads")
}

func openKey(block *pem.Block, passphrase module.Secret) (key crypto.Signer, encrypted bool, err error) {
	var sealed sealedKey
	var plain []byte
	_, notSealed := asn1.Unmarshal(block.Bytes, &sealed)
	switch {
	case notSealed != nil && block.Headers["DEK-Info"] == "":
		key, err = parseKey(block.Bytes)
		return key, false, err
	case passphrase == "":
		return nil, true, errEncrypted
	case notSealed == nil:
		if plain, err = sealed.unseal(string(passphrase)); err != nil {
			return nil, true, err
		}
	default:
		plain, _ = x509.DecryptPEMBlock(block, []byte(passphrase)) //nolint:staticcheck // Salt's older module wrote such keys
	}
	if key, err = parseKey(plain); err != nil {
		err = errPassphrase
	}
	return key, true, err
}

func (m material) privateKey(h *host.Reader, passphrase module.Secret) (crypto.Signer, error) {
	block, err := m.find(h, keyLabel)
	if err != nil {
		return nil, err
	}
	key, _, err := openKey(block, passphrase)
	return key, m.unreadable(keyLabel, err)
}

// publicKey reads a public key, or takes that of a certificate, a request or a private key.
func (m material) publicKey(h *host.Reader, passphrase module.Secret) (crypto.PublicKey, error) {
	if block, err := m.find(h, publicLabel); err == nil {
		if key, err := x509.ParsePKIXPublicKey(block.Bytes); err == nil {
			return key, nil
		}
	}
	if certificate, err := m.certificate(h); err == nil {
		return certificate.PublicKey, nil
	}
	if request, err := m.request(h); err == nil {
		return request.PublicKey, nil
	}
	key, err := m.privateKey(h, passphrase)
	if err != nil {
		return nil, err
	}
	return key.Public(), nil
}

func sameKey(a, b crypto.PublicKey) bool {
	key, ok := a.(interface{ Equal(crypto.PublicKey) bool })
	return ok && key.Equal(b)
}

// kindOf returns a key's algorithm, and its size if that can vary.
func kindOf(key crypto.PublicKey) (algorithm string, size value.Value) {
	switch key := key.(type) {
	case *rsa.PublicKey:
		return "rsa", value.Int(key.N.BitLen())
	case *ecdsa.PublicKey:
		return "ec", value.Int(key.Params().BitSize)
	case ed25519.PublicKey:
		return "ed25519", value.None
	}
	return "unknown", value.None
}

// keyID is the SHA-1 of a key's bits, as in RFC 5280.
func keyID(key crypto.PublicKey) []byte {
	var info struct {
		Algorithm asn1.RawValue
		Bits      asn1.BitString
	}
	der, _ := x509.MarshalPKIXPublicKey(key) // Signing reports a key that is of no known kind.
	_, _ = asn1.Unmarshal(der, &info)
	sum := sha1.Sum(info.Bits.Bytes)
	return sum[:]
}

// signatureFor chooses the algorithm with which a key signs.
func signatureFor(key crypto.PublicKey, digest string) (x509.SignatureAlgorithm, error) {
	kind, _ := kindOf(key)
	algorithm, ok := map[string]x509.SignatureAlgorithm{
		"rsa sha256": x509.SHA256WithRSA, "rsa sha384": x509.SHA384WithRSA, "rsa sha512": x509.SHA512WithRSA,
		"ec sha256": x509.ECDSAWithSHA256, "ec sha384": x509.ECDSAWithSHA384, "ec sha512": x509.ECDSAWithSHA512,
	}[kind+" "+strings.ToLower(cmp.Or(digest, "sha256"))]
	if kind == "ed25519" {
		return x509.PureEd25519, nil
	} else if !ok {
		return 0, fmt.Errorf("Brine signs with sha256, sha384 or sha512, not %s", digest)
	}
	return algorithm, nil
}

type keyOptions struct {
	Algorithm  string        `arg:"algo" default:"rsa" doc:"rsa, ec or ed25519."`
	Size       int           `arg:"keysize,alias=bits" doc:"Its size in bits. The default is 2048 for rsa and 256 for ec."`
	Passphrase module.Secret `arg:"passphrase" doc:"Encrypt it with this."`
	format
	_ struct{} `arg:"cipher,inert"`
	_ struct{} `arg:"verbose,inert"`
}

const minRSASize, maxRSASize = 1024, 16384

func (o keyOptions) size() int {
	return cmp.Or(o.Size, map[string]int{"rsa": 2048, "ec": 256}[o.Algorithm])
}

// generator checks the options, and returns what makes such a key.
func (o keyOptions) generator() (func() (crypto.Signer, error), error) {
	curve := map[int]elliptic.Curve{256: elliptic.P256(), 384: elliptic.P384(), 521: elliptic.P521()}[o.size()]
	switch {
	case o.Algorithm == "rsa" && o.size() >= minRSASize && o.size() <= maxRSASize:
		return func() (crypto.Signer, error) { return rsa.GenerateKey(rand.Reader, o.size()) }, nil
	case o.Algorithm == "ec" && curve != nil:
		return func() (crypto.Signer, error) { return ecdsa.GenerateKey(curve, rand.Reader) }, nil
	case o.Algorithm == "ed25519" && o.Size == 0:
		return func() (crypto.Signer, error) {
			_, key, err := ed25519.GenerateKey(rand.Reader)
			return key, err
		}, nil
	}
	return nil, fmt.Errorf("Brine makes no %s key of size %d; it makes rsa (%d to %d), ec (256, 384 or 521) and ed25519 (with no keysize)",
		o.Algorithm, o.size(), minRSASize, maxRSASize)
}

// content encodes key, or a new one if that is nil.
func (o keyOptions) content(key crypto.Signer) (string, error) {
	if key == nil {
		generate, err := o.generator()
		if err == nil {
			key, err = generate()
		}
		if err != nil {
			return "", err
		}
	}
	der, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil || o.Passphrase == "" {
		return o.encode(keyLabel, der), err
	}
	der, err = seal(der, string(o.Passphrase))
	return o.encode("ENCRYPTED "+keyLabel, der), err
}

type createKeyArgs struct {
	keyOptions
	delivery
}

func createKey(_ context.Context, _ *module.Env, w *host.Writer, a createKeyArgs) (value.Value, error) {
	content, err := a.content(nil)
	if err != nil {
		return nil, err
	}
	return a.deliver(w, a.format, "Private key", content)
}

type encodeKeyArgs struct {
	Key material `arg:"private_key,required" doc:"A path, PEM or base64."`
	format
	Passphrase module.Secret `arg:"passphrase" doc:"Encrypt it with this."`
	Current    module.Secret `arg:"private_key_passphrase" doc:"The passphrase that it has."`
	Raw        bool          `arg:"raw" doc:"Return bytes, not text or base64."`
}

func encodeKey(_ context.Context, env *module.Env, a encodeKeyArgs) (value.Value, error) {
	key, err := a.Key.privateKey(env.Host, a.Current)
	if err != nil {
		return nil, err
	}
	content, err := keyOptions{Passphrase: a.Passphrase, format: a.format}.content(key)
	return a.returned(content, a.Raw), err
}

type keyStateArgs struct {
	file
	keyOptions
	New       bool `arg:"new" doc:"Make a new key on every run. Use it with prereq."`
	Overwrite bool `arg:"overwrite" doc:"Replace a file that is no key, or that the passphrase does not open."`
}

func planKey(ctx context.Context, env *module.Env, a keyStateArgs) (module.Plan, error) {
	if _, err := a.generator(); err != nil {
		return module.Plan{}, err
	}
	// The older module left an existing key's mode alone, and a service may rely on that.
	if a.Mode == nil && (value.Truth(value.Traverse(env.Config.Get("features"), "x509_v2", ":")) || !env.Host.Exists(a.Name)) {
		a.Mode = new(host.Mode(0o400))
	}
	var kept crypto.Signer
	compare := func(changes *value.Dict) (err error) {
		kept, err = a.compare(env.Host, changes)
		return err
	}
	return a.plan(ctx, env, "private key", compare, func(*host.Writer, *value.Dict) (string, error) { return a.content(kept) })
}

// compare returns the file's key if that can stay.
func (a keyStateArgs) compare(h *host.Reader, changes *value.Dict) (key crypto.Signer, err error) {
	encrypted := false
	block, err := material(a.Name).find(h, keyLabel)
	if err == nil {
		key, encrypted, err = openKey(block, a.Passphrase)
	}
	switch {
	case err != nil && !a.New && !a.Overwrite:
		return nil, fmt.Errorf("The existing private key cannot be read: %w. Pass overwrite: true to force regeneration", err)
	case err != nil || a.New:
		changes.Set("replaced", value.Str(a.Name))
		return nil, nil //nolint:nilerr // it is to be replaced
	case !encrypted && a.Passphrase != "":
		changes.Set("passphrase", value.True)
	}
	a.drift(changes, block)
	switch algorithm, size := kindOf(key.Public()); {
	case algorithm != a.Algorithm:
		changes.Set("algo", value.Str(a.Algorithm))
	case size != value.None && size != value.Int(a.size()):
		changes.Set("keysize", value.Int(a.size()))
	default:
		return key, nil
	}
	return nil, nil
}
