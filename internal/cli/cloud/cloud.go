// Package cloud is the command salt-cloud: it makes, lists and destroys machines.
package cloud

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"strings"

	"github.com/brine-cm/brine/internal/cli"
	"github.com/brine-cm/brine/internal/cloud"
	"github.com/brine-cm/brine/internal/cloud/drivers"
	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/logging"
	"github.com/brine-cm/brine/internal/modules/cloud/cloudcall"
	"github.com/brine-cm/brine/internal/value"
)

const (
	saltName = "salt-cloud"
	summary  = "Make, list and destroy machines (salt-cloud)."
)

// Command returns the command.
func Command() cli.Command {
	return cli.Command{Name: "cloud", SaltName: saltName, Summary: summary, Run: run}
}

// CallCommand returns the command that does the work of the cloud module.
func CallCommand() cli.Command {
	return cli.Command{Name: cloudcall.Command, Run: func(ctx context.Context, in cli.Invocation) error {
		var request cloudcall.Request
		if err := json.NewDecoder(in.Stdin).Decode(&request); err != nil {
			return err
		}
		log, err := callerLog(in)
		if err != nil {
			return err
		}
		report, err := drivers.Perform(ctx, log, request)
		if err != nil {
			return err
		}
		return json.NewEncoder(in.Stdout).Encode(report)
	}}
}

// callerLog writes bare warnings, which the caller logs as its own.
func callerLog(in cli.Invocation) (*slog.Logger, error) {
	return logging.New(&config.Config{Opts: value.DictOf("log_fmt_console", "%(message)s")}, in.Stderr)
}

var errDeclined = errors.New("Nothing was done")

func run(ctx context.Context, in cli.Invocation) error {
	f := newFlags(in)
	if done, err := f.Read(); done {
		return err
	}
	request, err := f.request()
	if err != nil {
		return in.UsageError(err)
	}
	options, forced := f.options()
	c := &cloud.Cloud{Drivers: drivers.All(), Forced: forced}
	if c.Config, err = cloud.LoadConfig(f.Text("config-dir"), options, nil); err != nil {
		return err
	}
	if c.Log, err = logging.New(c.Config.Main, in.Stderr); err != nil {
		return in.UsageError(err)
	}
	if !f.IsOn("assume-yes") {
		c.Confirm = func(what string) error { return confirm(ctx, in, what) }
	}
	printer, err := f.NewPrinter(c.Config.Main)
	if err != nil {
		return err
	}
	report, err := c.Perform(ctx, request)
	switch {
	case errors.Is(err, errDeclined): // as in Salt, neither this nor the next is a failure
		_, err = fmt.Fprintln(in.Stderr, err)
	case errors.Is(err, cloud.ErrNoneToDestroy):
		_, err = fmt.Fprintln(in.Stdout, err)
	case err == nil:
		err = show(printer, report)
	}
	return printer.Close(err)
}

func show(printer *cli.Printer, report cloudcall.Report) error {
	answer, err := report.Value.Unpack()
	if err == nil {
		err = printer.Print(answer, "", min(len(report.Problems), 1))
	}
	if len(report.Problems) > 0 {
		return errors.Join(err, errors.New("Error: "+strings.Join(report.Problems, "\n")))
	}
	return err
}

func confirm(ctx context.Context, in cli.Invocation, what string) error {
	fmt.Fprintf(in.Stdout, "%s\nProceed? [N/y] ", what)
	if answer, err := in.ReadAnswer(ctx); err != nil || !strings.HasPrefix(answer, "y") {
		return cmp.Or(err, errDeclined)
	}
	_, err := fmt.Fprintln(in.Stdout, "... proceeding")
	return err
}
