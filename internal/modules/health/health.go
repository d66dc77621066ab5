// Package health holds the states that change nothing, and succeed or fail by how the machine is doing.
package health

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/disk"
	"github.com/brine-cm/brine/internal/value"
)

// Module returns the states of disk and status.
func Module() module.Module {
	return module.Module{States: []*module.State{
		module.DefineState("disk.status", "Fail unless a file system is as full as allowed.", planDisk),
		module.DefineState("status.loadavg", "Fail unless the load is within bounds.", planLoad),
		module.DefineState("status.process", "Fail unless a process is running.", planProcess),
	}}
}

// bound is a number, which may be written with its unit.
type bound struct{ value.Value }

// BindValue implements [module.Binder].
func (b *bound) BindValue(v value.Value) error {
	if text, isText := v.(value.Str); isText {
		v = module.ParseArg(strings.TrimRight(string(text), " %KB"))
	}
	b.Value = v
	if !value.IsNumber(v) {
		return errors.New("must be a number")
	}
	return nil
}

type bounds struct {
	Maximum *bound `arg:"maximum" doc:"The most that is allowed."`
	Minimum *bound `arg:"minimum" doc:"The least that is allowed."`
}

func isLess(a, b value.Value) bool {
	order, err := value.Compare(a, b)
	return err == nil && order < 0
}

// judge passes a figure that is within the bounds, and then says success.
func (b bounds) judge(subject string, figure value.Value, unit, success string) (module.Plan, error) {
	switch {
	case b.Minimum != nil && b.Maximum != nil && !isLess(b.Minimum.Value, b.Maximum.Value):
		return module.Plan{}, errors.New("minimum must be less than maximum")
	case b.Minimum != nil && isLess(figure, b.Minimum.Value):
		return module.Plan{}, fmt.Errorf("%s is below minimum of %s%s at %s%[3]s", subject, value.Text(b.Minimum.Value), unit, value.Text(figure))
	case b.Maximum != nil && isLess(b.Maximum.Value, figure):
		return module.Plan{}, fmt.Errorf("%s is above maximum of %s%s at %s%[3]s", subject, value.Text(b.Maximum.Value), unit, value.Text(figure))
	}
	return module.Plan{Comment: success}, nil
}

type diskArgs struct {
	Name string `arg:"name,required" doc:"A mount point, or any folder."`
	bounds
	Absolute bool `arg:"absolute" doc:"The bounds are in KiB, not in per cent."`
	Free     bool `arg:"free" doc:"The bounds are of the free space, not of the used."`
}

func planDisk(ctx context.Context, env *module.Env, a diskArgs) (module.Plan, error) {
	if !env.Host.IsDir(a.Name) {
		return module.Plan{}, fmt.Errorf("Directory %s does not exist or is not a directory", a.Name)
	}
	used, available, err := disk.Space(ctx, env, a.Name)
	if err != nil {
		return module.Plan{}, err
	}
	unit := " KB"
	if !a.Absolute {
		used = (100*used + used + available - 1) / max(used+available, 1) // rounded up, as df does
		available, unit = 100-used, " %"
	}
	const success = "Disk used space in acceptable range" // Salt says so of free space too.
	if a.Free {
		return a.judge("Disk available space", value.Int(available), unit, success)
	}
	return a.judge("Disk used space", value.Int(used), unit, success)
}

type loadArgs struct {
	Name string `arg:"name,required" doc:"1-min, 5-min or 15-min."`
	bounds
}

func planLoad(ctx context.Context, env *module.Env, a loadArgs) (module.Plan, error) {
	answer, err := env.Query(ctx, "status.loadavg", module.Args{})
	loads, _ := answer.(*value.Dict)
	if err != nil || !loads.Has(a.Name) {
		return module.Plan{}, cmp.Or(err, fmt.Errorf("Requested load average %s not available", a.Name))
	}
	return a.judge("Load avg", loads.Get(a.Name), "", "Load avg in acceptable range")
}

type processArgs struct {
	Name string `arg:"name,required" doc:"A regular expression for its command line."`
}

func planProcess(ctx context.Context, env *module.Env, a processArgs) (module.Plan, error) {
	ids, err := env.Query(ctx, "status.pid", module.Positional(a.Name))
	if err == nil && !value.Truth(ids) {
		err = fmt.Errorf("Process signature %q not found", a.Name)
	}
	return module.Unchanged(`Process signature "%s" was found `, a.Name), err
}
