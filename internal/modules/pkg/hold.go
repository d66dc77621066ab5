package pkg

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/pkg/manager"
	"github.com/brine-cm/brine/internal/value"
)

// hold is one package that is to be held, or not.
type hold struct {
	holder manager.Holder
	name   string
	wanted bool
	needed bool // it is not so yet
	absent bool // the package is not installed
}

func listHolds(ctx context.Context, s system, _ module.Lenient) ([]string, error) {
	holder, err := ability[manager.Holder](s, "hold packages")
	if err != nil {
		return nil, err
	}
	return holder.Holds(ctx)
}

func (s system) holds(ctx context.Context, names []string, wanted bool) ([]hold, error) {
	holder, canHold := s.Manager.(manager.Holder)
	if !canHold && !wanted {
		return nil, nil
	}
	held, err := listHolds(ctx, s, module.Lenient{})
	if err != nil {
		return nil, err
	}
	holds := make([]hold, len(names))
	for i, name := range names {
		holds[i] = hold{holder: holder, name: name, wanted: wanted, needed: slices.Contains(held, name) != wanted}
		if holds[i].needed {
			installed, err := s.installed(ctx)
			if err != nil {
				return nil, err
			}
			holds[i].absent = installed[name] == nil
		}
	}
	return holds, nil
}

// set also checks the result, since a tool may only warn about a package that it does not know.
func (h hold) set(ctx context.Context, w *host.Writer) error {
	if err := h.holder.SetHold(ctx, w, h.name, h.wanted); err != nil {
		return err
	}
	held, err := h.holder.Holds(ctx)
	if err == nil && slices.Contains(held, h.name) != h.wanted {
		err = fmt.Errorf("The hold of package %s did not change. Is it installed?", h.name)
	}
	return err
}

func (h hold) change() *value.Dict {
	switch {
	case h.wanted && h.absent:
		return value.DictOf("old", nil, "new", "hold")
	case h.wanted:
		return versionChange("install", "hold")
	}
	return versionChange("hold", "install")
}

func (h hold) comment() string {
	switch {
	case h.needed && h.wanted:
		return fmt.Sprintf("Package %s is now being held.", h.name)
	case h.needed:
		return fmt.Sprintf("Package %s is no longer being held.", h.name)
	case h.wanted:
		return fmt.Sprintf("Package %s is already set to be held.", h.name)
	}
	return fmt.Sprintf("Package %s is already set not to be held.", h.name)
}

func (h hold) pendingComment() string {
	switch {
	case !h.needed:
		return h.comment()
	case h.wanted:
		return fmt.Sprintf("Package %s is set to be held.", h.name)
	}
	return fmt.Sprintf("Package %s is set not to be held.", h.name)
}

// report is what pkg.hold returns of one package.
func (h hold) report() *value.Dict {
	changes := value.NewDict()
	if h.needed {
		changes = h.change()
	}
	return value.DictOf("name", h.name, "changes", changes, "result", true, "comment", h.comment())
}

type holdArgs struct {
	module.Lenient
	choice
	manager.RootArg
}

func holding(wanted bool) func(context.Context, system, *host.Writer, holdArgs) (*value.Dict, error) {
	return func(ctx context.Context, s system, w *host.Writer, a holdArgs) (*value.Dict, error) {
		packages, err := a.packages(s)
		if err != nil {
			return nil, err
		}
		holds, err := s.holds(ctx, namesOf(packages), wanted)
		reports := value.NewDict()
		for _, h := range holds {
			if h.needed {
				err = cmp.Or(err, h.set(ctx, w))
			}
			reports.Set(h.name, h.report())
		}
		return reports, err
	}
}

type heldArgs struct {
	holdArgs
	Replace bool `arg:"replace" doc:"Lift the holds of all other packages."`
}

func planHeld(ctx context.Context, s system, a heldArgs) (module.Plan, error) {
	if a.isEmptyList() && !a.Replace {
		return module.Unchanged("No packages to be held provided"), nil
	}
	packages, err := a.packages(s)
	if err != nil {
		return module.Plan{}, err
	}
	var others []string
	if a.Replace {
		if others, err = listHolds(ctx, s, a.Lenient); err != nil {
			return module.Plan{}, err
		}
		others = slices.DeleteFunc(others, func(name string) bool { return slices.Contains(namesOf(packages), name) })
	}
	return s.planHoldChanges(ctx, namesOf(packages), others)
}

type unheldArgs struct {
	holdArgs
	All bool `arg:"all" doc:"Lift every hold."`
}

func planUnheld(ctx context.Context, s system, a unheldArgs) (module.Plan, error) {
	if a.isEmptyList() && !a.All {
		return module.Unchanged("No packages to be unheld provided"), nil
	}
	packages, err := a.packages(s)
	names := namesOf(packages)
	if a.All {
		names, err = listHolds(ctx, s, a.Lenient)
	}
	if err != nil {
		return module.Plan{}, err
	}
	return s.planHoldChanges(ctx, nil, names)
}

func (s system) planHoldChanges(ctx context.Context, toHold, toFree []string) (module.Plan, error) {
	freed, err := s.holds(ctx, toFree, false)
	var held []hold
	if err == nil && len(toHold) > 0 {
		held, err = s.holds(ctx, toHold, true)
	}
	var plan module.Plan
	var pending, done []string
	for _, h := range slices.Concat(held, freed) {
		switch {
		case !h.needed:
			continue
		case h.wanted:
			pending = append(pending, "The following package would be held: "+h.name)
			done = append(done, strings.TrimSuffix(h.comment(), "."))
		default:
			pending = append(pending, "The following package would be unheld: "+h.name)
			done = append(done, h.comment())
		}
		plan.Add(h.name, h.report(), h.set)
	}
	plan.Changes = nil // each report speaks of the past
	plan.Pending = strings.Join(pending, "\n")
	plan.Comment = cmp.Or(strings.Join(done, "\n"), "No changes made")
	return plan, err
}
