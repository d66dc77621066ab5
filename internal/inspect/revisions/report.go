package revisions

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/inspect"
	"github.com/brine-cm/brine/internal/secret"
)

// ownID stands for each minion's id in a difference that several share.
const ownID = "<id>"

// Group is the minions that have the same difference.
type Group struct {
	Minions []string `json:"minions"`
	Difference
}

// Report is what a change would do to a fleet.
type Report struct {
	Groups    []*Group `json:"groups"` // the largest first
	Unchanged []string `json:"unchanged"`
	// Notes are the calls that were not made, and the errors of both revisions. What depends on them may differ too.
	Notes []string `json:"notes"`
	// Skipped are the minions whose grains the master does not have.
	Skipped []string `json:"skipped"`
}

func newReport(minions []inspect.Minion, differences []Difference) *Report {
	r := &Report{Groups: []*Group{}, Unchanged: []string{}, Notes: []string{}, Skipped: []string{}}
	var groups []*Group
	for i, d := range differences {
		r.Notes = append(r.Notes, d.notes...)
		if len(d.Changes)+len(d.Errors)+len(d.OldErrors) == 0 { // with an old error, it ran nothing
			r.Unchanged = append(r.Unchanged, minions[i].ID)
		} else {
			groups = append(groups, &Group{Minions: []string{minions[i].ID}, Difference: d.rewrite(secret.Mask, maskArgument)})
		}
	}
	groups = join(groups, func(g *Group) Difference { return g.Difference })
	r.Groups = append(r.Groups, join(groups, func(g *Group) Difference {
		if len(g.Minions) > 1 {
			return g.Difference
		}
		return g.rewrite(func(text string) string { return secret.ReplaceWord(text, g.Minions[0], ownID) }, nil)
	})...)
	slices.SortStableFunc(r.Groups, func(a, b *Group) int { return len(b.Minions) - len(a.Minions) })
	r.Notes = slices.Compact(slices.Sorted(slices.Values(r.Notes)))
	for i := range r.Notes {
		r.Notes[i] = secret.Mask(r.Notes[i])
	}
	return r
}

// join makes one group of those that look the same.
func join(groups []*Group, look func(*Group) Difference) (joined []*Group) {
	known := map[string]*Group{}
	for _, group := range groups {
		seen := look(group)
		text, _ := json.Marshal(seen) // it holds only text
		if first := known[string(text)]; first != nil {
			first.Minions = append(first.Minions, group.Minions...)
			first.Difference = seen
		} else {
			known[string(text)] = group
			joined = append(joined, group)
		}
	}
	return joined
}

// maskArgument hides what a secret has replaced, which the old revision may not have marked.
func maskArgument(a Argument) Argument {
	if a.Old != "" && strings.Contains(a.New, secret.Mark) && !strings.Contains(a.Old, secret.Mark) {
		a.Old = secret.Mark
	}
	return a
}

// rewrite returns a copy with each text edited. amend may be nil.
func (d Difference) rewrite(edit func(string) string, amend func(Argument) Argument) (copied Difference) {
	for _, message := range d.Errors {
		copied.Errors = append(copied.Errors, edit(message))
	}
	for _, message := range d.OldErrors {
		copied.OldErrors = append(copied.OldErrors, edit(message))
	}
	for _, old := range d.Changes {
		change := Change{Kind: old.Kind, ID: edit(old.ID), Function: old.Function, Name: edit(old.Name)}
		for _, a := range old.Arguments {
			a.Old, a.New = edit(a.Old), edit(a.New)
			if amend != nil {
				a = amend(a)
			}
			change.Arguments = append(change.Arguments, a)
		}
		for _, file := range old.Files {
			change.Files = append(change.Files, File{Path: edit(file.Path), Diff: edit(file.Diff)})
		}
		copied.Changes = append(copied.Changes, change)
	}
	return copied
}

// Fails reports whether the new revision does not compile for some minion.
func (r *Report) Fails() bool {
	return slices.ContainsFunc(r.Groups, func(g *Group) bool { return len(g.Errors) > 0 })
}

// Text is the report for people.
func (r *Report) Text() string {
	var out strings.Builder
	differing := 0
	for _, group := range r.Groups {
		differing += len(group.Minions)
		fmt.Fprintf(&out, "%s: %s\n", inspect.Count(len(group.Minions), "minion"), inspect.Some(group.Minions))
		for _, message := range group.Errors {
			out.WriteString(inspect.Indent("error: "+message, 2))
		}
		for _, message := range group.OldErrors {
			out.WriteString(inspect.Indent("the old revision has an error: "+message, 2))
		}
		for _, change := range group.Changes {
			change.write(&out)
		}
		out.WriteByte('\n')
	}
	for _, note := range r.Notes {
		fmt.Fprintln(&out, "note:", note)
	}
	if len(r.Skipped) > 0 {
		fmt.Fprintln(&out, "note: the master has no grains of", inspect.Some(r.Skipped))
	}
	fmt.Fprintf(&out, "%d of %s would differ.\n", differing, inspect.Count(differing+len(r.Unchanged), "minion"))
	return out.String()
}

func (c Change) write(out *strings.Builder) {
	fmt.Fprintf(out, "  %s %s %s\n", c.Kind, c.Function, c.ID)
	for _, a := range c.Arguments {
		switch {
		case c.Kind != "added":
			fmt.Fprintf(out, "      %s: %s -> %s\n", a.Name, cmp.Or(a.Old, "(not given)"), cmp.Or(a.New, "(not given)"))
		case a.Name != "fun":
			fmt.Fprintf(out, "      %s: %s\n", a.Name, a.New)
		}
	}
	for _, file := range c.Files {
		fmt.Fprintf(out, "      %s:\n%s", file.Path, inspect.Indent(file.Diff, 8))
	}
}
