package runner

import (
	"cmp"
	"context"

	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/ssh"
	"github.com/brine-cm/brine/internal/ssh/roster"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

func sshFunctions() []*module.Function {
	return []*module.Function{module.Action("ssh.cmd", "Run a function on a roster's machines, as salt-ssh does.", runOverSSH)}
}

// GatherOverSSH implements [orchestrate.OverSSH].
func (c Caller) GatherOverSSH(ctx context.Context, rosters string, request control.Request, spread control.Spread) (control.Gathered, error) {
	job := request.Job
	job.ID, job.User = wire.NewJobID(), c.user()
	gathered := control.Gathered{JobID: job.ID, Returns: map[wire.MinionID]wire.Return{}}
	expression, err := job.Target.Unpack()
	if err != nil {
		return gathered, err
	}
	cfg := c.Config.With(value.DictOf("roster", cmp.Or(rosters, c.Config.Text("roster"))))
	controller, err := ssh.New(ctx, cfg, c.Log, ssh.Options{RunnersFor: c.For})
	if err != nil {
		return gathered, err
	}
	defer controller.Close()
	targets, err := controller.Select(ctx, roster.Query{Target: expression, Kind: job.TargetType, Delimiter: request.Delimiter})
	if err != nil || len(targets) == 0 {
		return gathered, err
	}
	gathered.Unreached, err = controller.Run(ctx, job, targets, spread, func(update control.Update) {
		if update.Return != nil {
			gathered.Returns[update.Minion] = *update.Return
		}
	})
	return gathered, err
}

type sshArgs struct {
	Target   value.Value   `arg:"tgt,required" doc:"The machines."`
	Function string        `arg:"fun,required" doc:"The function."`
	Args     []value.Value `arg:"arg" doc:"Its arguments."`
	Timeout  int           `arg:"timeout" doc:"The seconds, with ssh_timeout, to wait for a connection."`
	Kind     string        `arg:"tgt_type" default:"glob" doc:"The matcher that reads the target."`
	Keywords *value.Dict   `arg:"kwarg" doc:"Its keywords."`
}

func runOverSSH(ctx context.Context, env *module.Env, _ *host.Writer, a sshArgs) (*value.Dict, error) {
	args := module.ParseValues(a.Args)
	args.Keywords.Update(a.Keywords)
	caller := callOf(env).caller
	caller.Config = caller.Config.With(value.DictOf("timeout", cmp.Or(a.Timeout, env.Config.Int("timeout"))))
	request := control.NewRequest(env.Config, a.Kind, a.Target, wire.NewCall(a.Function, args))
	gathered, err := caller.GatherOverSSH(ctx, "", request, control.Spread{})
	if err != nil || len(gathered.Returns) == 0 {
		return nil, cmp.Or(err, ssh.ErrNoMatch)
	}
	request.Job.ID = gathered.JobID
	returns := value.NewDict()
	for _, id := range gathered.Minions() {
		result := gathered.Returns[id]
		result.Secrets.Note()
		report := result.Describe(request.Job, id)
		report.Delete("success")
		report.Set("return", result.Shown())
		returns.Set(string(id), report)
		if result.Failed() {
			blame(env, string(id), a.Function+" failed")
		}
	}
	return returns, nil
}
