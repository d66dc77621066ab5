// Package run is the command salt-run: it runs one function on the master's machine.
package run

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/brine-cm/brine/internal/cli"
	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/logging"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/runner"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

const (
	saltName = "salt-run"
	summary  = "Run an orchestration, or look at jobs, minions and files, from the master (salt-run)."
)

// Command returns the command.
func Command() cli.Command {
	return cli.Command{Name: "run", SaltName: saltName, Summary: summary, Run: run}
}

func newFlags(in cli.Invocation) (f *cli.Flags, verbatim *[]string) {
	f = cli.NewFlags(in, "[options] <function> [arguments]", summary)
	f.AddSaltFlags(saltName)
	f.NumberSetting("timeout", "t", "timeout", "Give minions this many `SECONDS`, and gather_job_timeout, to take a job.")
	f.BoolP("doc", "d", false, "Show the documentation of the functions whose names begin so.")
	f.Alias("doc", "documentation")
	f.Bool("async", false, "Have the master run it, print the job's id, and do not wait.")
	f.String("jid", "", "Run under this job `ID`, in place of a new one.")
	verbatim = f.StringSlice("no-parse", nil, "Keep the values of these keyword `NAMES` as text.")
	f.Bool("args-stdin", false, "Read further options and arguments from standard input, one a line.")
	f.Bool("skip-grains", false, "Accepted for Salt's sake: grains are loaded only when they are used.")
	f.Bool("quiet", false, "Do not print the result.")
	f.AddLoginFlags()
	f.AddOutputFlags()
	f.AddProfilingFlags()
	return f, verbatim
}

func run(ctx context.Context, in cli.Invocation) error {
	f, verbatim := newFlags(in)
	if done, err := f.Read(); done {
		return err
	}
	stopProfile, err := f.StartProfile()
	if err != nil {
		return err
	}
	defer stopProfile()
	cfg, _, err := f.LoadMaster()
	if err != nil {
		return err
	}
	if f.IsOn("quiet") {
		cfg.Opts.Update(value.DictOf("quiet", true, "output", "quiet"))
	}
	log, err := logging.New(cfg, cli.OverStatus(in.Stderr))
	if err != nil {
		return in.UsageError(err)
	}
	caller := runner.Caller{Config: cfg, Log: log, Stdout: in.Stdout}
	if f.IsOn("doc") || f.NArg() == 0 {
		return cli.PrintDocs(in.Stdout, caller.NewEnv("", false), f.Arg(0))
	}
	call := module.RunnerCall{Function: f.Arg(0), Args: module.ParseArgs(f.Args()[1:], *verbatim)}
	ctx, logOut, err := f.LogIn(ctx, cfg)
	if err != nil {
		return err
	}
	defer logOut()
	job, err := newJob(ctx, f)
	if err != nil {
		return in.UsageError(err)
	}
	if f.IsOn("async") {
		return detach(ctx, in, cfg, control.Request{Job: job, KeepsID: f.Changed("jid"), Runner: new(wire.PackRunnerCall(call))})
	}
	printer, err := f.NewPrinter(cfg)
	if err != nil {
		return err
	}
	if control.HasBearer(ctx) { // only the master can act for a user of external_auth
		result, err := control.Runners{Config: cfg}.Run(ctx, call)
		if err == nil {
			err = report(ctx, printer, call, result)
		}
		return printer.Close(err)
	}
	showSteps(&caller, printer.Status)
	return printer.Close(report(ctx, printer, call, caller.RunAs(ctx, job, call)))
}

func newJob(ctx context.Context, f *cli.Flags) (wire.Job, error) {
	switch {
	case !f.Changed("jid"):
		return wire.NewJob(), nil
	case control.HasBearer(ctx):
		return wire.Job{}, errors.New("a user of external_auth cannot choose the job's id")
	}
	id, err := wire.ParseJobID(f.Text("jid"))
	return wire.Job{ID: id}, err
}

func detach(ctx context.Context, in cli.Invocation, cfg *config.Config, request control.Request) error {
	request.Action, request.Detached = control.RunRunner, true
	answer, err := control.ClientOf(cfg).Ask(ctx, request)
	if err == nil {
		_, err = fmt.Fprintf(in.Stdout, "This execution is running under tag salt/run/%s\nFor its result, run: salt-run jobs.lookup_jid %[1]s\n", answer.JobID)
	}
	return err
}

// showSteps tells a person who is watching of each step of an orchestration, as it starts and as it ends.
func showSteps(caller *runner.Caller, status *cli.StatusLine) {
	var mu sync.Mutex // steps may be parallel
	caller.OnProgress = func(done, total int, id string) {
		mu.Lock()
		defer mu.Unlock()
		status.Note("[%d/%d] started    %s", done+1, total, id)
	}
	caller.OnResult = func(chunk *module.Chunk, result module.Result, took time.Duration) {
		mu.Lock()
		defer mu.Unlock()
		word := map[module.Result]string{module.Succeeded: "succeeded", module.Failed: "FAILED", module.Pending: "would act"}[result]
		status.Note("      %-10s %s (%s)", word, chunk.ID, took.Round(time.Millisecond))
	}
}

func report(ctx context.Context, printer *cli.Printer, call module.RunnerCall, result module.RunnerResult) error {
	problems := errors.New(strings.Join(result.Problems, "\n"))
	if result.Value == nil {
		return fmt.Errorf("Error running '%s': %w", call.Function, problems)
	}
	if err := printer.Print(unwrapped(result.Value), result.Outputter, result.Retcode); err != nil {
		return err
	}
	// An orchestration's report has its failures, but after an interruption they must not scroll by.
	if len(result.Problems) > 0 && (result.Outputter != "highstate" || ctx.Err() != nil) {
		return &cli.ExitError{Status: result.Retcode, Err: problems}
	}
	return cli.Exit(result.Retcode)
}

// unwrapped returns the data of an answer that holds nothing else but the name of its outputter.
func unwrapped(answer value.Value) value.Value {
	if envelope, _ := answer.(*value.Dict); envelope.Len() == 2 && envelope.Has("data") && envelope.Has("outputter") {
		return envelope.Get("data")
	}
	return answer
}
