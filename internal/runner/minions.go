package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/file/diff"
	"github.com/brine-cm/brine/internal/modules/orchestrate"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// minionFunctions send jobs.
func minionFunctions() []*module.Function {
	return []*module.Function{
		module.Action("salt.execute", "Run a function on minions, and return what each answered.", execute),
		module.Action("survey.hash", "Run a function on minions, and group those that answered alike.", survey),
		module.Action("survey.diff", "The same, and print how each group's answer differs from the first's.", surveyDiff),
		module.Action("mine.update", "Make minions publish their mine_functions now.", updateMine),
	}
}

type executeArgs struct {
	Target   value.Value   `arg:"tgt,required" doc:"The minions."`
	Function string        `arg:"fun,required" doc:"The function."`
	Args     []value.Value `arg:"arg" doc:"Its arguments."`
	orchestrate.TargetArgs
	Keywords *value.Dict `arg:"kwarg" doc:"Its keywords."`
	Whole    bool        `arg:"full_return" doc:"Give each answer under ret, beside its retcode and jid."`
	Expect   bool        `arg:"expect_minions" doc:"Include the minions that did not answer."`
	Detached bool        `arg:"asynchronous" doc:"Do not wait: return the job's id and minions."`
	_        struct{}    `arg:"jid,unsupported"`
	Further  *value.Dict `arg:"**kwargs" doc:"Further keywords of the function."`
}

func execute(ctx context.Context, env *module.Env, _ *host.Writer, a executeArgs) (*value.Dict, error) {
	args := module.ParseValues(a.Args)
	args.Keywords.Update(a.Keywords)
	args.Keywords.Update(a.Further)
	if env.Config.Bool("test") && !args.Keywords.Has("test") && appliesStates(a.Function) {
		args.Keywords.Set("test", value.True)
	}
	if a.Detached {
		return a.publish(ctx, env, wire.NewCall(a.Function, args))
	}
	gathered, err := a.Gather(ctx, env, a.Target, wire.NewCall(a.Function, args), nil)
	answers := value.NewDict()
	for _, id := range gathered.Minions() {
		result := gathered.Returns[id]
		if result.Failed() {
			blame(env, string(id), cmp.Or(result.Missing, fmt.Sprintf("%s failed with the status %d", a.Function, result.Retcode)))
		}
		answer := result.Shown()
		if a.Whole {
			answer = result.InFull(gathered.JobID)
		}
		if result.Missing == "" || a.Expect {
			answers.Set(string(id), answer)
		}
	}
	return answers, err
}

// appliesStates reports whether a function takes test=True.
func appliesStates(function string) bool {
	return slices.Contains([]string{"state.apply", "state.sls", "state.sls_id", "state.highstate", "state.top", "state.single", "state.high"}, function)
}

func (a executeArgs) publish(ctx context.Context, env *module.Env, call wire.Call) (*value.Dict, error) {
	master, request, err := a.Request(env, a.Target, call)
	if err != nil {
		return nil, err
	}
	sent, err := master.Publish(ctx, request)
	if errors.Is(err, control.ErrNoMatch) {
		return value.NewDict(), nil
	}
	return value.DictOf("jid", sent.JobID, "minions", sent.Minions), err
}

type surveyArgs struct {
	Target   value.Value `arg:"tgt,required" doc:"The minions."`
	Function string      `arg:"fun,required" doc:"The function."`
	passedArgs
	Kind  string `arg:"tgt_type" default:"compound" doc:"The matcher that reads the target."`
	Order string `arg:"survey_sort" default:"down" doc:"up puts the smallest group first."`
}

func survey(ctx context.Context, env *module.Env, w *host.Writer, a surveyArgs) ([]*value.Dict, error) {
	answers, err := execute(ctx, env, w, executeArgs{
		Target:     a.Target,
		Function:   a.Function,
		Args:       a.Positional,
		Keywords:   a.Keywords,
		TargetArgs: orchestrate.TargetArgs{Kind: a.Kind},
	})
	var texts []string
	pools := map[string][]string{}
	for id, answer := range answers.Named() {
		text := value.String(answer)
		if pools[text] = append(pools[text], id); len(pools[text]) == 1 {
			texts = append(texts, text)
		}
	}
	slices.SortStableFunc(texts, func(x, y string) int {
		if a.Order == "up" {
			x, y = y, x
		}
		return len(pools[y]) - len(pools[x])
	})
	groups := make([]*value.Dict, len(texts))
	for i, text := range texts {
		groups[i] = value.DictOf("pool", pools[text], "result", text)
	}
	return groups, err
}

func surveyDiff(ctx context.Context, env *module.Env, w *host.Writer, a surveyArgs) ([]*value.Dict, error) {
	groups, err := survey(ctx, env, w, a)
	out := callOf(env).caller.Stdout
	for i, group := range groups {
		pool := value.Strings(group.Get("pool"))
		first := value.Strings(groups[0].Get("pool"))[0]
		fmt.Fprintf(out, "minion pool :\n------------\n%s\npool size :\n----------\n    %d\n", value.Repr(group.Get("pool")), len(pool))
		if i == 0 {
			fmt.Fprintf(out, "pool result :\n------------\n    %s\n\n", group.Text("result"))
			continue
		}
		heading := fmt.Sprintf("differences from %q results :", first)
		changes := diff.Header{From: first, To: pool[0]}.Text(groups[0].Text("result")+"\n", group.Text("result")+"\n")
		fmt.Fprintf(out, "%s\n%s\n%s\n\n", heading, strings.Repeat("-", len(heading)-1), changes)
	}
	return groups, err
}

type updateMineArgs struct {
	Target    value.Value `arg:"tgt,required" doc:"The minions."`
	Kind      string      `arg:"tgt_type" default:"glob" doc:"The matcher that reads the target."`
	Clear     bool        `arg:"clear" doc:"First withdraw all that they have published."`
	Functions value.Value `arg:"mine_functions" doc:"What to run in place of their setting."`
}

func updateMine(ctx context.Context, env *module.Env, w *host.Writer, a updateMineArgs) (*value.Dict, error) {
	keywords := value.DictOf("clear", a.Clear, "mine_functions", a.Functions)
	return execute(ctx, env, w, executeArgs{
		Target:     a.Target,
		Function:   "mine.update",
		Keywords:   keywords,
		TargetArgs: orchestrate.TargetArgs{Kind: a.Kind},
	})
}
