package zfs

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

const stampLayout = "20060102_150405"

type scheduleArgs struct {
	nameArg
	Prefix    string      `arg:"prefix,required" doc:"What the snapshots' names begin with: four characters or more."`
	Recursive bool        `arg:"recursive" default:"true" doc:"Include its descendants."`
	Schedule  *value.Dict `arg:"schedule,required" doc:"How many to keep for each of minute, hour, day, month and year."`
}

// period is a hold, with how much of a time stamp tells one such period from the next.
type period struct {
	hold         string
	digits, keep int
}

func (a scheduleArgs) periods() ([]period, error) {
	periods := []period{{"minute", 13, 0}, {"hour", 11, 0}, {"day", 8, 0}, {"month", 6, 0}, {"year", 4, 0}}
	total := 0
	for hold, count := range a.Schedule.Named() {
		i := slices.IndexFunc(periods, func(p period) bool { return p.hold == hold })
		keep, isNumber := value.AsInt(count)
		if i < 0 || !isNumber || keep < 0 {
			return nil, fmt.Errorf("schedule needs a count for minute, hour, day, month or year, not '%s: %s'", hold, value.Text(count))
		}
		periods[i].keep, total = keep, total+keep
	}
	switch {
	case len(a.Prefix) < 4:
		return nil, fmt.Errorf("prefix (%s) must be at least 4 long", a.Prefix)
	case total == 0:
		return nil, errors.New("schedule is not valid, you need to keep at least 1 snapshot")
	}
	return periods, checkName("filesystem", a.Name)
}

// taken returns the holds on each of the schedule's snapshots, oldest first. One without a time stamp is someone else's.
func (a scheduleArgs) taken(ctx context.Context, env *module.Env) (*value.Dict, error) {
	rows, err := ask(ctx, env, tool.Line{"list", "-H", "-o", "name", "-s", "name", "-d", "1", "-t", "snapshot"}, a.Name)
	taken := value.NewDict()
	for _, row := range rows {
		if _, err := time.Parse(stampLayout, strings.TrimPrefix(row[0], a.Name+"@"+a.Prefix+"-")); err == nil {
			held, err := holds(ctx, env, holdsArgs{Snapshot: row[0]})
			if err != nil {
				return nil, err
			}
			taken.Set(row[0], held)
		}
	}
	return taken, err
}

// holdStep holds a snapshot, or releases it.
func (a scheduleArgs) holdStep(env *module.Env, verb, hold, name string) module.Step {
	return tool.Silently(tool.Calls(env, onHold(verb, verb), holdArgs{hold, []string{name}, recursiveArg{a.Recursive}}))
}

func planSchedule(ctx context.Context, env *module.Env, a scheduleArgs) (module.Plan, error) {
	plan := module.Plan{Pending: "scheduled snapshots updated", Comment: "scheduled snapshots updated"}
	periods, err := a.periods()
	if err != nil {
		return plan, err
	}
	taken, err := a.taken(ctx, env)
	if err != nil {
		return tool.Doubtful(plan.Pending, err), nil
	}
	scope, stem := recursiveArg{a.Recursive}, a.Name+"@"+a.Prefix+"-"
	fresh := stem + time.Now().Format(stampLayout)
	names := value.Strings(value.NewList(taken.Keys()...))
	var holding, releasing []module.Step
	for _, p := range periods {
		held := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !taken.Dict(name).Has(p.hold) })
		if end := len(stem) + p.digits; p.keep > 0 && (len(held) == 0 || held[len(held)-1][:end] < fresh[:end]) {
			held = append(held, fresh)
			holding = append(holding, a.holdStep(env, "hold", p.hold, fresh))
		}
		for _, name := range held[:max(len(held)-p.keep, 0)] {
			taken.Dict(name).Delete(p.hold)
			releasing = append(releasing, a.holdStep(env, "release", p.hold, name))
		}
	}
	if len(holding) > 0 {
		plan.Add("created", []string{fresh}, tool.Calls(env, snapshot, snapshotArgs{Snapshots: []string{fresh}, recursiveArg: scope}))
	}
	plan.Steps = slices.Concat(plan.Steps, holding, releasing)
	unheld := slices.DeleteFunc(names, func(name string) bool { return taken.Dict(name).Len() > 0 })
	for i, name := range unheld {
		plan.Add("pruned", unheld[:i+1], tool.Calls(env, onDataset("destroy", "destroyed"), datasetArgs{nameArg: nameArg{name}, recursiveArg: scope}))
	}
	if len(plan.Steps) == 0 {
		plan.Comment = "scheduled snapshots are up to date"
	}
	return plan, nil
}
