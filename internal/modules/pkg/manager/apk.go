package manager

import (
	"context"
	"errors"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/value"
)

// apk is Alpine's package manager.
type apk struct{ tool }

const apkDatabase = "/lib/apk/db/installed"

var errNoDownloadOnly = errors.New("this package manager cannot download without installing")

func (apk) Provider() string   { return "apkpkg" }
func (apk) Database() []string { return []string{apkDatabase} }

func (apk) Compare(a, b string) int {
	prerelease := strings.NewReplacer("_alpha", "~alpha", "_beta", "~beta", "_pre", "~pre", "_rc", "~rc")
	return compareRPM(prerelease.Replace(a), prerelease.Replace(b))
}

// splitAPK reads "name-1.2-r0".
func splitAPK(identity string) (name, version string) {
	parts := strings.Split(identity, "-")
	cut := max(len(parts)-2, 0)
	return strings.Join(parts[:cut], "-"), strings.Join(parts[cut:], "-")
}

func apkCommand(o Options, verb string, parts ...[]string) host.Command {
	return command(o, append([][]string{words("apk", verb), when(o.SkipVerify, "--allow-untrusted"), prefixed("--repository=", o.FromRepo)}, parts...)...)
}

func (a apk) Installed(context.Context) (Packages, error) {
	text, err := a.env.Host.ReadText(apkDatabase)
	packages := Packages{}
	for stanza := range Stanzas(text) {
		packages.add(stanza.Field("P"), stanza.Field("V"))
	}
	return packages, err
}

func (a apk) Refresh(ctx context.Context, o Options) (value.Value, error) {
	_, err := a.query(ctx, apkCommand(o, "update"))
	return value.NewDict(), err
}

func (a apk) Available(ctx context.Context, names []string, o Options) (Packages, error) {
	out, err := a.query(ctx, apkCommand(o, "search", words("--exact", "--all"), names))
	packages := Packages{}
	for identity := range strings.FieldsSeq(out) {
		packages.add(splitAPK(identity))
	}
	return packages, err
}

func (a apk) Upgrades(ctx context.Context, o Options) (map[string]string, error) {
	out, err := a.query(ctx, apkCommand(o, "version", words("-l", "<")))
	upgrades := map[string]string{}
	for _, row := range rows(out, 3) { // name-1.2-r0 < 1.3-r0
		if name, _ := splitAPK(row[0]); row[1] == "<" {
			upgrades[name] = row[2]
		}
	}
	return upgrades, err
}

func (a apk) Owner(ctx context.Context, path string) (string, error) {
	out, err := a.query(ctx, host.Cmd("apk", "info", "--who-owns", "--", path), 1)
	_, identity, _ := strings.Cut(strings.TrimSpace(out), " is owned by ")
	name, _ := splitAPK(identity)
	return name, err
}

func (a apk) Files(ctx context.Context, name string) ([]string, error) {
	out, err := a.query(ctx, host.Cmd("apk", "info", "--quiet", "--contents", "--", name))
	return prefixed("/", lines(out)), err
}

func (a apk) Install(ctx context.Context, w *host.Writer, targets []Target, o Options) error {
	if o.DownloadOnly {
		return errNoDownloadOnly
	}
	if err := a.change(ctx, w, apkCommand(o, "add", words("--upgrade", "--"), specs(targets, "="))); err != nil || !o.Reinstall {
		return err
	}
	return a.change(ctx, w, apkCommand(o, "fix", words("--reinstall", "--"), specs(targets, "")))
}

func (a apk) Remove(ctx context.Context, w *host.Writer, targets []Target, purge bool, o Options) error {
	return a.change(ctx, w, apkCommand(o, "del", when(purge, "--purge"), words("--"), specs(targets, "")))
}

func (a apk) Upgrade(ctx context.Context, w *host.Writer, o Options) error {
	if o.DownloadOnly {
		return errNoDownloadOnly
	}
	return a.change(ctx, w, apkCommand(o, "upgrade"))
}
