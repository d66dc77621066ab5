// Package publish holds the commands that send jobs to minions: salt and salt-cp.
package publish

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/brine-cm/brine/internal/cli"
	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
	"github.com/brine-cm/brine/internal/yaml"
)

const saltSummary = "Run a function on minions (salt)."

// Command returns the command salt.
func Command() cli.Command {
	return cli.Command{Name: "exec", SaltName: "salt", Summary: saltSummary, Run: runSalt}
}

// sending is one use of salt.
type sending struct {
	in      cli.Invocation
	flags   *cli.Flags
	cfg     *config.Config
	master  control.Client
	request control.Request
	report  *report

	subset, safeLimit int
	batchWait         float64
	queue             time.Duration
	verbatim          []string
}

func (s *sending) addFlags() {
	f := s.flags
	f.BoolP("static", "s", false, "Print all returns together, at the end.")
	f.Bool("async", false, "Print the job's id, and do not wait.")
	f.DurationVar(&s.queue, "queue-offline", 0, "Keep the job this long, as a `DURATION` like 2h, for minions that are down.")
	f.IntVar(&s.subset, "subset", 0, "Run on `N` of the minions, at random.")
	f.StringP("batch-size", "b", "", "Run on only this `NUMBER` or percentage of the minions at a time.")
	f.Alias("batch-size", "batch")
	f.Float64Var(&s.batchWait, "batch-wait", 0, "Wait this many `SECONDS` after a minion ends before another takes its place.")
	f.IntVar(&s.safeLimit, "batch-safe-limit", 0, "Run in batches if the target selects `N` minions or more.")
	f.String("batch-safe-size", "8", "The `NUMBER` of minions in such a batch.")
	f.Bool("failhard", false, "Start no more of a batch after a failure.")
	addRolloutFlags(f)
	f.Bool("preview-target", false, "Only list the minions that the target selects.")
	f.BoolP("verbose", "v", false, "Show the job's id, as a heading.")
	f.Bool("show-jid", false, "Show the job's id.")
	f.Bool("hide-timeout", false, "Leave out the minions that did not return.")
	f.Bool("summary", false, "Count the minions that returned, did not and failed.")
	f.BoolP("progress", "p", false, "Accepted for Salt's sake: a terminal always shows progress.")
	f.BoolP("doc", "d", false, "Show the documentation of a function.")
	f.Alias("doc", "documentation")
	f.String("args-separator", ",", "Put this `TEXT` between the arguments of several functions.")
	f.StringSliceVar(&s.verbatim, "no-parse", nil, "Keep the values of these keyword `NAMES` as text.")
	f.Bool("args-stdin", false, "Read further options and arguments from standard input, one a line.")
	f.String("metadata", "", "Attach this `YAML` to the job.")
	f.Bool("output-diff", false, "Show only the states that changed or failed.")
	f.Bool("config-dump", false, "Only print the master's settings, as YAML.")
	f.AddReturnerFlags()
	f.Refuse("executors", "module-executors", "executor-opts")
	f.AddLoginFlags()
}

func runSalt(ctx context.Context, in cli.Invocation) (err error) {
	s := &sending{in: in, flags: newFlags(in, "salt", "[options] '<target>' <function> [arguments]", saltSummary)}
	s.addFlags()
	if done, err := s.flags.Read(); done {
		return err
	}
	if s.cfg, _, err = s.flags.LoadMaster(); err != nil {
		return err
	}
	if s.flags.IsOn("config-dump") {
		_, err := fmt.Fprint(in.Stdout, yaml.Dump(s.cfg.Opts, yaml.DumpOptions{}))
		return err
	}
	if s.flags.IsOn("output-diff") {
		s.cfg.Opts.Set("state_output_diff", value.True)
	}
	if err := s.readRequest(); err != nil {
		return in.UsageError(err)
	}
	ctx, logOut, err := s.flags.LogIn(ctx, s.cfg)
	if err != nil {
		return err
	}
	defer logOut()
	printer, err := s.flags.NewPrinter(s.cfg)
	if err != nil {
		return err
	}
	s.master = control.ClientOf(s.cfg)
	s.report = &report{
		printer:     printer,
		static:      s.flags.IsOn("static"),
		hideMissing: s.flags.IsOn("hide-timeout") || !s.cfg.Bool("show_timeout"),
		gathered:    value.NewDict(),
	}
	if calls := s.request.Job.Calls; len(calls) == 1 && calls[0].Function == "sys.doc" && !s.report.static {
		s.report.docs = value.NewDict()
	}
	return printer.Close(explainNoMatch(ctx, in, s.cfg, printer, s.flags.Arg(0), s.send(ctx)))
}

func (s *sending) readRequest() error {
	f := s.flags
	switch {
	case f.IsOn("doc") && f.NArg() < 2:
		_ = f.Parse(append([]string{"--", "*", "sys.doc"}, f.Args()...)) // it has no flag to fail on
	case f.IsOn("preview-target") && f.NArg() == 1:
		_ = f.Parse([]string{"--", f.Arg(0), "test.ping"})
	case f.NArg() < 2:
		return errors.New("name a target and a function, such as '*' test.ping")
	case f.IsOn("async") && f.Changed("batch-size"):
		return errors.New("--async cannot wait for one batch to end before the next")
	}
	calls, err := parseCalls(f.Args()[1:], f.Text("args-separator"), s.verbatim)
	if err != nil {
		return err
	}
	s.request, err = newRequest(f, s.cfg, calls...)
	s.request.Job.Returners = f.Returners()
	s.request.Queue = s.queue
	if f.Changed("metadata") {
		s.request.Job.Metadata = wire.Pack(module.ParseArg(f.Text("metadata")))
	}
	return err
}

func (s *sending) send(ctx context.Context) error {
	batchSize := s.flags.Text("batch-size")
	if batchSize == "" && s.subset <= 0 && s.safeLimit <= 0 && !s.flags.IsOn("preview-target") && !isRollout(s.flags) {
		return s.sendAtOnce(ctx)
	}
	selected, err := s.master.Resolve(ctx, s.request)
	switch {
	case err != nil:
		return err
	case s.flags.IsOn("preview-target"):
		return s.report.printer.Print(value.Of(selected.Minions), "", 0)
	case len(selected.Minions) == 0:
		return control.ErrNoMatch
	}
	s.request.Only = selected.Minions
	if s.subset > 0 {
		s.request.Only = selected.Subset(s.subset)
	}
	if isRollout(s.flags) {
		return s.rollOut(ctx, selected.Down)
	}
	if batchSize == "" && s.safeLimit > 0 && len(s.request.Only) >= s.safeLimit {
		fmt.Fprintln(s.in.Stdout, "\nNOTICE: Too many minions targeted, switching to batch execution.")
		batchSize = s.flags.Text("batch-safe-size")
	}
	if batchSize == "" {
		return s.sendAtOnce(ctx)
	}
	err = s.conclude(s.sendInBatches(ctx, batchSize))
	if status := s.report.worst % 256; status > 0 { // as in Salt, only a run in batches passes the minions' status on
		return &cli.ExitError{Status: status, Err: err}
	}
	return err
}

func (s *sending) sendInBatches(ctx context.Context, sizeText string) error {
	size, err := control.Share(sizeText, len(s.request.Only))
	if err != nil {
		return s.in.UsageError(fmt.Errorf("the batch size %w", err))
	}
	s.report.targeted = len(s.request.Only)
	err = s.master.RunBatch(ctx, s.request, control.Batch{
		Size:     size,
		Wait:     module.Seconds(s.batchWait),
		IsHalted: func() bool { return s.report.hasFailure() && (s.flags.IsOn("failhard") || s.cfg.Bool("failhard")) },
		OnStart: func(minions []wire.MinionID) {
			s.report.printer.Status.Clear()
			if !s.report.static {
				fmt.Fprintf(s.in.Stdout, "\nExecuting run on %s\n\n", value.Repr(value.Of(minions)))
			}
		},
	}, s.report.add)
	if _, isHalted := errors.AsType[*control.HaltedError](err); isHalted {
		return fmt.Errorf("ERROR: %w", err)
	}
	return err
}

func (s *sending) sendAtOnce(ctx context.Context) error {
	job, err := s.master.Publish(ctx, s.request)
	switch {
	case err != nil:
		return err
	case s.flags.IsOn("async"):
		_, err := fmt.Fprintln(s.in.Stdout, "Executed command with job ID:", job.JobID)
		return err
	case s.flags.IsOn("verbose"):
		heading := "Executing job with jid " + string(job.JobID)
		fmt.Fprintf(s.aside(s.report.static), "%s\n%s\n\n", heading, strings.Repeat("-", len(heading)))
	case s.flags.IsOn("show-jid") || s.cfg.Bool("show_jid"):
		fmt.Fprintln(s.aside(s.report.static), "jid:", job.JobID)
	}
	s.report.targeted = len(job.Minions)
	if err = s.master.Watch(ctx, job.JobID, s.request.Patience, s.report.add); err != nil {
		err = fmt.Errorf("%w\nThe minions may still be running the job. For their returns, run: salt-run jobs.lookup_jid %s", err, job.JobID)
	}
	return s.conclude(err)
}

// aside returns where remarks go: to standard error, if a script expects nothing but the returns on standard output.
func (s *sending) aside(onlyReturns bool) io.Writer {
	if onlyReturns {
		return s.in.Stderr
	}
	return s.in.Stdout
}

func (s *sending) conclude(err error) error {
	err = errors.Join(err, s.report.flush())
	if s.flags.IsOn("summary") || s.cfg.Bool("cli_summary") {
		s.report.summarize(s.aside(s.report.static || s.cfg.Text("output") != ""), s.flags.IsOn("verbose"))
	}
	if err == nil && s.report.hasFailure() {
		err = errors.New("ERROR: Minions returned with non-zero exit code")
	}
	return err
}
