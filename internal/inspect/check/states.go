package check

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/inspect"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/module/saltnames"
	"github.com/brine-cm/brine/internal/source"
	"github.com/brine-cm/brine/internal/value"
)

func problemAt(chunk *module.Chunk, argument, summary, hint string) *diag.Diagnostic {
	at := inspect.Place(chunk, argument)
	if at.Source != nil && at.Column == 1 { // a short declaration may be on the line after its ID
		if next, _ := at.Source.Line(at.Line + 1); strings.TrimSpace(next) == chunk.FullName() {
			at = entryOf(at, chunk.FullName())
		}
	}
	return &diag.Diagnostic{Span: at, Summary: summary, Hint: hint}
}

func (c *checker) checkState(ctx context.Context, chunk *module.Chunk) {
	state, err := c.Env.Table.State(c.Env, chunk.FullName())
	missing, isMissing := errors.AsType[*module.UnavailableError](err)
	switch {
	case isMissing && missing.Cause != nil: // it was loaded here, and not on the minion
		c.add(Warning, "python-state", problemAt(chunk, "", missing.Error(), ""))
	case isMissing && isSalts(saltnames.States(), chunk.FullName()):
		c.add(Unsupported, "unsupported-state", problemAt(chunk, "", "Brine does not have the state "+chunk.FullName(), ""))
	case isMissing:
		c.add(Error, "unknown-function", problemAt(chunk, "", "there is no state "+chunk.FullName(), missing.Reason()))
	case state.IsPlugin:
		c.add(Note, "python-state", problemAt(chunk, "", chunk.FullName()+" is written in Python, so Brine cannot keep it from acting in a dry run", ""))
	default:
		isBound := c.checkArguments(chunk, state)
		hasSources := c.checkSources(ctx, chunk)
		c.checkStep(ctx, chunk)
		c.checkCalls(chunk)
		if isBound && hasSources && inspect.WritesFiles(chunk) {
			c.checkContents(ctx, chunk, state)
		}
	}
}

func (c *checker) checkArguments(chunk *module.Chunk, state *module.State) (isBound bool) {
	data := chunk.Data.Copy()
	if name := data.Get("name"); value.Truth(name) && name.TypeName() != "str" {
		c.add(Error, "bad-argument", problemAt(chunk, "names", fmt.Sprintf("the name %s is a %s, and not a string", value.Repr(name), name.TypeName()), "put it in quotes"))
	}
	for isBound = true; ; isBound = false { // binding stops at the first bad value, so each is taken away in turn
		_, unknown, err := state.Bind(data)
		problem, isBad := errors.AsType[*module.ArgumentError](err)
		if !isBad {
			c.addUnknownArguments(chunk, state, unknown)
			return isBound
		}
		param := state.Signature().Param(problem.Argument)
		bad := data.Delete(problem.Argument)
		switch found := problemAt(chunk, problem.Argument, problem.Problem, problem.Hint); {
		case inspect.IsLate(bad) || (problem.Missing && chunk.Data.Has(problem.Argument)):
		case param != nil && param.Unsupported:
			c.add(Unsupported, "unsupported-argument", found)
		case problem.Missing:
			c.addOmission("missing-argument", found)
		default:
			c.add(Error, "bad-argument", found)
		}
		if bad == nil {
			return false
		}
	}
}

func (c *checker) addUnknownArguments(chunk *module.Chunk, state *module.State, unknown []*module.ArgumentError) {
	level := Error
	if state.Signature().Lenient || chunk.Function == "mod_watch" {
		level = Warning
	}
	for _, problem := range unknown {
		c.add(level, "unknown-argument", problemAt(chunk, problem.Argument, problem.Problem, problem.Hint))
	}
}

func (c *checker) checkSources(ctx context.Context, chunk *module.Chunk) (allExist bool) {
	allExist = true
	for _, s := range inspect.Sources(chunk) {
		if _, exists := c.Find(ctx, chunk, s); exists {
			continue
		}
		level := Error
		summary := fmt.Sprintf("the source %s is not in the environment '%s'", strings.Join(s.Addresses, " or "), inspect.Saltenv(chunk))
		allExist = false
		if inspect.IsGuarded(chunk) {
			level = Warning
		}
		c.add(level, "missing-source", problemAt(chunk, s.Argument, summary, c.nearestFile(ctx, chunk, s.Addresses[0])))
	}
	return allExist
}

func (c *checker) nearestFile(ctx context.Context, chunk *module.Chunk, address string) string {
	location, err := source.Parse(address, inspect.Saltenv(chunk))
	if err != nil {
		return err.Error()
	}
	listing, _ := c.Env.Upstream.List(ctx, location.Saltenv, path.Dir(location.Path)) // it is only for a hint
	return diag.Nearest(location.Path, listing.Files)
}

// checkCalls looks up the functions of module.run, and of guards.
func (c *checker) checkCalls(chunk *module.Chunk) {
	calls := map[string]string{} // the argument that names each
	for _, guard := range []string{"onlyif", "unless"} {
		for _, condition := range value.Listify(chunk.Data.Get(guard)) {
			if mapping, _ := condition.(*value.Dict); mapping.Has("fun") {
				calls[mapping.Text("fun")] = guard
			}
		}
	}
	if before := len(calls); chunk.Module == "module" {
		for key := range chunk.Data.Named() {
			if name, _, _ := strings.Cut(key, ":"); strings.Contains(name, ".") {
				calls[name] = key
			}
		}
		if len(calls) == before {
			calls[chunk.Name()] = "name"
		}
	}
	for _, name := range slices.Sorted(maps.Keys(calls)) {
		c.checkFunction(name, inspect.Place(chunk, calls[name]))
	}
}

func (c *checker) checkFunction(name string, at diag.Span) {
	if _, err := c.Env.Table.Function(c.Env, name); err != nil && errors.Unwrap(err) == nil {
		c.addError(&diag.Diagnostic{Span: at, Summary: err.Error()})
	}
}

func (c *checker) checkContents(ctx context.Context, chunk *module.Chunk, state *module.State) {
	if name := chunk.Name(); !path.IsAbs(name) && !strings.HasPrefix(name, "~") && !inspect.IsLate(value.Str(name)) {
		c.addOmission("bad-argument", problemAt(chunk, "name", fmt.Sprintf("'%s' is not an absolute path", name), ""))
	}
	for name := range chunk.Data.Named() {
		if module.IsEngineKeyword(name) || state.Signature().Param(name) != nil {
			continue
		}
		// With a template, a further argument is one of its variables.
		hint := diag.Nearest(name, append(state.Signature().Names(), "require", "require_in", "watch", "watch_in", "onchanges", "unless", "onlyif"))
		if hint != "" || !value.Truth(chunk.Data.Get("template")) {
			c.add(Warning, "unknown-argument", problemAt(chunk, name, fmt.Sprintf("%s has no argument '%s'", state.Name, name), hint))
		}
	}
	if inspect.IsLate(chunk.Data.Get("source")) || strings.Contains(value.Repr(chunk.Data), "__slot__:") {
		return
	}
	before := len(c.Errors)
	_, err := c.Contents(ctx, chunk)
	c.Add(err, func() diag.Span {
		for _, cause := range []string{"contents_pillar", "contents_grains", "template", "contents"} {
			if chunk.Data.Has(cause) {
				return inspect.Place(chunk, cause)
			}
		}
		return inspect.Place(chunk, "")
	})
	for _, problem := range c.Errors[before:] {
		if !path.IsAbs(fileOf(problem.Span)) { // the template is the state's own contents
			problem.Span = inspect.Place(chunk, "contents")
		}
	}
	if inspect.IsUnknown(value.Repr(chunk.Data)) || inspect.IsGuarded(chunk) { // its template was not given what a run would give it
		for _, problem := range c.Errors[before:] {
			c.addDoubtful(ruleOf(problem.Summary), problem)
		}
		c.Errors = c.Errors[:before]
	}
}
