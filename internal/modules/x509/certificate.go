package x509

import (
	"bytes"
	"cmp"
	"context"
	"crypto"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// profile is what certificates and requests share.
type profile struct {
	PrivateKey material      `arg:"private_key" doc:"The subject's private key."`
	Passphrase module.Secret `arg:"private_key_passphrase,alias=public_key_passphrase" doc:"That key's passphrase."`
	Digest     string        `arg:"digest,alias=algorithm" default:"sha256" doc:"sha256, sha384 or sha512."`
	Subject    value.Value   `arg:"subject" doc:"The subject: RFC 4514 text, a list or a mapping, in place of CN and the like."`
	_          struct{}      `arg:"version,inert"`
	Fields     *value.Dict   `arg:"**kwargs" doc:"The subject's attributes, such as CN and O, and extensions, such as subjectAltName."`
}

// check refuses a field that would be left out in silence.
func (p profile) check() error {
	for name := range p.Fields.Named() {
		_, isAttribute := attributeCalled(name)
		if _, isExtension := extensionCalled(name); !isAttribute && !isExtension {
			return fmt.Errorf("'%s' is no argument, attribute of a name or extension that Brine supports", name)
		}
	}
	return nil
}

func (p profile) name() ([]byte, error) {
	if value.Truth(p.Subject) {
		return encodeName(p.Subject)
	}
	return encodeName(p.Fields)
}

type signer struct {
	SigningKey        material      `arg:"signing_private_key,required" doc:"The key that signs."`
	SigningPassphrase module.Secret `arg:"signing_private_key_passphrase" doc:"That key's passphrase."`
	SigningCert       material      `arg:"signing_cert" doc:"That key's certificate. Without one, a certificate signs itself."`
}

// authority is a signer, loaded.
type authority struct {
	key         crypto.Signer
	certificate *x509.Certificate
	algorithm   x509.SignatureAlgorithm
}

func (s signer) load(h *host.Reader, digest string) (a authority, err error) {
	if a.key, err = s.SigningKey.privateKey(h, s.SigningPassphrase); err != nil {
		return a, err
	}
	a.certificate = &x509.Certificate{PublicKey: a.key.Public()}
	if s.SigningCert != "" {
		if a.certificate, err = s.SigningCert.certificate(h); err != nil {
			return a, err
		}
	}
	if !sameKey(a.key.Public(), a.certificate.PublicKey) {
		return a, errors.New("Signing private key does not match the certificate's public key")
	}
	a.algorithm, err = signatureFor(a.key, digest)
	return a, err
}

// order is a certificate to be made, after the signing policy has had its say.
type order struct {
	signer
	profile
	PublicKey material    `arg:"public_key"`
	Request   material    `arg:"csr"`
	Serial    value.Value `arg:"serial_number"`
	NotBefore string      `arg:"not_before"`
	NotAfter  string      `arg:"not_after"`
	DaysValid int         `arg:"days_valid" default:"365"`
	_         struct{}    `arg:"serial_bits,inert"`
	_         struct{}    `arg:"minions,inert"`
	_         struct{}    `arg:"copypath,unsupported"`
	_         struct{}    `arg:"prepend_cn,unsupported"`
	_         struct{}    `arg:"managed_private_key,unsupported"`
}

type certificateOptions struct {
	_      struct{} `arg:"ca_server,unsupported"`
	Policy string   `arg:"signing_policy" doc:"A policy of x509_signing_policies, whose settings override those given."`
	format
	Append   []string    `arg:"append_certs" doc:"Certificates to follow it in the file."`
	Settings *value.Dict `arg:"**kwargs" doc:"signing_private_key, signing_private_key_passphrase, signing_cert; private_key, private_key_passphrase, public_key or csr; subject, or attributes such as CN; extensions such as subjectAltName; digest, serial_number, not_before, not_after and days_valid (365)."`
}

type policyArgs struct {
	Name string   `arg:"signing_policy,required,alias=signing_policy_name" doc:"The policy."`
	_    struct{} `arg:"ca_server,unsupported"`
}

func policy(env *module.Env, name string) (*value.Dict, error) {
	const key = "x509_signing_policies"
	found := env.Pillar.Dict(key).Get(name)
	if policies, ok := env.Option(key).(*value.Dict); ok && found == nil {
		found = policies.Get(name)
	}
	if found == nil {
		return nil, fmt.Errorf("%s has no policy '%s'", key, name)
	}
	return module.AsDict(found)
}

func getPolicy(_ context.Context, env *module.Env, a policyArgs) (*value.Dict, error) {
	settings, err := policy(env, a.Name)
	settings = settings.Copy()
	settings.Delete("signing_private_key")
	settings.Delete("signing_private_key_passphrase")
	return settings, err
}

func (c certificateOptions) order(env *module.Env) (order, error) {
	settings := c.Settings.Copy()
	if c.Policy != "" {
		imposed, err := policy(env, c.Policy)
		if err != nil {
			return order{}, err
		}
		for name := range imposed.Named() {
			if _, isAttribute := attributeCalled(name); isAttribute {
				settings.Delete("subject")
			}
		}
		settings.Update(imposed)
	}
	o, err := module.BindAs[order]("The certificate", settings)
	return o, cmp.Or(err, o.check())
}

func parseSerial(v value.Value) (*big.Int, error) {
	if serial, ok := value.AsBig(v); ok {
		return serial, nil
	}
	if serial, ok := new(big.Int).SetString(strings.ReplaceAll(value.Text(v), ":", ""), 16); ok {
		return serial, nil
	}
	return nil, fmt.Errorf("Could not parse serial number %s", value.Repr(v))
}

func parseTime(text string, otherwise time.Time) (time.Time, error) {
	if text == "" {
		return otherwise, nil
	}
	return time.Parse(time.DateTime, text)
}

func inDays(days int) time.Time { return time.Now().AddDate(0, 0, days) }

// draft is a certificate that lacks only its signature.
type draft struct {
	x509.Certificate
	authority authority
}

func (o order) draft(h *host.Reader) (d draft, err error) {
	if d.authority, err = o.load(h, o.Digest); err != nil {
		return d, err
	}
	request := &x509.CertificateRequest{}
	if o.Request != "" {
		if request, err = o.Request.request(h); err != nil {
			return d, err
		}
		if err := request.CheckSignature(); err != nil {
			return d, fmt.Errorf("the signing request is not signed by its key: %w", err)
		}
	}
	if d.PublicKey, err = o.subjectKey(h, d.authority, request); err != nil {
		return d, err
	}
	var problems [5]error
	if d.RawSubject, problems[0] = o.name(); len(decodeName(d.RawSubject)) == 0 && o.Request != "" {
		d.RawSubject = request.RawSubject
	}
	if d.RawIssuer = d.authority.certificate.RawSubject; o.SigningCert == "" {
		d.RawIssuer = d.RawSubject
	}
	if !value.IsNone(o.Serial) {
		d.SerialNumber, problems[1] = parseSerial(o.Serial)
	}
	d.NotBefore, problems[2] = parseTime(o.NotBefore, time.Now())
	d.NotAfter, problems[3] = parseTime(o.NotAfter, inDays(o.DaysValid))
	d.ExtraExtensions, problems[4] = buildExtensions(o.Fields, parties{d.PublicKey, d.authority.certificate})
	d.ExtraExtensions = append(d.ExtraExtensions, inherited(request, d.ExtraExtensions)...)
	d.SignatureAlgorithm = d.authority.algorithm
	return d, errors.Join(problems[:]...)
}

// inherited returns the extensions of a request that are the subject's to ask for, and are not given.
func inherited(request *x509.CertificateRequest, given []pkix.Extension) []pkix.Extension {
	issuers := []string{"authorityInfoAccess", "authorityKeyIdentifier", "issuerAltName", "crlDistributionPoints", "freshestCRL"}
	return slices.DeleteFunc(slices.Clone(request.Extensions), func(e pkix.Extension) bool {
		_, known := extensionCalled(extensionName(e))
		return !known || slices.Contains(issuers, extensionName(e)) || slices.ContainsFunc(given, func(other pkix.Extension) bool { return other.Id.Equal(e.Id) })
	})
}

func (o order) subjectKey(h *host.Reader, a authority, request *x509.CertificateRequest) (crypto.PublicKey, error) {
	switch given := cmp.Or(o.PrivateKey, o.PublicKey); {
	case o.SigningCert == "":
		return a.key.Public(), nil
	case given != "":
		return given.publicKey(h, o.Passphrase)
	case o.Request != "":
		return request.PublicKey, nil
	}
	return nil, errors.New("A certificate with a signing_cert needs a private_key, a public_key or a csr")
}

func (c certificateOptions) issue(h *host.Reader, o order) (string, error) {
	d, err := o.draft(h)
	if err != nil {
		return "", err
	}
	// From the real issuer, crypto/x509 would add an extension that nobody asked for.
	der, err := x509.CreateCertificate(rand.Reader, &d.Certificate, &x509.Certificate{RawSubject: d.RawIssuer}, d.PublicKey, d.authority.key)
	if err != nil {
		return "", err
	}
	return c.chain(h, der, c.Append)
}

type createCertificateArgs struct {
	certificateOptions
	delivery
	Overwrite bool `arg:"overwrite" default:"true" doc:"If False, leave a file that exists."`
}

func createCertificate(_ context.Context, env *module.Env, w *host.Writer, a createCertificateArgs) (value.Value, error) {
	if !a.Overwrite && a.Path != "" && w.Exists(a.Path) {
		return value.Str(fmt.Sprintf("The file at %s exists and overwrite was set to false", a.Path)), nil
	}
	o, err := a.order(env)
	if err != nil {
		return nil, err
	}
	content, err := a.issue(env.Host, o)
	if err != nil {
		return nil, err
	}
	return a.deliver(w, a.format, "Certificate", content)
}

type certificateStateArgs struct {
	file
	DaysRemaining int `arg:"days_remaining" default:"90" doc:"Renew it when fewer days than this are left."`
	certificateOptions
}

func planCertificate(ctx context.Context, env *module.Env, a certificateStateArgs) (module.Plan, error) {
	o, err := a.order(env)
	if err != nil {
		return module.Plan{}, err
	}
	current, unreadable := material(a.Name).certificate(env.Host)
	compare := func(changes *value.Dict) error {
		if unreadable == nil {
			return a.compare(env.Host, o, current, changes)
		}
		changes.Set("replaced", value.Str(a.Name))
		return nil
	}
	return a.plan(ctx, env, "certificate", compare, func(changes *value.Dict) (string, error) {
		if only(changes, "additional_certs", "encoding") {
			return a.chain(env.Host, current.Raw, a.Append)
		}
		return a.issue(env.Host, o)
	})
}

func (a certificateStateArgs) compare(h *host.Reader, o order, current *x509.Certificate, changes *value.Dict) error {
	d, err := o.draft(h)
	if err != nil {
		return err
	}
	note := func(key string, differs bool, change any) {
		if differs {
			changes.Set(key, value.Of(change))
		}
	}
	sameChain, err := a.compareChain(h, changes)
	fixedEnd := o.NotAfter != "" // Renewing would not move it.
	note("additional_certs", !sameChain, true)
	note("expiration", !fixedEnd && current.NotAfter.Before(inDays(a.DaysRemaining)), true)
	note("not_after", fixedEnd && !current.NotAfter.Equal(d.NotAfter), o.NotAfter)
	note("digest", current.SignatureAlgorithm != d.SignatureAlgorithm, o.Digest)
	note("serial_number", d.SerialNumber != nil && d.SerialNumber.Cmp(current.SerialNumber) != 0, o.Serial)
	note("private_key", !sameKey(d.PublicKey, current.PublicKey), true)
	note("signing_private_key", o.SigningCert != "" && !isSignedBy(current, d.authority.key.Public()), true)
	note("subject_name", !sameName(current.RawSubject, d.RawSubject), nameText(d.RawSubject))
	note("issuer_name", !sameName(current.RawIssuer, d.RawIssuer), nameText(d.RawIssuer))
	extensionDrift(changes, current.Extensions, d.ExtraExtensions)
	return err
}

// compareChain reports whether the certificates that follow the file's first are those wanted, and notes the encoding.
func (a certificateStateArgs) compareChain(h *host.Reader, changes *value.Dict) (bool, error) {
	blocks, err := material(a.Name).blocks(h)
	if err != nil {
		return false, err
	}
	a.drift(changes, blocks[0])
	var have [][]byte
	for _, block := range blocks {
		if block.Type == certificateLabel {
			have = append(have, block.Bytes)
		}
	}
	wanted, err := each(a.Append, func(text string) (*x509.Certificate, error) { return material(text).certificate(h) })
	return slices.EqualFunc(have[min(1, len(have)):], wanted, func(der []byte, c *x509.Certificate) bool { return bytes.Equal(der, c.Raw) }), err
}

func isSignedBy(c *x509.Certificate, key crypto.PublicKey) bool {
	return (&x509.Certificate{PublicKey: key}).CheckSignature(c.SignatureAlgorithm, c.RawTBSCertificate, c.Signature) == nil
}
