package inspect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/brine-cm/brine/internal/cli"
	"github.com/brine-cm/brine/internal/inspect/revisions"
)

const diffSummary = "Show what a change between two git revisions does to each minion's highstate."

// DiffCommand returns brine diff.
func DiffCommand() cli.Command { return cli.Command{Name: "diff", Summary: diffSummary, Run: runDiff} }

func runDiff(ctx context.Context, in cli.Invocation) (err error) {
	c := newCommand(in, "[options] REV1 REV2", diffSummary, "text", "json")
	c.addMinionFlags()
	c.String("repo", "", "The `DIR` of the repository; that of the working folder or the file roots, if not given.")
	c.String("pillar-revs", "", "The revisions, as `REV1..REV2`, of a pillar that has its own repository.")
	if done, err := c.read(ctx, 2, 2); done {
		return err
	}
	if !c.Changed("minions") && !c.Changed("grains") {
		_ = c.Set("minions", "*") // it takes any text
	}
	minions, unseen, err := c.minions(ctx)
	if err != nil {
		return err
	}
	repositories, err := revisions.Locate(ctx, c.server(), c.Text("repo"))
	if err != nil {
		return err
	}
	ofPillar, err := c.pillarRevisions(ctx, repositories)
	if err != nil {
		return err
	}
	var sides [2]*revisions.Checkout
	for i := range sides {
		if sides[i], err = repositories.Checkout(ctx, c.server(), c.Arg(i), ofPillar[i]); err != nil {
			return err
		}
		defer sides[i].Close()
	}
	report, err := revisions.Compare(ctx, sides[0], sides[1], minions, c.IsOn("python"))
	if err != nil {
		return err
	}
	report.Skipped = append(report.Skipped, unseen...)
	return c.printDiff(report)
}

// pillarRevisions returns those of a separate pillar: the ones given, or else those of the states if it has them too.
func (c *command) pillarRevisions(ctx context.Context, repositories revisions.Repositories) (pair [2]string, err error) {
	if c.Changed("pillar-revs") {
		pair[0], pair[1], _ = strings.Cut(c.Text("pillar-revs"), "..")
		if pair[0] == "" || pair[1] == "" || repositories.Pillar == "" {
			err = c.in.UsageError(errors.New("--pillar-revs takes REV1..REV2, and needs pillar roots in a repository of their own"))
		}
		return pair, err
	}
	if repositories.Pillar == "" {
		return pair, nil
	}
	_, oldErr := revisions.Commit(ctx, repositories.Pillar, c.Arg(0))
	_, newErr := revisions.Commit(ctx, repositories.Pillar, c.Arg(1))
	if missing := cmp.Or(oldErr, newErr); missing != nil {
		_, err = fmt.Fprintf(c.in.Stderr, "note: %v, so the pillar is taken as it is; see --pillar-revs\n", missing)
		return pair, err
	}
	_, err = fmt.Fprintf(c.in.Stderr, "note: the pillar is taken from the same revisions of %s; see --pillar-revs\n", repositories.Pillar)
	return [2]string{c.Arg(0), c.Arg(1)}, err
}

func (c *command) printDiff(report *revisions.Report) (err error) {
	if c.Text("out") == "json" {
		err = c.printJSON(report)
	} else {
		_, err = fmt.Fprint(c.in.Stdout, report.Text())
	}
	switch {
	case err != nil:
		return err
	case report.Fails():
		return cli.Exit(cli.ExitFailure)
	case len(report.Groups) > 0:
		return cli.Exit(exitFound)
	}
	return nil
}
