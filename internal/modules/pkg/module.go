// Package pkg installs and removes the system's packages, through a [manager.Manager].
package pkg

import (
	"context"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/pkg/manager"
)

// Module declares the pkg functions and states.
func Module() module.Module {
	latest := query("pkg.latest_version", "Return the version that an install or upgrade would take, or '' if there is none.", latestVersion)
	upgrades := query("pkg.list_upgrades", "Map the packages that are out of date to their new version.", listUpgrades).Ordered("refresh dist_upgrade")
	refresh := query("pkg.refresh_db", "Fetch the repositories' indexes.", refreshIndexes).Ordered("cache_valid_time failhard")
	upgradeAll := action("pkg.upgrade", "Upgrade all packages, or some, and return what changed.", upgrade).Ordered("refresh dist_upgrade")
	group := action("pkg.group_install", "Install the packages of a group, and return what changed.", installGroup).Ordered("name skip include")
	return module.Module{
		Available: func(env *module.Env) error {
			_, err := manager.For(env, "")
			return err
		},
		Provider: func(env *module.Env) string {
			m, _ := manager.For(env, "") // asked only where the module is available
			return m.Provider()
		},
		Aggregate: aggregate,
		Functions: []*module.Function{
			query("pkg.list_pkgs", "Map the installed packages to their versions.", listPackages),
			query("pkg.version", "Return the installed version of a package, or a mapping for several.", installedVersion),
			latest, latest.Alias("pkg.available_version"),
			query("pkg.upgrade_available", "Tell whether a package has a newer version.", upgradeAvailable),
			upgrades, upgrades.Alias("pkg.list_updates"),
			query("pkg.list_repo_pkgs", "List the versions that the repositories offer, newest first.", listAvailable),
			query("pkg.list_downloaded", "List the package files in the manager's cache.", listDownloaded),
			query("pkg.list_holds", "List the held packages.", listHolds),
			query("pkg.version_cmp", "Order two versions as the package manager does: -1, 0 or 1.", compareVersions),
			query("pkg.normalize_name", "Drop the machine's own architecture from a name.", normalizeName),
			query("pkg.owner", "Name the package that holds a path, or give a mapping for several.", owner),
			query("pkg.file_list", "List the files of packages.", fileList),
			query("pkg.file_dict", "List the files of packages, by package.", fileDict),
			query("pkg.info_installed", "Describe installed packages.", describe),
			query("pkg.verify", "List the files of packages that have been altered.", verify),
			query("pkg.group_info", "List the packages of a group.", groupInfo),
			query("pkg.group_diff", "Tell which packages of a group are installed.", groupDiff),
			group, group.Alias("pkg.groupinstall"),
			query("pkg.list_patches", "dnf, zypper: describe the advisories.", listPatches),
			query("pkg.list_installed_patches", "dnf, zypper: describe the advisories that are installed.", listInstalledPatches),
			query("pkg.parse_arch", "Part a package's name from its architecture.", parseArchitecture),
			query("pkg.services_need_restart", "List the services that still run what an upgrade has replaced.", staleServices),
			refresh, refresh.Alias("pkg.clean_metadata"),
			query("pkg.get_selections", "apt: list the packages by dpkg's selection.", getSelections),
			query("pkg.show", "apt: describe each available version of packages.", show),
			action("pkg.set_selections", "apt: set dpkg's selections.", setSelections),
			action("pkg.install", "Install packages, and return what changed.", install).
				Ordered("name refresh fromrepo skip_verify debconf pkgs sources reinstall downloadonly"),
			action("pkg.remove", "Remove packages, and return what changed.", removing(false)).
				Ordered("name pkgs"),
			action("pkg.purge", "Remove packages and what they leave behind, and return what changed.", removing(true)).
				Ordered("name pkgs"),
			upgradeAll, upgradeAll.Alias("pkg.update"),
			action("pkg.autoremove", "Remove the packages that nothing needs any more.", autoremove),
			action("pkg.hold", "Keep packages at their version.", holding(true)).
				Ordered("name pkgs sources"),
			action("pkg.unhold", "Let packages be upgraded again.", holding(false)).
				Ordered("name pkgs sources"),
		},
		States: []*module.State{
			state("pkg.installed", "Keep packages installed.", planInstalled),
			state("pkg.latest", "Keep packages installed at their newest version.", planLatest),
			state("pkg.uptodate", "Keep all packages at their newest version.", planUpToDate),
			state("pkg.removed", "Keep packages uninstalled.", planRemoval(false)),
			state("pkg.purged", "Keep packages uninstalled, with nothing left behind.", planRemoval(true)),
			state("pkg.held", "Keep packages held at their version.", planHeld),
			state("pkg.unheld", "Keep packages free to be upgraded.", planUnheld),
			state("pkg.downloaded", "Keep packages in the manager's cache.", planDownloaded),
			state("pkg.group_installed", "Keep the packages of a group installed.", planGroup),
			state("pkg.patch_installed", "dnf, zypper: keep the updates of advisories installed.", planPatchesInstalled),
			state("pkg.patch_downloaded", "dnf, zypper: keep the updates of advisories in the manager's cache.", planPatchesDownloaded),
			module.DefineState("pkg.mod_beacon", "Keep the beacon that pkg.installed or pkg.removed asks for.", planBeacon),
			module.DefineState("pkg.mod_watch", "Look at the packages again when a watched state changes.", planWatch),
		},
	}
}

// query, action and state declare what takes a system in place of an Env.

func query[A, R any](name, doc string, run func(context.Context, system, A) (R, error)) *module.Function {
	return module.Query(name, doc, onSystem(run))
}

func action[A, R any](name, doc string, run func(context.Context, system, *host.Writer, A) (R, error)) *module.Function {
	return module.Action(name, doc, func(ctx context.Context, env *module.Env, w *host.Writer, a A) (R, error) {
		return onSystem(func(ctx context.Context, s system, a A) (R, error) { return run(ctx, s, w, a) })(ctx, env, a)
	})
}

func state[A any](name, doc string, plan func(context.Context, system, A) (module.Plan, error)) *module.State {
	return module.DefineState(name, doc, onSystem(plan))
}

func onSystem[A, R any](run func(context.Context, system, A) (R, error)) func(context.Context, *module.Env, A) (R, error) {
	return func(ctx context.Context, env *module.Env, a A) (result R, err error) {
		s, err := systemFor(env, a)
		if err != nil {
			return result, err
		}
		return run(ctx, s, a)
	}
}
