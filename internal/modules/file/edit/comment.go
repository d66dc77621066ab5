package edit

import (
	"strings"

	"github.com/brine-cm/brine/internal/pyre"
)

// Comments switches off, or on again, the lines whose start matches a pattern.
type Comments struct {
	Pattern string
	Marker  string // What begins a comment, such as "#".
}

// body returns the pattern without its leading flags and anchor, and those flags.
func (c Comments) body() (flags, body string) {
	body = c.Pattern
	if len(body) > 4 && strings.HasPrefix(body, "(?") && body[3] == ')' {
		flags, body = body[:4], body[4:]
	}
	return flags, "(?:" + strings.TrimLeft(body, "^") + ")"
}

// Comment puts the marker before each matching line that lacks it.
func (c Comments) Comment(text string) (string, error) {
	flags, body := c.body()
	return changeLines(text, flags+body, func(line string) string {
		if strings.HasPrefix(strings.TrimLeft(line, " \t"), strings.TrimSpace(c.Marker)) {
			return line
		}
		return c.Marker + line
	})
}

// Uncomment takes the marker from each line in which a match follows it.
func (c Comments) Uncomment(text string) (string, error) {
	flags, body := c.body()
	return changeLines(text, flags+pyre.Escape(c.Marker)+`\s*`+body, func(line string) string {
		return strings.TrimLeft(line, c.Marker)
	})
}

// HasCommented reports whether a match follows the marker somewhere in text.
func (c Comments) HasCommented(text string) (bool, error) {
	flags, body := c.body()
	return Search(text, flags+pyre.Escape(c.Marker)+`[ \t]*`+body, pyre.Multiline)
}

// HasUncommented reports whether a line starts with a match, after any indentation.
func (c Comments) HasUncommented(text string) (bool, error) {
	flags, body := c.body()
	return Search(text, flags+`^[ \t]*`+body, pyre.Multiline)
}

func changeLines(text, pattern string, change func(line string) string) (string, error) {
	re, err := compile(pattern, 0)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	for line := range strings.Lines(text) {
		match, err := re.Match(line)
		if err != nil {
			return "", err
		}
		if match != nil {
			line = change(line)
		}
		out.WriteString(line)
	}
	return out.String(), nil
}
