// Package revisions compares the highstates that two git revisions of a tree give to each minion.
package revisions

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/inspect"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/file/diff"
	"github.com/brine-cm/brine/internal/modules/file/manage"
	"github.com/brine-cm/brine/internal/value"
)

// Change is how one state differs.
type Change struct {
	// Kind is "added", "removed", "changed", or "triggered" for a state that is the same but reacts to one that is not.
	Kind      string     `json:"change"`
	ID        string     `json:"id"`
	Function  string     `json:"function"`
	Name      string     `json:"name"`
	Arguments []Argument `json:"arguments,omitempty"`
	Files     []File     `json:"files,omitempty"`
}

// Argument is one that differs. Its values are written as Python does, and are "" where it is not given.
type Argument struct {
	Name string `json:"name"`
	Old  string `json:"old,omitempty"`
	New  string `json:"new,omitempty"`
}

// File is one whose content differs.
type File struct {
	Path string `json:"path"`
	Diff string `json:"diff"`
}

// Difference is all that differs for a minion.
type Difference struct {
	Changes []Change `json:"states,omitempty"`
	// Errors are those that only the new revision has; there are then no changes. OldErrors are those that it mends.
	Errors    []string `json:"errors,omitempty"`
	OldErrors []string `json:"old_errors,omitempty"`

	notes []string
}

type side struct {
	*Checkout
	tree *inspect.Tree
}

type comparison struct {
	old, new side
	copies   sync.Map // the diff of each pair of plain files, which are the same for all minions
}

// Compare compiles both revisions for each minion.
func Compare(ctx context.Context, old, next *Checkout, minions []inspect.Minion, trustPython bool) (_ *Report, err error) {
	c := &comparison{old: side{Checkout: old}, new: side{Checkout: next}}
	for _, s := range []*side{&c.old, &c.new} {
		if s.tree, err = inspect.Open(ctx, s.Config, trustPython); err != nil {
			return nil, err
		}
		defer func() { err = errors.Join(err, s.tree.Close()) }()
	}
	differences, err := inspect.SideBySide(ctx, minions, c.compare)
	if err != nil {
		return nil, err
	}
	return newReport(minions, differences), nil
}

func (c *comparison) compare(ctx context.Context, minion inspect.Minion) (d Difference) {
	old := c.old.highstate(ctx, minion)
	next := c.new.highstate(ctx, minion)
	defer old.Close()
	defer next.Close()
	var lasting []string
	d.OldErrors, _ = c.old.errorsOf(old.Run, c.new.summariesOf(next.Run))
	d.Errors, lasting = c.new.errorsOf(next.Run, c.old.summariesOf(old.Run))
	for _, message := range lasting {
		d.notes = append(d.notes, "both revisions have this error: "+message)
	}
	for _, call := range next.NotRun {
		d.notes = append(d.notes, c.new.home.Replace(call.Brief()))
	}
	if len(d.Errors) > 0 {
		return Difference{Errors: d.Errors}
	}
	changed := map[*module.Chunk]Change{}
	for _, chunk := range next.Chunks {
		if change := c.compareState(ctx, old.states[old.partner(next, chunk)], next.states[keyOf(chunk)]); change.Kind != "" {
			changed[chunk] = change
		}
		delete(old.states, old.partner(next, chunk))
	}
	addTriggered(next.Run, changed)
	for _, chunk := range next.Chunks {
		if change, differs := changed[chunk]; differs {
			d.Changes = append(d.Changes, change)
		}
	}
	for _, chunk := range old.Chunks {
		if old.states[keyOf(chunk)] != nil {
			d.Changes = append(d.Changes, newChange("removed", chunk))
		}
	}
	return d
}

func newChange(kind string, chunk *module.Chunk) Change {
	return Change{Kind: kind, ID: chunk.ID, Function: chunk.FullName(), Name: chunk.Name()}
}

// addTriggered adds the states that watch, or otherwise react to, one that differs in what it does.
func addTriggered(run *inspect.Run, changed map[*module.Chunk]Change) {
	if len(changed) == 0 {
		return
	}
	links, _ := run.Links()
	reacting := map[*module.Chunk][]*module.Chunk{}
	for _, link := range links {
		switch strings.TrimSuffix(link.Kind, "_any") {
		case "watch", "onchanges", "listen":
			reacting[link.Target] = append(reacting[link.Target], link.State)
		case "prereq":
			reacting[link.State] = append(reacting[link.State], link.Target)
		}
	}
	causes := slices.DeleteFunc(slices.Collect(maps.Keys(changed)), func(chunk *module.Chunk) bool {
		acts := func(a Argument) bool { return a.Name == "name" || !module.IsEngineKeyword(a.Name) }
		return changed[chunk].Kind == "changed" && len(changed[chunk].Files) == 0 && !slices.ContainsFunc(changed[chunk].Arguments, acts)
	})
	for ; len(causes) > 0; causes = causes[1:] {
		for _, chunk := range reacting[causes[0]] {
			if _, isKnown := changed[chunk]; !isKnown {
				changed[chunk] = newChange("triggered", chunk)
				causes = append(causes, chunk)
			}
		}
	}
}

// compareState returns the zero Change if nothing differs. old is nil for a new state.
func (c *comparison) compareState(ctx context.Context, old, next *state) Change {
	change := newChange("changed", next.chunk)
	if old == nil {
		old, change.Kind = &state{}, "added"
	}
	for _, name := range unionOf(old.arguments.Keys(), next.arguments.Keys()) {
		before := old.arguments.Get(name)
		after := next.arguments.Get(name)
		if (before == nil) == (after == nil) && value.Equal(before, after) {
			continue
		}
		argument := Argument{Name: name, Old: c.old.show(before), New: c.new.show(after)}
		if argument.Old != argument.New {
			change.Arguments = append(change.Arguments, argument)
		}
	}
	paths := slices.Concat(slices.Collect(maps.Keys(old.files)), slices.Collect(maps.Keys(next.files)))
	for _, path := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		text := c.compareFile(ctx, old.files[path], next.files[path])
		if text == "" {
			continue
		}
		if next.chunk.Data.Get("show_changes") == value.False {
			text = "<show_changes=False>"
		}
		change.Files = append(change.Files, File{Path: path, Diff: text})
	}
	if change.Kind == "changed" && len(change.Arguments)+len(change.Files) == 0 {
		return Change{}
	}
	return change
}

func unionOf(first, second []value.Value) (names []string) {
	for _, key := range slices.Concat(first, second) {
		if name := value.String(key); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func (s side) show(v value.Value) string {
	if v == nil {
		return ""
	}
	return s.home.Replace(value.Repr(v))
}

// compareFile returns "" for contents that are the same. Either may be nil.
func (c *comparison) compareFile(ctx context.Context, old, next *manage.Content) string {
	if next == nil {
		return "No longer managed"
	}
	before, oldPath := c.old.content(ctx, cmp.Or(old, manage.Text("")))
	after, newPath := c.new.content(ctx, next)
	pair := [2]string{oldPath, newPath}
	if known, ok := c.copies.Load(pair); ok {
		text, _ := known.(string)
		return text
	}
	var text string
	machine := &host.New().Reader
	isSame, err := before.Equal(ctx, machine, after)
	if !isSame && err == nil {
		text, err = before.Diff(ctx, machine, after, diff.Header{})
		text = strings.TrimPrefix(text, "--- \n+++ \n")
	}
	switch {
	case err != nil:
		return "It cannot be read: " + err.Error()
	case old == nil && isSame:
		return "New empty file"
	case oldPath != "" && newPath != "":
		c.copies.Store(pair, text)
	}
	return text
}

// content returns a content without scratch paths, and the file that has it if it is a plain copy.
func (s side) content(ctx context.Context, content *manage.Content) (_ *manage.Content, path string) {
	text, path, err := content.Origin(ctx)
	if err == nil && strings.Contains(text, s.scratch) {
		return manage.Text(s.home.Replace(text)), ""
	}
	return content, path
}
