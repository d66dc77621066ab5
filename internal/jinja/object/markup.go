package object

import (
	"html"
	"math"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/jinja/pytext"
	"github.com/brine-cm/brine/internal/value"
)

// Markup is a string that needs no HTML escaping. Plain text that is added to
// it, or formatted into it, is escaped.
type Markup string

// TypeName implements [value.Value].
func (Markup) TypeName() string { return "Markup" }

// Unwrap implements [value.Wrapper].
func (m Markup) Unwrap() value.Value { return value.Str(m) }

// String implements [value.Stringer].
func (m Markup) String() string { return string(m) }

// Repr implements [value.Reprer].
func (m Markup) Repr() string { return "Markup(" + value.Repr(value.Str(m)) + ")" }

// IsMarkup reports whether v is [Markup].
func IsMarkup(v value.Value) bool {
	_, ok := v.(Markup)
	return ok
}

// Escape returns the text of v as markup.
func Escape(v value.Value) Markup {
	if markup, ok := v.(Markup); ok {
		return markup
	}
	return Markup(pytext.EscapeHTML(value.String(v)))
}

// AsText returns the text of a string, be it markup or not.
func AsText(v value.Value) (string, bool) {
	switch v := v.(type) {
	case value.Str:
		return string(v), true
	case Markup:
		return string(v), true
	}
	return "", false
}

// TextLike returns text as markup if model is markup, and else as a plain string.
func TextLike(model value.Value, text string) value.Value {
	if IsMarkup(model) {
		return Markup(text)
	}
	return value.Str(text)
}

// StripTags returns the text of an HTML fragment, with its white space tidied.
func StripTags(fragment string) string {
	for _, pair := range [][2]string{{"<!--", "-->"}, {"<", ">"}} {
		var kept strings.Builder
		for {
			before, inside, _ := strings.Cut(fragment, pair[0])
			_, after, closed := strings.Cut(inside, pair[1])
			if !closed {
				break
			}
			kept.WriteString(before)
			fragment = after
		}
		fragment = kept.String() + fragment
	}
	return html.UnescapeString(strings.Join(pytext.Fields(fragment, -1), " "))
}

// markupMethods derives the methods of markup from those of str.
func markupMethods(plain Library) Library {
	methods := Library{}
	for name, method := range plain {
		methods[name] = method
	}
	const marking = "capitalize casefold title lower upper swapcase strip lstrip rstrip removeprefix removesuffix " +
		"translate expandtabs zfill partition rpartition split rsplit splitlines"
	for name := range strings.FieldsSeq(marking) {
		methods[name] = adapt(plain[name], math.MaxInt, nil, toMarkup)
	}
	// These insert their second argument.
	for name := range strings.FieldsSeq("replace ljust rjust center") {
		methods[name] = adapt(plain[name], 2, escapeText, toMarkup)
	}
	methods.Add("striptags(self)", func(c *Call) value.Value { return value.Str(StripTags(c.Str(0))) })
	methods.Add("unescape(self)", func(c *Call) value.Value { return value.Str(html.UnescapeString(c.Str(0))) })
	return methods
}

func escapeText(v value.Value) value.Value {
	if _, ok := v.(value.Str); ok {
		return Escape(v)
	}
	return v
}

func toMarkup(v value.Value) value.Value {
	if text, ok := v.(value.Str); ok {
		return Markup(text)
	}
	return v
}

// adapt returns a method that converts its arguments from the given place on, calls
// method, and converts the result. A conversion reaches the items of a list or a tuple.
func adapt(method *Func, from int, in, out func(value.Value) value.Value) *Func {
	adapted := *method
	adapted.run = func(c *Call) value.Value {
		converted := slices.Clone(c.args.Positional)
		for i := from; i < len(converted); i++ {
			converted[i] = convertShallow(converted[i], in)
		}
		return convertShallow(c.Result(method.Call(c.State, Args{converted, c.args.Keywords})), out)
	}
	return &adapted
}

func convertShallow(v value.Value, convert func(value.Value) value.Value) value.Value {
	switch v := v.(type) {
	case *value.List:
		return value.NewList(mapItems(v.Items, convert)...)
	case value.Tuple:
		return value.Tuple(mapItems(v, convert))
	}
	return convert(v)
}

func mapItems(items []value.Value, convert func(value.Value) value.Value) []value.Value {
	converted := make([]value.Value, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
