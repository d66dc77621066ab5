package pyre

import "strings"

// Match is one occurrence of a pattern in a text.
type Match struct {
	re    *Regexp
	text  string
	spans []int // The start and end of each group; -1 for one that took no part.
}

// Group is the text of a group. Python gives None where Matched is false.
type Group struct {
	Text    string
	Matched bool
}

// Regexp returns the pattern that matched.
func (m *Match) Regexp() *Regexp { return m.re }

// Subject returns the whole text that was searched.
func (m *Match) Subject() string { return m.text }

// String returns the matched text.
func (m *Match) String() string { return m.text[m.spans[0]:m.spans[1]] }

// Span returns the byte offsets of group n, or -1, -1 if it took no part or does not exist.
func (m *Match) Span(n int) (start, end int) {
	if n < 0 || 2*n >= len(m.spans) {
		return -1, -1
	}
	return m.spans[2*n], m.spans[2*n+1]
}

// Group returns group n, where 0 is the whole match.
func (m *Match) Group(n int) Group {
	start, end := m.Span(n)
	if start < 0 {
		return Group{}
	}
	return Group{m.text[start:end], true}
}

// Named returns the group with that name.
func (m *Match) Named(name string) Group { return m.Group(m.re.GroupIndex(name)) }

// Groups returns the groups from 1 on.
func (m *Match) Groups() []Group {
	groups := make([]Group, m.re.NumGroups())
	for i := range groups {
		groups[i] = m.Group(i + 1)
	}
	return groups
}

// Expand fills in a replacement template from the match.
func (m *Match) Expand(template string) (string, error) {
	parts, err := m.re.parseTemplate(template)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	expand(&out, parts, m.text, m.spans)
	return out.String(), nil
}
