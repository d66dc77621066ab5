package builtin

import (
	"net/url"
	"strings"

	"github.com/brine-cm/brine/internal/jinja/object"
	"github.com/brine-cm/brine/internal/jinja/pytext"
	"github.com/brine-cm/brine/internal/pyjson"
	"github.com/brine-cm/brine/internal/value"
)

func addHTMLFilters(filters object.Library) {
	filters.Add("escape(s)", func(c *object.Call) value.Value { return object.Escape(c.Value(0)) }, "e")
	filters.Add("forceescape(value)", func(c *object.Call) value.Value { return object.Markup(pytext.EscapeHTML(c.Text(0))) })
	filters.Add("safe(value)", func(c *object.Call) value.Value { return object.Markup(c.Text(0)) })
	filters.Add("striptags(value)", func(c *object.Call) value.Value { return value.Str(object.StripTags(c.Text(0))) })
	filters.Add("urlencode(value)", urlencode)
	filters.Add("urlize(value, trim_url_limit?, nofollow?, target?, rel?, extra_schemes?)", urlize)
	filters.Add("xmlattr(d, autospace?)", xmlattr)
	filters.Add("tojson(value, indent?)", func(c *object.Call) value.Value {
		options := pyjson.Options{SortKeys: true, ASCII: true}.WithIndent(c.Value(1))
		return object.Markup(HTMLSafeJSON(c, options))
	})
}

// HTMLSafeJSON writes the first argument as JSON that can stand inside HTML.
func HTMLSafeJSON(c *object.Call, options pyjson.Options) string {
	text, err := pyjson.Dump(c.Printable(0), options)
	c.Check(err)
	for _, pair := range [][2]string{{"<", `\u003c`}, {">", `\u003e`}, {"&", `\u0026`}, {"'", `\u0027`}} {
		text = strings.ReplaceAll(text, pair[0], pair[1])
	}
	return text
}

// htmlResult returns HTML that a filter made, as markup if escaping is on.
func htmlResult(c *object.Call, html string) value.Value {
	if c.Autoescape {
		return object.Markup(html)
	}
	return value.Str(html)
}

func queryEscape(c *object.Call, v value.Value) string {
	c.Check(object.Usable(v))
	if data, ok := v.(value.Bytes); ok {
		return url.QueryEscape(string(data))
	}
	return url.QueryEscape(value.String(v))
}

func urlencode(c *object.Call) value.Value {
	var pairs []value.Value
	switch input := c.Value(0); {
	case is[value.Str](input) || !object.IsIterable(input):
		return value.Str(strings.NewReplacer("+", "%20", "%2F", "/").Replace(queryEscape(c, input)))
	case is[*value.Dict](input):
		pairs = object.Pairs(c.Dict(0))
	default:
		pairs = c.Items(0)
	}
	parts := make([]string, len(pairs))
	for i, item := range pairs {
		if pair, err := object.Unpack(c.State, item, 2); c.Check(err) {
			parts[i] = queryEscape(c, pair[0]) + "=" + queryEscape(c, pair[1])
		}
	}
	return value.Str(c.Join(parts, "&"))
}

func xmlattr(c *object.Call) value.Value {
	var attributes strings.Builder
	for key, v := range c.Dict(0).All() {
		if value.IsNone(v) || object.IsUndefined(v) {
			continue
		}
		if name, isText := object.AsText(key); !isText || strings.ContainsAny(name, " \t\n\r\f\v/>=") {
			return c.Fail("xmlattr(): %s cannot be the name of an attribute", value.Repr(key))
		}
		attributes.WriteString(" " + string(object.Escape(key)) + `="` + string(object.Escape(v)) + `"`)
	}
	if !c.BoolOr(1, true) {
		return htmlResult(c, strings.TrimPrefix(attributes.String(), " "))
	}
	return htmlResult(c, attributes.String())
}
