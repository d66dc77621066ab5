package rabbitmq

import (
	"cmp"
	"context"
	"strconv"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/pyjson"
	"github.com/brine-cm/brine/internal/value"
)

type vhostArg struct {
	Vhost string `arg:"vhost" default:"/" doc:"The virtual host."`
}

type policiesArgs struct {
	vhostArg
	client
}

func listPolicies(ctx context.Context, env *module.Env, a policiesArgs) (*value.Dict, error) {
	rows, err := a.table(ctx, env, "list_policies", "-p", a.Vhost)
	byHost := value.NewDict()
	for _, row := range rows {
		byHost.Child(value.Text(row.Delete("vhost"))).Set(value.Text(row.Delete("name")), row)
	}
	return byHost, err
}

type policyName struct {
	vhostArg
	Name string `arg:"name,required" doc:"The policy."`
}

type noPolicyArgs struct {
	policyName
	client
}

func (a noPolicyArgs) find(ctx context.Context, env *module.Env) (*value.Dict, error) {
	byHost, err := listPolicies(ctx, env, policiesArgs{a.vhostArg, a.client})
	return byHost.Dict(a.Vhost).Dict(a.Name), err
}

func policyExists(ctx context.Context, env *module.Env, a noPolicyArgs) (bool, error) {
	policy, err := a.find(ctx, env)
	return policy != nil, err
}

func deletePolicy(ctx context.Context, _ *module.Env, w *host.Writer, a noPolicyArgs) (*value.Dict, error) {
	return tell(ctx, w, "Deleted", a.control("clear_policy", "-p", a.Vhost, "--", a.Name))
}

func planNoPolicy(ctx context.Context, env *module.Env, a noPolicyArgs) (module.Plan, error) {
	subject := "Policy '" + a.Vhost + " " + a.Name + "'"
	if policy, err := a.find(ctx, env); policy == nil {
		return module.Plan{Comment: subject + " is not present."}, err
	}
	return change(subject+" will be removed.", "Deleted", a.Name, "", a.control("clear_policy", "-p", a.Vhost, "--", a.Name)), nil
}

type policyArgs struct {
	policyName
	Pattern    string      `arg:"pattern,required" doc:"The pattern of the names that it applies to."`
	Definition value.Value `arg:"definition,required" doc:"Its settings: a mapping, or JSON text."`
	Priority   int         `arg:"priority" doc:"Its priority."`
	client
	ApplyTo string `arg:"apply_to" doc:"queues, exchanges or all."`
}

func parseDefinition(definition value.Value) (value.Value, error) {
	if text, isText := definition.(value.Str); isText {
		return pyjson.LoadString(string(text))
	}
	return value.OrNone(definition), nil
}

func setPolicy(ctx context.Context, _ *module.Env, w *host.Writer, a policyArgs) (*value.Dict, error) {
	definition, err := parseDefinition(a.Definition)
	if err != nil {
		return nil, err
	}
	text, err := pyjson.Dump(definition, pyjson.Options{})
	if err != nil {
		return nil, err
	}
	line := tool.Line{"set_policy", "-p", a.Vhost, "--priority=" + strconv.Itoa(a.Priority)}
	line.Option("--apply-to", a.ApplyTo)
	return tell(ctx, w, "Set", a.control(append(line, "--", a.Name, a.Pattern, text)...))
}

func planPolicy(ctx context.Context, env *module.Env, a policyArgs) (module.Plan, error) {
	wanted, wantedErr := parseDefinition(a.Definition)
	policy, findErr := noPolicyArgs{a.policyName, a.client}.find(ctx, env)
	current, err := parseDefinition(policy.Get("definition"))
	if err = cmp.Or(wantedErr, findErr, err); err != nil {
		return module.Plan{}, err
	}
	var updates tool.Line
	updates.Flag("Pattern", policy.Text("pattern") != a.Pattern)
	updates.Flag("Definition", !value.Equal(current, wanted))
	updates.Flag("Applyto", a.ApplyTo != "" && policy.Text("apply-to") != a.ApplyTo)
	updates.Flag("Priority", policy.Text("priority") != strconv.Itoa(a.Priority))
	subject := "Policy " + a.Vhost + " " + a.Name
	plan := module.Plan{Pending: subject + " is set to be updated", Changes: value.DictOf("old", policy, "new", updates)}
	switch {
	case policy == nil:
		plan.Pending = subject + " is set to be created"
		plan.Predict("new", a.Name)
	case len(updates) == 0:
		return module.Plan{Comment: subject + " is already present"}, nil
	}
	plan.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
		report, err := setPolicy(ctx, env, w, a)
		out.Comment = report.Text("Set")
		if err == nil {
			out.Changes.Update(plan.Changes)
		}
		return err
	})
	return plan, nil
}
