package cloud

import (
	"context"
	"fmt"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/cloud/cloudcall"
	"github.com/brine-cm/brine/internal/secret"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

func states() []*module.State {
	return []*module.State{
		module.DefineState("cloud.present", "Have a machine at a provider.", planPresent),
		module.DefineState("cloud.profile", "Have a machine, made from a profile.", planProfile),
		module.DefineState("cloud.absent", "Have no machine of a name.", planAbsent),
	}
}

type machineArgs struct {
	Options  *value.Dict `arg:"opts" doc:"Settings in place of those of the cloud file."`
	Settings *value.Dict `arg:"**kwargs" doc:"The machine's settings, as in a profile."`
}

type presentArgs struct {
	Name     string `arg:"name,required" doc:"The machine."`
	Provider string `arg:"cloud_provider,required" doc:"Where to make it."`
	machineArgs
}

func planPresent(ctx context.Context, env *module.Env, a presentArgs) (module.Plan, error) {
	how := fmt.Sprintf("using provider %s and the following options: %s", a.Provider, sortedRepr(a.Settings))
	return a.plan(ctx, env, cloudcall.Request{Names: []string{a.Name}, Provider: a.Provider}, how)
}

func sortedRepr(settings *value.Dict) string {
	sorted, names := value.NewDict(), settings.Keys()
	_ = value.Sort(names) // they are all text
	for _, name := range names {
		sorted.Put(name, settings.Get(value.String(name)))
	}
	return value.Repr(cloudcall.Redacted(sorted))
}

type profileStateArgs struct {
	Name    string `arg:"name,required" doc:"The machine."`
	Profile string `arg:"profile,required" doc:"The profile."`
	machineArgs
}

func planProfile(ctx context.Context, env *module.Env, a profileStateArgs) (module.Plan, error) {
	return a.plan(ctx, env, cloudcall.Request{Names: []string{a.Name}, Profile: a.Profile}, "using profile "+a.Profile)
}

func (a machineArgs) plan(ctx context.Context, env *module.Env, request cloudcall.Request, how string) (module.Plan, error) {
	name := request.Names[0]
	secret.Note(value.Of(secret.Credentials(a.Settings)))
	request.Operation = cloudcall.Find
	request.Options = wire.Pack(a.Options.Copy())
	request.Arguments = wire.Pack(a.Settings)
	found, err := perform(ctx, env, env.Host.Probe, request)
	if err != nil || found.Value.Dict() != nil {
		return module.Unchanged("Already present instance %s", name), err
	}
	plan := module.Plan{Pending: fmt.Sprintf("Instance %s needs to be created", name), Comment: fmt.Sprintf("Created instance %s %s", name, how)}
	request.Operation = cloudcall.Create
	plan.Do(step(env, request, "Failed to create instance "+name))
	return plan, nil
}

func step(env *module.Env, request cloudcall.Request, failure string) module.Step {
	return func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
		report, err := perform(ctx, env, w.Run, request)
		if err != nil {
			return fmt.Errorf("%s: %w", failure, err)
		}
		if report.Changed {
			out.Changes.Update(report.Value.Dict())
		}
		if len(report.Problems) > 0 {
			return fmt.Errorf("%s: %s", failure, strings.Join(report.Problems, "\n"))
		}
		return nil
	}
}

type absentArgs struct {
	Name string `arg:"name,required" doc:"The machine."`
}

func planAbsent(ctx context.Context, env *module.Env, a absentArgs) (module.Plan, error) {
	if exists, err := hasInstance(ctx, env, instanceArgs{Name: a.Name}); err != nil || !exists {
		return module.Unchanged("Already absent instance %s", a.Name), err
	}
	plan := module.Plan{Pending: fmt.Sprintf("Instance %s needs to be destroyed", a.Name), Comment: "Destroyed instance " + a.Name}
	plan.Do(step(env, cloudcall.Request{Operation: cloudcall.Destroy, Names: []string{a.Name}}, "Failed to destroy instance "+a.Name))
	return plan, nil
}
