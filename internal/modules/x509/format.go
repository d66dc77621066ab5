package x509

import (
	"context"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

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
