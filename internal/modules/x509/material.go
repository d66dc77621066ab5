package x509

import (
	"cmp"
	"context"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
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

// encoding is pem or der.
type encoding string

// BindValue implements [module.Binder].
func (e *encoding) BindValue(v value.Value) error {
	if *e = encoding(value.Text(v)); *e != "pem" && *e != "der" {
		return fmt.Errorf("Brine supports pem and der, not %s", *e)
	}
	return nil
}

type format struct {
	Encoding encoding `arg:"encoding" default:"pem" doc:"pem or der."`
	_        struct{} `arg:"pkcs12_passphrase,unsupported"`
	_        struct{} `arg:"pkcs12_encryption_compat,inert"`
	_        struct{} `arg:"pkcs12_friendlyname,inert"`
}

func (f format) encode(label string, der []byte) string {
	if f.Encoding == "der" {
		return string(der)
	}
	return string(pem.EncodeToMemory(&pem.Block{Type: label, Bytes: der}))
}

// drift notes in changes that a block of a file has the other encoding.
func (f format) drift(changes *value.Dict, block *pem.Block) {
	if (block.Type == "") != (f.Encoding == "der") {
		changes.Set("encoding", value.Str(f.Encoding))
	}
}

// chain encodes a certificate and those that follow it.
func (f format) chain(h *host.Reader, der []byte, others []string) (string, error) {
	if len(others) > 0 && f.Encoding == "der" {
		return "", errors.New("Cannot encode a certificate chain in DER")
	}
	text := f.encode(certificateLabel, der)
	for _, other := range others {
		certificate, err := material(other).certificate(h)
		if err != nil {
			return "", err
		}
		text += f.encode(certificateLabel, certificate.Raw)
	}
	return text, nil
}

// delivery says how a function hands over what it made.
type delivery struct {
	Path string   `arg:"path" doc:"A file to write it to, in place of returning it."`
	Raw  bool     `arg:"raw" doc:"Return bytes, not text or base64."`
	_    struct{} `arg:"text,inert"`
}

func (f format) returned(content string, raw bool) value.Value {
	switch {
	case raw:
		return value.Bytes(content)
	case f.Encoding == "der":
		return value.Str(base64.StdEncoding.EncodeToString([]byte(content)))
	}
	return value.Str(content)
}

func (d delivery) deliver(w *host.Writer, f format, noun, content string) (value.Value, error) {
	switch {
	case d.Path == "":
		return f.returned(content, d.Raw), nil
	case f.Encoding == "pem":
		noun = "PEM"
	}
	return value.Str(noun + " written to " + d.Path), writePrivately(w, d.Path, content)
}

// writePrivately keeps others from reading a new file.
func writePrivately(w *host.Writer, path, content string) error {
	var attrs host.Attributes
	if !w.Exists(path) {
		attrs.Mode = new(host.Mode(0o600))
	}
	return w.WriteText(path, content, attrs)
}

type recodeArgs struct {
	Source material `arg:"certificate,required,alias=csr,alias=crl" doc:"A path, PEM or base64."`
	format
	Append []string `arg:"append_certs" doc:"Certificates to follow a certificate."`
	Raw    bool     `arg:"raw" doc:"Return bytes, not text or base64."`
}

func recode(label string) func(context.Context, *module.Env, recodeArgs) (value.Value, error) {
	return func(_ context.Context, env *module.Env, a recodeArgs) (value.Value, error) {
		block, err := a.Source.find(env.Host, label)
		if err != nil {
			return nil, err
		}
		content := a.encode(label, block.Bytes)
		if label == certificateLabel {
			content, err = a.chain(env.Host, block.Bytes, a.Append)
		}
		return a.returned(content, a.Raw), err
	}
}

type entryArgs struct {
	Text  material `arg:"text,required" doc:"A path, or PEM text."`
	Label string   `arg:"pem_type" doc:"A regular expression for the block's label, such as CERTIFICATE."`
}

func pemEntry(_ context.Context, env *module.Env, a entryArgs) (string, error) {
	label, err := regexp.Compile("^(?:" + cmp.Or(a.Label, ".+") + ")$")
	if err != nil {
		return "", err
	}
	blocks, err := a.Text.blocks(env.Host)
	for _, block := range blocks {
		if label.MatchString(block.Type) {
			return string(pem.EncodeToMemory(block)), nil
		}
	}
	return "", a.Text.unreadable(cmp.Or(a.Label, "PEM entry"), cmp.Or(err, errors.New("it holds none")))
}

type globArgs struct {
	Pattern string `arg:"glob_path,required" doc:"A shell pattern."`
}

// readEach maps the matching files that read accepts to what it gives.
func readEach[T any](h *host.Reader, pattern string, read func(material) (T, error)) map[string]T {
	all := map[string]T{}
	for _, path := range h.ShellGlob(pattern) {
		if result, err := read(material(path)); err == nil {
			all[path] = result
		}
	}
	return all
}

func pemEntries(ctx context.Context, env *module.Env, a globArgs) (map[string]string, error) {
	return readEach(env.Host, a.Pattern, func(m material) (string, error) { return pemEntry(ctx, env, entryArgs{Text: m}) }), nil
}

type writeArgs struct {
	Text      material `arg:"text,required" doc:"A path, or PEM text."`
	Path      string   `arg:"path,required" doc:"The file to write."`
	Overwrite bool     `arg:"overwrite" default:"true" doc:"If False, a certificate's file keeps its private key and DH parameters."`
	Label     string   `arg:"pem_type" doc:"The label of the block to write."`
}

func writePEM(ctx context.Context, env *module.Env, w *host.Writer, a writeArgs) (string, error) {
	text, err := pemEntry(ctx, env, entryArgs{a.Text, a.Label})
	if err != nil {
		return "", err
	}
	if !a.Overwrite && a.Label == certificateLabel {
		text = keepingKey(ctx, env, a.Path, text)
	}
	return "PEM written to " + a.Path, writePrivately(w, a.Path, text)
}

// keepingKey surrounds certificates with the private key and the DH parameters that a file has, if any.
func keepingKey(ctx context.Context, env *module.Env, path, certificates string) string {
	key, _ := pemEntry(ctx, env, entryArgs{material(path), ".*" + keyLabel})
	parameters, _ := pemEntry(ctx, env, entryArgs{material(path), "DH PARAMETERS"})
	return key + certificates + parameters
}
