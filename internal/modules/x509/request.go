package x509

import (
	"context"
	"crypto"
	"crypto/rand"
	"crypto/x509"
	"errors"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

type requestOptions struct {
	profile
	format
}

func (o requestOptions) draft(h *host.Reader) (request x509.CertificateRequest, key crypto.Signer, err error) {
	if key, err = o.PrivateKey.privateKey(h, o.Passphrase); err != nil {
		return request, nil, err
	}
	var problems [3]error
	request.RawSubject, problems[0] = o.name()
	request.SignatureAlgorithm, problems[1] = signatureFor(key.Public(), o.Digest)
	request.ExtraExtensions, problems[2] = buildExtensions(o.Fields, parties{subjectKey: key.Public()})
	return request, key, errors.Join(o.check(), errors.Join(problems[:]...))
}

func (o requestOptions) content(h *host.Reader) (string, error) {
	request, key, err := o.draft(h)
	if err != nil {
		return "", err
	}
	der, err := x509.CreateCertificateRequest(rand.Reader, &request, key)
	return o.encode(requestLabel, der), err
}

type createRequestArgs struct {
	requestOptions
	delivery
}

func createRequest(_ context.Context, env *module.Env, w *host.Writer, a createRequestArgs) (value.Value, error) {
	content, err := a.content(env.Host)
	if err != nil {
		return nil, err
	}
	return a.deliver(w, a.format, "CSR", content)
}

type requestStateArgs struct {
	file
	requestOptions
}

func planRequest(ctx context.Context, env *module.Env, a requestStateArgs) (module.Plan, error) {
	if err := a.check(); err != nil {
		return module.Plan{}, err
	}
	compare := func(changes *value.Dict) error {
		wanted, key, err := a.draft(env.Host)
		if err != nil {
			return err
		}
		current, _ := material(a.Name).request(env.Host)
		if current == nil {
			changes.Set("replaced", value.Str(a.Name))
			return nil
		}
		a.signatureDrift(env.Host, changes, a.format, current.SignatureAlgorithm == wanted.SignatureAlgorithm, a.Digest)
		if !sameKey(key.Public(), current.PublicKey) {
			changes.Set("private_key", value.True)
		}
		if !sameName(current.RawSubject, wanted.RawSubject) {
			changes.Set("subject_name", value.Str(nameText(wanted.RawSubject)))
		}
		extensionDrift(changes, current.Extensions, wanted.ExtraExtensions)
		return nil
	}
	return a.plan(ctx, env, "certificate signing request", compare, func(*host.Writer, *value.Dict) (string, error) { return a.content(env.Host) })
}

// signatureDrift notes a wrong digest, and a wrong encoding of the file.
func (f file) signatureDrift(h *host.Reader, changes *value.Dict, wanted format, sameAlgorithm bool, digest string) {
	if !sameAlgorithm {
		changes.Set("digest", value.Str(digest))
	}
	if block, err := material(f.Name).find(h, ""); err == nil {
		wanted.drift(changes, block)
	}
}
