package supervisord

import (
	"context"
	"fmt"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

type runningArgs struct {
	module.Lenient
	Name    string `arg:"name,required" doc:"A process, or a group and a colon."`
	Restart *bool  `arg:"restart" doc:"Restart it if it runs. A watch does so unless this is false."`
	Update  bool   `arg:"update" doc:"Apply changes to Supervisor's configuration first."`
	control
}

// step runs supervisorctl, and adds what it did to the changes of the state called name.
func (c control) step(name, did, verb, operand string) module.Step {
	return func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
		if _, err := c.run(ctx, w, verb, operand); err != nil {
			return err
		}
		out.Comment = did
		out.Changes.Set(name, value.Str(strings.TrimSpace(out.Changes.Text(name)+" "+did)))
		return nil
	}
}

func planRunning(ctx context.Context, env *module.Env, a runningArgs) (module.Plan, error) {
	name := target(a.Name)
	kind := "service"
	subject := "Service " + name
	already := "Service " + name + " is already running"
	if isGroup(name) {
		kind = "group"
		subject = "Group '" + name + "'"
		already = "All services in group '" + name + "' are already running"
	}
	plan := module.Plan{Pending: subject + " will be added and started"}
	up, down, err := a.members(ctx, env, name)
	if err != nil {
		return tool.Doubtful(plan.Pending, err), nil
	}
	if len(up)+len(down) == 0 {
		return a.planAdding(plan, name), nil
	}
	reconfigured, err := a.planUpdate(ctx, env, &plan, name)
	switch {
	case len(down) > 0 || reconfigured:
		plan.Pending = startComment(name, up, down)
		plan.Do(a.step(name, "Starting "+kind+": "+name, "start", name))
	case a.Restart != nil && *a.Restart:
		plan.Pending = subject + " will be restarted"
		plan.Do(a.step(name, "Restarting "+kind+": "+name, "restart", name))
	case len(plan.Steps) > 0:
		plan.Pending = "Supervisor will be updated"
	default:
		plan = tool.Settled("Not starting already running "+kind+": "+name, already)
	}
	return plan, err
}

func (a runningArgs) planAdding(plan module.Plan, name string) module.Plan {
	verb := "reread"
	if a.Update {
		verb = "update"
	}
	plan.Do(func(ctx context.Context, w *host.Writer, _ *module.Outcome) error {
		_, err := a.run(ctx, w, verb, "")
		return err
	})
	if !a.Update {
		group, _, _ := strings.Cut(name, ":")
		plan.Do(a.step(name, "Adding service: "+name, "add", group))
	}
	plan.Do(a.step(name, "Starting: "+name, "start", name))
	return plan
}

// planUpdate adds an update if one is wanted and due, and tells whether it replaces the named group.
func (a runningArgs) planUpdate(ctx context.Context, env *module.Env, plan *module.Plan, name string) (bool, error) {
	if !a.Update {
		return false, nil
	}
	differences, err := env.Host.Output(ctx, a.command(env.Host, "reread", "")) // This touches no process.
	if err != nil || strings.HasPrefix(differences, "No config updates") {
		return false, err
	}
	plan.Do(a.step(name, "Updating supervisor", "update", ""))
	group, _, _ := strings.Cut(name, ":")
	return tool.Settings(differences, ":")[group] == "changed", nil
}

func startComment(name string, up, down []string) string {
	switch {
	case !isGroup(name):
		return fmt.Sprintf("Service %s will be started", name)
	case len(up) == 0 || len(down) == 0:
		return fmt.Sprintf("All services in group '%s' will be started", name)
	}
	return "The following services will be started: " + strings.Join(down, " ")
}

type deadArgs struct {
	module.Lenient
	groupArgs
}

func planDead(ctx context.Context, env *module.Env, a deadArgs) (module.Plan, error) {
	name := target(a.Name)
	plan := module.Plan{Pending: "Service " + name + " is set to be stopped"}
	switch up, down, err := a.members(ctx, env, name); {
	case err != nil:
		return tool.Doubtful(plan.Pending, err), nil
	case len(up)+len(down) == 0:
		return module.Unchanged("Service %s doesn't exist", name), nil
	case len(up) == 0:
		return module.Unchanged("Service %s is not running", name), nil
	}
	plan.Do(a.step(name, "Stopping service: "+name, "stop", name))
	return plan, nil
}

type watchArgs struct {
	runningArgs
	Function string `arg:"sfun" doc:"The function of the watching state."`
}

func planWatch(ctx context.Context, env *module.Env, a watchArgs) (module.Plan, error) {
	if a.Function == "dead" {
		return planDead(ctx, env, deadArgs{groupArgs: groupArgs{a.Name, a.control}})
	}
	restart := a.Restart == nil || *a.Restart
	a.Restart = &restart
	return planRunning(ctx, env, a.runningArgs)
}
