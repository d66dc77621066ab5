// Package call is the command salt-call: it runs one function on this machine.
package call

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/brine-cm/brine/internal/cli"
	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/logging"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/node"
	"github.com/brine-cm/brine/internal/python"
	"github.com/brine-cm/brine/internal/uplink"
	"github.com/brine-cm/brine/internal/value"
)

const saltName = "salt-call"

// Command returns the command.
func Command() cli.Command {
	return cli.Command{Name: "call", SaltName: saltName, Summary: "Run a function on this machine (salt-call).", Run: run}
}

func run(ctx context.Context, in cli.Invocation) error {
	f := newFlags(in)
	if done, err := f.Read(); done {
		return err
	}
	if f.NArg() == 0 && !f.IsOn("grains") && !f.IsOn("doc") {
		return in.UsageError(errors.New("name a function, such as test.ping"))
	}
	paceCollector()
	stopProfile, err := f.StartProfile()
	if err != nil {
		return err
	}
	defer stopProfile()
	env, err := newEnv(ctx, in, f)
	if err != nil {
		return err
	}
	if f.IsOn("doc") {
		return cli.PrintDocs(in.Stdout, env, f.Arg(0))
	}
	printer, err := f.NewPrinter(env.Config)
	if err != nil {
		return err
	}
	if f.IsOn("grains") {
		return printer.Close(printer.Print(value.DictOf("local", env.Grains), "", 0))
	}
	var master *uplink.Link
	if uplink.HasMaster(env.Config) {
		if master, err = signIn(ctx, env); err != nil {
			return printer.Close(err)
		}
		defer master.Close()
	}
	node.LoadPillar(ctx, env)
	return printer.Close(callFunction(ctx, env, f, printer, master))
}

func newEnv(ctx context.Context, in cli.Invocation, f *flags) (*module.Env, error) {
	settings, err := f.settings()
	if err != nil {
		return nil, in.UsageError(err)
	}
	cfg, warnings, err := config.LoadMinion(ctx, f.Text("config-dir"), settings)
	if err != nil {
		return nil, fmt.Errorf("Error in the configuration: %w", err)
	}
	log, err := logging.New(cfg, cli.OverStatus(in.Stderr))
	if err != nil {
		return nil, in.UsageError(err)
	}
	for _, warning := range warnings {
		log.WarnContext(ctx, warning)
	}
	return node.NewEnv(ctx, cfg, log, node.Options{JobID: module.NewJobID(time.Now()), SkipGrains: f.IsOn("skip-grains")})
}

func callFunction(ctx context.Context, env *module.Env, f *flags, printer *cli.Printer, master *uplink.Link) error {
	name := f.Arg(0)
	function, err := env.Table.Function(env, name)
	if err != nil {
		return &cli.ExitError{Status: cli.ExitNoFunction, Err: err}
	}
	env.Job.OnProgress = func(done, total int, stateID string) { printer.Status.Show("[%d/%d] %s", done, total, stateID) }
	args := f.arguments()
	python.OriginOf(env.Job).Publish(name, args, value.DictOf("jid", env.Job.ID, "pid", os.Getpid(), "tgt", "salt-call"))
	result, retcode, err := env.RunJob(ctx, name, args)
	printer.Status.Clear()
	if _, ok := errors.AsType[*module.ArgumentError](err); ok {
		return fmt.Errorf("Passed invalid arguments: %w\n\nUsage:\n%s", err, function.Help())
	} else if err != nil {
		return fmt.Errorf("Error running '%s': %w", name, err)
	}
	done := outcome{result, retcode, function.Outputter}
	done.record(ctx, env, f, master)
	return done.print(env, f, printer)
}
