package check

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/inspect"
	"github.com/brine-cm/brine/internal/match"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/reactor"
	"github.com/brine-cm/brine/internal/runner"
	"github.com/brine-cm/brine/internal/value"
)

// checkAutomation checks what the master runs: the orchestrations, and the reactor's files. Their input, a pillar
// from the command line or an event, is not known, so what may follow from that is only a warning.
func checkAutomation(ctx context.Context, tree *inspect.Tree, like inspect.Minion) (findings []*Finding) {
	for _, name := range tree.Orchestrations(ctx, "base") {
		c := &checker{Run: tree.Begin(ctx, like), tree: tree, lacksInput: true}
		c.Errors = nil // those of the pillar are the minion's
		c.check(ctx, []string{name})
		c.Close()
		findings = append(findings, slices.DeleteFunc(c.findings, func(f *Finding) bool { return f.Rule == "no-states" })...)
	}
	run, response := tree.Reactions(ctx, like.Grains)
	defer run.Close()
	c := &checker{Run: run, tree: tree, lacksInput: true}
	for _, failure := range response.Failures {
		if _, isPlaced := errors.AsType[*diag.Diagnostic](failure.Cause); isPlaced {
			c.Add(failure.Cause, nil)
		} else {
			c.add(Error, "bad-reaction", diag.Errorf(placeOfID(failure.File, failure.ID), "%s", failure.Error))
		}
	}
	for _, reaction := range response.Reactions {
		c.checkCall(ctx, reaction.Kind, reaction.Function(), placeOfID(reaction.File, reaction.ID))
	}
	c.addProblems()
	return append(findings, c.findings...)
}

func placeOfID(path, id string) diag.Span {
	text, _ := os.ReadFile(path) // without it there is no line
	source := &diag.Source{Name: path, Text: string(text)}
	if at := strings.Index("\n"+source.Text, "\n"+id+":"); at >= 0 {
		return source.SpanAt(at, len(id))
	}
	return diag.Span{Source: source}
}

// addWithoutInput judges an error of a file that was rendered without its input. One that
// only says so is left out, and one that some input might mend is a warning.
func (c *checker) addWithoutInput(rule string, problem *diag.Diagnostic) {
	says := func(words string) bool { return strings.Contains(problem.Summary, words) }
	isTemplate := problem.Span.Source != nil && (strings.Contains(problem.Span.Source.Text, "{{") || strings.Contains(problem.Span.Source.Text, "{%"))
	switch {
	case says("has no attribute") || says("does not export"):
	case isTemplate && !slices.Contains([]string{"unknown-function", "unknown-argument", "cycle"}, rule):
		c.addDoubtful(rule, problem)
	default:
		c.keep(Error, rule, problem)
	}
}

// checkStep looks up what a step of an orchestration would call or apply.
func (c *checker) checkStep(ctx context.Context, chunk *module.Chunk) {
	kinds := map[string]reactor.Kind{"salt.function": reactor.Local, "salt.runner": reactor.Runner, "salt.wheel": reactor.Wheel}
	if kind, isCall := kinds[chunk.FullName()]; isCall {
		c.checkCall(ctx, kind, chunk.Name(), inspect.Place(chunk, "name"))
	}
	if chunk.FullName() != "salt.state" || inspect.IsLate(chunk.Data.Get("sls")) {
		return
	}
	known, err := module.SLSNames(ctx, c.tree.Files(), inspect.Saltenv(chunk))
	if err != nil || len(known) == 0 { // the environment may be one that only the master has
		return
	}
	for _, name := range value.CommaList(chunk.Data.Get("sls")) {
		pattern := strings.ReplaceAll(strings.TrimSuffix(name, ".init"), "/", ".")
		if !slices.ContainsFunc(known, func(sls string) bool { return match.Glob(pattern, sls) }) {
			summary := fmt.Sprintf("there is no SLS '%s' in the environment '%s'", name, inspect.Saltenv(chunk))
			c.add(Error, "missing-sls", problemAt(chunk, "sls", summary, diag.Nearest(name, known)))
		}
	}
}

func (c *checker) checkCall(ctx context.Context, kind reactor.Kind, name string, at diag.Span) {
	if kind == reactor.Local || kind == reactor.Caller {
		c.checkFunction(name, at)
		return
	}
	functions := runner.Module().Functions
	if kind == reactor.Wheel {
		functions = runner.Wheel().Functions
	}
	names := make([]string, len(functions))
	for i, function := range functions {
		names[i] = function.Name
	}
	subject, _, _ := strings.Cut(name, ".")
	problem := &diag.Diagnostic{Span: at, Summary: fmt.Sprintf("Brine has no %s function %s", kind, name), Hint: diag.Nearest(name, names)}
	switch {
	case slices.Contains(names, name) || (kind == reactor.Runner && c.tree.HasRunnerPlugin(ctx, c.Env, subject)):
	case problem.Hint != "":
		c.add(Error, "unknown-function", problem)
	default:
		c.add(Unsupported, "unsupported-function", problem)
	}
}
