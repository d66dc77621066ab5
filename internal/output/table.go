package output

import (
	"cmp"
	"strings"

	"github.com/brine-cm/brine/internal/jinja/pytext"
	"github.com/brine-cm/brine/internal/value"
)

// grid draws each list in the data as a table.
type grid struct {
	page
	rowsKey, labelsKey string // if set, only lists under rowsKey are drawn
}

func tables(s *style, data value.Value) (string, error) {
	g := grid{page: page{style: s}}
	g.rowsKey, g.labelsKey = g.setting("rows_key", ""), g.setting("labels_key", "")
	indent, _ := s.number("out.table.nested_indent")
	if title := g.setting("title", ""); title != "" && g.rowsKey != "" {
		g.line(indent, white, title, "\n")
	}
	g.find(data, indent, 0)
	return g.String(), nil
}

func (g *grid) setting(name, fallback string) string {
	if v := g.Config.Get("out.table." + name); !value.IsNone(v) {
		return value.Text(v)
	}
	return fallback
}

func (g *grid) find(v value.Value, indent, depth int) {
	d, isDict := v.(*value.Dict)
	if rows, isList := value.Sequence(v); isList && g.rowsKey == "" {
		g.table(rows, nil, indent)
	}
	if !isDict || depth > value.MaxDepth {
		return
	}
	for key, inner := range sortedEntries(d) {
		if g.rowsKey == "" {
			g.line(indent, darkGray, g.harmless(key), ":")
			g.line(indent, darkGray, rule, "")
		} else if key != g.rowsKey {
			if !d.Has(g.rowsKey) {
				g.find(inner, indent, depth+1)
			}
			continue
		}
		if rows, isList := value.Sequence(inner); isList {
			g.table(rows, cellsOf(d.Get(g.labelsKey)), indent)
		} else {
			g.find(inner, indent+4, depth+1)
		}
	}
}

// cellsOf gives a dict's values in the order of its keys, a list's items, or a lone value.
func cellsOf(row value.Value) []string {
	var cells []string
	if d, isDict := row.(*value.Dict); isDict {
		for _, v := range sortedEntries(d) {
			cells = append(cells, value.String(v))
		}
		return cells
	}
	return value.Strings(row)
}

func (g *grid) table(items []value.Value, labels []string, indent int) {
	if len(items) == 0 {
		return
	}
	if first, isDict := items[0].(*value.Dict); isDict && len(labels) == 0 {
		for key := range sortedEntries(first) {
			labels = append(labels, pytext.Title(strings.ReplaceAll(key, "_", " ")))
		}
	}
	var rows [][]string
	if len(labels) > 0 {
		rows = append(rows, labels)
	}
	for _, item := range items {
		rows = append(rows, cellsOf(item))
	}
	g.draw(rows, len(labels) > 0 && g.flag("out.table.has_header", true), indent+4)
}

func (g *grid) draw(rows [][]string, hasHeader bool, indent int) {
	var widths []int
	folded := make([][][]string, len(rows))
	for i, row := range rows {
		folded[i] = g.fold(row)
		widths = append(widths, make([]int, max(len(row)-len(widths), 0))...)
		for _, line := range folded[i] {
			for column, cell := range line {
				widths[column] = max(widths[column], width(cell))
			}
		}
	}
	separator := strings.Repeat(g.setting("row_delimiter", "-"), width(g.join(nil, widths)))
	separatesAll := g.flag("out.table.separate_rows", true)
	if separatesAll {
		g.line(indent, lightGray, separator, "")
	}
	for i, lines := range folded {
		for _, line := range lines {
			g.line(indent, white, g.join(line, widths), "")
		}
		if separatesAll || hasHeader && i == 0 {
			g.line(indent, lightGray, separator, "")
		}
	}
}

// fold breaks the long cells of a row, and returns the lines of cells that it then takes.
func (g *grid) fold(row []string) [][]string {
	limit, _ := g.number("out.table.width")
	limit = cmp.Or(limit, 50)
	var lines [][]string
	for column, cell := range row {
		for i, part := range foldCell(g.harmless(cell), limit) {
			if i == len(lines) {
				lines = append(lines, make([]string, len(row)))
			}
			lines[i][column] = part
		}
	}
	return lines
}

func foldCell(cell string, limit int) []string {
	var lines []string
	for paragraph := range strings.SplitSeq(cell, "\n") {
		for i, word := range strings.Split(paragraph, " ") {
			if last := len(lines) - 1; i > 0 && width(lines[last])+width(word) < limit {
				lines[last] += " " + word
			} else {
				lines = append(lines, word)
			}
		}
	}
	return lines
}

func (g *grid) join(cells []string, widths []int) string {
	padded := make([]string, len(widths))
	copy(padded, cells)
	for i, size := range widths {
		switch strings.ToLower(g.setting("justify", "center")) {
		case "left":
			padded[i] = alignLeft(padded[i], size)
		case "right":
			padded[i] = alignRight(padded[i], size)
		default:
			padded[i] = pytext.Center(padded[i], size, " ")
		}
	}
	return g.setting("prefix", "| ") + strings.Join(padded, g.setting("delim", " | ")) + g.setting("suffix", " |")
}
