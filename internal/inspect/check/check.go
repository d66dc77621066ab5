// Package check finds the mistakes in a tree, and what it uses that Brine lacks.
package check

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/inspect"
	"github.com/brine-cm/brine/internal/module"
)

// Level is how much a finding matters.
type Level string

// The levels.
const (
	Error       Level = "error"       // it fails a run
	Unsupported Level = "unsupported" // Salt has it, and Brine does not
	Warning     Level = "warning"     // it has no effect, or may be an error
	Note        Level = "note"        // it was not checked
)

// Finding is one thing that a check found.
type Finding struct { //nolint:errname // it may be only a note
	Level Level
	Rule  string
	*diag.Diagnostic
	Minions []string // those for which it was found; none if it is about the tree as a whole
}

func (f *Finding) key() [2]string { return [2]string{f.Span.String(), f.Summary} }

// addMinion expects all of one minion's findings together.
func (f *Finding) addMinion(id string) {
	if len(f.Minions) == 0 || f.Minions[len(f.Minions)-1] != id {
		f.Minions = append(f.Minions, id)
	}
}

// Report is all that a check found.
type Report struct {
	Findings        []*Finding
	Minions, States int
}

// Request says what to check.
type Request struct {
	Minions []inspect.Minion
	// Runs are lists of SLS names, each compiled by itself. An empty one is the highstate.
	Runs [][]string
	// WithAutomation adds the orchestrations and the reactor's files.
	WithAutomation bool
	// Settings are the configuration's warnings of what Brine does not support.
	Settings []*diag.Diagnostic
}

// checker checks one run.
type checker struct {
	*inspect.Run
	tree       *inspect.Tree
	findings   []*Finding
	lacksInput bool
}

// Run checks a tree.
func Run(ctx context.Context, tree *inspect.Tree, request Request) (*Report, error) {
	each, err := inspect.SideBySide(ctx, request.Minions, func(ctx context.Context, minion inspect.Minion) (own Report) {
		for _, names := range request.Runs {
			c := &checker{Run: tree.Begin(ctx, minion), tree: tree}
			c.check(ctx, names)
			c.Close()
			own.Findings = append(own.Findings, c.findings...)
			own.States += len(c.Chunks)
		}
		return own
	})
	report := &Report{Minions: len(request.Minions), Findings: unsupportedPlugins(ctx, tree.Files())}
	for _, setting := range request.Settings {
		report.Findings = append(report.Findings, &Finding{Level: Unsupported, Rule: "unsupported-setting", Diagnostic: setting})
	}
	known := map[[2]string]*Finding{}
	add := func(found *Finding) { // unless one says the same in the same place
		if key := found.key(); known[key] == nil {
			known[key] = found
			report.Findings = append(report.Findings, found)
		}
	}
	for i, own := range each {
		report.States += own.States
		for _, found := range own.Findings {
			add(found)
			known[found.key()].addMinion(request.Minions[i].ID)
		}
	}
	if request.WithAutomation {
		for _, found := range checkAutomation(ctx, tree, request.Minions[0]) {
			add(found)
		}
	}
	slices.SortStableFunc(report.Findings, func(a, b *Finding) int {
		return cmp.Or(strings.Compare(fileOf(a.Span), fileOf(b.Span)), a.Span.Line-b.Span.Line)
	})
	return report, err
}

func fileOf(span diag.Span) string {
	if span.Source == nil {
		return ""
	}
	return span.Source.Name
}

// Count returns the number of findings of a level.
func (r *Report) Count(level Level) (count int) {
	for _, found := range r.Findings {
		if found.Level == level {
			count++
		}
	}
	return count
}

func (c *checker) check(ctx context.Context, names []string) {
	for _, problem := range c.Errors {
		c.placeInPillar(problem)
	}
	c.Compile(ctx, names)
	for _, chunk := range c.Chunks {
		c.checkState(ctx, chunk)
	}
	links, broken := c.Links()
	c.checkTargets(broken)
	c.checkCycles(links)
	c.addProblems()
	if len(c.Chunks)+len(c.findings) == 0 {
		c.add(Warning, "no-states", &diag.Diagnostic{Summary: "no state is chosen", Hint: "check the top file and the minion's id, choose minions with -m, or name SLS files with --sls"})
	}
}

func (c *checker) addProblems() {
	for _, problem := range c.Errors {
		c.addError(problem)
	}
	for _, problem := range c.Warnings {
		c.add(Warning, "no-effect", problem)
	}
	for _, call := range c.NotRun {
		c.add(Note, "not-run", call)
	}
}

func (c *checker) add(level Level, rule string, problem *diag.Diagnostic) {
	if level == Error && c.lacksInput {
		c.addWithoutInput(rule, problem)
	} else {
		c.keep(level, rule, problem)
	}
}

func (c *checker) keep(level Level, rule string, problem *diag.Diagnostic) {
	if level == Note || !inspect.IsUnknown(problem.Summary) { // which follows from another finding
		c.findings = append(c.findings, &Finding{Level: level, Rule: rule, Diagnostic: problem})
	}
}

// pluginFolders hold the kinds of plug-in that Brine never runs.
const pluginFolders = "_auth _cache _clouds _engines _executors _fileserver _log_handlers _matchers _output _proxy _queues _roster _serializers _thorium _wheel _wrapper"

func unsupportedPlugins(ctx context.Context, files module.Files) (findings []*Finding) {
	saltenvs, _ := files.Envs(ctx) // the compilation reports a file server that fails
	for _, saltenv := range saltenvs {
		for folder := range strings.FieldsSeq(pluginFolders) {
			listing, _ := files.List(ctx, saltenv, folder)
			for _, path := range listing.Files {
				if served, err := files.Fetch(ctx, saltenv, path); err == nil && strings.HasSuffix(path, ".py") {
					problem := diag.Errorf(diag.Span{Source: &diag.Source{Name: served.Local}}, "Brine does not run the plug-ins in %s", folder)
					findings = append(findings, &Finding{Level: Unsupported, Rule: "unsupported-plugin", Diagnostic: problem})
				}
			}
		}
	}
	return findings
}
