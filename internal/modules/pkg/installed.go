package pkg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/pkg/manager"
	"github.com/brine-cm/brine/internal/value"
)

type installedArgs struct {
	commonArgs
	AllowUpdates bool        `arg:"allow_updates" doc:"Accept a version that is newer than the one asked for."`
	Hold         *bool       `arg:"hold" doc:"Whether to hold the packages at their version."`
	Verify       value.Value `arg:"pkg_verify" doc:"Reinstall a package whose files were altered: True, or a list that holds ignore_types."`
}

// installation is the work of pkg.installed.
type installation struct {
	system
	args    installedArgs
	matcher matcher

	all, missing, again, present []wanted
	altered                      map[string]*value.Dict // why a package is installed again, with pkg_verify
}

func planInstalled(ctx context.Context, s system, a installedArgs) (module.Plan, error) {
	if a.isEmptyList() {
		return module.Unchanged("No packages to install provided"), nil
	}
	in := &installation{system: s, args: a, matcher: matcher{s.Compare, a.IgnoreEpoch, a.AllowUpdates}}
	if err := in.survey(ctx); err != nil {
		return module.Plan{}, err
	}
	if len(in.missing)+len(in.again) == 0 {
		plan := module.Unchanged("All specified packages are already installed")
		if !value.Truth(a.Sources) && slices.ContainsFunc(in.all, func(p wanted) bool { return p.version != "" }) {
			plan.Comment += " and are at the desired version"
		}
		return plan, in.planHolds(ctx, &plan)
	}
	plan := module.Plan{Steps: []module.Step{in.apply}, Preview: in.preview}
	for _, p := range in.missing {
		plan.Creates = append(plan.Creates, module.Thing{Kind: module.PackageThing, Name: p.name})
	}
	return plan, nil
}

// survey sorts the packages by what they need.
func (in *installation) survey(ctx context.Context) (err error) {
	if in.all, err = in.args.packages(in.system); err != nil {
		return err
	}
	if err := in.resolveLatest(ctx); err != nil {
		return err
	}
	for i := range in.all {
		p := &in.all[i]
		versions, err := in.versionsOf(ctx, p.name, in.args.Options)
		if err == nil && p.address != "" && versions != nil {
			err = p.fetch(ctx, in.system, in.args.sourceOptions())
		}
		if err != nil {
			return err
		}
		if !in.matcher.anyMeets(versions, p.version) {
			in.missing = append(in.missing, *p)
			continue
		}
		damaged, err := in.isDamaged(ctx, p.name)
		if err != nil {
			return err
		}
		if damaged || in.args.Reinstall {
			in.again = append(in.again, *p)
		} else {
			in.present = append(in.present, *p)
		}
	}
	return nil
}

func (in *installation) resolveLatest(ctx context.Context) (err error) {
	floating := slices.DeleteFunc(slices.Clone(in.all), func(p wanted) bool { return p.version != "latest" })
	if len(floating) == 0 {
		return nil
	}
	if in.args.Options, err = in.refreshFor(ctx, in.args.Refresh, in.args.Options); err != nil {
		return err
	}
	in.args.Refresh = new(false)
	newer, err := in.newerVersions(ctx, namesOf(floating), in.args.Options)
	for i, p := range in.all {
		if p.version == "latest" {
			in.all[i].version = cmp.Or(newer[p.name], last(in.packages[p.name]))
		}
	}
	return err
}

func (in *installation) isDamaged(ctx context.Context, name string) (bool, error) {
	if !value.Truth(in.args.Verify) || in.args.Reinstall {
		return false, nil
	}
	settings, _ := module.AsDict(in.args.Verify) // True has no settings
	files, err := verify(ctx, in.system, verifyArgs{Names: []string{name}, IgnoreTypes: value.CommaList(settings.Get("ignore_types"))})
	if in.altered == nil {
		in.altered = map[string]*value.Dict{}
	}
	in.altered[name] = files
	return files.Len() > 0, err
}

func (in *installation) preview(ctx context.Context, out *module.Outcome) error {
	var comments []string
	if len(in.missing) > 0 {
		comments = append(comments, "The following packages would be installed/updated: "+strings.Join(namesOf(in.missing), ", "))
	}
	if len(in.again) > 0 {
		comments = append(comments, "The following packages would be reinstalled: "+labelsOf(in.again))
	}
	out.Comment = strings.Join(comments, "\n")
	// A repository that this run would add is not there yet, so a version that is unknown is no failure.
	versions := map[string]string{}
	if !value.Truth(in.args.Sources) {
		_, err := in.refreshFor(ctx, in.args.Refresh, in.args.Options)
		if err != nil {
			out.Warnings = append(out.Warnings, "The versions may be out of date: "+err.Error())
		}
		unversioned := slices.DeleteFunc(slices.Clone(in.missing), func(p wanted) bool { return p.version != "" })
		versions, _ = manager.Candidates(ctx, in.Manager, namesOf(unversioned), in.args.Options)
	}
	for _, p := range slices.Concat(in.missing, in.again) {
		version := versions[p.name]
		if p.version != "" && !strings.ContainsAny(p.version, "<>!") { // Salt names no version for a condition.
			if targets, err := in.targets(ctx, []wanted{p}, in.matcher, in.args.Options); err == nil {
				version = targets[0].Version
			}
		}
		out.Changes.Set(p.name, versionChange(in.packages.Version(p.name), cmp.Or(version, "installed")))
	}
	return nil
}

func (in *installation) apply(ctx context.Context, w *host.Writer, out *module.Outcome) error {
	for _, batch := range []struct {
		packages []wanted
		again    bool
	}{{in.missing, false}, {in.again, true}} {
		args := in.args.commonArgs
		args.Reinstall = batch.again
		changes, err := in.installPackages(ctx, w, batch.packages, args)
		out.Changes.Update(changes)
		if err != nil {
			return err
		}
	}
	var failed []wanted
	for _, p := range in.missing {
		versions, err := in.versionsOf(ctx, p.name, in.args.Options)
		if err != nil {
			return err
		}
		if !in.matcher.anyMeets(versions, p.version) {
			failed = append(failed, p)
		}
	}
	if len(failed) > 0 {
		return errors.New("The following packages failed to install/update: " + labelsOf(failed))
	}
	heldNow, heldBefore, err := in.applyHolds(ctx, w, out.Changes)
	out.Comment = strings.Join(slices.Concat(in.summarizeMissing(), heldNow, in.summarizePresent(), heldBefore, in.summarizeAgain()), "\n")
	return err
}

// shortList is the size at which Salt counts packages rather than names them:
// in characters for those it installed, and in packages for the others.
const shortList = 20

func (in *installation) summarizeMissing() []string {
	switch names := labelsOf(in.missing); {
	case len(in.missing) == 0:
		return nil
	case len(names) < shortList:
		return []string{"The following packages were installed/updated: " + names}
	case len(in.missing) == 1:
		return []string{"1 targeted package was installed/updated."}
	}
	return []string{fmt.Sprintf("%d targeted packages were installed/updated.", len(in.missing))}
}

func (in *installation) summarizePresent() []string {
	switch {
	case len(in.present) == 0:
		return nil
	case len(in.present) <= shortList:
		return []string{"The following packages were already installed: " + labelsOf(in.present)}
	}
	return []string{fmt.Sprintf("%d targeted packages were already installed", len(in.present))}
}

func (in *installation) summarizeAgain() (comments []string) {
	for _, p := range in.again {
		comment := fmt.Sprintf("Package %s was reinstalled.", p)
		if files := in.altered[p.name]; files != nil {
			comment += " The following files were remediated:\n" + strings.Join(value.Strings(value.Of(files.Keys())), "\n")
		}
		comments = append(comments, comment)
	}
	return comments
}

// planHolds adds the hold argument's work to the plan of packages that are all installed.
func (in *installation) planHolds(ctx context.Context, plan *module.Plan) error {
	if in.args.Hold == nil {
		return nil
	}
	holds, err := in.holds(ctx, namesOf(in.all), *in.args.Hold)
	plan.Pending = plan.Comment
	for _, h := range holds {
		plan.Comment += ".\n" + h.comment()
		plan.Pending += ".\n" + h.pendingComment()
		if h.needed {
			plan.Add(h.name, h.change(), h.set)
		}
	}
	return err
}

// applyHolds follows an install, and notes each new hold after the package's versions, as Salt does.
func (in *installation) applyHolds(ctx context.Context, w *host.Writer, changes *value.Dict) (now, before []string, err error) {
	if in.args.Hold == nil {
		return nil, nil, nil
	}
	holds, err := in.holds(ctx, namesOf(in.all), *in.args.Hold)
	for _, h := range holds {
		if !h.needed {
			before = append(before, h.comment())
			continue
		}
		if err := h.set(ctx, w); err != nil {
			return now, before, err
		}
		now = append(now, h.comment())
		change := changes.Child(h.name)
		for key, selection := range h.change().Named() {
			change.Set(key, value.Str(strings.TrimPrefix(change.Text(key)+"\n"+value.Text(selection), "\n")))
		}
	}
	return now, before, err
}
