// Package run is the command salt-run: it runs one function on the master's machine.
package run

import (
	"context"
	"errors"
	"fmt"

	"github.com/brine-cm/brine/internal/cli"
	"github.com/brine-cm/brine/internal/logging"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/runner"
)

const (
	saltName = "salt-run"
	summary  = "Look at jobs, minions and files from the master (salt-run)."
)

// Command returns the command.
func Command() cli.Command {
	return cli.Command{Name: "run", SaltName: saltName, Summary: summary, Run: run}
}

func run(ctx context.Context, in cli.Invocation) error {
	f := cli.NewFlags(in, "[options] <function> [arguments]", summary)
	f.AddSaltFlags(saltName)
	f.Setting("timeout", "t", "timeout", "Give minions this many `SECONDS`, and gather_job_timeout, to take a job.")
	f.BoolP("doc", "d", false, "Show the documentation of the functions whose names begin so.")
	f.Alias("doc", "documentation")
	verbatim := f.StringSlice("no-parse", nil, "Keep the values of these keyword `NAMES` as text.")
	f.Bool("args-stdin", false, "Read further options and arguments from standard input, one a line.")
	f.Refuse("external authentication", "auth,a", "eauth", "external-auth", "make-token,T", "username", "password")
	f.AddOutputFlags()
	if done, err := f.Read(); done {
		return err
	}
	cfg, _, err := f.LoadMaster()
	if err != nil {
		return err
	}
	log, err := logging.New(cfg, in.Stderr)
	if err != nil {
		return in.UsageError(err)
	}
	env := runner.NewEnv(cfg, log)
	if f.IsOn("doc") || f.NArg() == 0 {
		return cli.PrintDocs(in.Stdout, env.Table, f.Arg(0))
	}
	printer, err := f.NewPrinter(cfg)
	if err != nil {
		return err
	}
	return printer.Close(call(ctx, env, printer, f.Arg(0), module.ParseArgs(f.Args()[1:], *verbatim)))
}

func call(ctx context.Context, env *module.Env, printer *cli.Printer, name string, args module.Args) error {
	if _, err := env.Table.Function(env, name); errors.Unwrap(err) != nil {
		return err
	} else if err != nil {
		return fmt.Errorf("'%s' is not available: Brine has no such runner. See 'salt-run --doc'.", name)
	}
	result, err := env.Call(ctx, name, args)
	if err = errors.Join(err, runner.Close(env)); err != nil {
		return fmt.Errorf("Error running '%s': %w", name, err)
	}
	if err := printer.Print(result, runner.Outputter(env), env.Job.Retcode()); err != nil {
		return err
	}
	return cli.Exit(env.Job.Retcode())
}
