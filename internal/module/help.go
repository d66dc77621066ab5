package module

import (
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/value"
)

// Documented returns the arguments that do something, with *args and **kwargs last.
func (s *Signature) Documented() []*Param {
	all := append(slices.Clone(s.Params), s.Rest, s.Extra)
	return slices.DeleteFunc(all, func(p *Param) bool { return p == nil || p.Inert || p.Unsupported })
}

// Note tells whether an argument is required, or what its default is.
func (p *Param) Note() string {
	switch {
	case p.Required:
		return "required"
	case p.Default != nil:
		return "default: " + value.String(p.Default)
	}
	return ""
}

// Help describes a function or state and its arguments, indented as sys.doc shows it.
func (d *Declaration) Help() string {
	lines := []string{"    " + d.Doc}
	for _, p := range d.Signature().Documented() {
		heading := strings.Join(append([]string{p.Name}, p.Aliases...), ", ")
		if note := p.Note(); note != "" {
			heading += " (" + note + ")"
		}
		lines = append(lines, "", "    "+heading, "        "+p.Doc)
	}
	return strings.Join(lines, "\n")
}
