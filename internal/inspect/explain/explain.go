// Package explain tells where a pillar key or a state comes from.
package explain

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/inspect"
	"github.com/brine-cm/brine/internal/pillar"
	"github.com/brine-cm/brine/internal/secret"
	"github.com/brine-cm/brine/internal/value"
)

func where(span diag.Span) string {
	span.Column = 0
	return inspect.Relative(span).String()
}

// Key is the history of a pillar key.
type Key struct {
	key      string
	final    value.Value // nil if it is not set
	settings []setting   // the last comes first
}

type setting struct {
	role, source string
	at           diag.Span
	value        value.Value
}

// PillarKey explains a key, such as "nginx:port", of a pillar that was merged from the given layers. It returns nil if none sets it.
func PillarKey(key string, whole *value.Dict, layers []pillar.Layer) *Key {
	k := &Key{key: key}
	final, isSecret := secret.MaskValue(value.Traverse(whole, key, ":"))
	k.final = final
	isOverridden := final == nil
	for _, layer := range slices.Backward(layers) {
		own := value.Traverse(layer.Data, key, ":")
		if own == nil {
			continue
		}
		s := setting{role: "set", source: layer.Source, at: layer.Locate(pathOf(layer.Data, key)...), value: own}
		if isOverridden = isOverridden || (len(k.settings) > 0 && !isPartOf(own, value.Traverse(whole, key, ":"))); isOverridden {
			s.role = "overridden"
		} else if len(k.settings) > 0 {
			s.role = "merged"
		}
		s.value, _ = secret.MaskValue(own)
		if isSecret { // what a secret overrode is likely one too
			s.value = value.Str(secret.Mark)
		}
		k.settings = append(k.settings, s)
	}
	if len(k.settings) == 0 && final == nil {
		return nil
	}
	return k
}

// isPartOf reports whether an earlier value was merged with later ones, and not replaced.
func isPartOf(earlier, final value.Value) bool {
	switch final := final.(type) {
	case *value.Dict:
		mapping, isMapping := earlier.(*value.Dict)
		return isMapping && !slices.ContainsFunc(mapping.Keys(), func(key value.Value) bool {
			_, survives := final.Lookup(key)
			return !survives
		})
	case *value.List:
		items, _ := value.Sequence(earlier)
		return len(items) > 0 && len(items) < len(final.Items) && value.Equal(value.NewList(final.Items[:len(items)]...), earlier)
	}
	return false
}

// pathOf turns a key into steps, of which a number is one where the data has no such text.
func pathOf(data value.Value, key string) (path []value.Value) {
	for name := range strings.SplitSeq(key, ":") {
		mapping, _ := data.(*value.Dict)
		if number, err := strconv.Atoi(name); err == nil && !mapping.Has(name) {
			path = append(path, value.Int(number))
		} else {
			path = append(path, value.Str(name))
		}
		data = value.Traverse(data, name, ":")
	}
	return path
}

// Text is the explanation for people.
func (k *Key) Text() string {
	var out strings.Builder
	if k.final == nil {
		fmt.Fprintf(&out, "pillar %s is not set: a later value replaced a key above it\n", k.key)
	} else {
		fmt.Fprintf(&out, "pillar %s = %s\n", k.key, value.Repr(k.final))
	}
	for _, s := range k.settings {
		fmt.Fprintf(&out, "  %-11s %s: %s\n", s.role, strings.TrimSpace(where(s.at)+" ("+s.source+")"), value.Repr(s.value))
	}
	return out.String()
}

// Value is the explanation for scripts.
func (k *Key) Value() value.Value {
	settings := value.NewList()
	for _, s := range k.settings {
		settings.Append(value.DictOf("role", s.role, "source", s.source, "at", where(s.at), "value", s.value))
	}
	return value.DictOf("key", k.key, "is_set", k.final != nil, "value", value.OrNone(k.final), "settings", settings)
}

// State is how an ID came into a run, and what it waits for.
type State struct {
	id      string
	facts   *value.Dict
	waiting []*value.Dict
}

// StateID explains an ID of a run. It returns nil if the run has none such.
func StateID(run *inspect.Run, id string) *State {
	var functions []string
	var sls string
	for _, chunk := range run.Chunks {
		if chunk.ID == id && !slices.Contains(functions, chunk.FullName()) {
			functions = append(functions, chunk.FullName())
			sls = chunk.Saltenv + ":" + chunk.SLS
		}
	}
	if len(functions) == 0 {
		return nil
	}
	origin, extended := run.Provenance(id), []string{}
	for _, at := range origin.Extended {
		extended = append(extended, where(at))
	}
	s := &State{id: id, facts: value.DictOf(
		"id", id, "functions", functions, "sls", sls, "declared", where(origin.Declared), "extended", extended,
		"included_from", origin.IncludedFrom, "chosen", where(origin.Chosen),
	)}
	links, broken := run.Links()
	for _, link := range links {
		if link.State.ID == id {
			s.wait(link.Kind, link.Target.Module, link.Target.ID, where(inspect.Place(link.Target, "")))
		}
	}
	for _, link := range broken {
		if link.State.ID == id {
			s.wait(link.Kind, link.Module, link.Name, "")
		}
	}
	return s
}

func (s *State) wait(kind, module, id, declared string) {
	entry := value.DictOf("requisite", kind, "module", module, "id", id, "declared", declared, "exists", declared != "")
	if !slices.ContainsFunc(s.waiting, func(known *value.Dict) bool { return value.Equal(known, entry) }) {
		s.waiting = append(s.waiting, entry)
	}
}

// Text is the explanation for people.
func (s *State) Text() string {
	var out strings.Builder
	fmt.Fprintf(&out, "state %s: %s, in SLS %s\n", s.id, strings.Join(value.Strings(s.facts.Get("functions")), ", "), s.facts.Text("sls"))
	for _, fact := range [][2]string{{"declared", "declared"}, {"extended", "extended"}, {"included_from", "included by"}, {"chosen", "chosen"}} {
		for _, text := range slices.DeleteFunc(value.Strings(s.facts.Get(fact[0])), func(text string) bool { return text == "" }) {
			fmt.Fprintf(&out, "  %-11s %s\n", fact[1], text)
		}
	}
	for _, target := range s.waiting {
		place := "which is missing"
		if value.Truth(target.Get("exists")) {
			place = target.Text("declared")
		}
		fmt.Fprintf(&out, "  %-11s %s: %s (%s, %s)\n", "waits for", target.Text("module"), target.Text("id"), target.Text("requisite"), place)
	}
	return out.String()
}

// Value is the explanation for scripts.
func (s *State) Value() value.Value {
	all := s.facts.Copy()
	all.Set("waits_for", value.Of(s.waiting))
	return all
}
