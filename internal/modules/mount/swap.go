package mount

import (
	"cmp"
	"context"
	"fmt"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/sysfile"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

func swaps(ctx context.Context, env *module.Env, _ module.NoArgs) (*value.Dict, error) {
	command, keys := []string{"swapon", "--summary"}, "- type size used priority"
	if !tool.IsLinux(env) {
		command, keys = []string{"swapinfo", "-k"}, "- size used"
	}
	out, err := tool.Ask(ctx, env.Host, command...)
	active := value.NewDict()
	for _, words := range tool.Rows(out) {
		if words[0][0] == '/' {
			active.Set(sysfile.Unescape(words[0]), tool.Record(keys, words, tool.Text))
		}
	}
	return active, err
}

type swapArg struct {
	Name string `arg:"name,required" doc:"The device or file."`
}

// stats describes the swap if it is in use, and is nil otherwise.
func (a swapArg) stats(ctx context.Context, env *module.Env) (*value.Dict, error) {
	active, err := swaps(ctx, env, module.NoArgs{})
	path, _ := mountByArg{"device"}.convert(ctx, env, a.Name) // An unknown label is not in use.
	return active.Dict(env.Host.RealPath(cmp.Or(path, a.Name))), err
}

type swapOnArgs struct {
	swapArg
	Priority string `arg:"priority" doc:"Swap of higher priority is used first."`
}

func swapOn(ctx context.Context, env *module.Env, w *host.Writer, a swapOnArgs) (*value.Dict, error) {
	if stats, err := a.stats(ctx, env); stats != nil || err != nil {
		return value.DictOf("stats", stats, "new", false), err
	}
	words := []string{"swapon"}
	if a.Priority != "" {
		words = append(words, "-p", a.Priority)
	}
	if err := w.Do(ctx, host.Cmd(append(words, "--", a.Name)...)); err != nil {
		return nil, fmt.Errorf("Swap %s failed to activate: %w", a.Name, err)
	}
	stats, err := a.stats(ctx, env)
	return value.DictOf("stats", stats, "new", true), err
}

func swapOff(ctx context.Context, env *module.Env, w *host.Writer, a swapArg) (any, error) {
	if stats, err := a.stats(ctx, env); stats == nil {
		return nil, err
	}
	return tool.Done(w.Do(ctx, host.Cmd("swapoff", "--", a.Name)))
}

type swapStateArgs struct {
	swapArg
	Persist bool `arg:"persist" default:"true" doc:"Keep it in fstab."`
	configArg
}

func planSwap(ctx context.Context, env *module.Env, a swapStateArgs) (module.Plan, error) {
	plan := module.Unchanged("Swap %s already active", a.Name)
	stats, err := a.stats(ctx, env)
	if stats == nil {
		plan.Pending = "Swap " + a.Name + " is set to be activated"
		plan.Comment = "Swap " + a.Name + " activated"
		plan.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
			report, err := swapOn(ctx, env, w, swapOnArgs{swapArg: a.swapArg})
			out.Changes.Update(report.Dict("stats"))
			return err
		})
	}
	if err != nil || !a.Persist {
		return plan, err
	}
	// An entry that is there keeps its options, such as a priority.
	t, result, err := a.with(env, newEntry(a.Name, "none", "swap", nil, "0", "0"), matchArg{[]string{"device", "fstype"}}, true)
	if result == entryNew {
		plan.Pending = cmp.Or(plan.Pending, "Swap "+a.Name+" is set to be added to the fstab and to be activated")
		t.persist(&plan, result)
	}
	return plan, err
}
