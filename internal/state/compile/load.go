package compile

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/render"
	"github.com/brine-cm/brine/internal/value"
)

// Choice is an SLS, or a glob of them, that a run is to include.
type Choice struct {
	Saltenv, SLS string
	place        place // the line of the top file
}

// firstOrder is the order of the first state that names none, so that small numbers run before it.
const firstOrder = 10000

type loader struct {
	*tree
	high       *High
	chosen     []string           // the environments of the run
	loaded     map[[2]string]bool // by environment and SLS
	nextOrder  int
	unrendered map[string]string // nil unless a survey wants them
}

func newLoader(env *module.Env) *loader {
	return &loader{tree: newTree(env), high: newHigh(env.Log), loaded: map[[2]string]bool{}, nextOrder: firstOrder}
}

// Load renders the chosen SLS files and all that they include.
func Load(ctx context.Context, env *module.Env, choices []Choice) (*High, error) {
	l := newLoader(env)
	l.loadAll(ctx, choices)
	return l.finish()
}

func (l *loader) loadAll(ctx context.Context, choices []Choice) {
	for _, choice := range choices {
		if !slices.Contains(l.chosen, choice.Saltenv) {
			l.chosen = append(l.chosen, choice.Saltenv)
		}
	}
	for _, choice := range choices {
		for _, sls := range l.Expand(ctx, choice.Saltenv, choice.SLS) {
			if !l.load(ctx, file{sls: sls, saltenv: choice.Saltenv}, choice.place) {
				l.missing(ctx, choice.place, choice.Saltenv, sls, "No matching sls found for '%s' in env '%s'")
			}
		}
	}
}

// LoadTemplate renders an SLS that is not in the file roots.
func LoadTemplate(ctx context.Context, env *module.Env, t render.Template) (*High, error) {
	document, err := render.Data(ctx, env, "", t)
	if err != nil {
		return nil, err
	}
	l := newLoader(env)
	l.take(ctx, file{sls: t.SLS, saltenv: t.Saltenv, place: place{document: document}}, document.Value)
	return l.finish()
}

// FromData reads high data, as state.show_sls prints it.
func FromData(env *module.Env, data *value.Dict) (*High, error) {
	l := newLoader(env)
	if _, includes := l.high.add(file{saltenv: env.Saltenv()}, data); len(includes) > 0 {
		return nil, errors.New("high data cannot have an include")
	}
	return l.finish()
}

func (l *loader) finish() (*High, error) {
	if problems := slices.Concat(l.failures, l.high.problems); len(problems) > 0 {
		// The shape of each state is checked too, so that one run shows every mistake.
		l.high.problems = problems
		if len(l.high.extensions) == 0 {
			l.high.verify()
		}
		return nil, errors.Join(l.high.problems...)
	}
	return l.high, nil
}

// load adds an SLS unless it is there already. It reports whether the file exists.
func (l *loader) load(ctx context.Context, f file, wantedAt place) bool {
	key := [2]string{f.saltenv, f.sls}
	if l.loaded[key] {
		return true
	}
	template, err := l.ReadSLS(ctx, f.saltenv, f.sls)
	if errors.Is(err, fs.ErrNotExist) {
		return false
	}
	l.loaded[key] = true
	var document *render.Document
	if err == nil {
		document, err = render.Data(ctx, l.env, "", template)
	}
	if err != nil {
		if l.unrendered != nil {
			l.unrendered[f.sls] = template.Text
		}
		if wantedAt.document != nil {
			err = diag.Via(err, "included from", wantedAt.span())
		}
		l.failures = append(l.failures, fmt.Errorf("Rendering SLS '%s:%s' failed: %w", f.saltenv, f.sls, err))
		return true
	}
	f.path, f.place = template.Path, place{document: document}
	l.take(ctx, f, document.Value)
	return true
}

// take adds a rendered file. Its states are numbered after those that it includes.
func (l *loader) take(ctx context.Context, f file, data value.Value) {
	blocks, includes := l.high.add(f, data)
	for i, entry := range includes {
		l.include(ctx, f, entry, f.place.child(value.Str("include")).child(value.Int(i)))
	}
	if !l.env.Config.Bool("state_auto_order") {
		return
	}
	for _, b := range blocks {
		for _, state := range b.states {
			if state.find("order") < 0 {
				state.items = append(state.items, newItem("order", value.Int(l.nextOrder)))
				l.nextOrder++
			}
		}
	}
}

// anyEnv, as the environment of an include, searches those of the run.
const anyEnv = "_xenv"

func (l *loader) include(ctx context.Context, from file, entry value.Value, at place) {
	saltenv := from.saltenv
	if key, name, ok := value.OnlyEntry(entry); ok {
		saltenv, entry = value.String(key), name
	}
	name, ok := entry.(value.Str)
	if !ok {
		l.high.errorf(at, "The include %s in SLS '%s' is not the name of an SLS", value.Repr(entry), from.sls)
		return
	}
	pattern, ok := from.resolve(string(name))
	if !ok {
		l.high.errorf(at, "The relative include '%s' in SLS '%s:%s' goes beyond top level package", name, from.saltenv, from.sls)
		return
	}
	if len(from.includedFrom) >= value.MaxDepth {
		l.high.errorf(at, "includes are nested more than %d levels deep", value.MaxDepth)
		return
	}
	if saltenv == anyEnv {
		holders := slices.DeleteFunc(slices.Clone(l.chosen), func(env string) bool { return len(l.Glob(ctx, env, pattern)) == 0 })
		saltenv = from.saltenv
		if len(holders) == 1 {
			saltenv = holders[0]
		} else if len(holders) > 1 && !slices.Contains(holders, saltenv) {
			l.high.errorf(at, "Ambiguous include: '%s' is in the environments %s", pattern, strings.Join(holders, ", "))
			return
		}
	}
	chain := append([]string{from.sls}, from.includedFrom...)
	for _, sls := range l.Expand(ctx, saltenv, pattern) {
		if !l.load(ctx, file{sls: sls, saltenv: saltenv, includedFrom: chain}, at) {
			l.missing(ctx, at, saltenv, sls, "Specified SLS %s in saltenv %s is not available")
		}
	}
}

func (l *loader) missing(ctx context.Context, at place, saltenv, sls, format string) {
	names := l.Names(ctx, saltenv)
	hint := diag.Nearest(sls, names)
	if bare, ok := strings.CutSuffix(sls, ".sls"); ok && slices.Contains(names, bare) {
		hint = `leave out ".sls"`
	} else if len(names) == 0 {
		hint = fmt.Sprintf("the environment '%s' has no SLS files; check file_roots", saltenv)
	}
	l.high.errorf(at, format, sls, saltenv).WithHint(hint)
}

// resolve makes a name such as ".config" or "..common" absolute.
func (f file) resolve(name string) (string, bool) {
	rest := strings.TrimLeft(name, ".")
	levels := len(name) - len(rest)
	if levels == 0 {
		return name, true
	}
	parts := strings.Split(f.sls, ".")
	if strings.HasSuffix(f.path, "/init.sls") {
		parts = append(parts, "init")
	}
	if levels > len(parts) {
		return "", false
	}
	return strings.Join(append(parts[:len(parts)-levels], rest), "."), true
}
