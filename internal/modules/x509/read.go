package x509

import (
	"cmp"
	"context"
	"crypto"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"fmt"
	"math/big"
	"net"
	"strings"
	"time"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

func colonHex(data []byte) string { return strings.ReplaceAll(fmt.Sprintf("% X", data), " ", ":") }

func serialText(serial *big.Int) string { return cmp.Or(colonHex(serial.Bytes()), "00") }

func timeText(t time.Time) string { return t.UTC().Format(time.DateTime) }

func algorithmName(algorithm x509.SignatureAlgorithm) string {
	name := algorithm.String()
	if digest, ok := strings.CutSuffix(name, "-RSA"); ok {
		return strings.ToLower(digest) + "WithRSAEncryption"
	}
	return strings.NewReplacer("ECDSA-", "ecdsa-with-", "Ed25519", "ed25519").Replace(name)
}

func describeName(details *value.Dict, key string, der []byte) {
	sum := sha1.Sum(der)
	details.Update(value.DictOf(key, nameMapping(der), key+"_hash", colonHex([]byte{sum[3], sum[2], sum[1], sum[0]}), key+"_str", nameText(der)))
}

func generalNameTexts(names []asn1.RawValue) (texts []string) {
	for _, name := range names {
		switch name.Tag {
		case addressTag:
			texts = append(texts, "IP:"+net.IP(name.Bytes).String())
		case directoryTag:
			texts = append(texts, "dirName:"+nameText(name.Bytes))
		case dnsTag, emailTag, uriTag:
			texts = append(texts, map[int]string{dnsTag: "DNS:", emailTag: "mail:", uriTag: "URI:"}[name.Tag]+string(name.Bytes))
		default:
			texts = append(texts, colonHex(name.FullBytes))
		}
	}
	return texts
}

// decoded is the zero T for a malformed value.
func decoded[T any](e pkix.Extension) (content T) {
	_, _ = asn1.Unmarshal(e.Value, &content)
	return content
}

func describeExtension(e pkix.Extension) *value.Dict {
	switch extensionName(e) {
	case "basicConstraints":
		c := decoded[constraints](e)
		if c.PathLen < 0 {
			return value.DictOf("ca", c.IsCA, "pathlen", nil)
		}
		return value.DictOf("ca", c.IsCA, "pathlen", c.PathLen)
	case "keyUsage":
		usages, bits := value.NewDict(), decoded[asn1.BitString](e)
		for i, name := range strings.Fields(keyUsages) {
			usages.Set(name, value.Bool(bits.At(i) == 1))
		}
		return usages
	case "extendedKeyUsage":
		return value.DictOf("value", purposeNames(decoded[[]asn1.ObjectIdentifier](e)))
	case "subjectKeyIdentifier":
		return value.DictOf("value", colonHex(decoded[[]byte](e)))
	case "authorityKeyIdentifier":
		key := decoded[authorityKey](e)
		if key.Serial == nil {
			return value.DictOf("keyid", tool.OrNone(colonHex(key.ID)), "issuer", nil, "issuer_sn", nil)
		}
		return value.DictOf("keyid", tool.OrNone(colonHex(key.ID)), "issuer", generalNameTexts(key.Issuer), "issuer_sn", serialText(key.Serial))
	case "subjectAltName", "issuerAltName":
		return value.DictOf("value", generalNameTexts(decoded[[]asn1.RawValue](e)))
	case "cRLNumber", "inhibitAnyPolicy":
		return value.DictOf("value", value.FromBig(cmp.Or(decoded[*big.Int](e), new(big.Int))))
	case "CRLReason":
		if code, names := int(decoded[asn1.Enumerated](e)), strings.Fields(reasons); code >= 0 && code < len(names) {
			return value.DictOf("value", names[code])
		}
	}
	return value.DictOf("value", colonHex(e.Value))
}

func purposeNames(ids []asn1.ObjectIdentifier) []string {
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i] = id.String()
		for _, pair := range purposes {
			if pair[1] == names[i] {
				names[i] = pair[0]
			}
		}
	}
	return names
}

func describeExtensions(extensions []pkix.Extension) *value.Dict {
	all := value.NewDict()
	for _, e := range extensions {
		details := value.DictOf("critical", e.Critical)
		details.Update(describeExtension(e))
		all.Set(extensionName(e), details)
	}
	return all
}

func publicPEM(key crypto.PublicKey) (string, error) {
	der, err := x509.MarshalPKIXPublicKey(key)
	return format{}.encode(publicLabel, der), err
}

type sourceArgs struct {
	Source material `arg:"certificate,required,alias=csr,alias=crl" doc:"A path, PEM or base64."`
}

func readCertificate(_ context.Context, env *module.Env, a sourceArgs) (*value.Dict, error) {
	c, err := a.Source.certificate(env.Host)
	if err != nil {
		return nil, err
	}
	kind, size := kindOf(c.PublicKey)
	public, err := publicPEM(c.PublicKey)
	byMD5 := md5.Sum(c.Raw)
	bySHA1 := sha1.Sum(c.Raw)
	bySHA256 := sha256.Sum256(c.Raw)
	details := value.DictOf("version", c.Version, "key_size", size, "key_type", kind, "serial_number", serialText(c.SerialNumber),
		"fingerprints", value.DictOf("sha1", colonHex(bySHA1[:]), "sha256", colonHex(bySHA256[:]), "md5", colonHex(byMD5[:])))
	describeName(details, "subject", c.RawSubject)
	describeName(details, "issuer", c.RawIssuer)
	details.Update(value.DictOf("not_before", timeText(c.NotBefore), "not_after", timeText(c.NotAfter), "public_key", public,
		"extensions", describeExtensions(c.Extensions), "signature_algorithm", algorithmName(c.SignatureAlgorithm)))
	return details, err
}

func readCertificates(ctx context.Context, env *module.Env, a globArgs) (map[string]*value.Dict, error) {
	return readEach(env.Host, a.Pattern, func(m material) (*value.Dict, error) { return readCertificate(ctx, env, sourceArgs{m}) }), nil
}

func readRequest(_ context.Context, env *module.Env, a sourceArgs) (*value.Dict, error) {
	request, err := a.Source.request(env.Host)
	if err != nil {
		return nil, err
	}
	kind, size := kindOf(request.PublicKey)
	details := value.DictOf("key_size", size, "key_type", kind)
	describeName(details, "subject", request.RawSubject)
	details.Update(value.DictOf("public_key_hash", colonHex(keyID(request.PublicKey)), "extensions", describeExtensions(request.Extensions)))
	return details, nil
}

func readList(_ context.Context, env *module.Env, a sourceArgs) (*value.Dict, error) {
	list, err := a.Source.list(env.Host)
	if err != nil {
		return nil, err
	}
	revoked := value.NewDict()
	for _, e := range list.RevokedCertificateEntries {
		revoked.Set(strings.ReplaceAll(serialText(e.SerialNumber), ":", ""),
			value.DictOf("revocation_date", timeText(e.RevocationTime), "extensions", describeExtensions(e.Extensions)))
	}
	return value.DictOf("issuer", nameMapping(list.RawIssuer), "last_update", timeText(list.ThisUpdate), "next_update", timeText(list.NextUpdate),
		"revoked_certificates", revoked, "extensions", describeExtensions(list.Extensions), "signature_algorithm", algorithmName(list.SignatureAlgorithm)), nil
}

type expiryArgs struct {
	sourceArgs
	Days int `arg:"days" doc:"How many days to look ahead."`
}

func expires(_ context.Context, env *module.Env, a expiryArgs) (bool, error) {
	c, err := a.Source.certificate(env.Host)
	return err == nil && !c.NotAfter.After(inDays(a.Days)), err
}

func expiryReport(key string) func(context.Context, *module.Env, expiryArgs) (*value.Dict, error) {
	return func(_ context.Context, env *module.Env, a expiryArgs) (*value.Dict, error) {
		c, err := a.Source.certificate(env.Host)
		if err != nil {
			return nil, err
		}
		report := value.NewDict()
		if key == "will_expire" {
			report.Set("check_days", value.Int(a.Days))
		}
		if a.Source.isPath() {
			report.Set("path", value.Str(a.Source))
		}
		if c.Subject.CommonName != "" {
			report.Set("cn", value.Str(c.Subject.CommonName))
		}
		report.Set(key, value.Bool(!c.NotAfter.After(inDays(a.Days))))
		return report, nil
	}
}

type keyArgs struct {
	Key        material      `arg:"key,required,alias=private_key" doc:"A path, PEM or base64."`
	Passphrase module.Secret `arg:"passphrase" doc:"A private key's passphrase."`
	_          struct{}      `arg:"asObj,unsupported"`
}

func privateKeySize(_ context.Context, env *module.Env, a keyArgs) (value.Value, error) {
	key, err := a.Key.publicKey(env.Host, a.Passphrase)
	_, size := kindOf(key)
	return size, err
}

func publicKeyText(_ context.Context, env *module.Env, a keyArgs) (string, error) {
	key, err := a.Key.publicKey(env.Host, a.Passphrase)
	if err != nil {
		return "", err
	}
	return publicPEM(key)
}

type pairArgs struct {
	Private    material      `arg:"private_key,required" doc:"The private key."`
	Public     material      `arg:"public_key,required" doc:"A public key, a certificate or a request."`
	Passphrase module.Secret `arg:"passphrase" doc:"The private key's passphrase."`
}

func verifyPrivateKey(_ context.Context, env *module.Env, a pairArgs) (bool, error) {
	private, err := a.Private.privateKey(env.Host, a.Passphrase)
	if err != nil {
		return false, err
	}
	public, err := a.Public.publicKey(env.Host, "")
	return sameKey(private.Public(), public), err
}

type signatureArgs struct {
	sourceArgs
	Key        material      `arg:"signing_pub_key,alias=cert" doc:"The signer's key or certificate. A certificate's default is itself."`
	Passphrase module.Secret `arg:"signing_pub_key_passphrase" doc:"A private key's passphrase."`
}

func verifySignature(_ context.Context, env *module.Env, a signatureArgs) (bool, error) {
	c, err := a.Source.certificate(env.Host)
	if err != nil {
		return false, err
	}
	key, err := cmp.Or(a.Key, a.Source).publicKey(env.Host, a.Passphrase)
	return err == nil && isSignedBy(c, key), err
}

func verifyList(_ context.Context, env *module.Env, a signatureArgs) (bool, error) {
	list, err := a.Source.list(env.Host)
	if err != nil {
		return false, err
	}
	key, err := a.Key.publicKey(env.Host, a.Passphrase)
	signed := &x509.Certificate{SignatureAlgorithm: list.SignatureAlgorithm, RawTBSCertificate: list.RawTBSRevocationList, Signature: list.Signature}
	return err == nil && isSignedBy(signed, key), err
}
