package manager

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"strconv"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/value"
)

// homebrew is Homebrew, with its formulae and casks.
type homebrew struct{ tool }

func (homebrew) Provider() string   { return "mac_brew_pkg" }
func (homebrew) Database() []string { return nil }

func (homebrew) Compare(a, b string) int { return compareRPM(portVersion(a), portVersion(b)) }

// Normalize drops a tap, as in "homebrew/cask/firefox".
func (homebrew) Normalize(name string) string {
	if strings.HasPrefix(name, "homebrew/") {
		return path.Base(name)
	}
	return name
}

// command runs brew as the user who owns it, since it refuses root.
func (b homebrew) command(o Options, parts ...[]string) host.Command {
	program := cmp.Or(b.env.Host.Which("brew", "/opt/homebrew/bin/brew"), "brew")
	c := command(o, append([][]string{words(program)}, parts...)...)
	c.Dir, c.Env = "/", append(c.Env, "HOMEBREW_NO_AUTO_UPDATE=1")
	if info, err := b.env.Host.Stat(program); err == nil && b.env.Host.IsRoot() {
		c.User = strconv.Itoa(host.OwnerOf(info).UID)
	}
	return c
}

// brewAnswer is what "brew info" and "brew outdated" print with --json=v2.
type brewAnswer struct {
	Formulae []struct {
		Name      string `json:"name"`
		FullName  string `json:"full_name"`
		Current   string `json:"current_version"`
		Revision  int    `json:"revision"`
		Pinned    bool   `json:"pinned"`
		Versions  struct{ Stable string }
		Installed []struct{ Version string }
	}
	Casks []struct {
		Token     string `json:"full_token"`
		Name      any    `json:"name"` // a list in info, and the token in outdated
		Current   string `json:"current_version"`
		Version   string `json:"version"`
		Installed string `json:"installed"`
	}
}

func (b homebrew) ask(ctx context.Context, verb string, args ...string) (answer brewAnswer, err error) {
	out, err := b.query(ctx, b.command(Options{}, words(verb, "--json=v2"), args))
	if err != nil && !json.Valid([]byte(out)) { // outdated may exit with 1 when it found something
		return answer, err
	}
	if err := json.Unmarshal([]byte(out), &answer); err != nil {
		return answer, fmt.Errorf("read brew's answer: %w", err)
	}
	return answer, nil
}

func (b homebrew) Installed(ctx context.Context) (Packages, error) {
	answer, err := b.ask(ctx, "info", "--installed")
	packages := Packages{}
	for _, formula := range answer.Formulae {
		for _, keg := range formula.Installed {
			packages.add(formula.FullName, keg.Version)
		}
	}
	for _, cask := range answer.Casks {
		packages.add(cask.Token, cask.Installed)
	}
	return packages, err
}

func (b homebrew) Available(ctx context.Context, names []string, _ Options) (Packages, error) {
	packages := Packages{}
	for _, name := range names { // one unknown name would fail them all
		answer, err := b.ask(ctx, "info", "--", name)
		if err != nil && !strings.Contains(err.Error(), "No available") {
			return nil, err
		}
		for _, formula := range answer.Formulae {
			packages.add(formula.FullName, strings.TrimSuffix(fmt.Sprintf("%s_%d", formula.Versions.Stable, formula.Revision), "_0"))
		}
		for _, cask := range answer.Casks {
			packages.add(cask.Token, cask.Version)
		}
	}
	return packages, nil
}

func (b homebrew) Upgrades(ctx context.Context, _ Options) (map[string]string, error) {
	answer, err := b.ask(ctx, "outdated")
	upgrades := map[string]string{}
	for _, formula := range answer.Formulae {
		if !formula.Pinned {
			upgrades[formula.Name] = formula.Current
		}
	}
	for _, cask := range answer.Casks {
		upgrades[fmt.Sprint(cask.Name)] = cask.Current
	}
	return upgrades, err
}

func (homebrew) Owner(context.Context, string) (string, error) {
	return "", errors.New("Homebrew cannot tell which package holds a file")
}

func (b homebrew) Files(ctx context.Context, name string) ([]string, error) {
	out, err := b.query(ctx, b.command(Options{}, words("list", "--verbose", "--", name)))
	return lines(out), err
}

func (b homebrew) Refresh(ctx context.Context, o Options) (value.Value, error) {
	_, err := b.query(ctx, b.command(o, words("update")))
	return value.True, err
}

func (b homebrew) Holds(ctx context.Context) ([]string, error) {
	out, err := b.query(ctx, b.command(Options{}, words("list", "--pinned")))
	return strings.Fields(out), err
}

func (b homebrew) SetHold(ctx context.Context, w *host.Writer, name string, hold bool) error {
	return w.Do(ctx, b.command(Options{}, when(hold, "pin"), when(!hold, "unpin"), words("--", name)))
}

func (b homebrew) Install(ctx context.Context, w *host.Writer, targets []Target, o Options) error {
	for _, tap := range o.Taps {
		if err := w.Do(ctx, b.command(o, words("tap", "--", tap))); err != nil {
			return err
		}
	}
	for _, t := range targets {
		verb := "install"
		switch {
		case o.DownloadOnly:
			verb = "fetch"
		case t.Installed != "" && o.Reinstall:
			verb = "reinstall"
		case t.Installed != "":
			verb = "upgrade"
		}
		if err := w.Do(ctx, b.command(o, words(verb), o.BrewOptions, words("--", cmp.Or(t.File, t.Name)))); err != nil {
			return err
		}
	}
	return nil
}

func (b homebrew) Remove(ctx context.Context, w *host.Writer, targets []Target, _ bool, o Options) error {
	return w.Do(ctx, b.command(o, words("uninstall", "--"), specs(targets, "")))
}

func (b homebrew) Upgrade(ctx context.Context, w *host.Writer, o Options) error {
	if o.DownloadOnly {
		return errNoDownloadOnly
	}
	return w.Do(ctx, b.command(o, words("upgrade")))
}
