package object

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/brine-cm/brine/internal/charset"
	"github.com/brine-cm/brine/internal/jinja/pytext"
	"github.com/brine-cm/brine/internal/value"
)

func strMethods() Library {
	methods := Library{}
	addCaseMethods(methods)
	addClassMethods(methods)
	addSearchMethods(methods)
	addSplitMethods(methods)
	addPaddingMethods(methods)
	methods.Add("replace(self, old, new, count?)", func(c *Call) value.Value {
		return c.Replace(c.Str(0), c.Str(1), c.Str(2), c.IntOr(3, -1))
	})
	methods.Add("join(self, iterable)", strJoin)
	methods.Add("format(self, *, **)", func(c *Call) value.Value { return strFormat(c, c.Rest().Positional, c.Rest().Named()) })
	methods.Add("format_map(self, mapping)", func(c *Call) value.Value { return strFormat(c, nil, c.Dict(1)) })
	methods.Add("encode(self, encoding?, errors?)", func(c *Call) value.Value {
		data, err := charset.Encode(c.Str(0), c.StrOr(1, ""), c.StrOr(2, ""))
		return c.Result(value.Bytes(data), err)
	})
	methods.Add("maketrans(self, x, y?, z?)", strMakeTrans)
	methods.Add("translate(self, table)", strTranslate)
	return methods
}

// Replace is str.replace, within the limit on text.
func (c *Call) Replace(text, old, replacement string, count int) value.Str {
	if growth := len(replacement) - len(old); growth > 0 && c.CheckText(len(text)+growth*(len(text)+1)) != nil {
		matches := strings.Count(text, old)
		if count >= 0 {
			matches = min(matches, count)
		}
		if !c.Check(c.CheckText(len(text) + growth*matches)) {
			return ""
		}
	}
	return value.Str(strings.Replace(text, old, replacement, count))
}

// Join is strings.Join, within the limit on text.
func (s *State) Join(parts []string, separator string) (string, error) {
	length := len(separator) * len(parts)
	for _, part := range parts {
		length += len(part)
	}
	if err := s.CheckText(length); err != nil {
		return "", err
	}
	return strings.Join(parts, separator), nil
}

// Join is [State.Join], with the error recorded in the call.
func (c *Call) Join(parts []string, separator string) string {
	joined, err := c.State.Join(parts, separator)
	c.Check(err)
	return joined
}

func addCaseMethods(methods Library) {
	for name, convert := range map[string]func(string) string{
		"upper": pytext.Upper, "lower": pytext.Lower, "casefold": pytext.Fold,
		"capitalize": pytext.Capitalize, "title": pytext.Title, "swapcase": pytext.SwapCase,
	} {
		methods.Add(name+"(self)", func(c *Call) value.Value { return value.Str(convert(c.Str(0))) })
	}
}

func addClassMethods(methods Library) {
	all := func(class func(rune) bool) func(string) bool {
		return func(text string) bool { return text != "" && strings.TrimLeftFunc(text, class) == "" }
	}
	for name, holds := range map[string]func(string) bool{
		"isalpha":   all(unicode.IsLetter),
		"isalnum":   all(func(r rune) bool { return r != '_' && pytext.IsWord(r) }),
		"isdecimal": all(unicode.IsDigit),
		"isdigit": all(func(r rune) bool {
			return unicode.IsDigit(r) || strings.ContainsRune("⁰¹²³⁴⁵⁶⁷⁸⁹₀₁₂₃₄₅₆₇₈₉", r)
		}),
		"isnumeric":   all(unicode.IsNumber),
		"isspace":     all(pytext.IsSpace),
		"isprintable": func(text string) bool { return strings.TrimLeftFunc(text, unicode.IsPrint) == "" },
		"isidentifier": func(text string) bool {
			first, _ := utf8.DecodeRuneInString(text)
			return all(pytext.IsWord)(text) && !unicode.IsNumber(first)
		},
		"isascii": pytext.IsASCII, "islower": pytext.IsLower, "isupper": pytext.IsUpper, "istitle": pytext.IsTitle,
	} {
		methods.Add(name+"(self)", func(c *Call) value.Value { return value.Bool(holds(c.Str(0))) })
	}
}

// window returns the part of the receiver between the optional arguments start
// and end, and how many characters precede it. If start lies past end, it reports false.
func window(c *Call) (text string, skipped int, ok bool) {
	text = c.Str(0)
	if !c.Given(2) && !c.Given(3) {
		return text, 0, true
	}
	length := pytext.Len(text)
	picked, err := sliceIndexes(length, c.Raw(2), c.Raw(3), nil)
	start, _ := value.AsInt(c.Raw(2))
	return sliceText(text, picked), picked.start, c.Check(err) && start <= length && picked.start <= picked.stop
}

func addSearchMethods(methods Library) {
	find := func(index func(text, part string) int, mustFind bool) func(*Call) value.Value {
		return func(c *Call) value.Value {
			text, skipped, ok := window(c)
			if at := index(text, c.Str(1)); ok && at >= 0 {
				return value.Int(skipped + pytext.Len(text[:at]))
			}
			if mustFind {
				return c.Fail("substring not found")
			}
			return value.Int(-1)
		}
	}
	methods.Add("find(self, sub, start?, end?)", find(strings.Index, false))
	methods.Add("rfind(self, sub, start?, end?)", find(strings.LastIndex, false))
	methods.Add("index(self, sub, start?, end?)", find(strings.Index, true))
	methods.Add("rindex(self, sub, start?, end?)", find(strings.LastIndex, true))
	methods.Add("count(self, sub, start?, end?)", func(c *Call) value.Value {
		part := c.Str(1)
		if text, _, ok := window(c); ok {
			return value.Int(strings.Count(text, part))
		}
		return value.Int(0)
	})
	methods.Add("startswith(self, prefix, start?, end?)", hasAffix(strings.HasPrefix))
	methods.Add("endswith(self, suffix, start?, end?)", hasAffix(strings.HasSuffix))
	methods["startswith"].pair, methods["endswith"].pair = hasPlainAffix(strings.HasPrefix), hasPlainAffix(strings.HasSuffix)
	methods.Add("removeprefix(self, prefix)", func(c *Call) value.Value { return value.Str(strings.TrimPrefix(c.Str(0), c.Str(1))) })
	methods.Add("removesuffix(self, suffix)", func(c *Call) value.Value { return value.Str(strings.TrimSuffix(c.Str(0), c.Str(1))) })
}

func hasPlainAffix(has func(text, affix string) bool) func(receiver, argument value.Value) value.Value {
	return func(receiver, argument value.Value) value.Value {
		text, receiverIsPlain := receiver.(value.Str)
		affix, argumentIsPlain := argument.(value.Str)
		if !receiverIsPlain || !argumentIsPlain {
			return nil
		}
		return value.Bool(has(string(text), string(affix)))
	}
}

func hasAffix(has func(text, affix string) bool) func(*Call) value.Value {
	return func(c *Call) value.Value {
		text, _, ok := window(c)
		choices, isTuple := c.Raw(1).(value.Tuple)
		if !isTuple {
			return value.Bool(has(text, c.Str(1)) && ok)
		}
		for _, choice := range choices {
			affix, isText := AsText(choice)
			if !isText {
				return c.WrongType(1, "a tuple of strings")
			}
			if ok && has(text, affix) {
				return value.True
			}
		}
		return value.False
	}
}

func addSplitMethods(methods Library) {
	methods.Add("split(self, sep?, maxsplit?)", func(c *Call) value.Value {
		return value.Of(split(c, c.Str(0), c.StrOr(1, "")))
	})
	methods.Add("rsplit(self, sep?, maxsplit?)", func(c *Call) value.Value {
		parts := split(c, pytext.Reverse(c.Str(0)), pytext.Reverse(c.StrOr(1, "")))
		slices.Reverse(parts)
		for i, part := range parts {
			parts[i] = pytext.Reverse(part)
		}
		return value.Of(parts)
	})
	methods.Add("splitlines(self, keepends?)", func(c *Call) value.Value { return value.Of(pytext.Lines(c.Str(0), c.Bool(1))) })
	methods.Add("partition(self, sep)", func(c *Call) value.Value { return partition(c, strings.Index, len(c.Str(0))) })
	methods.Add("rpartition(self, sep)", func(c *Call) value.Value { return partition(c, strings.LastIndex, 0) })
	methods.Add("strip(self, chars?)", func(c *Call) value.Value { return value.Str(strings.TrimFunc(c.Str(0), c.Stripped(1))) })
	methods.Add("lstrip(self, chars?)", func(c *Call) value.Value { return value.Str(strings.TrimLeftFunc(c.Str(0), c.Stripped(1))) })
	methods.Add("rstrip(self, chars?)", func(c *Call) value.Value { return value.Str(strings.TrimRightFunc(c.Str(0), c.Stripped(1))) })
}

// Stripped returns the class of characters that argument i lists, or else white space.
func (c *Call) Stripped(i int) func(rune) bool {
	if !c.Given(i) {
		return pytext.IsSpace
	}
	characters := c.Str(i)
	return func(r rune) bool { return strings.ContainsRune(characters, r) }
}

func split(c *Call, text, separator string) []string {
	limit := min(c.IntOr(2, -1), len(text))
	switch {
	case !c.Given(1):
		return pytext.Fields(text, limit)
	case separator == "":
		c.Fail("empty separator")
		return nil
	case limit < 0:
		return strings.Split(text, separator)
	}
	return strings.SplitN(text, separator, limit+1)
}

func partition(c *Call, index func(text, part string) int, cutIfAbsent int) value.Value {
	text, separator := c.Str(0), c.Str(1)
	if separator == "" {
		return c.Fail("empty separator")
	}
	at := index(text, separator)
	if at < 0 {
		at, separator = cutIfAbsent, ""
	}
	return value.Tuple{value.Str(text[:at]), value.Str(separator), value.Str(text[at+len(separator):])}
}

func addPaddingMethods(methods Library) {
	fill := func(c *Call) string {
		character := c.StrOr(2, " ")
		if pytext.Len(character) != 1 {
			c.Fail("the fill character must be exactly one character long")
			return " "
		}
		return character
	}
	padding := func(c *Call, fill string) string {
		return strings.Repeat(fill, max(0, max(0, c.Size(1, 0))-pytext.Len(c.Str(0))))
	}
	methods.Add("ljust(self, width, fillchar?)", func(c *Call) value.Value { return value.Str(c.Str(0) + padding(c, fill(c))) })
	methods.Add("rjust(self, width, fillchar?)", func(c *Call) value.Value { return value.Str(padding(c, fill(c)) + c.Str(0)) })
	methods.Add("center(self, width, fillchar?)", func(c *Call) value.Value {
		return value.Str(pytext.Center(c.Str(0), max(0, c.Size(1, 0)), fill(c)))
	})
	methods.Add("zfill(self, width)", func(c *Call) value.Value {
		text, sign := c.Str(0), 0
		if strings.IndexAny(text, "+-") == 0 {
			sign = 1
		}
		return value.Str(text[:sign] + padding(c, "0") + text[sign:])
	})
	methods.Add("expandtabs(self, tabsize?)", strExpandTabs)
}

func strExpandTabs(c *Call) value.Value {
	text, size := c.Str(0), c.Size(1, 8)
	if !c.Check(c.CheckText(max(size, 0) * strings.Count(text, "\t"))) {
		return nil
	}
	return value.Str(pytext.ExpandTabs(text, size))
}

func strJoin(c *Call) value.Value {
	items := c.Items(1)
	parts := make([]string, len(items))
	for i, item := range items {
		var isText bool
		if IsMarkup(c.Raw(0)) {
			parts[i] = string(Escape(item))
		} else if parts[i], isText = AsText(item); !isText {
			c.Check(defined(item))
			return c.Fail("sequence item %d: expected str instance, %s found", i, item.TypeName())
		}
	}
	return TextLike(c.Raw(0), c.Join(parts, c.Str(0)))
}

func strFormat(c *Call, positional []value.Value, named *value.Dict) value.Value {
	braces := pytext.Braces{Positional: positional, Named: named}
	braces.Member = func(owner, key value.Value, isAttribute bool) (value.Value, error) {
		if isAttribute {
			return NewAttribute(value.String(key)).Get(c.State, owner)
		}
		return Item(c.State, owner, key)
	}
	if IsMarkup(c.Raw(0)) {
		braces.Escape = func(field value.Value, text string) string { return string(Escape(TextLike(field, text))) }
	}
	text, err := braces.Format(c.Str(0))
	c.Check(err)
	return c.Result(TextLike(c.Raw(0), text), c.CheckText(len(text)))
}

func strMakeTrans(c *Call) value.Value {
	table := value.NewDict()
	if !c.Given(2) {
		for key, replacement := range c.Dict(1).All() {
			if text, ok := AsText(key); ok && pytext.Len(text) == 1 {
				key = value.Int([]rune(text)[0])
			}
			table.Put(key, replacement)
		}
		return table
	}
	from, to := []rune(c.Str(1)), []rune(c.Str(2))
	if len(from) != len(to) {
		return c.Fail("the first two maketrans arguments must have equal length")
	}
	for i := range from {
		table.Put(value.Int(from[i]), value.Int(to[i]))
	}
	for _, removed := range c.StrOr(3, "") {
		table.Put(value.Int(removed), value.None)
	}
	return table
}

func strTranslate(c *Call) value.Value {
	var parts []string
	table := c.Dict(1)
	for _, r := range c.Str(0) {
		replacement, listed := table.Lookup(value.Int(r))
		if code, isCode := value.AsInt(replacement); isCode {
			r, listed = rune(code), false
		}
		if listed {
			parts = append(parts, value.Text(replacement))
		} else {
			parts = append(parts, string(r))
		}
	}
	return value.Str(c.Join(parts, ""))
}
