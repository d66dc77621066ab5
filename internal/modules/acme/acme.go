// Package acme holds the acme.* functions and the acme.cert state, which get certificates through certbot.
package acme

import (
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

func clients() []string {
	return []string{"certbot", "letsencrypt", "certbot-auto", "letsencrypt-auto", "/opt/letsencrypt/letsencrypt-auto"}
}

// Module returns the acme module.
func Module() module.Module {
	return module.Module{
		Available: module.NeedsProgram(clients()...),
		Functions: []*module.Function{
			module.Query("acme.certs", "List the certificates.", list),
			module.Query("acme.has", "Tell whether a certificate exists.", has),
			module.Query("acme.info", "Describe a certificate.", info),
			module.Query("acme.expires", "Return when a certificate ends.", renewBy),
			module.Query("acme.renew_by", "Return when a certificate is due for renewal.", renewBy),
			module.Query("acme.needs_renewal", "Tell whether a certificate is due for renewal.", needsRenewal),
			module.Action("acme.cert", "Obtain or renew a certificate.", obtain),
		},
		States: []*module.State{module.DefineState("acme.cert", "Keep a certificate, and renew it in time.", planCertificate)},
	}
}

func liveFolder() string {
	if runtime.GOOS == "freebsd" {
		return "/usr/local/etc/letsencrypt/live"
	}
	return "/etc/letsencrypt/live"
}

type nameArg struct {
	Name string `arg:"name,required" doc:"The certificate."`
}

func (a nameArg) file(kind string) string { return filepath.Join(liveFolder(), a.Name, kind+".pem") }

func (a nameArg) read(h *host.Reader) (*x509.Certificate, error) {
	text, err := h.ReadFile(a.file("cert"))
	if err != nil {
		return nil, err
	}
	block, _ := pem.Decode(text)
	if block == nil {
		return nil, fmt.Errorf("%s holds no certificate", a.file("cert"))
	}
	return x509.ParseCertificate(block.Bytes)
}

func list(_ context.Context, env *module.Env, _ module.NoArgs) (names []string, err error) {
	entries, err := env.Host.ReadDir(liveFolder())
	for _, entry := range entries {
		if entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

func has(_ context.Context, env *module.Env, a nameArg) (bool, error) {
	return env.Host.IsFile(a.file("cert")), nil
}

func info(_ context.Context, env *module.Env, a nameArg) (*value.Dict, error) {
	certificate, err := a.read(env.Host)
	if errors.Is(err, fs.ErrNotExist) {
		return value.NewDict(), nil
	} else if err != nil {
		return nil, err
	}
	digest := sha256.Sum256(certificate.Raw)
	return value.DictOf(
		"fingerprint", strings.ReplaceAll(fmt.Sprintf("% X", digest[:]), " ", ":"),
		"subject", parts(certificate.Subject), "issuer", parts(certificate.Issuer),
		"serial_number", value.FromBig(certificate.SerialNumber),
		"not_before", certificate.NotBefore.Unix(), "not_after", certificate.NotAfter.Unix(),
		"subject_alt_names", certificate.DNSNames,
	), nil
}

func parts(name pkix.Name) *value.Dict {
	described := value.NewDict()
	for _, part := range name.Names {
		key, _, _ := strings.Cut(pkix.RDNSequence{{part}}.String(), "=")
		described.Set(key, value.Str(fmt.Sprint(part.Value)))
	}
	return described
}

type windowArgs struct {
	nameArg
	Window string `arg:"window" doc:"Days before its end at which it is due, or force."`
}

func (a windowArgs) due(h *host.Reader) (time.Time, error) {
	window := strings.ToLower(a.Window)
	if window == "force" || window == "true" {
		return time.Now(), nil
	}
	days, err := strconv.Atoi(cmp.Or(strings.TrimPrefix(window, "false"), "0"))
	if err != nil {
		return time.Time{}, fmt.Errorf("the time for renewal must be a number of days, True or force, not '%s'", a.Window)
	}
	certificate, err := a.read(h)
	if err != nil {
		return time.Time{}, err
	}
	return certificate.NotAfter.Local().AddDate(0, 0, -days), nil
}

func renewBy(_ context.Context, env *module.Env, a windowArgs) (string, error) {
	due, err := a.due(env.Host)
	return due.Format("2006-01-02T15:04:05"), err
}

func needsRenewal(_ context.Context, env *module.Env, a windowArgs) (bool, error) {
	due, err := a.due(env.Host)
	return !due.After(time.Now()), err
}
