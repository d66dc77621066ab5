package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/inspect"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/state/engine"
)

func (c *checker) checkTargets(broken []engine.BrokenLink) {
	for _, link := range broken {
		problem := &diag.Diagnostic{
			Span: entryOf(inspect.Place(link.State, link.Kind), link.Name), Hint: link.Hint,
			Summary: fmt.Sprintf("the %s '%s: %s' names no state of this run", link.Kind, link.Module, link.Name),
		}
		switch {
		case c.mayBeDeclared(link.Module, link.Name):
			c.addDoubtful("missing-requisite", problem)
		case link.Kind == "listen_in": // which fails a run only when there is a change to tell of
			c.add(Warning, "missing-requisite", problem)
		default:
			c.add(Error, "missing-requisite", problem)
		}
	}
}

// entryOf moves the place of a requisite to the line of its list that has a name, if one does.
func entryOf(requisite diag.Span, name string) diag.Span {
	if requisite.Source == nil || requisite.Line == 0 {
		return requisite
	}
	lines := strings.SplitAfter(requisite.Source.Text, "\n")
	offset := len(strings.Join(lines[:requisite.Line], ""))
	for _, line := range lines[requisite.Line:] {
		if indent := len(line) - len(strings.TrimLeft(line, " ")); indent < requisite.Column-1 && !strings.HasPrefix(line[indent:], "{") {
			break
		}
		if at := strings.LastIndex(line, name); at >= 0 && strings.Trim(line[at+len(name):], "\"' \r\n") == "" {
			return requisite.Source.SpanAt(offset+at, len(name))
		}
		offset += len(line)
	}
	return requisite
}

// checkCycles reports cycles, but of those that share a state only the first.
func (c *checker) checkCycles(links []engine.Link) {
	waits := map[*module.Chunk][]engine.Link{}
	for _, link := range links {
		if link.Kind != "listen" {
			waits[link.State] = append(waits[link.State], link)
		}
	}
	var path []string
	depth, done := map[*module.Chunk]int{}, map[*module.Chunk]bool{}
	isInCycle := map[string]bool{}
	var visit func(*module.Chunk)
	visit = func(chunk *module.Chunk) {
		depth[chunk] = len(path)
		path = append(path, chunk.ID)
		for _, link := range waits[chunk] {
			if first, isVisited := depth[link.Target]; !isVisited {
				visit(link.Target)
			} else if !done[link.Target] && !slices.ContainsFunc(path[first:], func(id string) bool { return isInCycle[id] }) {
				c.addCycle(link, append(slices.Clone(path[first:]), link.Target.ID))
				for _, id := range path[first:] {
					isInCycle[id] = true
				}
			}
		}
		done[chunk] = true
		path = path[:len(path)-1]
	}
	for _, chunk := range c.Chunks {
		if !done[chunk] {
			visit(chunk)
		}
	}
}

func (c *checker) addCycle(closing engine.Link, ids []string) {
	isReported := slices.ContainsFunc(c.Errors, func(problem *diag.Diagnostic) bool { // the compiler finds the shortest
		names := func(chunk *module.Chunk) bool { return strings.Contains(problem.Summary, `ID "`+chunk.ID+`"`) }
		return names(closing.State) && names(closing.Target)
	})
	if !isReported {
		at := entryOf(inspect.Place(closing.State, closing.Kind), closing.Target.ID)
		c.add(Error, "cycle", diag.Errorf(at, "these states wait for each other: %s", strings.Join(ids, " -> ")))
	}
}
