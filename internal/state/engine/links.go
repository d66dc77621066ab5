package engine

import (
	"slices"

	"github.com/brine-cm/brine/internal/module"
)

// Link says that a state waits for another, or listens to it.
type Link struct {
	State, Target *module.Chunk
	// Kind is the requisite, such as "require". For "prereq" it is Target that names State.
	Kind string
}

// BrokenLink is a requisite that names nothing in the run.
type BrokenLink struct {
	State              *module.Chunk
	Kind, Module, Name string // Module is "id" if the requisite names none
	Hint               string
}

// Links resolves the requisites of a run as [Run] would.
func Links(chunks []*module.Chunk, disabled []string) (links []Link, broken []BrokenLink) {
	const listen, listenIn kind = "listen", "listen_in"
	g := newGraph(chunks, disabled)
	for _, n := range g.nodes {
		for _, k := range []kind{listen, listenIn} {
			if !slices.Contains(disabled, string(k)) {
				g.connect(n, k, n.chunk.Data.Get(string(k)))
			}
		}
		for _, e := range n.edges {
			switch e.kind {
			case prereq: // its other end is the one that waits
			case prerequired:
				links = append(links, Link{n.chunk, e.target.chunk, string(prereq)})
			case listenIn:
				links = append(links, Link{e.target.chunk, n.chunk, string(listen)})
			default:
				links = append(links, Link{n.chunk, e.target.chunk, string(e.kind)})
			}
		}
		for _, m := range n.missing {
			broken = append(broken, BrokenLink{n.chunk, string(m.kind), m.module, m.name, m.hint})
		}
	}
	return links, broken
}
