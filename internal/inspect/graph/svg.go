package graph

import (
	"fmt"
	"html"
	"strings"
	"unicode"
)

// The measures of a drawing, in pixels, and of a label, in letters.
const (
	boxWidth, boxHeight = 250, 40
	columnGap, rowGap   = 110, 16
	margin              = 12
	longestLabel        = 32
)

// columns puts each node one column after the last of those that it waits for.
func (g *Graph) columns() []int {
	before := make([][]int, len(g.nodes))
	for _, e := range g.edges {
		before[e.to] = append(before[e.to], e.from)
	}
	columns := make([]int, len(g.nodes))
	seen := make([]bool, len(g.nodes))
	var place func(int) int
	place = func(n int) int {
		if !seen[n] { // which also ends a cycle
			seen[n] = true
			for _, earlier := range before[n] {
				columns[n] = max(columns[n], place(earlier)+1)
			}
		}
		return columns[n]
	}
	for n := range g.nodes {
		place(n)
	}
	return columns
}

// SVG is the graph as a picture. It needs no Graphviz.
func (g *Graph) SVG() string {
	type point struct{ x, y int }
	corners := make([]point, len(g.nodes))
	rows := map[int]int{}
	size := point{margin, margin}
	for n, column := range g.columns() {
		corners[n] = point{margin + column*(boxWidth+columnGap), margin + rows[column]*(boxHeight+rowGap)}
		size = point{max(size.x, corners[n].x+boxWidth+margin), max(size.y, corners[n].y+boxHeight+margin)}
		rows[column]++
	}
	var out strings.Builder
	fmt.Fprintf(&out, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" font-family="monospace" font-size="12">
<defs><marker id="arrow" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="8" markerHeight="8" orient="auto"><path d="M0 0L8 4L0 8z" fill="#555"/></marker></defs>
<rect width="100%%" height="100%%" fill="#fff"/>
`, size.x, size.y)
	for _, e := range g.edges {
		from := point{corners[e.from].x + boxWidth, corners[e.from].y + boxHeight/2}
		to := point{corners[e.to].x, corners[e.to].y + boxHeight/2}
		fmt.Fprintf(&out, `<path d="M%d %dC%d %[2]d %[4]d %d %d %[5]d" fill="none" stroke="#555" marker-end="url(#arrow)"/>`,
			from.x, from.y, from.x+columnGap/2, to.x-columnGap/2, to.y, to.x)
		if e.kind != "require" { // which most are
			fmt.Fprintf(&out, `<text x="%d" y="%d" fill="#a40" font-size="10">%s</text>`, from.x+4, from.y-4, e.kind)
		}
		out.WriteByte('\n')
	}
	for i, n := range g.nodes {
		fmt.Fprintf(&out, `<g transform="translate(%d %d)"><title>%s</title><rect width="%d" height="%d" rx="4" fill="#eef4fb" stroke="#357"/>`,
			corners[i].x, corners[i].y, asXML(n.id+" in "+n.sls), boxWidth, boxHeight)
		fmt.Fprintf(&out, `<text x="8" y="17">%s</text><text x="8" y="32" fill="#555">%s</text></g>`+"\n", asXML(shorten(n.id)), asXML(shorten(n.function)))
	}
	return out.String() + "</svg>\n"
}

// shorten keeps the end, which tells most of a path.
func shorten(label string) string {
	if letters := []rune(label); len(letters) > longestLabel {
		return "…" + string(letters[len(letters)-longestLabel+1:])
	}
	return label
}

func asXML(text string) string {
	return html.EscapeString(strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, text))
}
