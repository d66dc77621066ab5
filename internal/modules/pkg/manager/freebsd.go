package manager

import (
	"context"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/value"
)

// freebsd is FreeBSD's pkg.
type freebsd struct{ tool }

// freebsdNoMatch are the exit statuses of a query that finds nothing, in new and old versions.
var freebsdNoMatch = []int{1, 69}

func (freebsd) Provider() string   { return "pkgng" }
func (freebsd) Database() []string { return []string{"/var/db/pkg/local.sqlite"} }

func (freebsd) Compare(a, b string) int { return compareRPM(portVersion(a), portVersion(b)) }

// portVersion rewrites "version_revision,epoch" in rpm's form.
func portVersion(text string) string {
	text, epoch, _ := strings.Cut(text, ",")
	version, revision, _ := strings.Cut(text, "_")
	return "0" + epoch + ":" + version + "-0" + revision
}

func freebsdCommand(o Options, verb string, parts ...[]string) host.Command {
	return command(o, append([][]string{words("pkg", verb), prefixed("--repository=", o.FromRepo)}, parts...)...)
}

func (f freebsd) Installed(ctx context.Context) (Packages, error) {
	out, err := f.query(ctx, host.Cmd("pkg", "query", "--all", "%n %v"))
	return pairs(out, 0, 1), err
}

func (f freebsd) Refresh(ctx context.Context, o Options) (value.Value, error) {
	_, err := f.query(ctx, freebsdCommand(o, "update"))
	return value.True, err
}

func (f freebsd) Available(ctx context.Context, names []string, o Options) (Packages, error) {
	out, err := f.query(ctx, freebsdCommand(o, "rquery", words("--no-repo-update"), when(len(names) == 0, "--all"), words("%n %v"), names), freebsdNoMatch...)
	return pairs(out, 0, 1), err
}

func (f freebsd) Upgrades(ctx context.Context, o Options) (map[string]string, error) {
	out, err := f.query(ctx, freebsdCommand(o, "version", words("--no-repo-update", "--remote", "--verbose", "--like", "<")))
	upgrades := map[string]string{}
	for _, row := range rows(out, 3) { // name-1.2 < needs updating (remote has 1.3)
		if cut := strings.LastIndexByte(row[0], '-'); cut > 0 && row[1] == "<" {
			upgrades[row[0][:cut]] = strings.TrimSuffix(row[len(row)-1], ")")
		}
	}
	return upgrades, err
}

func (f freebsd) Owner(ctx context.Context, path string) (string, error) {
	out, err := f.query(ctx, host.Cmd("pkg", "which", "--quiet", "--", path), freebsdNoMatch...)
	return out[:max(strings.LastIndexByte(out, '-'), 0)], err
}

func (f freebsd) Files(ctx context.Context, name string) ([]string, error) {
	out, err := f.query(ctx, host.Cmd("pkg", "query", "%Fp", name))
	return lines(out), err
}

func (f freebsd) Inspect(ctx context.Context, path string) (name, version string, err error) {
	out, err := f.query(ctx, host.Cmd("pkg", "query", "--file", path, "%n %v"))
	name, version, _ = strings.Cut(strings.TrimSpace(out), " ")
	return name, version, err
}

// ProviderOf finds a package by its port, such as "www/nginx".
func (f freebsd) ProviderOf(ctx context.Context, name string) (string, error) {
	if !strings.Contains(name, "/") {
		return "", nil
	}
	out, err := f.query(ctx, host.Cmd("pkg", "query", "%n", name), freebsdNoMatch...)
	provider, _, _ := strings.Cut(out, "\n")
	return provider, err
}

func (f freebsd) Holds(ctx context.Context) ([]string, error) {
	out, err := f.query(ctx, host.Cmd("pkg", "query", "--evaluate", "%k = 1", "%n"), freebsdNoMatch...)
	return strings.Fields(out), err
}

func (freebsd) SetHold(ctx context.Context, w *host.Writer, name string, hold bool) error {
	return w.Do(ctx, command(Options{}, words("pkg"), when(hold, "lock"), when(!hold, "unlock"), words("--yes", name)))
}

func (f freebsd) Install(ctx context.Context, w *host.Writer, targets []Target, o Options) error {
	force := o.Reinstall || slices.ContainsFunc(targets, func(t Target) bool { return t.Installed != "" && t.Version != "" })
	flags := slices.Concat(words("--yes", "--no-repo-update"), when(force, "--force"), when(o.DownloadOnly, "--fetch-only"))
	return f.change(ctx, w, freebsdCommand(o, "install", flags, specs(targets, "-")))
}

func (f freebsd) Remove(ctx context.Context, w *host.Writer, targets []Target, _ bool, o Options) error {
	return f.change(ctx, w, command(o, words("pkg", "delete", "--yes"), specs(targets, "")))
}

func (f freebsd) Upgrade(ctx context.Context, w *host.Writer, o Options) error {
	return f.change(ctx, w, freebsdCommand(o, "upgrade", words("--yes", "--no-repo-update"), when(o.DownloadOnly, "--fetch-only")))
}
