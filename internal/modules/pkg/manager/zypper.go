package manager

import (
	"context"
	"encoding/xml"
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/value"
)

// zypper is SUSE's package manager.
type zypper struct{ rpm }

// zypperNews are the exit statuses that only inform: updates or a reboot are due, or a repository was skipped.
var zypperNews = []int{100, 101, 102, 103, 106}

const zypperNotFound = 104

func (zypper) Provider() string { return "zypperpkg" }

func (z zypper) command(o Options, parts ...[]string) host.Command {
	base := slices.Concat(words("zypper", "--non-interactive", "--quiet"), when(o.SkipVerify, "--no-gpg-checks"), when(z.root != "", "--root", z.root))
	c := command(o, append([][]string{base}, parts...)...)
	c.Env = append(c.Env, "ZYPP_LOCK_TIMEOUT=600")
	return c
}

func zypperFlags(o Options) []string {
	recommends := o.recommends()
	return slices.Concat(
		words("--auto-agree-with-licenses"),
		when(recommends != nil && *recommends, "--recommends"), when(recommends != nil && !*recommends, "--no-recommends"),
		when(o.NoVendorChange, "--no-allow-vendor-change"), when(o.DownloadOnly, "--download-only"),
	)
}

func (z zypper) Refresh(ctx context.Context, o Options) (value.Value, error) {
	const noRepositories = 6
	_, err := z.query(ctx, z.command(o, words("refresh")), noRepositories)
	return value.NewDict(), err
}

// solvable is a package or a patch in zypper's XML.
type solvable struct {
	Name    string `xml:"name,attr"`
	Kind    string `xml:"kind,attr"`
	Edition string `xml:"edition,attr"`
	Arch    string `xml:"arch,attr"`
	Status  string `xml:"status,attr"`
	Summary string `xml:"summary,attr"`
}

func (z zypper) search(ctx context.Context, o Options, parts ...[]string) ([]solvable, error) {
	var answer struct {
		Found   []solvable `xml:"search-result>solvable-list>solvable"`
		Updates []solvable `xml:"update-status>update-list>update"`
	}
	out, err := z.query(ctx, z.command(o, append([][]string{words("--no-refresh", "--xmlout")}, parts...)...), append(zypperNews, zypperNotFound)...)
	if err != nil {
		return nil, err
	}
	if err := xml.Unmarshal([]byte(out), &answer); err != nil {
		return nil, fmt.Errorf("read zypper's answer: %w", err)
	}
	return slices.Concat(answer.Found, answer.Updates), nil
}

// list is search for packages.
func (z zypper) list(ctx context.Context, o Options, parts ...[]string) (Packages, error) {
	found, err := z.search(ctx, o, parts...)
	packages := Packages{}
	for _, e := range found {
		if e.Kind == "package" {
			packages.add(z.Normalize(e.Name+"."+e.Arch), rpmVersion(e.Edition))
		}
	}
	return packages, err
}

func (z zypper) Patches(ctx context.Context, o Options) (map[string]Patch, error) {
	found, err := z.search(ctx, o, words("search", "--type=patch"))
	patches := map[string]Patch{}
	for _, e := range found {
		patches[e.Name] = Patch{e.Status == "installed", e.Summary}
	}
	return patches, err
}

func (z zypper) InstallPatches(ctx context.Context, w *host.Writer, ids []string, o Options) error {
	return z.change(ctx, w, z.command(o, words("--no-refresh", "install"), zypperFlags(o), words("--"), prefixed("patch:", ids)), zypperNews...)
}

func (z zypper) StaleServices(ctx context.Context) ([]string, error) {
	out, err := z.query(ctx, z.command(Options{}, words("ps", "-sss")))
	return strings.Fields(out), err
}

func (z zypper) Available(ctx context.Context, names []string, o Options) (Packages, error) {
	return z.list(ctx, o, words("search", "--details", "--match-exact"), prefixed("--repo=", o.FromRepo), words("--"), names)
}

func (z zypper) Upgrades(ctx context.Context, o Options) (map[string]string, error) {
	updates, err := z.list(ctx, o, words("list-updates"), prefixed("--repo=", o.FromRepo))
	return newest(updates, compareRPM), err
}

func (z zypper) Install(ctx context.Context, w *host.Writer, targets []Target, o Options) error {
	flags := slices.Concat(zypperFlags(o), prefixed("--from=", o.FromRepo), when(o.Reinstall, "--force"),
		when(slices.ContainsFunc(targets, func(t Target) bool { return t.Version != "" }), "--oldpackage"))
	return z.change(ctx, w, z.command(o, words("--no-refresh", "install"), flags, words("--"), specs(targets, "=")), zypperNews...)
}

func (z zypper) Remove(ctx context.Context, w *host.Writer, targets []Target, _ bool, o Options) error {
	return z.change(ctx, w, z.command(o, words("--no-refresh", "remove", "--"), specs(targets, "=")), zypperNews...)
}

func (z zypper) Upgrade(ctx context.Context, w *host.Writer, o Options) error {
	verb := "update"
	if o.DistUpgrade != nil && *o.DistUpgrade {
		verb = "dist-upgrade"
	}
	return z.change(ctx, w, z.command(o, words("--no-refresh", verb), zypperFlags(o), prefixed("--repo=", o.FromRepo)), zypperNews...)
}

func (z zypper) DownloadGlobs() []string {
	return []string{z.root + "/var/cache/zypp/packages/*/*.rpm", z.root + "/var/cache/zypp/packages/*/*/*.rpm"}
}

func (z zypper) Holds(context.Context) ([]string, error) {
	text, err := z.env.Host.ReadText(z.root + "/etc/zypp/locks")
	var held []string
	for _, line := range lines(text) {
		if name, ok := strings.CutPrefix(line, "solvable_name:"); ok {
			held = append(held, strings.TrimSpace(name))
		}
	}
	return held, err
}

func (z zypper) SetHold(ctx context.Context, w *host.Writer, name string, hold bool) error {
	return w.Do(ctx, z.command(Options{}, when(hold, "addlock"), when(!hold, "removelock"), words("--", name)))
}
