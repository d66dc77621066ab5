package engine

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/match"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// kind is a kind of requisite.
type kind string

const (
	require      kind = "require"
	requireAny   kind = "require_any"
	watch        kind = "watch"
	watchAny     kind = "watch_any"
	prereq       kind = "prereq"
	onfail       kind = "onfail"
	onfailAny    kind = "onfail_any"
	onfailAll    kind = "onfail_all"
	onchanges    kind = "onchanges"
	onchangesAny kind = "onchanges_any"
	prerequired  kind = "prerequired" // the other end of a prereq
)

// writtenKinds are in the order in which a state pulls its targets forward.
var writtenKinds = []kind{require, requireAny, watch, watchAny, prereq, onfail, onfailAny, onfailAll, onchanges, onchangesAny}

// node is a chunk in a run.
type node struct {
	chunk    *module.Chunk
	position int
	edges    []edge
	missing  []missingTarget

	visiting, predicting bool
	aggregated           bool
	prediction           *Report
	report               *Report       // set when the state starts
	running              chan struct{} // closed when a parallel state has ended
}

type edge struct {
	kind   kind
	target *node
}

type missingTarget struct {
	kind kind
	reference
	hint string
}

// reference is an entry of a requisite, such as "pkg: nginx".
type reference struct {
	module string // or "id" for any module, or "sls"
	name   string
}

// references reads a requisite's list. An entry without a name is left out.
func references(list value.Value) []reference {
	var refs []reference
	for _, entry := range value.Listify(list) {
		mapping, ok := entry.(*value.Dict)
		if !ok && !value.IsNone(entry) {
			refs = append(refs, reference{"id", value.String(entry)})
		}
		for key, name := range mapping.Named() {
			if module, _, _ := strings.Cut(key, "."); !value.IsNone(name) {
				refs = append(refs, reference{module, value.String(name)})
			}
		}
	}
	return refs
}

// graph resolves requisites through indexes, so that a run's cost grows with its size and no faster.
type graph struct {
	chunks  []*module.Chunk
	nodes   []*node
	byName  map[string][]*node // by ID and by name
	bySLS   map[string][]*node // by own SLS and by those that included it
	globbed map[reference][]*node

	sortedNames []string // the keys of byName, once a glob needs them
	guesses     int      // how often hint has searched
}

func newGraph(chunks []*module.Chunk, disabled []string) *graph {
	g := &graph{
		chunks: chunks, nodes: make([]*node, len(chunks)),
		byName: make(map[string][]*node, 2*len(chunks)), bySLS: map[string][]*node{}, globbed: map[reference][]*node{},
	}
	for i, chunk := range chunks {
		n := &node{chunk: chunk, position: i}
		g.nodes[i] = n
		g.byName[chunk.ID] = append(g.byName[chunk.ID], n)
		if name := chunk.Name(); name != chunk.ID {
			g.byName[name] = append(g.byName[name], n)
		}
		for _, sls := range append(value.Strings(chunk.Data.Get("__sls_included_from__")), chunk.SLS) {
			g.bySLS[sls] = append(g.bySLS[sls], n)
		}
	}
	for _, n := range g.nodes {
		for _, k := range writtenKinds {
			if list := n.chunk.Data.Get(string(k)); list != nil && !slices.Contains(disabled, string(k)) {
				g.connect(n, k, list)
			}
		}
	}
	for _, n := range g.nodes {
		for _, e := range n.edges {
			if e.kind == prereq {
				e.target.edges = append(e.target.edges, edge{prerequired, n})
			}
		}
	}
	return g
}

func (g *graph) connect(n *node, k kind, list value.Value) {
	for _, ref := range references(list) {
		targets := g.find(ref)
		if len(targets) == 0 {
			n.missing = append(n.missing, missingTarget{k, ref, g.hint(ref)})
		}
		for _, target := range targets {
			n.edges = append(n.edges, edge{k, target})
		}
	}
}

// find returns the states that a reference names, in run order. Do not change the result.
func (g *graph) find(ref reference) []*node {
	if !match.IsGlob(ref.name) {
		return g.named(ref)
	}
	found, known := g.globbed[ref]
	if !known {
		found = slices.Concat(g.named(ref), g.matching(ref))
		slices.SortFunc(found, func(a, b *node) int { return a.position - b.position })
		found = slices.Compact(found)
		g.globbed[ref] = found
	}
	return found
}

// named takes the reference's name as it is written.
func (g *graph) named(ref reference) []*node {
	if ref.module == "sls" {
		return g.bySLS[ref.name]
	}
	otherModule := func(n *node) bool { return ref.module != "id" && n.chunk.Module != ref.module }
	found := g.byName[ref.name]
	if slices.ContainsFunc(found, otherModule) {
		return slices.DeleteFunc(slices.Clone(found), otherModule)
	}
	return found
}

// matching takes the reference's name as a glob. It tries only the names that begin as the glob does.
func (g *graph) matching(ref reference) (found []*node) {
	if ref.module == "sls" {
		return slices.DeleteFunc(slices.Clone(g.nodes), func(n *node) bool { return !match.Glob(ref.name, n.chunk.SLS) })
	}
	if g.sortedNames == nil {
		g.sortedNames = slices.Sorted(maps.Keys(g.byName))
	}
	prefix := ref.name[:strings.IndexAny(ref.name, "*?[")]
	first, _ := slices.BinarySearch(g.sortedNames, prefix)
	for _, name := range g.sortedNames[first:] {
		if !strings.HasPrefix(name, prefix) {
			break
		}
		if match.Glob(ref.name, name) {
			found = append(found, g.named(reference{ref.module, name})...)
		}
	}
	return found
}

// hint guesses what a reference that names nothing was meant to name.
func (g *graph) hint(ref reference) string {
	const mostGuesses, mostCandidates = 100, 2000 // each guess compares with every candidate
	if others := g.byName[ref.name]; len(others) > 0 && ref.module != "sls" {
		return fmt.Sprintf("did you mean \"%s: %s\"?", others[0].chunk.Module, ref.name)
	}
	if g.guesses++; g.guesses > mostGuesses {
		return ""
	}
	var candidates []string
	for _, chunk := range g.chunks[:min(len(g.chunks), mostCandidates)] {
		if ref.module == "sls" {
			candidates = append(candidates, chunk.SLS)
		} else {
			candidates = append(candidates, chunk.ID)
		}
	}
	return diag.Nearest(ref.name, candidates)
}

// missingRequisites words the failure of a state that names what the run lacks, or gives "".
func (n *node) missingRequisites() string {
	if len(n.missing) == 0 {
		return ""
	}
	var comment strings.Builder
	comment.WriteString("The following requisites were not found:\n")
	for i, m := range n.missing {
		if i == 0 || m.kind != n.missing[i-1].kind {
			fmt.Fprintf(&comment, "%19s%s:\n", "", m.kind)
		}
		fmt.Fprintf(&comment, "%23s%s: %s", "", m.module, m.name)
		if m.hint != "" {
			fmt.Fprintf(&comment, " (%s)", m.hint)
		}
		comment.WriteByte('\n')
	}
	return comment.String()
}

// targets returns the chunks that n names under one kind of requisite.
func (n *node) targets(name string) []*module.Chunk {
	var chunks []*module.Chunk
	for _, e := range n.edges {
		if string(e.kind) == name {
			chunks = append(chunks, e.target.chunk)
		}
	}
	return chunks
}

// finished waits for a parallel state, and returns n's report, or nil if it has not begun.
func (n *node) finished() *Report {
	if n.running != nil {
		<-n.running
	}
	return n.report
}
