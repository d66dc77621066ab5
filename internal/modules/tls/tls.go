// Package tls makes a self-signed certificate in one call, as a first salt-api needs, and checks a certificate's dates.
// The x509 module does the rest of the work of a certificate authority.
package tls

import (
	"bytes"
	"cmp"
	"context"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// Module returns the tls module.
func Module() module.Module {
	return module.Module{
		Functions: []*module.Function{
			module.Query("tls.cert_base_path", "Return the folder that certificates are kept under.", basePath),
			module.Action("tls.create_self_signed_cert", "Make a key, and a certificate that it signs itself.", createSelfSigned),
		},
		States: []*module.State{module.DefineState("tls.valid_certificate", "Fail unless a certificate is valid, and will be for a while.", planValid)},
	}
}

type baseArg struct {
	Base string `arg:"cacert_path" doc:"In place of the setting ca.cert_base_path, or /etc/pki."`
}

func basePath(_ context.Context, env *module.Env, a baseArg) (string, error) {
	return a.folder(env), nil
}

func (a baseArg) folder(env *module.Env) string {
	return cmp.Or(a.Base, value.Text(env.Option("ca.cert_base_path")), "/etc/pki")
}

type selfSignedArgs struct {
	Folder       string `arg:"tls_dir" default:"tls" doc:"The files go into its folder certs."`
	Bits         int    `arg:"bits" default:"2048" doc:"The size of the RSA key."`
	Days         int    `arg:"days" default:"365" doc:"How long the certificate is valid."`
	CommonName   string `arg:"CN" default:"localhost" doc:"The subject's common name."`
	Country      string `arg:"C" default:"US" doc:"Its country."`
	State        string `arg:"ST" default:"Utah" doc:"Its state."`
	Locality     string `arg:"L" default:"Salt Lake City" doc:"Its town."`
	Organization string `arg:"O" default:"SaltStack" doc:"Its organisation."`
	Unit         string `arg:"OU" doc:"Its unit."`
	Email        string `arg:"emailAddress" doc:"Its email address."`
	baseArg
	FileName string `arg:"cert_filename" doc:"What the files are called, before .crt and .key; the common name, if not given."`
	Digest   string `arg:"digest" default:"sha256" doc:"The signature's hash."`
	Replace  bool   `arg:"replace" doc:"Replace a certificate that exists."`
}

func createSelfSigned(ctx context.Context, env *module.Env, w *host.Writer, a selfSignedArgs) (string, error) {
	name := cmp.Or(a.FileName, a.CommonName)
	stem := filepath.Join(a.folder(env), a.Folder, "certs", name)
	if !a.Replace && env.Host.Exists(stem+".crt") {
		return fmt.Sprintf(`Certificate "%s" already exists`, name), nil
	}
	key, err := env.Act(ctx, w, "x509.create_private_key", module.Args{Keywords: value.DictOf("keysize", a.Bits)})
	if err != nil {
		return "", err
	}
	request := value.DictOf("signing_private_key", key, "days_valid", a.Days, "digest", a.Digest)
	for field, text := range map[string]string{"CN": a.CommonName, "C": a.Country, "ST": a.State, "L": a.Locality, "O": a.Organization, "OU": a.Unit, "MAIL": a.Email} {
		if text != "" {
			request.Set(field, value.Str(text))
		}
	}
	certificate, err := env.Act(ctx, w, "x509.create_certificate", module.Args{Keywords: request})
	if err == nil {
		err = w.MkdirAll(filepath.Dir(stem), host.Attributes{})
	}
	if err == nil { // first, since a certificate means that the work is done
		err = w.WriteText(stem+".key", value.Text(key), host.Attributes{Mode: new(host.Mode(0o600))})
	}
	if err == nil {
		err = w.WriteText(stem+".crt", value.Text(certificate), host.Attributes{})
	}
	return fmt.Sprintf(`Created Private Key: "%s.key" Created Certificate: "%[1]s.crt"`, stem), err
}

type validArgs struct {
	Name    string  `arg:"name,required" doc:"The certificate's file."`
	Weeks   float64 `arg:"weeks" doc:"For how many weeks it must stay valid. The times are added up."`
	Days    float64 `arg:"days" doc:"For how many days."`
	Hours   float64 `arg:"hours" doc:"For how many hours."`
	Minutes float64 `arg:"minutes" doc:"For how many minutes."`
	Seconds float64 `arg:"seconds" doc:"For how many seconds."`
}

func planValid(_ context.Context, env *module.Env, a validArgs) (module.Plan, error) {
	text, err := env.Host.ReadFile(a.Name)
	if err != nil {
		return module.Plan{}, err
	}
	block, rest := pem.Decode(bytes.TrimPrefix(text, []byte("\ufeff")))
	for block != nil && block.Type != "CERTIFICATE" {
		block, rest = pem.Decode(rest)
	}
	if block == nil {
		return module.Plan{}, fmt.Errorf("%s holds no certificate", a.Name)
	}
	certificate, err := x509.ParseCertificate(block.Bytes)
	if err != nil {
		return module.Plan{}, fmt.Errorf("%s: %w", a.Name, err)
	}
	left := time.Until(certificate.NotAfter)
	wanted := module.Seconds((((a.Weeks*7+a.Days)*24+a.Hours)*60+a.Minutes)*60 + a.Seconds)
	switch {
	case time.Now().Before(certificate.NotBefore):
		err = errors.New("Certificate is not yet valid")
	case left < 0:
		err = errors.New("Certificate is expired")
	case left < wanted:
		err = fmt.Errorf("Certificate will expire in %s, which is less than %s", describe(left), describe(wanted))
	}
	return module.Unchanged("Certificate is valid for %s", describe(left)), err
}

func describe(d time.Duration) string {
	return fmt.Sprintf("%d days, %d:%02d:%02d", d/(24*time.Hour), d/time.Hour%24, d/time.Minute%60, d/time.Second%60)
}
