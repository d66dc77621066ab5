// Package roster finds the machines that salt-ssh is to reach, and what is known of each.
package roster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/match"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/node"
	"github.com/brine-cm/brine/internal/render"
	"github.com/brine-cm/brine/internal/value"
)

// Query selects machines.
type Query struct {
	Target     value.Value
	Kind       string // a matcher, such as "glob"
	Delimiter  string // between the keys of a grain
	Rosters    string // names, joined by commas; "" for the setting
	FromTarget bool   // and not from the operator
}

// ErrNoMatcher is wrapped by the error for a kind of target that a roster cannot match.
var ErrNoMatcher = errors.New("it knows only glob, pcre, list and nodegroup")

// Entries maps ids to their roster keys, such as host and port.
type Entries map[string]*value.Dict

// Select returns the entries that a query matches, each over roster_defaults.
func Select(ctx context.Context, env *module.Env, query Query) (Entries, error) {
	rosters := map[string]func(context.Context, *module.Env, Query) (Entries, error){
		"flat": flat, "scan": scan, "sshconfig": sshConfig, "ansible": ansible, "cache": cache,
	}
	selected := Entries{}
	for name := range strings.SplitSeq(cmp.Or(query.Rosters, env.Config.Text("roster")), ",") {
		if rosters[name] == nil {
			return nil, fmt.Errorf("Brine does not support the roster '%s'. It has %s.", name, strings.Join(slices.Sorted(maps.Keys(rosters)), ", "))
		}
		entries, err := rosters[name](ctx, env, query)
		if problem, ok := errors.AsType[*diag.Diagnostic](err); ok {
			err = errors.New(problem.Brief()) // the line that it would quote may hold a password
		}
		if err != nil {
			return nil, fmt.Errorf("The %s roster: %w", name, err)
		}
		for id, entry := range entries {
			selected[id] = WithDefaults(env, entry)
			if _, err := node.ResolveSDB(ctx, env, selected[id]); err != nil {
				return nil, err
			}
		}
	}
	return selected, nil
}

// WithDefaults lays an entry over roster_defaults.
func WithDefaults(env *module.Env, entry *value.Dict) *value.Dict {
	whole := env.Config.Dict("roster_defaults").Copy()
	whole.Update(entry)
	return value.DeepCopy(whole)
}

// File returns the path of the flat roster, or of the Ansible inventory.
func File(cfg *config.Config) string {
	return cmp.Or(cfg.Text("roster_file"), filepath.Join(cfg.Dir(), "roster"))
}

// flat reads the roster file, which is a template.
func flat(ctx context.Context, env *module.Env, query Query) (Entries, error) {
	text, err := os.ReadFile(File(env.Config))
	if err != nil {
		return nil, err
	}
	document, err := render.Data(ctx, env, "", render.Template{Name: File(env.Config), Text: string(text), Saltenv: "base"})
	if err != nil {
		return nil, err
	}
	written, ok := document.Value.(*value.Dict)
	if !ok && value.Truth(document.Value) {
		return nil, fmt.Errorf("%s must map ids to hosts, but holds a %s", File(env.Config), document.Value.TypeName())
	}
	entries := Entries{}
	for id, entry := range written.All() {
		switch entry := entry.(type) {
		case *value.Dict:
			entries[value.String(id)] = entry
		case value.Str:
			entries[value.String(id)] = value.DictOf("host", entry)
		case value.NoneType:
			entries[value.String(id)] = value.NewDict()
		default:
			return nil, fmt.Errorf("%s: '%s' must be a host name or a mapping, but is a %s", File(env.Config), value.String(id), entry.TypeName())
		}
	}
	return entries.matching(env, query)
}

// matching goes by ids alone: nothing more is known of a machine before it is reached.
func (e Entries) matching(env *module.Env, query Query) (Entries, error) {
	switch query.Kind {
	case "nodegroup":
		query.Kind, query.Target = "list", value.Of(value.CommaList(env.Config.Dict("ssh_list_nodegroups").Get(value.Text(query.Target))))
	case "glob", "pcre", "list":
	default:
		return nil, fmt.Errorf("%w, and cannot match by %s", ErrNoMatcher, query.Kind)
	}
	matched := Entries{}
	for id, entry := range e {
		if isMatch, err := (match.Subject{ID: id}).Matches(query.Kind, query.Target); err != nil {
			return nil, err
		} else if isMatch {
			matched[id] = entry
		}
	}
	return matched, nil
}
