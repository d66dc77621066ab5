// Package graph draws the requisites of a run. An arrow leads from a state to one that comes after it.
package graph

import (
	"fmt"
	"strings"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/secret"
	"github.com/brine-cm/brine/internal/state/engine"
	"github.com/brine-cm/brine/internal/value"
)

// Graph is the states of a run, in order. The names of one declaration are one node.
type Graph struct {
	nodes []node
	edges []edge
}

type node struct{ id, function, sls string }

type edge struct {
	from, to int
	kind     string
}

// New returns the graph of some states.
func New(chunks []*module.Chunk, links []engine.Link) *Graph {
	g := &Graph{}
	numbers := map[[2]string]int{}
	keyOf := func(chunk *module.Chunk) [2]string { return [2]string{chunk.Module, chunk.ID} }
	for _, chunk := range chunks {
		if _, isKnown := numbers[keyOf(chunk)]; !isKnown {
			numbers[keyOf(chunk)] = len(g.nodes)
			g.nodes = append(g.nodes, node{id: secret.Mask(module.RedactURLs(chunk.ID)), function: chunk.FullName(), sls: chunk.SLS})
		}
	}
	drawn := map[edge]bool{}
	for _, link := range links {
		e := edge{from: numbers[keyOf(link.Target)], to: numbers[keyOf(link.State)], kind: link.Kind}
		if !drawn[e] {
			drawn[e] = true
			g.edges = append(g.edges, e)
		}
	}
	return g
}

// DOT is the graph for Graphviz.
func (g *Graph) DOT() string {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "&", "&amp;")
	var out strings.Builder
	out.WriteString("digraph states {\n  rankdir=LR;\n  node [shape=box];\n")
	for i, n := range g.nodes {
		fmt.Fprintf(&out, "  n%d [label=\"%s\"];\n", i, escape.Replace(n.id+"\n"+n.function))
	}
	for _, e := range g.edges {
		fmt.Fprintf(&out, "  n%d -> n%d [label=\"%s\"];\n", e.from, e.to, e.kind)
	}
	return out.String() + "}\n"
}

// Mermaid is the graph as a Mermaid flowchart.
func (g *Graph) Mermaid() string {
	escape := strings.NewReplacer("#", "#35;", `"`, "#34;", "&", "#38;", "<", "#60;", ">", "#62;", "`", "#96;", "\n", " ")
	var out strings.Builder
	out.WriteString("flowchart LR\n")
	for i, n := range g.nodes {
		fmt.Fprintf(&out, "  n%d[\"%s<br>%s\"]\n", i, escape.Replace(n.id), escape.Replace(n.function))
	}
	for _, e := range g.edges {
		fmt.Fprintf(&out, "  n%d -->|%s| n%d\n", e.from, e.kind, e.to)
	}
	return out.String()
}

// Value is the graph for scripts. An edge names its nodes by their places in the list.
func (g *Graph) Value() value.Value {
	nodes, edges := value.NewList(), value.NewList()
	for _, n := range g.nodes {
		nodes.Append(value.DictOf("id", n.id, "function", n.function, "sls", n.sls))
	}
	for _, e := range g.edges {
		edges.Append(value.DictOf("from", e.from, "to", e.to, "requisite", e.kind))
	}
	return value.DictOf("nodes", nodes, "edges", edges)
}
