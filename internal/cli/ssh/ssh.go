// Package ssh is the command salt-ssh: it runs a function on machines that have no minion.
package ssh

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/brine-cm/brine/internal/cli"
	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/logging"
	"github.com/brine-cm/brine/internal/runner"
	"github.com/brine-cm/brine/internal/ssh"
	"github.com/brine-cm/brine/internal/ssh/remote"
	"github.com/brine-cm/brine/internal/value"
)

const (
	saltName = "salt-ssh"
	summary  = "Run a function on machines that have no minion, over ssh (salt-ssh)."

	exitNoMatch      = 2
	exitTargetFailed = 20 // Salt's
)

// Command returns the command.
func Command() cli.Command {
	return cli.Command{Name: "ssh", SaltName: saltName, Summary: summary, Run: run}
}

// AskpassCommand returns the command through which ssh asks its questions.
func AskpassCommand() cli.Command {
	return cli.Command{Name: remote.AskpassName, SaltName: remote.AskpassName, Run: func(ctx context.Context, in cli.Invocation) error {
		if remote.Askpass(ctx, strings.Join(in.Args, " "), in.Stdout) != nil {
			return cli.Exit(cli.ExitFailure) // ssh says what it lacked
		}
		return nil
	}}
}

func run(ctx context.Context, in cli.Invocation) error {
	f := newFlags(in)
	if done, err := f.Read(); done {
		return err
	}
	terminal, ask := cli.NewTerminal(in)
	cfg, err := loadConfig(ctx, f, ask)
	if err != nil {
		return err
	}
	log, err := logging.New(cfg, cli.OverStatus(in.Stderr))
	if err != nil {
		return in.UsageError(err)
	}
	controller, err := ssh.New(ctx, cfg, log, ssh.Options{Ask: ask, RunnersFor: runner.Caller{Config: cfg, Log: log, Stdout: in.Stderr}.For})
	if err != nil {
		return err
	}
	defer controller.Close()
	printer, err := f.NewPrinter(cfg)
	if err != nil {
		return err
	}
	if f.IsOn("hosts") {
		hosts, err := controller.Hosts(ctx)
		if err == nil {
			err = printer.Print(hosts, "", 0)
		}
		return printer.Close(err)
	}
	return printer.Close(runJob(ctx, in, f, controller, &report{printer: printer, terminal: terminal, static: f.IsOn("static"), gathered: value.NewDict()}))
}

func loadConfig(ctx context.Context, f *flags, ask remote.Prompter) (*config.Config, error) {
	settings := f.settings()
	if f.IsOn("askpass") {
		if ask == nil {
			return nil, errors.New("--askpass needs a terminal")
		}
		password, err := ask(ctx, "Password: ", true)
		if err != nil {
			return nil, err
		}
		settings.Set("ssh_passwd", value.Str(password))
	}
	cfg, _, err := config.LoadMaster(f.Text("config-dir"), settings)
	if err != nil {
		return nil, fmt.Errorf("Error in the configuration: %w", err)
	}
	if !settings.Has("log_file") {
		cfg.Opts.Set("log_file", value.Str(cmp.Or(cfg.Text("ssh_log_file"), filepath.Join(cfg.Text("root_dir"), "var/log/salt/ssh"))))
	}
	return cfg, nil
}

func runJob(ctx context.Context, in cli.Invocation, f *flags, controller *ssh.Controller, r *report) error {
	job, query, err := f.job()
	if err != nil {
		return in.UsageError(err)
	}
	targets, err := controller.SelectOrReach(ctx, query)
	if err != nil {
		return err
	} else if len(targets) == 0 {
		return &cli.ExitError{Status: exitNoMatch, Err: ssh.ErrNoMatch}
	}
	if targets[0].IsUnlisted && f.IsOn("update-roster") {
		if err := controller.Enlist(targets[0]); err != nil {
			return fmt.Errorf("update the roster: %w", err)
		}
	}
	if f.IsOn("verbose") {
		heading := "Executing job with jid " + string(job.ID)
		fmt.Fprintf(in.Stdout, "%s\n%s\n\n\n", heading, strings.Repeat("-", len(heading)))
	}
	r.targeted = len(targets)
	r.showStatus("")
	if _, err := controller.Run(ctx, job, targets, control.Spread{}, r.add); err != nil {
		return err
	}
	return r.conclude()
}

// report prints returns, as they come or together.
type report struct {
	printer  *cli.Printer
	terminal *cli.Terminal
	static   bool

	targeted, done, failed int
	gathered               *value.Dict
	outputter              string
	err                    error // in printing
}

func (r *report) showStatus(doing string) {
	r.printer.Status.Show("%d of %d targets done%s", r.done, r.targeted, doing)
}

func (r *report) add(update control.Update) {
	r.terminal.Lock()
	defer r.terminal.Unlock()
	if p := update.Progress; p != nil {
		r.showStatus(fmt.Sprintf("; %s [%d/%d] %s", update.Minion, p.Done, p.Total, p.State))
		return
	}
	id, result := string(update.Minion), update.Return
	r.done++
	if result.Failed() {
		r.failed++
	}
	if r.static {
		r.gathered.Set(id, result.Shown())
		r.outputter = cmp.Or(r.outputter, result.Outputter)
	} else {
		r.err = cmp.Or(r.err, r.printer.Print(value.DictOf(id, result.Shown()), result.Outputter, result.Retcode))
	}
	r.showStatus("")
}

func (r *report) conclude() error {
	if r.static {
		r.err = r.printer.Print(r.gathered, r.outputter, 0)
	}
	if r.err == nil && r.failed > 0 {
		return cli.Exit(exitTargetFailed)
	}
	return r.err
}
