package manager

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// Apt is Debian's apt and dpkg.
type Apt struct{ tool }

// Provider implements [Manager].
func (Apt) Provider() string { return "aptpkg" }

// aptCommand never asks a question, and waits for another apt, such as unattended-upgrades.
func aptCommand(o Options, program string, parts ...[]string) host.Command {
	base := []string{program, "-q", "-o", "DPkg::Lock::Timeout=600"}
	if len(o.FromRepo) > 0 {
		base = append(base, "-t", o.FromRepo[0])
	}
	c := command(o, append([][]string{base}, parts...)...)
	c.Env = append(c.Env, "DEBIAN_FRONTEND=noninteractive", "APT_LISTBUGS_FRONTEND=none", "APT_LISTCHANGES_FRONTEND=none", "UCF_FORCE_CONFFOLD=1")
	return c
}

func aptFlags(o Options) []string {
	recommends := o.recommends()
	return slices.Concat(
		words("-y"),
		when(o.ForceConfNew, "-o", "DPkg::Options::=--force-confnew"),
		when(!o.ForceConfNew, "-o", "DPkg::Options::=--force-confold", "-o", "DPkg::Options::=--force-confdef"),
		when(o.ForceYes, "--allow-downgrades", "--allow-remove-essential", "--allow-change-held-packages", "--allow-unauthenticated"),
		when(o.AllowDowngrade, "--allow-downgrades"),
		when(o.SkipVerify, "--allow-unauthenticated"),
		when(o.DownloadOnly, "--download-only"),
		when(recommends != nil && *recommends, "--install-recommends"),
		when(recommends != nil && !*recommends, "--no-install-recommends"),
	)
}

// Refresh implements [Manager]. It maps each index to True if it was fetched, None if it was current, and False otherwise.
func (a Apt) Refresh(ctx context.Context, o Options) (value.Value, error) {
	indexes := value.NewDict()
	if info, err := a.env.Host.Stat("/var/lib/apt/lists"); err == nil && time.Since(info.ModTime()) < time.Duration(o.CacheValidTime)*time.Second {
		return indexes, nil
	}
	out, err := a.update(ctx, o)
	var failed []string
	for _, row := range rows(out, 2) {
		index := strings.Join(row[1:], " ")
		switch verb, _, _ := strings.Cut(row[0], ":"); verb {
		case "Get":
			if size := strings.LastIndex(index, " ["); size >= 0 && strings.HasSuffix(index, "B]") {
				index = index[:size]
			}
			indexes.Set(index, value.True)
		case "Hit":
			indexes.Set(index, value.None)
		case "Err":
			failed = append(failed, index)
			fallthrough
		case "Ign":
			indexes.Set(index, value.False)
		}
	}
	if err == nil && o.FailHard && len(failed) > 0 {
		err = fmt.Errorf("Error getting repos: %s", strings.Join(failed, ", "))
	}
	return indexes, err
}

// update retries, since apt's own timeout does not cover the lock of its lists.
func (a Apt) update(ctx context.Context, o Options) (string, error) {
	const attempts, interval = 120, 5 * time.Second
	o.FromRepo = nil
	for attempt := 1; ; attempt++ {
		out, err := a.query(ctx, aptCommand(o, "apt-get", words("update")))
		if err == nil || attempt == attempts || !strings.Contains(err.Error(), "Could not get lock") || module.Sleep(ctx, interval) != nil {
			return out, err
		}
	}
}

// Available implements [Manager].
func (a Apt) Available(ctx context.Context, names []string, o Options) (Packages, error) {
	const noneFound = 100
	verb := "show"
	if len(names) == 0 {
		verb = "dumpavail"
	}
	out, err := a.query(ctx, aptCommand(o, "apt-cache", words(verb, "--"), names), noneFound)
	packages := Packages{}
	for stanza := range Stanzas(out) {
		if name := stanza.Field("Package"); name != "" {
			packages.add(a.Normalize(name+":"+stanza.Field("Architecture")), stanza.Field("Version"))
		}
	}
	return packages, err
}

// Candidates implements [Chooser].
func (a Apt) Candidates(ctx context.Context, names []string, o Options) (map[string]string, error) {
	out, err := a.query(ctx, aptCommand(o, "apt-cache", words("policy", "--"), names))
	candidates, name := map[string]string{}, ""
	for _, line := range lines(out) {
		if !strings.HasPrefix(line, " ") {
			name = strings.TrimSuffix(line, ":")
		} else if version, ok := strings.CutPrefix(line, "  Candidate: "); ok && version != "(none)" {
			candidates[name] = version
		}
	}
	return candidates, err
}

// aptSimulation also turns off the one log that apt writes for a simulation.
var aptSimulation = []string{"--just-print", "-o", "Dir::Log::Planner="}

func aptUpgradeVerb(o Options, distByDefault bool) []string {
	if (o.DistUpgrade == nil && distByDefault) || (o.DistUpgrade != nil && *o.DistUpgrade) {
		return words("dist-upgrade")
	}
	return words("upgrade")
}

// Upgrades implements [Manager].
func (a Apt) Upgrades(ctx context.Context, o Options) (map[string]string, error) {
	out, err := a.query(ctx, aptCommand(o, "apt-get", aptSimulation, aptUpgradeVerb(o, true)))
	upgrades := map[string]string{}
	for _, row := range rows(out, 3) {
		if row[0] == "Conf" {
			upgrades[row[1]] = strings.TrimPrefix(row[2], "(")
		}
	}
	return upgrades, err
}

// Unneeded implements [Cleaner].
func (a Apt) Unneeded(ctx context.Context) ([]string, error) {
	out, err := a.query(ctx, aptCommand(Options{}, "apt-get", aptSimulation, words("autoremove")))
	var names []string
	for _, row := range rows(out, 2) {
		if row[0] == "Remv" {
			names = append(names, row[1])
		}
	}
	return names, err
}

// Install implements [Manager].
func (a Apt) Install(ctx context.Context, w *host.Writer, targets []Target, o Options) error {
	o.AllowDowngrade = o.AllowDowngrade || slices.ContainsFunc(targets, func(t Target) bool { return t.Version != "" && t.Installed != "" })
	flags := slices.Concat(aptFlags(o), when(o.OnlyUpgrade, "--only-upgrade"), when(o.Reinstall, "--reinstall"))
	return withUnmetDependencies(a.change(ctx, w, aptCommand(o, "apt-get", flags, words("install", "--"), specs(targets, "="))))
}

// withUnmetDependencies adds the cause that apt prints apart from its error, which speaks only of "held broken packages".
func withUnmetDependencies(err error) error {
	const heading = "The following packages have unmet dependencies:"
	if exit, ok := errors.AsType[*host.ExitError](err); ok {
		if _, unmet, found := strings.Cut(exit.Stdout, heading); found {
			return fmt.Errorf("%w\n%s%s", err, heading, strings.TrimRight(unmet, "\n"))
		}
	}
	return err
}

// Remove implements [Manager].
func (a Apt) Remove(ctx context.Context, w *host.Writer, targets []Target, purge bool, o Options) error {
	return a.change(ctx, w, aptCommand(o, "apt-get", aptFlags(o), when(purge, "--purge"), words("remove", "--"), specs(targets, "")))
}

// Upgrade implements [Manager].
func (a Apt) Upgrade(ctx context.Context, w *host.Writer, o Options) error {
	return a.change(ctx, w, aptCommand(o, "apt-get", aptFlags(o), aptUpgradeVerb(o, false)))
}

// StaleServices implements [Restarter], with checkrestart of the package debian-goodies.
func (a Apt) StaleServices(ctx context.Context) (services []string, err error) {
	out, err := a.query(ctx, host.Cmd("checkrestart", "--machine", "--package"))
	for _, line := range lines(out) {
		if rest, found := strings.CutPrefix(line, "SERVICE:"); found {
			name, _, _ := strings.Cut(rest, ",")
			services = append(services, name)
		}
	}
	return services, err
}
