package manager

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/value"
)

// dnf is dnf, or the yum of older systems.
type dnf struct{ rpm }

const dnfHasUpdates = 100

func (dnf) Provider() string { return "yumpkg" }

func (d dnf) program() string { return filepath.Base(cmp.Or(d.env.Host.Which("dnf", "yum"), "dnf")) }

func (d dnf) command(o Options, parts ...[]string) host.Command {
	recommends := o.recommends()
	base := slices.Concat(
		words(d.program(), "-y", "--quiet"),
		when(len(o.FromRepo) > 0, "--disablerepo=*"), prefixed("--enablerepo=", o.FromRepo),
		prefixed("--disablerepo=", o.DisableRepo), prefixed("--enablerepo=", o.EnableRepo),
		when(o.DisableExcludes != "", "--disableexcludes="+o.DisableExcludes), prefixed("--setopt=", o.SetOpt),
		when(recommends != nil, fmt.Sprintf("--setopt=install_weak_deps=%t", recommends != nil && *recommends)),
		when(o.SkipVerify, "--nogpgcheck"), when(o.UpdateHolds, "--disableplugin=versionlock"),
	)
	return command(o, append([][]string{base}, parts...)...)
}

// Refresh gives True if there are updates, and otherwise None.
func (d dnf) Refresh(ctx context.Context, o Options) (value.Value, error) {
	if _, err := d.query(ctx, d.command(o, words("clean", "expire-cache"))); err != nil {
		return nil, err
	}
	result, err := d.env.Host.Probe(ctx, d.command(o, words("check-update")))
	if result.Code == dnfHasUpdates {
		return value.True, err
	}
	return value.None, cmp.Or(err, result.Err())
}

// parseList reads rows of "name.arch version repository", which yum wraps when they are long.
func (d dnf) parseList(text string) Packages {
	text, _, _ = strings.Cut(text, "Obsoleting")
	packages, fields := Packages{}, strings.Fields(text)
	for i := 0; i+2 < len(fields); i++ {
		name, version := fields[i], fields[i+1]
		if strings.Contains(name, ".") && strings.Contains(version, "-") && !strings.HasSuffix(name, ".src") {
			packages.add(d.Normalize(name), rpmVersion(version))
			i += 2
		}
	}
	return packages
}

func (d dnf) Available(ctx context.Context, names []string, o Options) (Packages, error) {
	out, err := d.query(ctx, d.command(o, words("list", "--showduplicates"), names))
	if err != nil && strings.Contains(strings.ToLower(err.Error()), "no matching packages") {
		err = nil
	}
	return d.parseList(out), err
}

func (d dnf) Upgrades(ctx context.Context, o Options) (map[string]string, error) {
	out, err := d.query(ctx, d.command(o, words("check-update")), dnfHasUpdates)
	return newest(d.parseList(out), compareRPM), err
}

// dnfSpecs puts a version between the name and a foreign architecture, as dnf wants it.
func dnfSpecs(targets []Target) []string {
	targets = slices.Clone(targets)
	for i, t := range targets {
		if arch := filepath.Ext(t.Name); t.Version != "" && slices.Contains([]string{".i386", ".i686", ".armv7hl", ".s390"}, arch) {
			targets[i].Name = strings.TrimSuffix(t.Name, arch)
			targets[i].Version = t.Version + arch
		}
	}
	return specs(targets, "-")
}

func (d dnf) Install(ctx context.Context, w *host.Writer, targets []Target, o Options) error {
	byVerb := map[string][]Target{}
	for _, t := range targets {
		verb := "install"
		switch order := compareRPM(t.Version, t.Installed); {
		case t.Installed == "":
		case o.Reinstall && (t.Version == "" || order == 0):
			verb = "reinstall"
		case t.Version == "":
			verb = "upgrade"
		case order < 0:
			verb = "downgrade"
		}
		byVerb[verb] = append(byVerb[verb], t)
	}
	for _, verb := range []string{"install", "upgrade", "downgrade", "reinstall"} {
		if len(byVerb[verb]) == 0 {
			continue
		}
		flags := slices.Concat(when(o.DownloadOnly, "--downloadonly"), when(o.AllowErasing, "--allowerasing"))
		if err := d.change(ctx, w, d.command(o, words(verb), flags, dnfSpecs(byVerb[verb]))); err != nil {
			return err
		}
	}
	return nil
}

func (d dnf) Remove(ctx context.Context, w *host.Writer, targets []Target, _ bool, o Options) error {
	return d.change(ctx, w, d.command(o, words("remove"), dnfSpecs(targets)))
}

func (d dnf) Upgrade(ctx context.Context, w *host.Writer, o Options) error {
	return d.change(ctx, w, d.command(o, words("upgrade"), when(o.DownloadOnly, "--downloadonly"), when(o.AllowErasing, "--allowerasing")))
}

func (dnf) DownloadGlobs() []string {
	return []string{"/var/cache/dnf/*/packages/*.rpm", "/var/cache/libdnf5/*/packages/*.rpm", "/var/cache/yum/*/*/*/packages/*.rpm"}
}

func (d dnf) Unneeded(ctx context.Context) ([]string, error) {
	out, err := d.query(ctx, d.command(Options{}, words("repoquery", "--unneeded", "--queryformat", `%{name}\n`)))
	return strings.Fields(out), err
}

// Holds reads the versionlock plug-in's lists, whose lines are such as "name-0:1.2-3.*" or "0:name-1.2-3.*".
func (d dnf) Holds(context.Context) ([]string, error) {
	var held []string
	for _, path := range []string{"/etc/dnf/plugins/versionlock.list", "/etc/yum/pluginconf.d/versionlock.list", "/etc/dnf/versionlock.toml"} {
		text, err := d.env.Host.ReadText(path)
		if err != nil {
			return nil, err
		}
		for _, line := range lines(text) {
			parts := strings.Split(strings.TrimPrefix(line, leading(line, isDigit)+":"), "-")
			if name, ok := strings.CutPrefix(line, "name = "); ok {
				held = append(held, strings.Trim(name, `"`))
			} else if len(parts) > 2 && !strings.ContainsAny(line, "#!=") {
				held = append(held, strings.Join(parts[:len(parts)-2], "-"))
			}
		}
	}
	return held, nil
}

func (d dnf) SetHold(ctx context.Context, w *host.Writer, name string, hold bool) error {
	return w.Do(ctx, d.command(Options{}, words("versionlock"), when(hold, "add"), when(!hold, "delete"), words(name)))
}

func (d dnf) Group(ctx context.Context, name string, o Options) (Group, error) {
	out, err := d.query(ctx, d.command(o, words("group", "info", name)))
	var group Group
	var section *[]string
	for _, line := range lines(out) {
		heading, rest, isHeading := strings.Cut(line, ":")
		heading = strings.ToLower(strings.TrimSpace(heading))
		if !isHeading {
			rest = line
		} else if heading != "" {
			section = map[string]*[]string{
				"mandatory packages": &group.Mandatory,
				"default packages":   &group.Default,
				"optional packages":  &group.Optional,
			}[heading]
		}
		if member := strings.TrimLeft(rest, " =+-"); section != nil && member != "" {
			*section = append(*section, strings.TrimSpace(member))
		}
	}
	if err == nil && len(group.Mandatory)+len(group.Default)+len(group.Optional) == 0 {
		err = fmt.Errorf("Group '%s' not found", name)
	}
	return group, err
}

// Patches reads rows such as "i RHSA-2024:1 Important/Sec. name-1-1.x86_64", in which the i means installed.
func (d dnf) Patches(ctx context.Context, o Options) (map[string]Patch, error) {
	out, err := d.query(ctx, d.command(o, words("updateinfo", "list", "all")))
	patches, packages := map[string]Patch{}, Packages{}
	for _, row := range rows(out, 3) {
		installed := row[0] == "i"
		if installed {
			row = row[1:]
		}
		before, seen := patches[row[0]]
		packages.add(row[0], row[len(row)-1])
		patches[row[0]] = Patch{installed && (!seen || before.Installed), packages[row[0]]}
	}
	return patches, err
}

func (d dnf) InstallPatches(ctx context.Context, w *host.Writer, ids []string, o Options) error {
	return d.change(ctx, w, d.command(o, words("upgrade"), when(o.DownloadOnly, "--downloadonly"), prefixed("--advisory=", ids)))
}

func (d dnf) StaleServices(ctx context.Context) ([]string, error) {
	out, err := d.query(ctx, d.command(Options{}, words("needs-restarting", "--services")))
	return strings.Fields(out), err
}
