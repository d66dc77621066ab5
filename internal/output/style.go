package output

import (
	"fmt"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/yaml"
)

// color is the name of a colour, as a theme file spells it.
type color string

const (
	red          color = "RED"
	green        color = "GREEN"
	blue         color = "BLUE"
	magenta      color = "MAGENTA"
	cyan         color = "CYAN"
	white        color = "WHITE"
	darkGray     color = "DARK_GRAY"
	lightGray    color = "LIGHT_GRAY"
	lightRed     color = "LIGHT_RED"
	lightGreen   color = "LIGHT_GREEN"
	lightYellow  color = "LIGHT_YELLOW"
	lightBlue    color = "LIGHT_BLUE"
	lightMagenta color = "LIGHT_MAGENTA"
	reset        color = "ENDC"
)

// style is the options of one call, with their colours looked up.
type style struct {
	Options
	escapes map[color]string // nil without colour
}

func newStyle(opts Options) (*style, error) {
	s := &style{Options: opts}
	if !opts.Color {
		return s, nil
	}
	codes := map[color]string{
		red: "0;31", green: "0;32", blue: "0;34", magenta: "0;35", cyan: "0;36", lightGray: "0;37",
		darkGray: "0;1;30", lightRed: "0;1;31", lightGreen: "0;1;32", lightYellow: "0;1;33",
		lightBlue: "0;1;34", lightMagenta: "0;1;35", white: "0;1;37", reset: "0;0",
	}
	theme, err := readTheme(opts.Config.Text("color_theme"))
	if err != nil {
		return nil, fmt.Errorf("color_theme: %w", err)
	}
	for name, code := range theme.Named() {
		codes[color(name)] = value.Text(code)
	}
	s.escapes = make(map[color]string, len(codes))
	for name, code := range codes {
		s.escapes[name] = "\x1b[" + code + "m"
	}
	return s, nil
}

// readTheme reads a mapping from colour names to codes. A missing file is no theme.
func readTheme(path string) (*value.Dict, error) {
	text, err := os.ReadFile(path)
	if path == "" || os.IsNotExist(err) {
		return value.NewDict(), nil
	} else if err != nil {
		return nil, err
	}
	loaded, err := yaml.Load(&diag.Source{Name: path, Text: string(text)})
	theme, _ := loaded.(*value.Dict)
	return theme, err
}

func (s *style) paint(c color, text string) string {
	if s.escapes == nil {
		return text
	}
	return s.escapes[c] + text + s.escapes[reset]
}

// flag returns a boolean setting.
func (s *style) flag(key string, fallback bool) bool {
	if v := s.Config.Get(key); v != nil {
		return value.Truth(v)
	}
	return fallback
}

// number returns a setting, and whether it is a number.
func (s *style) number(key string) (int, bool) { return value.AsInt(s.Config.Get(key)) }

// harmless keeps a minion's text from steering the operator's terminal.
func (s *style) harmless(text string) string {
	if strings.Contains(text, "\x1b") && s.flag("strip_colors", true) {
		return strings.ReplaceAll(text, "\x1b", "?")
	}
	return text
}

func spaces(n int) string { return strings.Repeat(" ", max(n, 0)) }

func width(text string) int { return utf8.RuneCountInString(text) }

func alignLeft(text string, size int) string { return text + spaces(size-width(text)) }

func alignRight(text string, size int) string { return spaces(size-width(text)) + text }

// page collects lines of output.
type page struct {
	*style
	strings.Builder
}

// line writes text in a colour, after an indentation and before a suffix.
func (p *page) line(indent int, c color, text, suffix string) {
	p.WriteString(spaces(indent))
	p.WriteString(p.paint(c, text))
	p.WriteString(suffix)
	p.WriteByte('\n')
}
