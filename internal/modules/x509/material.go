package x509

import (
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/brine-cm/brine/internal/host"
)

// The labels of PEM blocks.
const (
	certificateLabel = "CERTIFICATE"
	requestLabel     = "CERTIFICATE REQUEST"
	listLabel        = "X509 CRL"
	keyLabel         = "PRIVATE KEY"
	publicLabel      = "PUBLIC KEY"
)

// material is an argument that is a file's path, PEM text, or DER in base64. It may be secret.
type material string

func (m material) isPath() bool {
	return strings.HasPrefix(string(m), "/") && !strings.Contains(string(m), "-----BEGIN")
}

var flattened = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`[ \t]*(-----BEGIN [^-]+-----)([^-]+)(-----END [^-]+-----)`)
})

// blocks returns PEM's blocks, also where YAML has joined or indented their lines. DER is one block without a label.
func (m material) blocks(h *host.Reader) (blocks []*pem.Block, err error) {
	data := []byte(m)
	if m.isPath() {
		if data, err = h.ReadFile(string(m)); err != nil {
			return nil, err
		}
	}
	if !strings.Contains(string(data), "-----BEGIN") {
		if m.isPath() {
			return []*pem.Block{{Bytes: data}}, nil
		}
		if data, err = base64.StdEncoding.DecodeString(strings.TrimPrefix(string(m), "b64:")); err != nil || m == "" {
			return nil, errors.New("it is neither an absolute path, PEM nor base64")
		}
		return []*pem.Block{{Bytes: data}}, nil
	}
	data = flattened().ReplaceAll([]byte(strings.ReplaceAll(string(data), `\n`, "\n")), []byte("\n$1\n$2\n$3\n"))
	for block, rest := pem.Decode(data); block != nil; block, rest = pem.Decode(rest) {
		blocks = append(blocks, block)
	}
	return blocks, nil
}

// find returns the first block whose label ends so, or the DER.
func (m material) find(h *host.Reader, label string) (*pem.Block, error) {
	blocks, err := m.blocks(h)
	for _, block := range blocks {
		if block.Type == "" || strings.HasSuffix(block.Type, label) {
			return block, nil
		}
	}
	if err == nil {
		err = errors.New("it holds none")
	}
	return nil, m.unreadable(label, err)
}

func (m material) unreadable(label string, cause error) error {
	if cause == nil {
		return nil
	}
	origin := "the given text"
	if m.isPath() {
		origin = string(m)
	}
	return fmt.Errorf("Could not load a %s from %s: %w", strings.ToLower(label), origin, cause)
}

func load[T any](h *host.Reader, m material, label string, parse func([]byte) (*T, error)) (*T, error) {
	block, err := m.find(h, label)
	if err != nil {
		return nil, err
	}
	parsed, err := parse(block.Bytes)
	return parsed, m.unreadable(label, err)
}

func (m material) certificate(h *host.Reader) (*x509.Certificate, error) {
	return load(h, m, certificateLabel, x509.ParseCertificate)
}

func (m material) request(h *host.Reader) (*x509.CertificateRequest, error) {
	return load(h, m, requestLabel, x509.ParseCertificateRequest)
}

func (m material) list(h *host.Reader) (*x509.RevocationList, error) {
	return load(h, m, listLabel, x509.ParseRevocationList)
}
