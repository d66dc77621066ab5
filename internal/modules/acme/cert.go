package acme

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

type certificateArgs struct {
	Name        string      `arg:"name,required" doc:"The domain."`
	Aliases     []string    `arg:"aliases" doc:"Further domains."`
	Email       string      `arg:"email" doc:"The account's address."`
	Webroot     value.Value `arg:"webroot" doc:"The web server's folder, or True for the one that certbot knows."`
	Staging     bool        `arg:"test_cert" doc:"Ask the staging server."`
	Renew       string      `arg:"renew" doc:"Days before its end at which to renew, or force."`
	KeySize     string      `arg:"keysize" doc:"The RSA key's bits."`
	Server      string      `arg:"server" doc:"The ACME directory's URL."`
	Owner       string      `arg:"owner" default:"root" doc:"The private key's user."`
	Group       string      `arg:"group" default:"root" doc:"The private key's group."`
	Mode        host.Mode   `arg:"mode" default:"0640" doc:"The private key's mode."`
	CertName    string      `arg:"certname" doc:"The certificate's name. By default, the domain."`
	Challenges  string      `arg:"preferred_challenges" doc:"Such as dns, separated by commas."`
	TLSPort     string      `arg:"tls_sni_01_port" doc:"The port of the tls-sni-01 challenge."`
	TLSAddress  string      `arg:"tls_sni_01_address" doc:"Its address."`
	HTTPPort    string      `arg:"http_01_port" doc:"The port of the http-01 challenge."`
	HTTPAddress string      `arg:"http_01_address" doc:"Its address."`
	DNSPlugin   string      `arg:"dns_plugin" doc:"A DNS plug-in of certbot, such as cloudflare."`
	Credentials string      `arg:"dns_plugin_credentials" doc:"The file with that plug-in's credentials."`
	AuthHook    string      `arg:"manual_auth_hook" doc:"A command that answers the challenge."`
	CleanupHook string      `arg:"manual_cleanup_hook" doc:"A command that tidies up after it."`
}

func (a *certificateArgs) certificate() nameArg { return nameArg{cmp.Or(a.CertName, a.Name)} }

// need is "obtain", "renew", or "" for a certificate that is good.
func (a *certificateArgs) need(ctx context.Context, env *module.Env) (string, error) {
	if a.Staging && a.Server != "" {
		return "", errors.New("Use either server or test_cert, not both")
	}
	if !env.Host.IsFile(a.certificate().file("cert")) {
		return "obtain", nil
	}
	if due, err := needsRenewal(ctx, env, windowArgs{a.certificate(), a.Renew}); err != nil || !due {
		return "", err
	}
	return "renew", nil
}

func (a *certificateArgs) command(h *host.Reader, renew bool) host.Command {
	line := tool.Line{h.Which(clients()...), "certonly", "--non-interactive", "--agree-tos", "--expand"}
	line.Flag("--renew-by-default", renew)
	line.Flag("--test-cert", a.Staging)
	switch {
	case value.Truth(value.OrNone(a.Webroot)):
		line.Add("--authenticator=webroot")
		if folder, isPath := a.Webroot.(value.Str); isPath {
			line.Option("--webroot-path", string(folder))
		}
	case a.DNSPlugin != "":
		line.Add("--authenticator=dns-" + a.DNSPlugin)
		line.Option("--dns-"+a.DNSPlugin+"-credentials", a.Credentials)
	case a.AuthHook != "":
		line.Add("--manual")
		line.Option("--manual-auth-hook", a.AuthHook)
		line.Option("--manual-cleanup-hook", a.CleanupHook)
	default:
		line.Add("--authenticator=standalone")
	}
	line.Option("--server", a.Server)
	line.Option("--cert-name", a.certificate().Name)
	line.Option("--email", a.Email)
	line.Option("--rsa-key-size", a.KeySize)
	line.Option("--domains", append([]string{a.Name}, a.Aliases...)...)
	line.Option("--preferred-challenges", a.Challenges)
	line.Option("--tls-sni-01-port", a.TLSPort)
	line.Option("--tls-sni-01-address", a.TLSAddress)
	line.Option("--http-01-port", a.HTTPPort)
	line.Option("--http-01-address", a.HTTPAddress)
	return host.Cmd(line...)
}

func obtain(ctx context.Context, env *module.Env, w *host.Writer, a certificateArgs) (*value.Dict, error) {
	need, needErr := a.need(ctx, env)
	user, userErr := w.User(ctx, a.Owner)
	group, groupErr := w.Group(ctx, a.Group)
	if err := cmp.Or(needErr, userErr, groupErr); err != nil {
		return nil, err
	}
	said, err := tool.Runner(w.Run).Output(ctx, a.command(&w.Reader, need == "renew"))
	if err != nil {
		return nil, fmt.Errorf("Certificate %s renewal failed with:\n%w", a.Name, err)
	}
	certificate := a.certificate()
	comment := "Certificate " + certificate.Name + " " + cmp.Or(need, "renew") + "ed"
	result := value.True
	if strings.Contains(said, "no action taken") {
		comment = "Certificate " + certificate.file("cert") + " unchanged"
		result = value.None
	}
	end, err := renewBy(ctx, env, windowArgs{nameArg: certificate})
	if err == nil {
		err = w.SetAttributes(w.RealPath(certificate.file("privkey")), host.Attributes{Mode: &a.Mode, Owner: &host.Owner{UID: user.UID, GID: group.GID}})
	}
	return value.DictOf("comment", comment, "not_after", end, "changes", value.NewDict(), "result", result), err
}

func planCertificate(ctx context.Context, env *module.Env, a certificateArgs) (module.Plan, error) {
	certificate := a.certificate()
	plan := module.Plan{Name: value.Str(certificate.Name), Comment: "Certificate " + certificate.Name + " exists and does not need renewal."}
	need, err := a.need(ctx, env)
	if need == "" {
		return plan, err
	}
	before, err := info(ctx, env, certificate)
	plan.Pending = "Certificate " + certificate.Name + " would have been " + need + "ed."
	plan.Changes = value.DictOf("old", "current certificate", "new", "new certificate")
	plan.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
		report, obtainErr := obtain(ctx, env, w, a)
		after, err := info(ctx, env, certificate)
		for key, now := range after.Named() {
			if was := before.Get(key); was == nil || !value.Equal(was, now) {
				if was != nil {
					out.Changes.Child("old").Set(key, was)
				}
				out.Changes.Child("new").Set(key, now)
			}
		}
		out.Comment = report.Text("comment")
		return cmp.Or(obtainErr, err)
	})
	return plan, err
}
