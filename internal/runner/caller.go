package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/user"
	"time"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/output"
	"github.com/brine-cm/brine/internal/python"
	"github.com/brine-cm/brine/internal/secret"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// Caller runs runners and wheel functions in this process. It implements [module.Runners], and is safe for concurrent use.
type Caller struct {
	Config *config.Config // a master's
	Log    *slog.Logger
	Stdout io.Writer // for the runners that print as they go
	User   string    // who asked; this process's account, if ""
	// IsIncidental makes every call [module.RunnerCall.Incidental].
	IsIncidental bool
	// OnProgress and OnResult, which may be nil, are those of each call's [module.Job].
	OnProgress func(done, total int, stateID string)
	OnResult   func(chunk *module.Chunk, result module.Result, took time.Duration)
}

// NewEnv returns the Env of one call.
func (c Caller) NewEnv(id wire.JobID, wheel bool) *module.Env {
	env := module.Env{
		Config:  &config.Config{Opts: value.DeepCopy(c.Config.Opts)},
		Grains:  value.NewDict(),
		Pillar:  value.NewDict(),
		Runners: c,
		Log:     c.Log,
		Job:     module.NewJob(string(id)),
	}
	if wheel {
		env.Table = module.NewTable(Wheel())
	} else {
		env.Table = module.NewTable(Module())
		env.Plugins = python.Plugins(python.Runners)
	}
	env.Job.OnProgress = c.OnProgress
	env.Job.OnResult = c.OnResult
	callOf(&env).caller = c
	return env.On(host.New())
}

// Run implements [module.Runners].
func (c Caller) Run(ctx context.Context, call module.RunnerCall) (module.RunnerResult, error) {
	return c.RunAs(ctx, wire.NewJob(), call), nil
}

// For returns a caller that acts in another's name.
func (c Caller) For(user string) module.Runners {
	return Caller{Config: c.Config, Log: c.Log, Stdout: c.Stdout, User: user}
}

func (c Caller) user() string {
	if c.User != "" {
		return c.User
	}
	if name := os.Getenv("SUDO_USER"); name != "" {
		return "sudo_" + name
	}
	if account, err := user.Current(); err == nil {
		return account.Username
	}
	return fmt.Sprint(os.Getuid())
}

func (c Caller) invoke(ctx context.Context, id wire.JobID, call module.RunnerCall) module.RunnerResult {
	env := c.NewEnv(id, call.Wheel)
	defer python.Stop(env.Job)
	if call.DryRun {
		env.Config.Opts.Set("test", value.True)
	}
	result := module.RunnerResult{JobID: string(id)}
	c.describeToPython(env, call)
	function, err := findFunction(env, call)
	if err == nil {
		result.Value, err = env.Call(ctx, call.Function, withSaltenv(function, call))
	}
	own := callOf(env)
	if own.store != nil {
		err = errors.Join(err, own.store.Close())
	}
	if err != nil {
		result.Value = nil
		result.Retcode = 1
		result.Problems = []string{secret.Mask(err.Error())}
		return result
	}
	answer, _ := result.Value.(*value.Dict)
	result.Outputter = cmp.Or(own.outputter, function.Outputter)
	result.Problems = own.problems
	result.Retcode = env.Job.Retcode()
	if function.IsPlugin {
		stated, _ := value.AsInt(answer.Get("retcode"))
		result.Retcode = cmp.Or(result.Retcode, stated)
		result.Outputter = cmp.Or(answer.Text("outputter"), function.Outputter)
		result.Problems = append(result.Problems, statedErrors(answer)...)
	}
	if len(result.Problems) > 0 {
		result.Retcode = cmp.Or(result.Retcode, 1)
	}
	return result
}

// describeToPython gives a runner in Python its __user__, its __jid_event__, its saltenv and a standard output.
func (c Caller) describeToPython(env *module.Env, call module.RunnerCall) {
	origin := python.OriginOf(env.Job)
	origin.User, origin.Stdout = c.user(), c.Stdout
	origin.Publish(call.Function, call.Args, value.DictOf("jid", env.Job.ID, "user", origin.User))
	if call.Saltenv != "" {
		origin.Keywords.Set("saltenv", value.Str(call.Saltenv))
	}
	origin.OnEvent = func(ctx context.Context, tag string, data *value.Dict) error {
		c.warn(ctx, master(env).Fire(ctx, "salt/run/"+env.Job.ID+"/"+tag, data))
		if c.Stdout == nil || c.IsIncidental || call.Incidental || env.Config.Bool("quiet") {
			return nil
		}
		return output.Write(c.Stdout, cmp.Or(env.Config.Text("output"), "nested"), value.DictOf("event", data, "suffix", tag), output.Options{})
	}
}

func findFunction(env *module.Env, call module.RunnerCall) (*module.Function, error) {
	function, err := env.Table.Function(env, call.Function)
	switch {
	case err == nil || errors.Unwrap(err) != nil:
		return function, err
	case call.Wheel:
		return nil, fmt.Errorf("'%s' is not available: Brine has no such wheel function.", call.Function)
	}
	var names []string
	for _, declared := range env.Available(false) {
		names = append(names, declared.Name)
	}
	hint := cmp.Or(diag.Nearest(call.Function, names), "see 'salt-run --doc'.")
	return nil, fmt.Errorf("'%s' is not available: Brine has no such runner; %s", call.Function, hint)
}

func withSaltenv(function *module.Function, call module.RunnerCall) module.Args {
	args := call.Args
	takesOne := function.Signature().Param("saltenv") != nil
	if takesOne && call.Saltenv != "" && !args.Keywords.Has("saltenv") && len(args.Positional) <= 1 {
		args.Keywords = args.Keywords.Copy()
		args.Keywords.Set("saltenv", value.Str(call.Saltenv))
	}
	return args
}

// statedErrors finds how a Python runner says that it failed: with the key Error, at the top of its answer or in a machine's entry.
func statedErrors(answer *value.Dict) (problems []string) {
	if answer.Has("Error") {
		return []string{value.String(answer.Get("Error"))}
	}
	for name, entry := range answer.All() {
		if entry, _ := entry.(*value.Dict); entry.Has("Error") {
			problems = append(problems, value.String(name)+": "+value.String(entry.Get("Error")))
		}
	}
	return problems
}
