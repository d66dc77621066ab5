package x509

import (
	"cmp"
	"crypto"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"errors"
	"fmt"
	"math/big"
	"net/url"
	"path/filepath"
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
		if _, isExtension := extensionCalled(name); !isExtension && !hasPlace(name) {
			return fmt.Errorf("'%s' is no argument, attribute of a name or extension that Brine supports", name)
		}
	}
	subject, _ := p.Subject.(*value.Dict)
	for name := range subject.Named() {
		if !hasPlace(name) {
			return fmt.Errorf("'%s' is no attribute that a subject can have as a mapping", name)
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
	key         crypto.Signer // nil if a ca_server has it
	certificate *x509.Certificate
	algorithm   x509.SignatureAlgorithm
}

func (s signer) load(h *host.Reader, digest string) (a authority, err error) {
	if s.SigningCert != "" {
		if a.certificate, err = s.SigningCert.certificate(h); err != nil {
			return a, err
		}
	}
	if s.SigningKey != keyElsewhere {
		if a.key, err = s.SigningKey.privateKey(h, s.SigningPassphrase); err != nil {
			return a, err
		}
		if a.certificate = cmp.Or(a.certificate, &x509.Certificate{PublicKey: a.key.Public()}); !sameKey(a.key.Public(), a.certificate.PublicKey) {
			return a, errors.New("Signing private key does not match the certificate's public key")
		}
	}
	if a.certificate == nil {
		return a, errors.New("The policy of the ca_server names no signing_cert")
	}
	a.algorithm, err = signatureFor(a.certificate.PublicKey, digest)
	return a, err
}

// order is a certificate to be made, after the signing policy has had its say.
type order struct {
	signer
	profile
	PublicKey  material    `arg:"public_key"`
	Request    material    `arg:"csr"`
	Serial     value.Value `arg:"serial_number"`
	NotBefore  string      `arg:"not_before"`
	NotAfter   string      `arg:"not_after"`
	DaysValid  int         `arg:"days_valid" default:"365"`
	_          struct{}    `arg:"serial_bits,inert"`
	_          struct{}    `arg:"minions,inert"`
	CopyFolder string      `arg:"copypath"`
	NameCopy   bool        `arg:"prepend_cn"`
	_          struct{}    `arg:"managed_private_key,unsupported"`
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
	d.RawIssuer = d.authority.certificate.RawSubject
	if o.SigningCert == "" {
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
		return a.certificate.PublicKey, nil
	case given != "":
		return given.publicKey(h, o.Passphrase)
	case o.Request != "":
		return request.PublicKey, nil
	}
	return nil, errors.New("A certificate with a signing_cert needs a private_key, a public_key or a csr")
}

// sign makes the certificate with a key of this machine, and keeps a copy if the order says so.
func (o order) sign(w *host.Writer) (*x509.Certificate, error) {
	d, err := o.draft(&w.Reader)
	if err != nil {
		return nil, err
	}
	// From the real issuer, crypto/x509 would add an extension that nobody asked for.
	der, err := x509.CreateCertificate(rand.Reader, &d.Certificate, &x509.Certificate{RawSubject: d.RawIssuer}, d.PublicKey, d.authority.key)
	if err != nil {
		return nil, err
	}
	signed, err := x509.ParseCertificate(der)
	if err != nil || o.CopyFolder == "" {
		return signed, err
	}
	name := fmt.Sprintf("%x.crt", signed.SerialNumber)
	if o.NameCopy {
		name = url.PathEscape(signed.Subject.CommonName) + "-" + name // A peer chooses that name.
	}
	return signed, w.WriteText(filepath.Join(o.CopyFolder, name), format{}.encode(certificateLabel, der), host.Attributes{})
}

func isSignedBy(c *x509.Certificate, key crypto.PublicKey) bool {
	return (&x509.Certificate{PublicKey: key}).CheckSignature(c.SignatureAlgorithm, c.RawTBSCertificate, c.Signature) == nil
}
