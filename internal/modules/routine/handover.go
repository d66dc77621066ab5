package routine

import (
	"context"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

type handOverArgs struct {
	Name   string      `arg:"name,required" doc:"The job's name."`
	Target value.Value `arg:"target,required" doc:"A glob for the minions. The master's peer must grant schedule.add on them."`
	editArgs
}

func copyJob(ctx context.Context, env *module.Env, w *host.Writer, a handOverArgs) (*value.Dict, error) {
	if a.Test {
		return tool.Verdict(true, "Job: %s would be copied from schedule.", a.Name), nil
	}
	t, err := openSchedule(ctx, env, a.Offline)
	if err != nil || t.all().Dict(a.Name) == nil {
		return tool.Verdict(false, "Job %s does not exist.", a.Name), err
	}
	keywords := t.all().Dict(a.Name)
	keywords.Update(value.DictOf("__kwarg__", true, "name", a.Name))
	answers, err := env.Act(ctx, w, "publish.publish", module.Positional(a.Target, "schedule.add", value.NewList(keywords)))
	byMinion, _ := answers.(*value.Dict)
	var took, refused []string
	for id := range byMinion.Named() {
		if value.Truth(byMinion.Dict(id).Get("result")) {
			took = append(took, id)
		} else {
			refused = append(refused, id)
		}
	}
	answer := tool.Verdict(true, "Copied Job %s from schedule to minion(s).", a.Name)
	if len(refused) > 0 {
		answer = tool.Verdict(false, "the following minions return False")
		took = refused
	} else if len(took) == 0 {
		return tool.Verdict(false, "no servers answered the published schedule.add command"), err
	}
	answer.Set("minions", value.Of(took))
	return answer, err
}

// moveJob keeps the job unless every minion that answered has taken it.
func moveJob(ctx context.Context, env *module.Env, w *host.Writer, a handOverArgs) (*value.Dict, error) {
	if a.Test {
		return tool.Verdict(true, "Job: %s would be moved from schedule.", a.Name), nil
	}
	answer, err := copyJob(ctx, env, w, a)
	if err == nil && value.Truth(answer.Get("result")) {
		answer.Set("comment", value.Str("Moved Job "+a.Name+" from schedule."))
		_, err = deleteJob(ctx, env, w, nameArgs{a.Name, a.editArgs})
	}
	return answer, err
}
