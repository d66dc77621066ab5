package builtin

import (
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/jinja/object"
	"github.com/brine-cm/brine/internal/jinja/pytext"
	"github.com/brine-cm/brine/internal/value"
)

// Globals returns a new library of Jinja's global functions.
func Globals() object.Library {
	globals := object.Library{}
	globals.Add("range(start, stop?, step?)", func(c *object.Call) value.Value {
		if c.Raw(1) == nil {
			return c.Result(c.NewRange(0, c.Int(0), 1))
		}
		return c.Result(c.NewRange(c.Int(0), c.Int(1), c.IntOr(2, 1)))
	})
	globals.Add("dict(*, **)", func(c *object.Call) value.Value {
		dict := value.NewDict()
		c.Update(dict, c.Rest())
		return dict
	})
	globals.Add("namespace(*, **)", func(c *object.Call) value.Value {
		namespace := &object.Namespace{}
		c.Update(&namespace.Attributes, c.Rest())
		return namespace
	})
	globals.Add("cycler(first, *)", func(c *object.Call) value.Value { return &cycler{items: slices.Clone(c.All().Positional)} })
	globals.Add("joiner(sep?)", joiner)
	globals.Add("lipsum(n?, html?, min?, max?)", lipsum)
	return globals
}

// cycler hands out its items in turn.
type cycler struct {
	items    value.Tuple
	position int
}

func (*cycler) TypeName() string { return "Cycler" }

func (y *cycler) Attr(name string) value.Value {
	switch name {
	case "current":
		return y.items[y.position]
	case "items":
		return y.items
	case "pos":
		return value.Int(y.position)
	case "next":
		return object.Define("next()", func(*object.Call) value.Value {
			current := y.items[y.position]
			y.position = (y.position + 1) % len(y.items)
			return current
		})
	case "reset":
		return object.Define("reset()", func(*object.Call) value.Value {
			y.position = 0
			return value.None
		})
	}
	return nil
}

// joiner returns a function that gives nothing the first time, and the separator after that.
func joiner(c *object.Call) value.Value {
	separator, next := c.Raw(0), value.Value(value.Str(""))
	if separator == nil {
		separator = value.Str(", ")
	}
	return object.Define("joiner()", func(*object.Call) value.Value {
		current := next
		next = separator
		return current
	})
}

const fillerWords = "lorem ipsum dolor sit amet consectetur adipiscing elit sed do eiusmod tempor incididunt ut labore et " +
	"dolore magna aliqua enim ad minim veniam quis nostrud exercitation ullamco laboris nisi aliquip ex ea commodo consequat"

func lipsum(c *object.Call) value.Value {
	count := max(c.Size(0, 5), 0)
	least := max(c.Size(2, 20), 0)
	most := c.Size(3, 100)
	if least >= most {
		return c.Fail("lipsum(): min must be less than max")
	}
	if !c.Check(c.CheckItems(count * most)) {
		return nil
	}
	paragraphs := make([]string, count)
	for i := range paragraphs {
		paragraphs[i] = fillerParagraph(least + rand.IntN(most-least))
	}
	if !c.BoolOr(1, true) {
		return value.Str(strings.Join(paragraphs, "\n\n"))
	}
	for i, paragraph := range paragraphs {
		paragraphs[i] = "<p>" + paragraph + "</p>"
	}
	return object.Markup(strings.Join(paragraphs, "\n"))
}

func fillerParagraph(length int) string {
	const sentenceLength = 12
	vocabulary := strings.Fields(fillerWords)
	words := make([]string, length)
	for i := range words {
		words[i] = vocabulary[rand.IntN(len(vocabulary))]
	}
	var sentences []string
	for sentence := range slices.Chunk(words, sentenceLength) {
		sentences = append(sentences, pytext.Capitalize(strings.Join(sentence, " "))+".")
	}
	return strings.Join(sentences, " ")
}
