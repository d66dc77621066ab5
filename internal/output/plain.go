package output

import (
	"strings"

	"github.com/brine-cm/brine/internal/jinja/pytext"
	"github.com/brine-cm/brine/internal/pyjson"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/yaml"
)

func asJSON(s *style, data value.Value) (string, error) {
	return pyjson.Dump(data, jsonOptions(s.Config))
}

func jsonOptions(settings *value.Dict) pyjson.Options {
	opts := pyjson.Options{Default: value.Repr}
	switch indent := settings.Get("output_indent"); {
	case indent == nil:
		opts.Indent = spaces(4)
	case value.Text(indent) == "pretty":
		opts.Indent, opts.SortKeys = spaces(4), true
	case !strings.HasPrefix(value.Text(indent), "-"):
		opts = opts.WithIndent(indent)
	}
	return opts
}

func asYAML(s *style, data value.Value) (string, error) {
	opts := yaml.DumpOptions{HeedOrdered: true}
	if opts.Indent, _ = s.number("output_indent"); opts.Indent < 0 {
		opts.Layout = yaml.Flow
	}
	return yaml.Dump(data, opts), nil
}

func asText(_ *style, data value.Value) (string, error) {
	if text, ok := data.(value.Str); ok {
		return string(text), nil
	}
	returns, ok := data.(*value.Dict)
	if !ok {
		return pytext.Pretty(data), nil
	}
	var out strings.Builder
	for minion, v := range returns.Named() {
		for _, line := range pytext.Lines(value.String(v), false) {
			out.WriteString(minion + ": " + line + "\n")
		}
	}
	return out.String(), nil
}

func raw(_ *style, data value.Value) (string, error) { return value.String(data), nil }

func pretty(s *style, data value.Value) (string, error) {
	indent, isSet := s.number("output_indent")
	if !isSet || indent < 0 {
		indent = 1
	}
	return pytext.PrettyIndented(data, indent), nil
}

func valuesOnly(_ *style, data value.Value) (string, error) {
	returns, ok := data.(*value.Dict)
	if !ok {
		return "", errShape
	}
	var lines []string
	for _, v := range returns.All() {
		items := []value.Value{v}
		if list, isList := v.(*value.List); isList {
			items = list.Items
		}
		for _, item := range items {
			lines = append(lines, value.String(item))
		}
	}
	return strings.Join(lines, "\n"), nil
}

func quiet(*style, value.Value) (string, error) { return "", nil }

// noReturn shows the minions that did not answer, and why.
func noReturn(s *style, data value.Value) (string, error) {
	p := page{style: s}
	p.reasons(data, 0)
	return p.String(), nil
}

func (p *page) reasons(v value.Value, depth int) {
	switch v := v.(type) {
	case value.Str:
		for line := range strings.SplitSeq(string(v), "\n") {
			p.line(0, red, spaces(4*depth)+p.harmless(line), "")
		}
	case *value.Dict:
		for key, inner := range sortedEntries(v) {
			p.line(0, cyan, spaces(4*depth)+p.harmless(key), ":")
			if depth < value.MaxDepth {
				p.reasons(inner, depth+1)
			}
		}
	}
}
