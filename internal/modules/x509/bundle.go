package x509

import (
	"cmp"
	"crypto/x509"
	"errors"
	"fmt"
	"slices"

	"software.sslmate.com/src/go-pkcs12"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
)

const pkcs12Encoding = "pkcs12"

// packaging says how a certificate is written, and with what else.
type packaging struct {
	Encoding   string        `arg:"encoding" default:"pem" doc:"pem, der, or pkcs12, which holds the private_key too."`
	Append     []string      `arg:"append_certs" doc:"Certificates to follow it in the file."`
	Passphrase module.Secret `arg:"pkcs12_passphrase" doc:"With pkcs12, encrypt it with this."`
	Compatible bool          `arg:"pkcs12_encryption_compat" doc:"With that, use triple DES, which older systems need."`
	_          struct{}      `arg:"pkcs12_friendlyname,unsupported"`
}

func (p packaging) checkEncoding() error {
	if !slices.Contains([]string{"pem", "der", pkcs12Encoding}, p.Encoding) {
		return fmt.Errorf("Brine supports the encodings pem, der and pkcs12, not %s", p.Encoding)
	}
	return nil
}

// format tells text from bytes.
func (p packaging) format() format {
	if p.Encoding == "pem" {
		return format{Encoding: "pem"}
	}
	return format{Encoding: "der"}
}

func (p packaging) others(h *host.Reader) ([]*x509.Certificate, error) {
	return each(p.Append, func(text string) (*x509.Certificate, error) { return material(text).certificate(h) })
}

func (p packaging) pack(h *host.Reader, certificate *x509.Certificate, o order) (string, error) {
	if p.Encoding != pkcs12Encoding {
		content, err := p.format().chain(h, certificate.Raw, p.Append)
		return content, cmp.Or(p.checkEncoding(), err)
	}
	if o.SigningCert == "" {
		o.PrivateKey, o.Passphrase = o.SigningKey, o.SigningPassphrase
	} else if o.PrivateKey == "" {
		return "", errors.New("The encoding pkcs12 needs the private_key")
	}
	key, keyErr := o.PrivateKey.privateKey(h, o.Passphrase)
	others, err := p.others(h)
	if err = cmp.Or(keyErr, err); err != nil {
		return "", err
	}
	encoder := pkcs12.Modern
	if p.Passphrase == "" {
		encoder = pkcs12.Passwordless
	} else if p.Compatible {
		encoder = pkcs12.LegacyDES
	}
	content, err := encoder.Encode(key, certificate, others, string(p.Passphrase))
	return string(content), err
}

// bundle is what a certificate's file holds.
type bundle struct {
	certificate *x509.Certificate
	others      []*x509.Certificate
	encoding    string
}

func (p packaging) unpack(h *host.Reader, path string) (b bundle, err error) {
	blocks, err := material(path).blocks(h)
	if err != nil {
		return b, err
	}
	if len(blocks) == 1 && blocks[0].Type == "" {
		if b.certificate, err = x509.ParseCertificate(blocks[0].Bytes); err == nil {
			return bundle{certificate: b.certificate, encoding: "der"}, nil
		}
		_, b.certificate, b.others, err = pkcs12.DecodeChain(blocks[0].Bytes, string(p.Passphrase))
		b.encoding = pkcs12Encoding
		return b, err
	}
	var der []byte
	for _, block := range blocks {
		if block.Type == certificateLabel {
			der = append(der, block.Bytes...)
		}
	}
	all, err := x509.ParseCertificates(der)
	if len(all) == 0 {
		return b, cmp.Or(err, errors.New("it holds no certificate"))
	}
	return bundle{all[0], all[1:], "pem"}, nil
}
