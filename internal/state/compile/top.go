package compile

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/match"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/render"
	"github.com/brine-cm/brine/internal/state/tops"
	"github.com/brine-cm/brine/internal/value"
)

// section is what one top file says of one environment.
type section struct {
	home    string // the environment that holds the file
	saltenv string
	targets []target
}

// target is a match expression and the SLS files under it.
type target struct {
	expression value.Value
	entries    []value.Value
	place      place
}

type topReader struct {
	*tree
	node     match.Subject
	envs     []string
	sections []section
}

// Top returns what the top files choose for this node, grouped by environment.
func Top(ctx context.Context, env *module.Env) ([]Choice, error) {
	envs, err := Envs(ctx, env)
	if err != nil {
		return nil, err
	}
	r := &topReader{tree: newTree(env), node: match.NodeOf(ctx, env), envs: envs}
	homes := envs
	if only := env.Config.Text("saltenv"); only != "" {
		homes = []string{only}
	} else if only := env.Config.Text("state_top_saltenv"); only != "" {
		homes = []string{only}
	}
	path := strings.TrimLeft(strings.TrimPrefix(env.Config.Text("state_top"), "salt://"), "/")
	for _, home := range homes {
		if template, err := r.Read(ctx, home, path); !errors.Is(err, fs.ErrNotExist) {
			r.parse(ctx, template, err, map[string]bool{})
		}
	}
	var choices []Choice
	for _, s := range r.merge(homes) {
		if only := env.Config.Text("saltenv"); only == "" || only == s.saltenv {
			choices = r.choose(choices, s.saltenv, s.targets)
		}
	}
	return groupByEnv(r.addExternal(ctx, choices)), errors.Join(r.failures...)
}

// addExternal adds what master_tops gives: after the top file's choices or, with master_tops_first, before them.
func (r *topReader) addExternal(ctx context.Context, choices []Choice) []Choice {
	source, ok := r.env.Upstream.(tops.Source)
	if !ok {
		return choices
	}
	found, err := source.Tops(ctx, r.env.Grains)
	if err != nil {
		r.failures = append(r.failures, err)
	}
	var external []Choice
	for saltenv, names := range found.Named() {
		for _, sls := range value.Strings(names) {
			external = append(external, Choice{Saltenv: saltenv, SLS: sls})
		}
	}
	if r.env.Config.Bool("master_tops_first") {
		choices, external = external, choices
	}
	return append(choices, slices.DeleteFunc(external, func(later Choice) bool {
		return slices.ContainsFunc(choices, func(c Choice) bool { return c.Saltenv == later.Saltenv && c.SLS == later.SLS })
	})...)
}

// Envs lists the environments in the order in which their top files count.
func Envs(ctx context.Context, env *module.Env) ([]string, error) {
	served, err := env.Upstream.Envs(ctx)
	wanted := env.Config.Strings("env_order")
	if len(wanted) == 0 {
		wanted = slices.Concat([]string{"base"}, value.Strings(value.Of(env.Config.Dict("file_roots").Keys())), served)
		served = append(slices.Clip(served), "base")
	}
	var envs []string
	for _, name := range wanted {
		if name != "__env__" && slices.Contains(served, name) && !slices.Contains(envs, name) {
			envs = append(envs, name)
		}
	}
	return envs, err
}

// parse adds the sections of a top file and of those that it includes.
func (r *topReader) parse(ctx context.Context, t render.Template, readErr error, included map[string]bool) {
	var document *render.Document
	err := readErr
	if err == nil {
		document, err = render.Data(ctx, r.env, "", t)
	}
	if err != nil {
		r.failures = append(r.failures, fmt.Errorf("Unable to render top file: %w", err))
		return
	}
	root := place{document: document}
	body := r.mapping(root, document.Value, "The top file")
	for key, targets := range body.All() {
		if saltenv := value.String(key); saltenv != "include" {
			r.sections = append(r.sections, section{t.Saltenv, saltenv, r.parseTargets(root.child(key), targets)})
		}
	}
	for _, pattern := range value.Strings(body.Get("include")) {
		for _, sls := range r.Glob(ctx, t.Saltenv, pattern) {
			if !included[sls] {
				included[sls] = true
				template, err := r.ReadSLS(ctx, t.Saltenv, sls)
				r.parse(ctx, template, err, included)
			}
		}
	}
}

func (r *topReader) mapping(at place, v value.Value, what string) *value.Dict {
	d, ok := v.(*value.Dict)
	if !ok && value.Truth(v) {
		r.failures = append(r.failures, diag.Errorf(at.span(), "%s is not formed as a dictionary", what))
	}
	return d
}

func (r *topReader) parseTargets(at place, v value.Value) []target {
	var targets []target
	for expression, entries := range r.mapping(at, v, "An environment of the top file").All() {
		t := target{expression, value.Listify(entries), at.child(expression)}
		if _, isList := entries.(*value.List); !isList {
			r.failures = append(r.failures, diag.Errorf(t.place.span(),
				"Malformed topfile: the SLS files of '%s' are not formed as a list", value.String(expression)))
			continue
		}
		targets = append(targets, t)
	}
	return targets
}

// merge gives one section an environment, as top_file_merging_strategy says.
func (r *topReader) merge(homes []string) []section {
	switch strategy := r.env.Config.Text("top_file_merging_strategy"); strategy {
	case "merge_all":
		return combine(r.sections, joinTargets)
	case "same":
		var kept []section
		for _, saltenv := range homes {
			home := saltenv
			if len(r.sectionsWhere(func(s section) bool { return s.home == home })) == 0 {
				home = r.env.Config.Text("default_top")
			}
			kept = append(kept, r.sectionsWhere(func(s section) bool { return s.home == home && s.saltenv == saltenv })...)
		}
		return combine(kept, replaceTarget)
	default:
		if strategy != "merge" {
			r.env.Log.Warn(fmt.Sprintf("top_file_merging_strategy '%s' is unknown, so 'merge' is used", strategy))
		}
		// The base top file speaks for any environment; another only for its own, if none did before.
		kept := r.sectionsWhere(func(s section) bool { return s.home == "base" })
		for _, s := range r.sections {
			spoken := slices.ContainsFunc(kept, func(k section) bool { return k.saltenv == s.saltenv && len(k.targets) > 0 })
			if s.home == s.saltenv && !spoken {
				kept = append(kept, s)
			}
		}
		return combine(kept, replaceTarget)
	}
}

func (r *topReader) sectionsWhere(keep func(section) bool) []section {
	return slices.DeleteFunc(slices.Clone(r.sections), func(s section) bool { return !keep(s) })
}

// combine joins the sections of each environment. both settles an expression that two of them have.
func combine(sections []section, both func(earlier, later target) target) []section {
	var combined []section
	for _, s := range sections {
		i := slices.IndexFunc(combined, func(c section) bool { return c.saltenv == s.saltenv })
		if i < 0 {
			combined = append(combined, s)
			continue
		}
		for _, later := range s.targets {
			targets := combined[i].targets
			if j := slices.IndexFunc(targets, func(t target) bool { return value.Equal(t.expression, later.expression) }); j >= 0 {
				targets[j] = both(targets[j], later)
			} else {
				combined[i].targets = append(combined[i].targets, later)
			}
		}
	}
	return combined
}

func replaceTarget(_, later target) target { return later }

func joinTargets(earlier, later target) target {
	for _, entry := range later.entries {
		if !value.Contains(earlier.entries, entry) {
			earlier.entries = append(slices.Clip(earlier.entries), entry)
		}
	}
	return earlier
}

// choose appends the entries of the targets that match this node.
func (r *topReader) choose(choices []Choice, saltenv string, targets []target) []Choice {
	for _, t := range targets {
		if !r.matches(t) {
			continue
		}
		for i, entry := range t.entries {
			at := t.place.child(value.Int(i))
			switch key, v, isPair := value.OnlyEntry(entry); {
			case !isPair && value.Truth(entry):
				choices = append(choices, Choice{saltenv, value.String(entry), at})
			case !isPair || !value.Truth(v):
				r.failures = append(r.failures, diag.Errorf(at.span(), "An entry of '%s' in the top file is empty", value.String(t.expression)))
			case key == value.Str("subfilter"):
				choices = r.choose(choices, saltenv, r.parseTargets(at.child(key), v))
			case slices.Contains(r.envs, value.String(key)):
				choices = append(choices, Choice{value.String(key), value.String(v), at})
			case key != value.Str("match"):
				r.env.Log.Warn(diag.Errorf(at.span(), "'%s' is not an environment, so this entry has no effect", value.String(key)).Error())
			}
		}
	}
	return choices
}

func (r *topReader) matches(t target) bool {
	matched, err := r.node.Matches(match.KindOf(t.entries), t.expression)
	if err != nil {
		// As in Salt, one bad line must not stop the highstate of every node that reads this file.
		r.env.Log.Error(diag.Via(err, "in", t.place.span()).Error())
	}
	return matched
}

func groupByEnv(choices []Choice) []Choice {
	rank := map[string]int{}
	for _, choice := range choices {
		if _, seen := rank[choice.Saltenv]; !seen {
			rank[choice.Saltenv] = len(rank)
		}
	}
	slices.SortStableFunc(choices, func(a, b Choice) int { return rank[a.Saltenv] - rank[b.Saltenv] })
	return choices
}
