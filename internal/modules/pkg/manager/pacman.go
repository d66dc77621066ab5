package manager

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/value"
)

// pacman is Arch Linux's package manager. Its repositories hold one version of a package.
type pacman struct{ tool }

func (pacman) Provider() string   { return "pacmanpkg" }
func (pacman) Database() []string { return []string{"/var/lib/pacman/local"} }

func (pacman) Compare(a, b string) int { return compareRPM(markPrereleases(a), markPrereleases(b)) }

func pacmanCommand(o Options, operation string, parts ...[]string) host.Command {
	return command(o, append([][]string{words("pacman", operation, "--noconfirm", "--noprogressbar")}, parts...)...)
}

func (p pacman) Installed(ctx context.Context) (Packages, error) {
	result, err := p.env.Host.Probe(ctx, host.Cmd("pacman", "-Q"))
	if err == nil && strings.Contains(result.Stderr, "error:") { // the status is also 1 when nothing is installed
		err = result.Err()
	}
	return pairs(result.Stdout, 0, 1), err
}

func (p pacman) Refresh(ctx context.Context, o Options) (value.Value, error) {
	_, err := p.query(ctx, pacmanCommand(o, "-Sy"))
	return value.NewDict(), err
}

func (p pacman) Available(ctx context.Context, names []string, o Options) (Packages, error) {
	out, err := p.query(ctx, command(o, words("pacman", "-Sl", "--"), o.FromRepo))
	packages := pairs(out, 1, 2)
	maps.DeleteFunc(packages, func(name string, _ []string) bool { return len(names) > 0 && !slices.Contains(names, name) })
	return packages, err
}

func (p pacman) Upgrades(ctx context.Context, _ Options) (map[string]string, error) {
	out, err := p.query(ctx, host.Cmd("pacman", "-Qu"), 1)
	upgrades := map[string]string{}
	for _, row := range rows(out, 4) { // name old -> new [ignored]
		if len(row) == 4 {
			upgrades[row[0]] = row[3]
		}
	}
	return upgrades, err
}

func (p pacman) Owner(ctx context.Context, path string) (string, error) {
	out, err := p.query(ctx, host.Cmd("pacman", "-Qqo", "--", path), 1)
	return strings.TrimSpace(out), err
}

func (p pacman) Files(ctx context.Context, name string) ([]string, error) {
	out, err := p.query(ctx, host.Cmd("pacman", "-Qql", "--", name))
	return lines(out), err
}

func (p pacman) Inspect(ctx context.Context, path string) (name, version string, err error) {
	out, err := p.query(ctx, host.Cmd("pacman", "-Qp", "--", path))
	name, version, _ = strings.Cut(strings.TrimSpace(out), " ")
	return name, version, err
}

func (p pacman) ProviderOf(ctx context.Context, name string) (string, error) {
	out, err := p.query(ctx, host.Cmd("pacman", "-Qq", "--", name), 1)
	return strings.TrimSpace(out), err
}

func (p pacman) Unneeded(ctx context.Context) ([]string, error) {
	out, err := p.query(ctx, host.Cmd("pacman", "-Qdtq"), 1)
	return strings.Fields(out), err
}

func (p pacman) Group(ctx context.Context, name string, _ Options) (Group, error) {
	out, err := p.query(ctx, host.Cmd("pacman", "-Sgq", "--", name))
	return Group{Default: strings.Fields(out)}, err
}

func (pacman) DownloadGlobs() []string {
	return []string{"/var/cache/pacman/pkg/*.pkg.tar.zst", "/var/cache/pacman/pkg/*.pkg.tar.[gx]z"}
}

func (p pacman) Install(ctx context.Context, w *host.Writer, targets []Target, o Options) error {
	operation, names := "-S", specs(targets, "=")
	switch {
	case slices.ContainsFunc(targets, isFile):
		operation = "-U"
	case (o.SysUpgrade == nil && o.refreshed) || (o.SysUpgrade != nil && *o.SysUpgrade):
		operation = "-Su" // Arch does not support an install from indexes that are newer than the system
	}
	if len(o.FromRepo) > 0 && operation != "-U" {
		names = prefixed(o.FromRepo[0]+"/", names)
	}
	return p.change(ctx, w, pacmanCommand(o, operation, when(!o.Reinstall, "--needed"), when(o.DownloadOnly, "--downloadonly"), words("--"), names))
}

func (p pacman) Remove(ctx context.Context, w *host.Writer, targets []Target, purge bool, o Options) error {
	return p.change(ctx, w, pacmanCommand(o, "-R", when(purge, "--recursive"), words("--"), specs(targets, "")))
}

func (p pacman) Upgrade(ctx context.Context, w *host.Writer, o Options) error {
	return p.change(ctx, w, pacmanCommand(o, "-Su", when(o.DownloadOnly, "--downloadonly")))
}
