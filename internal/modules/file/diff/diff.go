// Package diff writes unified diffs that are the same, byte for byte, as those
// of Python's difflib.unified_diff. They appear in the changes of states, which
// scripts compare.
package diff

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// contextLines is how many unchanged lines surround a change.
const contextLines = 3

// Header names the two sides of a diff. The zero Header is what states use.
type Header struct{ From, To string }

// Text returns the diff of two texts, or "" if they are equal.
func Text(before, after string) string { return Header{}.Text(before, after) }

// Text returns the diff of two texts under this header. A line that is not
// UTF-8 is shown as Latin-1.
func (h Header) Text(before, after string) string {
	if before == after {
		return ""
	}
	return strings.Join(h.Lines(splitLines(before), splitLines(after)), "")
}

func splitLines(text string) []string {
	lines := make([]string, 0, strings.Count(text, "\n")+1)
	for line := range strings.Lines(text) {
		lines = append(lines, line)
	}
	return lines
}

// Lines returns the lines of the diff. Those of the header and the hunk
// markers end in a newline; the others end as they were given.
func (h Header) Lines(before, after []string) []string {
	changes := compare(before, after)
	if len(changes) == 0 {
		return nil
	}
	out := []string{"--- " + h.From + "\n", "+++ " + h.To + "\n"}
	add := func(prefix string, lines []string) {
		for _, line := range lines {
			out = append(out, prefix+readable(line))
		}
	}
	for len(changes) > 0 {
		hunk := firstHunk(changes)
		changes = changes[len(hunk):]
		first, last := hunk[0], hunk[len(hunk)-1]
		lead := min(contextLines, first.a.start)
		trail := min(contextLines, len(before)-last.a.end)
		out = append(out, fmt.Sprintf("@@ -%v +%v @@\n",
			span{first.a.start - lead, last.a.end + trail}, span{first.b.start - lead, last.b.end + trail}))
		shown := first.a.start - lead
		for _, change := range hunk {
			add(" ", before[shown:change.a.start])
			add("-", before[change.a.start:change.a.end])
			add("+", after[change.b.start:change.b.end])
			shown = change.a.end
		}
		add(" ", before[shown:shown+trail])
	}
	return out
}

// firstHunk returns the leading changes whose contexts touch.
func firstHunk(changes []region) []region {
	count := 1
	for count < len(changes) && changes[count].a.start-changes[count-1].a.end <= 2*contextLines {
		count++
	}
	return changes[:count]
}

// String gives the span as a hunk marker does.
func (s span) String() string {
	switch s.len() {
	case 0:
		return fmt.Sprintf("%d,0", s.start)
	case 1:
		return fmt.Sprint(s.start + 1)
	}
	return fmt.Sprintf("%d,%d", s.start+1, s.len())
}

func readable(line string) string {
	if utf8.ValidString(line) {
		return line
	}
	chars := make([]rune, len(line))
	for i := range chars {
		chars[i] = rune(line[i])
	}
	return string(chars)
}
