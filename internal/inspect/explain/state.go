package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/inspect"
	"github.com/brine-cm/brine/internal/value"
)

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
