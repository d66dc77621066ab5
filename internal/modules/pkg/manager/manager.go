// Package manager drives the system's package manager behind one interface.
package manager

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// Manager is a package manager. Versions are in the form that it prints.
type Manager interface {
	// Provider is the name of Salt's module for it.
	Provider() string
	// Compare orders two versions.
	Compare(a, b string) int
	// Normalize drops an architecture from a name, where that is the machine's own.
	Normalize(name string) string

	// Installed reads the installed packages.
	Installed(ctx context.Context) (Packages, error)
	// Database lists files of which one changes whenever Installed would.
	Database() []string
	// Available lists what the repositories offer of these packages, or of all.
	Available(ctx context.Context, names []string, o Options) (Packages, error)
	// Upgrades maps the installed packages that are out of date to their new version.
	Upgrades(ctx context.Context, o Options) (map[string]string, error)
	// Owner names the package that holds a path, or gives "".
	Owner(ctx context.Context, path string) (string, error)
	// Files lists the paths of an installed package.
	Files(ctx context.Context, name string) ([]string, error)

	// Refresh fetches the repositories' indexes, which a dry run may do too. It
	// returns what pkg.refresh_db does.
	Refresh(ctx context.Context, o Options) (value.Value, error)
	// Install installs, upgrades or downgrades.
	Install(ctx context.Context, w *host.Writer, targets []Target, o Options) error
	// Remove removes packages; purge also removes what they would leave behind.
	Remove(ctx context.Context, w *host.Writer, targets []Target, purge bool, o Options) error
	// Upgrade upgrades every package.
	Upgrade(ctx context.Context, w *host.Writer, o Options) error
}

// What only some managers can do.
type (
	// Holder can keep a package at its version.
	Holder interface {
		Holds(ctx context.Context) ([]string, error)
		SetHold(ctx context.Context, w *host.Writer, name string, hold bool) error
	}
	// Chooser would not always install the newest version, because of pins.
	Chooser interface {
		Candidates(ctx context.Context, names []string, o Options) (map[string]string, error)
	}
	// Inspector reads the name and version of a package file.
	Inspector interface {
		Inspect(ctx context.Context, path string) (name, version string, err error)
	}
	// Resolver finds the installed package that stands for a virtual name, or gives "".
	Resolver interface {
		ProviderOf(ctx context.Context, name string) (string, error)
	}
	// Verifier lists the files of a package that have been altered.
	Verifier interface {
		Verify(ctx context.Context, name string) ([]Alteration, error)
	}
	// Describer gives the details of installed packages, under the keys of pkg.info_installed.
	Describer interface {
		Describe(ctx context.Context, name string) (*value.Dict, error)
	}
	// Cleaner finds the packages that were installed for others and are no longer needed.
	Cleaner interface {
		Unneeded(ctx context.Context) ([]string, error)
	}
	// Downloader keeps the packages that [Options.DownloadOnly] fetches.
	Downloader interface {
		Inspector
		// DownloadGlobs match those files.
		DownloadGlobs() []string
	}
	// Patcher knows advisories, each of which names the updates that mend one fault.
	Patcher interface {
		Patches(ctx context.Context, o Options) (map[string]Patch, error)
		InstallPatches(ctx context.Context, w *host.Writer, ids []string, o Options) error
	}
	// Restarter finds the services that still run what an upgrade has replaced.
	Restarter interface {
		StaleServices(ctx context.Context) ([]string, error)
	}
	// Grouper knows groups of packages.
	Grouper interface {
		Group(ctx context.Context, name string, o Options) (Group, error)
	}
)

// Packages maps names to versions. Installed ones are oldest first, and most have one.
type Packages map[string][]string

// Version gives a package's versions as Salt prints them, or "".
func (p Packages) Version(name string) string { return strings.Join(p[name], ",") }

// Target is a package to act on.
type Target struct {
	Name      string
	Version   string // exact; "" leaves the choice to the manager
	File      string // install from this file
	Installed string // the newest version that is installed now, or ""
}

// Group is the packages of a group, by how much they belong to it.
type Group struct{ Mandatory, Default, Optional []string }

// Patch is an advisory.
type Patch struct {
	Installed bool `value:"installed"`
	Summary   any  `value:"summary"` // zypper's words, or dnf's list of packages
}

// Indexes is what a job knows of the repositories' indexes. See [module.Shared].
type Indexes struct {
	// Fresh is set from when they are fetched until a repository changes.
	Fresh atomic.Bool
}

// RootArg is the argument that moves a manager to another system. See [For].
type RootArg struct {
	Root string `arg:"root" doc:"zypper: work on the system under this folder."`
}

// RootFolder returns the argument, to code that knows nothing else of the struct that embeds it.
func (a RootArg) RootFolder() string { return a.Root }

// Alteration is a file that differs from its package.
type Alteration struct {
	Path     string
	Type     string   `value:"type,omitempty"` // "config", "doc" and the like
	Missing  bool     `value:"missing,omitempty"`
	Mismatch []string `value:"mismatch,omitempty"`
}

// Options are the arguments that reach the manager. One that it lacks has no effect on it.
type Options struct {
	FromRepo       []string    `arg:"fromrepo,alias=repo" doc:"Use only this repository; on apt, this release."`
	SkipVerify     bool        `arg:"skip_verify" doc:"Accept packages that are not signed."`
	Reinstall      bool        `arg:"reinstall" doc:"Install again what is already there."`
	DownloadOnly   bool        `arg:"downloadonly" doc:"Fetch the packages, and install nothing."`
	Env            *value.Dict `arg:"env" doc:"Environment variables for the package manager."`
	CacheValidTime int         `arg:"cache_valid_time" doc:"apt: skip a refresh if the last is fewer seconds ago."`
	Recommends     *bool       `arg:"install_recommends" doc:"apt, dnf, zypper: whether to install recommended packages too."`
	NoRecommends   bool        `arg:"no_recommends" doc:"The same as install_recommends: False."`
	OnlyUpgrade    bool        `arg:"only_upgrade" doc:"apt: install nothing that is not installed already."`
	ForceYes       bool        `arg:"force_yes" doc:"apt: allow downgrades, changes to held packages and the removal of essential ones."`
	AllowDowngrade bool        `arg:"allow_downgrades" doc:"apt: let an upgrade downgrade."`
	ForceConfNew   bool        `arg:"force_conf_new" doc:"apt: replace edited configuration files by the package's."`
	DistUpgrade    *bool       `arg:"dist_upgrade" doc:"apt, zypper: upgrade even where that adds or removes packages."`
	FailHard       bool        `arg:"failhard" doc:"apt: fail a refresh if any repository fails."`

	EnableRepo      module.CommaList `arg:"enablerepo" doc:"dnf, yum: also use these repositories."`
	DisableRepo     module.CommaList `arg:"disablerepo" doc:"dnf, yum: do not use these repositories."`
	DisableExcludes string           `arg:"disableexcludes" doc:"dnf, yum: ignore the excludes of all, main or one repository."`
	SetOpt          module.CommaList `arg:"setopt" doc:"dnf, yum: settings, as name=value."`
	AllowErasing    bool             `arg:"allowerasing" doc:"dnf: remove packages that are in the way."`
	NoVendorChange  bool             `arg:"novendorchange" doc:"zypper: keep each package's vendor."`
	SysUpgrade      *bool            `arg:"sysupgrade" doc:"pacman: upgrade the system with an install. By default it does after a refresh."`
	Taps            []string         `arg:"taps" doc:"Homebrew: taps to add first."`
	BrewOptions     []string         `arg:"options" doc:"Homebrew: options of brew install."`

	UpdateHolds bool `arg:"update_holds" doc:"dnf, zypper, pkg, Homebrew: change a held package too, as apt always does."`
	RootArg

	refreshed bool
}

// AfterRefresh returns o for a call that follows a refresh.
func (o Options) AfterRefresh() Options {
	o.refreshed = true
	return o
}

func (o Options) recommends() *bool {
	if o.NoRecommends {
		return new(false)
	}
	return o.Recommends
}

// For returns the manager of the machine that env describes, or of the system under a root that is not "".
// The setting "providers" wins over the grains.
func For(env *module.Env, root string) (Manager, error) {
	t, family := tool{env, root}, env.Grains.Text("os_family")
	if provider := env.Config.Dict("providers").Text("pkg"); provider != "" {
		family = map[string]string{
			"aptpkg": "Debian", "yumpkg": "RedHat", "zypperpkg": "Suse", "pacmanpkg": "Arch", "apkpkg": "Alpine", "pkgng": "FreeBSD", "mac_brew_pkg": "MacOS",
		}[provider]
		if family == "" {
			return nil, fmt.Errorf("Brine does not support the provider '%s' for pkg", provider)
		}
	}
	if root != "" && family != "Suse" {
		return nil, errors.New("Of the package managers, only zypper takes the argument 'root'")
	}
	switch family {
	case "Debian":
		return Apt{t}, nil
	case "RedHat":
		return dnf{rpm{t}}, nil
	case "Suse":
		return zypper{rpm{t}}, nil
	case "Arch":
		return pacman{t}, nil
	case "Alpine":
		return apk{t}, nil
	case "FreeBSD":
		return freebsd{t}, nil
	case "MacOS":
		return homebrew{t}, nil
	default:
		return nil, fmt.Errorf("Brine has no package manager for the os_family '%s'", family)
	}
}

// CheckName refuses a name that a package manager would take for an option.
func CheckName(name string) error {
	if name == "" || strings.HasPrefix(name, "-") || strings.ContainsAny(name, "\n\x00") {
		return fmt.Errorf("%q is not the name of a package", name)
	}
	return nil
}
