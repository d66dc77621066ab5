package x509

import (
	"cmp"
	"context"
	"crypto/x509"
	"fmt"
	"slices"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

type certificateOptions struct {
	policyArgs
	packaging
	Settings *value.Dict `arg:"**kwargs" doc:"signing_private_key, signing_private_key_passphrase, signing_cert; private_key, private_key_passphrase, public_key or csr; subject, or attributes such as CN; extensions such as subjectAltName; digest, serial_number, not_before, not_after and days_valid (365); copypath and prepend_cn."`
}

func (c certificateOptions) order(ctx context.Context, env *module.Env) (order, error) {
	if c.Policy == "" && c.Server == "" {
		return newOrder(c.Settings, nil)
	}
	imposed, err := c.find(ctx, env)
	if err != nil {
		return order{}, err
	}
	if c.Server != "" {
		imposed.Set("signing_private_key", value.Str(keyElsewhere))
	}
	return newOrder(c.Settings, imposed)
}

// newOrder lays a policy, which may be nil, over what was asked for.
func newOrder(asked, imposed *value.Dict) (order, error) {
	settings := asked.Copy()
	for name := range imposed.Named() {
		if _, isAttribute := attributeCalled(name); isAttribute {
			settings.Delete("subject")
		}
		for given := range asked.Named() {
			if isSameField(given, name) {
				settings.Delete(given)
			}
		}
	}
	settings.Update(imposed)
	o, err := module.BindAs[order]("The certificate", settings)
	return o, cmp.Or(err, o.check())
}

// isSameField keeps another spelling of an attribute or an extension from getting past a policy.
func isSameField(a, b string) bool {
	firstAttribute, isAttribute := attributeCalled(a)
	secondAttribute, _ := attributeCalled(b)
	firstExtension, isExtension := extensionCalled(a)
	secondExtension, _ := extensionCalled(b)
	return isAttribute && firstAttribute == secondAttribute || isExtension && firstExtension.id == secondExtension.id
}

// issue has the certificate signed, here or by the ca_server, and returns a file's content.
func (c certificateOptions) issue(ctx context.Context, env *module.Env, w *host.Writer, o order) (_ string, err error) {
	var signed *x509.Certificate
	if c.Server != "" {
		signed, err = c.signRemotely(ctx, env, o)
	} else {
		signed, err = o.sign(w)
	}
	if err != nil {
		return "", err
	}
	return c.pack(env.Host, signed, o)
}

type createCertificateArgs struct {
	certificateOptions
	delivery
	Overwrite bool `arg:"overwrite" default:"true" doc:"If False, leave a file that exists."`
}

type certificateStateArgs struct {
	file
	DaysRemaining int `arg:"days_remaining" default:"90" doc:"Renew it when fewer days than this are left."`
	certificateOptions
}

func createCertificate(ctx context.Context, env *module.Env, w *host.Writer, a createCertificateArgs) (value.Value, error) {
	if !a.Overwrite && a.Path != "" && w.Exists(a.Path) {
		return value.Str(fmt.Sprintf("The file at %s exists and overwrite was set to false", a.Path)), nil
	}
	o, err := a.order(ctx, env)
	if err != nil {
		return nil, err
	}
	content, err := a.issue(ctx, env, w, o)
	if err != nil {
		return nil, err
	}
	return a.deliver(w, a.format(), "Certificate", content)
}

func planCertificate(ctx context.Context, env *module.Env, a certificateStateArgs) (module.Plan, error) {
	o, err := a.order(ctx, env)
	if err = cmp.Or(a.checkEncoding(), err); err != nil {
		return module.Plan{}, err
	}
	stored, unreadable := a.unpack(env.Host, a.Name)
	compare := func(changes *value.Dict) error {
		if unreadable == nil {
			return a.compare(env.Host, o, stored, changes)
		}
		changes.Set("replaced", value.Str(a.Name))
		return nil
	}
	if a.Encoding == pkcs12Encoding && a.Mode == nil && !env.Host.Exists(a.Name) {
		a.Mode = new(host.Mode(0o400)) // It holds the key.
	}
	return a.plan(ctx, env, "certificate", compare, func(w *host.Writer, changes *value.Dict) (string, error) {
		if only(changes, "additional_certs", "encoding") {
			return a.pack(env.Host, stored.certificate, o)
		}
		return a.issue(ctx, env, w, o)
	})
}

func (a certificateStateArgs) compare(h *host.Reader, o order, stored bundle, changes *value.Dict) error {
	d, err := o.draft(h)
	if err != nil {
		return err
	}
	note := func(key string, differs bool, change any) {
		if differs {
			changes.Set(key, value.Of(change))
		}
	}
	current := stored.certificate
	others, err := a.others(h)
	fixedEnd := o.NotAfter != "" // Renewing would not move it.
	note("encoding", stored.encoding != a.Encoding, a.Encoding)
	note("additional_certs", !slices.EqualFunc(stored.others, others, (*x509.Certificate).Equal), true)
	note("expiration", !fixedEnd && current.NotAfter.Before(inDays(a.DaysRemaining)), true)
	note("not_after", fixedEnd && !current.NotAfter.Equal(d.NotAfter), o.NotAfter)
	note("digest", current.SignatureAlgorithm != d.SignatureAlgorithm, o.Digest)
	note("serial_number", d.SerialNumber != nil && d.SerialNumber.Cmp(current.SerialNumber) != 0, o.Serial)
	note("private_key", !sameKey(d.PublicKey, current.PublicKey), true)
	note("signing_private_key", o.SigningCert != "" && !isSignedBy(current, d.authority.certificate.PublicKey), true)
	note("subject_name", !sameName(current.RawSubject, d.RawSubject), nameText(d.RawSubject))
	note("issuer_name", !sameName(current.RawIssuer, d.RawIssuer), nameText(d.RawIssuer))
	extensionDrift(changes, current.Extensions, d.ExtraExtensions)
	return err
}
