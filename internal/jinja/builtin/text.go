package builtin

import (
	"strings"
	"unicode/utf8"

	"github.com/brine-cm/brine/internal/jinja/object"
	"github.com/brine-cm/brine/internal/jinja/pytext"
	"github.com/brine-cm/brine/internal/value"
)

func addTextFilters(filters object.Library) {
	for name, convert := range map[string]func(string) string{
		"upper": pytext.Upper, "lower": pytext.Lower, "capitalize": pytext.Capitalize,
	} {
		filters.Add(name+"(s)", func(c *object.Call) value.Value { return object.TextLike(c.Raw(0), convert(c.Text(0))) })
	}
	filters.Add("title(s)", func(c *object.Call) value.Value {
		return value.Str(pytext.TitleWords(c.Text(0), func(r rune) bool { return pytext.IsSpace(r) || strings.ContainsRune("-({[<", r) }))
	})
	filters.Add("string(value)", func(c *object.Call) value.Value { return softString(c, 0) })
	filters.Add("trim(value, chars?)", func(c *object.Call) value.Value {
		return object.TextLike(c.Raw(0), strings.TrimFunc(c.Text(0), c.Stripped(1)))
	})
	filters.Add("center(value, width?)", func(c *object.Call) value.Value {
		return object.TextLike(c.Raw(0), pytext.Center(c.Text(0), max(0, c.Size(1, 80)), " "))
	})
	filters.Add("wordcount(s)", func(c *object.Call) value.Value {
		return value.Int(len(strings.FieldsFunc(c.Text(0), func(r rune) bool { return !pytext.IsWord(r) })))
	})
	filters.Add("pprint(value)", func(c *object.Call) value.Value { return value.Str(pytext.Pretty(c.Printable(0))) })
	filters.Add("replace(s, old, new, count?)", replace)
	filters.Add("format(value, *, **)", format)
	filters.Add("indent(s, width?, first?, blank?)", indent)
	filters.Add("truncate(s, length?, killwords?, end?, leeway?)", truncate)
	filters.Add("wordwrap(s, width?, break_long_words?, wrapstring?, break_on_hyphens?)", wordwrap)
}

// softString is str() of argument i, but leaves markup as markup.
func softString(c *object.Call, i int) value.Value {
	if _, isText := object.AsText(c.Raw(i)); isText {
		return c.Raw(i)
	}
	return value.Str(c.Text(i))
}

func replace(c *object.Call) value.Value {
	text := c.Text(0)
	old := c.Text(1)
	replacement := c.Text(2)
	count := c.IntOr(3, -1)
	if c.Autoescape && (object.IsMarkup(c.Raw(0)) || object.IsMarkup(c.Raw(1)) || object.IsMarkup(c.Raw(2))) {
		return object.Markup(c.Replace(string(object.Escape(c.Raw(0))), old, string(object.Escape(c.Raw(2))), count))
	}
	return c.Replace(text, old, replacement, count)
}

func format(c *object.Call) value.Value {
	switch args := c.Rest(); {
	case len(args.Keywords) == 0:
		return c.Result(object.Percent(c.State, softString(c, 0), args.Positional, nil))
	case len(args.Positional) == 0:
		return c.Result(object.Modulo(c.State, softString(c, 0), args.Named()))
	}
	return c.Fail("format() cannot take positional and named arguments at the same time")
}

func indent(c *object.Call) value.Value {
	margin, isText := object.AsText(c.Raw(1))
	if !isText {
		margin = strings.Repeat(" ", max(0, c.Size(1, 4)))
	}
	lines := pytext.Lines(c.Str(0)+"\n", false)
	first := c.Bool(2)
	blank := c.Bool(3)
	if !c.Check(c.CheckText(len(lines) * len(margin))) {
		return nil
	}
	for i, line := range lines {
		if i == 0 && first || i > 0 && (blank || line != "") {
			lines[i] = margin + line
		}
	}
	return object.TextLike(c.Raw(0), strings.Join(lines, "\n"))
}

func truncate(c *object.Call) value.Value {
	length := c.IntOr(1, 255)
	ending := c.StrOr(3, "...")
	leeway := c.IntOr(4, 5)
	room := length - utf8.RuneCountInString(ending)
	if room < 0 || leeway < 0 {
		return c.Fail("truncate(): length must leave room for the ending, and leeway cannot be negative")
	}
	if size, sized := value.Len(c.Value(0)); sized && size-leeway <= length {
		return c.Raw(0)
	}
	text := c.Str(0)
	text = text[:pytext.Offset(text, room)]
	if lastSpace := strings.LastIndexByte(text, ' '); lastSpace >= 0 && !c.Bool(2) {
		text = text[:lastSpace]
	}
	return c.Result(object.Add(c.State, object.TextLike(c.Raw(0), text), object.TextLike(c.Raw(3), ending)))
}

func wordwrap(c *object.Call) value.Value {
	wrapper := pytext.Wrapper{Width: c.IntOr(1, 79), BreakLongWords: c.BoolOr(2, true), BreakOnHyphens: c.BoolOr(4, true)}
	paragraphs := pytext.Lines(c.Str(0), false)
	newline := c.StrOr(3, c.Newline)
	if wrapper.Width <= 0 && len(paragraphs) > 0 {
		return c.Fail("wordwrap(): width must be greater than 0")
	}
	var lines []string
	for _, paragraph := range paragraphs {
		wrapped := wrapper.Wrap(paragraph)
		if len(wrapped) == 0 {
			wrapped = []string{""}
		}
		lines = append(lines, wrapped...)
	}
	return value.Str(c.Join(lines, newline))
}
