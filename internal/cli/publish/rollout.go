package publish

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/brine-cm/brine/internal/cli"
	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/control/rollout"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/shell"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

func addRolloutFlags(f *cli.Flags) {
	f.String("canary", "", "Roll out in waves, and begin with this `NUMBER` or percentage of the minions. If one of them fails, stop.")
	f.String("max-failures", "0", "Roll out in waves, and stop when more than this `NUMBER` or percentage of the minions have failed.")
	f.String("health", "", "Roll out in waves, and count a minion as failed unless this `FUNCTION`, with its arguments, then succeeds.")
}

func isRollout(f *cli.Flags) bool {
	return slices.ContainsFunc([]string{"canary", "max-failures", "health"}, f.Changed)
}

func (s *sending) readPlan(total int) (plan rollout.Plan, err error) {
	f := s.flags
	if f.IsOn("async") || s.queue > 0 {
		return plan, errors.New("a rollout waits for each wave, so it cannot have --async or --queue-offline")
	}
	for name, size := range map[string]*int{"canary": &plan.Canaries, "batch-size": &plan.Wave} {
		if !f.Changed(name) {
			continue
		}
		if *size, err = control.Share(f.Text(name), total); err != nil {
			return plan, fmt.Errorf("--%s: %w", name, err)
		}
	}
	number, isShare := strings.CutSuffix(f.Text("max-failures"), "%")
	budget, err := strconv.ParseFloat(number, 64)
	if err != nil || !(budget >= 0) {
		return plan, fmt.Errorf("--max-failures: '%s' is not a number or a percentage", f.Text("max-failures"))
	}
	if isShare {
		budget = budget * float64(total) / 100
	}
	plan.Budget = int(min(budget, float64(total)))
	plan.Wait = module.Seconds(s.batchWait)
	if f.Changed("health") {
		words, err := shell.Split(f.Text("health"))
		if err != nil || len(words) == 0 {
			return plan, errors.Join(errors.New("--health takes a function and its arguments, such as 'service.status nginx'"), err)
		}
		plan.Health = new(wire.NewCall(words[0], module.ParseArgs(words[1:], nil)))
	}
	return plan, nil
}

// rollOut prints, with --out=json or yaml, one document that has the outcome and the returns.
func (s *sending) rollOut(ctx context.Context, down []wire.MinionID) error {
	plan, err := s.readPlan(len(s.request.Only))
	if err != nil {
		return s.in.UsageError(err)
	}
	isForScript := slices.Contains([]string{"json", "yaml"}, s.cfg.Text("output"))
	s.report.targeted, s.report.static = len(s.request.Only), s.report.static || isForScript
	plan.OnUpdate = s.report.add
	plan.OnWave = func(number int, minions []wire.MinionID) {
		s.report.printer.Status.Clear()
		if !s.report.static {
			fmt.Fprintf(s.in.Stdout, "\nWave %d: %s\n\n", number, strings.Join(value.Strings(value.Of(minions)), ", "))
		}
	}
	outcome := rollout.Run(ctx, s.master, s.request, down, plan)
	if isForScript {
		document := outcome.Describe()
		document.Set("returns", s.report.gathered)
		err = s.report.printer.Print(document, "", 0)
	} else if err = s.report.flush(); err == nil {
		_, err = fmt.Fprint(s.in.Stdout, "\n"+outcome.Text())
	}
	if err == nil && !outcome.Succeeded() {
		return cli.Exit(cli.ExitFailure)
	}
	return err
}
