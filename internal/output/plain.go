package output

import (
	"slices"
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

// keyLists shows minion keys by their status: ids in a list, or a dict from id to key or fingerprint.
func keyLists(s *style, data value.Value) (string, error) {
	sections := map[string]struct {
		title            string
		titleColor, body color
	}{
		"minions":          {"Accepted Keys:", lightGreen, green},
		"minions_pre":      {"Unaccepted Keys:", lightRed, red},
		"minions_denied":   {"Denied Keys:", lightMagenta, magenta},
		"minions_rejected": {"Rejected Keys:", lightBlue, blue},
		"local":            {"Local Keys:", lightMagenta, magenta},
	}
	byStatus, ok := data.(*value.Dict)
	if !ok {
		return "", errShape
	}
	p := page{style: s}
	for status, keys := range sortedEntries(byStatus) {
		section, known := sections[status]
		if !known || !isCollection(keys) {
			return "", errShape
		}
		p.line(0, section.titleColor, section.title, "")
		for _, line := range keyLines(keys) {
			p.line(0, section.body, s.harmless(line), "")
		}
	}
	return p.String(), nil
}

func isCollection(v value.Value) bool {
	_, isList := value.Sequence(v)
	_, isDict := v.(*value.Dict)
	return isList || isDict
}

func keyLines(keys value.Value) []string {
	details, isDict := keys.(*value.Dict)
	if !isDict {
		return slices.Sorted(slices.Values(value.Strings(keys)))
	}
	var lines []string
	for id, detail := range sortedEntries(details) {
		lines = append(lines, id+":  "+value.String(detail))
	}
	return lines
}
