package inspect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/cli"
	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/inspect"
	"github.com/brine-cm/brine/internal/inspect/check"
	"github.com/brine-cm/brine/internal/inspect/explain"
	"github.com/brine-cm/brine/internal/inspect/graph"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/pillar"
	"github.com/brine-cm/brine/internal/secret"
	"github.com/brine-cm/brine/internal/value"
)

const (
	checkSummary   = "Find the mistakes in a tree, and what Brine does not support in it, without running anything."
	explainSummary = "Show where a pillar key or a state ID comes from."
	graphSummary   = "Draw the requisites of a highstate."
)

// CheckCommand returns brine check.
func CheckCommand() cli.Command {
	return cli.Command{Name: "check", Summary: checkSummary, Run: runCheck}
}

// ExplainCommand returns brine explain.
func ExplainCommand() cli.Command {
	return cli.Command{Name: "explain", Summary: explainSummary, Run: runExplain}
}

// GraphCommand returns brine graph.
func GraphCommand() cli.Command {
	return cli.Command{Name: "graph", Summary: graphSummary, Run: runGraph}
}

func runCheck(ctx context.Context, in cli.Invocation) error {
	c := newCommand(in, "[options] [TREE...]", checkSummary, "text", "json", "sarif")
	c.addTreeFlags()
	c.Bool("strict", false, "Fail for a warning too.")
	if done, err := c.read(ctx, 0, math.MaxInt); done {
		return err
	}
	minions, unseen, err := c.minions(ctx)
	if err != nil {
		return err
	}
	if len(unseen) > 0 {
		fmt.Fprintln(in.Stderr, "The master has no grains of", inspect.Some(unseen))
	}
	var report *check.Report
	err = c.withTree(ctx, c.Args(), func(tree *inspect.Tree) error {
		runs, err := c.runs(ctx, tree.Files())
		if err == nil {
			report, err = check.Run(ctx, tree, check.Request{Minions: minions, Runs: runs, WithAutomation: len(c.sls) == 0, Settings: c.unsupported})
		}
		return err
	})
	if err != nil {
		return err
	}
	return cmp.Or(c.printCheck(report), c.statusOf(report))
}

// runs returns what to compile: the named files, the highstate or, in a tree with no top file, each outermost SLS by itself.
func (c *command) runs(ctx context.Context, files module.Files) (runs [][]string, err error) {
	saltenvs, err := files.Envs(ctx)
	hasTop := slices.ContainsFunc(saltenvs, func(saltenv string) bool {
		_, err := files.Fetch(ctx, saltenv, strings.TrimPrefix(c.server().Text("state_top"), "salt://"))
		return !errors.Is(err, fs.ErrNotExist)
	})
	if err != nil || hasTop || len(c.sls) > 0 {
		return [][]string{c.sls}, err
	}
	names, err := module.SLSNames(ctx, files, "base")
	for _, name := range names {
		if !strings.Contains(name, ".") {
			runs = append(runs, []string{name})
		}
	}
	if len(runs) == 0 && err == nil {
		err = errors.New("the tree has no top file, and no SLS at its root; name some with --sls")
	}
	return runs, err
}

func (c *command) printCheck(report *check.Report) error {
	switch c.Text("out") {
	case "json":
		return c.printValue(report.Value())
	case "sarif":
		return c.printValue(report.SARIF())
	}
	return c.print(report.Text())
}

func (c *command) statusOf(report *check.Report) error {
	switch {
	case report.Count(check.Error) > 0 || (c.IsOn("strict") && report.Count(check.Warning) > 0):
		return cli.Exit(cli.ExitFailure)
	case report.Count(check.Unsupported) > 0:
		return cli.Exit(exitFound)
	}
	return nil
}

// withRun begins the run of one minion. What goes wrong in it is printed, and fails the command, but what did compile is still shown.
func (c *command) withRun(ctx context.Context, paths []string, use func(*inspect.Run) error) error {
	minion, err := c.oneMinion(ctx)
	if err != nil {
		return err
	}
	return c.withTree(ctx, paths, func(tree *inspect.Tree) error {
		run := tree.Begin(ctx, minion)
		defer run.Close()
		problems := []error{use(run)}
		for _, call := range run.NotRun {
			fmt.Fprintln(c.in.Stderr, "note:", secret.Mask(call.Brief()))
		}
		for _, problem := range run.Errors {
			problems = append(problems, problem)
		}
		return errors.Join(problems...)
	})
}

func runExplain(ctx context.Context, in cli.Invocation) error {
	c := newCommand(in, "[options] pillar KEY | state ID", explainSummary, "text", "json")
	c.addTreeFlags()
	trees := c.StringArray("tree", nil, "Take the states from this `DIR`, in place of the file roots.")
	if done, err := c.read(ctx, 2, 2); done {
		return err
	}
	kind, name := c.Arg(0), c.Arg(1)
	if kind != "pillar" && kind != "state" {
		return in.UsageError(fmt.Errorf("say 'pillar' or 'state', not '%s'", kind))
	}
	var layers []pillar.Layer
	return c.withRun(pillar.WithTrace(ctx, &layers), *trees, func(run *inspect.Run) error {
		if kind == "state" {
			return c.explainState(ctx, run, name)
		}
		if found := explain.PillarKey(name, run.Env.Pillar, layers); found != nil {
			return c.printEither(found)
		}
		return fmt.Errorf("the pillar of %s has no key '%s'", run.Env.Config.ID(), name)
	})
}

func (c *command) explainState(ctx context.Context, run *inspect.Run, id string) error {
	run.Compile(ctx, c.sls)
	if found := explain.StateID(run, id); found != nil {
		return c.printEither(found)
	}
	ids := make([]string, len(run.Chunks))
	for i, chunk := range run.Chunks {
		ids[i] = chunk.ID
	}
	return diag.Errorf(diag.Span{}, "the states of %s have no ID '%s'", run.Env.Config.ID(), id).WithHint(diag.Nearest(id, ids))
}

type explanation interface {
	value.Valuer
	Text() string
}

func (c *command) printEither(e explanation) error {
	if c.Text("out") == "json" {
		return c.printValue(e.Value())
	}
	return c.print(e.Text())
}

func runGraph(ctx context.Context, in cli.Invocation) error {
	c := newCommand(in, "[options] [TREE...]", graphSummary, "dot", "mermaid", "svg", "json")
	c.addTreeFlags()
	if done, err := c.read(ctx, 0, math.MaxInt); done {
		return err
	}
	return c.withRun(ctx, c.Args(), func(run *inspect.Run) error {
		run.Compile(ctx, c.sls)
		if len(run.Chunks) == 0 {
			return fmt.Errorf("no state is chosen for %s; name SLS files with --sls", run.Env.Config.ID())
		}
		links, _ := run.Links()
		g := graph.New(run.Chunks, links)
		if c.Text("out") == "json" {
			return c.printValue(g.Value())
		}
		draw := map[string]func() string{"dot": g.DOT, "mermaid": g.Mermaid, "svg": g.SVG}[c.Text("out")]
		_, err := fmt.Fprint(in.Stdout, draw())
		return err
	})
}
