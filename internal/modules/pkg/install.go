package pkg

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/pkg/manager"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/source"
	"github.com/brine-cm/brine/internal/value"
)

// commonArgs are those of everything that changes packages.
type commonArgs struct {
	module.Lenient
	choice
	Refresh *bool `arg:"refresh" doc:"Whether to fetch the repositories' indexes first. By default a state does so once in a run, if it has work to do."`
	manager.Options
	tool.BeaconArgs
	VerifySSL     bool     `arg:"verify_ssl" default:"true" doc:"Check the certificate of a server that holds a package file."`
	Debconf       string   `arg:"debconf" doc:"apt: the address of a file of debconf answers to load first."`
	FetchUpgrades bool     `arg:"download_only" doc:"For an upgrade, the same as downloadonly. An install goes ahead, as in Salt, with a warning."`
	_             struct{} `arg:"skip_suggestions,inert"`
	_             struct{} `arg:"resolve_capabilities,inert"`
	_             struct{} `arg:"watch_flags,inert"`
	_             struct{} `arg:"split_arch,inert"`
	_             struct{} `arg:"saltenv,inert"`
}

func (a commonArgs) sourceOptions() source.Options { return source.Options{SkipTLS: !a.VerifySSL} }

// installPackages is pkg.install: it fetches files or indexes, and installs.
func (s system) installPackages(ctx context.Context, w *host.Writer, packages []wanted, a commonArgs) (changes *value.Dict, err error) {
	if len(packages) == 0 {
		return value.NewDict(), nil
	}
	if a.FetchUpgrades && !a.DownloadOnly {
		s.env.Log.WarnContext(ctx, "download_only does not hold back an install; downloadonly does")
	}
	for i := range packages {
		if packages[i].address != "" && packages[i].file == "" {
			if err := packages[i].fetch(ctx, s, a.sourceOptions()); err != nil {
				return nil, err
			}
		}
	}
	if a.Options, err = s.refreshFor(ctx, a.Refresh, a.Options); err != nil {
		return nil, fmt.Errorf("An error was encountered while installing package(s): %w", err)
	}
	if a.Debconf != "" {
		if _, err := s.env.Act(ctx, w, "debconf.set_file", module.Positional(a.Debconf)); err != nil {
			return nil, err
		}
	}
	targets, err := s.targets(ctx, packages, matcher{compare: s.Compare, ignoreEpoch: a.IgnoreEpoch}, a.Options)
	if err != nil {
		return nil, err
	}
	return s.installTargets(ctx, w, targets, a.Options)
}

func install(ctx context.Context, s system, w *host.Writer, a commonArgs) (*value.Dict, error) {
	packages, err := a.packages(s)
	if err != nil {
		return nil, err
	}
	for i, p := range packages {
		if p.version == "latest" {
			packages[i].version = ""
		}
	}
	if a.Refresh == nil {
		a.Refresh = new(false)
	}
	return s.installPackages(ctx, w, packages, a)
}

// installTargets lifts the holds of the targets while it installs them, on apt or with update_holds, and reports a reinstall as a change.
func (s system) installTargets(ctx context.Context, w *host.Writer, targets []manager.Target, o manager.Options) (*value.Dict, error) {
	changes, err := s.tracking(ctx, func() (err error) {
		holder, canHold := s.Manager.(manager.Holder)
		var held []string
		if _, isApt := s.Manager.(manager.Apt); canHold && (isApt || o.UpdateHolds) {
			if held, err = holder.Holds(ctx); err != nil {
				return err
			}
		}
		for _, t := range targets {
			if slices.Contains(held, t.Name) {
				if err := holder.SetHold(ctx, w, t.Name, false); err != nil {
					return err
				}
				defer func() { err = errors.Join(err, holder.SetHold(context.WithoutCancel(ctx), w, t.Name, true)) }()
			}
		}
		return s.Install(ctx, w, targets, o)
	})
	if err != nil {
		return changes, fmt.Errorf("Problem encountered installing package(s): %w", err)
	}
	for _, t := range targets {
		if o.Reinstall && t.Installed != "" && !changes.Has(t.Name) {
			changes.Set(t.Name, versionChange(t.Installed, t.Installed))
		}
	}
	return changes, nil
}
