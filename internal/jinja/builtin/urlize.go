package builtin

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/brine-cm/brine/internal/jinja/object"
	"github.com/brine-cm/brine/internal/jinja/pytext"
	"github.com/brine-cm/brine/internal/value"
)

var webAddress = sync.OnceValue(func() *regexp.Regexp {
	const (
		label    = `[\pL\pN_%-]`
		named    = `(https?://|www\.)(` + label + `+\.)*([a-z]{2,63}|xn--[\pL\pN_%]{2,59})`
		bare     = `(` + label + `{2,63}\.)+(com|net|int|edu|gov|org|info|mil)`
		numbered = `https?://(\d{1,3}(\.\d{1,3}){3}|\[([\da-f]{0,4}:){2}([\da-f]{0,4}:?){1,6}\])`
	)
	return regexp.MustCompile(`(?i)^(` + named + `|` + bare + `|` + numbered + `)(:\d{1,5})?([/?#].*)?$`)
})

var mailAddress = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^.+@[\pL\pN_][\pL\pN_.-]*\.[\pL\pN_]+$`)
})

// linker turns the addresses in a text into links.
type linker struct {
	attributes string
	maxShown   int // characters of an address; negative for all
	schemes    []string
}

func urlize(c *object.Call) value.Value {
	relations := append(strings.Fields(c.StrOr(4, "")), "noopener")
	if c.Bool(2) {
		relations = append(relations, "nofollow")
	}
	slices.Sort(relations)
	l := linker{maxShown: c.IntOr(1, -1), schemes: value.Strings(c.Value(5))}
	l.attributes = ` rel="` + pytext.EscapeHTML(strings.Join(slices.Compact(relations), " ")) + `"`
	if c.Bool(3) {
		l.attributes += ` target="` + string(object.Escape(c.Raw(3))) + `"`
	}
	var out strings.Builder
	for text := string(object.Escape(c.Value(0))); text != ""; {
		afterWord := strings.TrimLeftFunc(text, func(r rune) bool { return !pytext.IsSpace(r) })
		next := strings.TrimLeftFunc(afterWord, pytext.IsSpace)
		before, core, after := splitPunctuation(text[:len(text)-len(afterWord)])
		out.WriteString(before + l.link(core) + after + afterWord[:len(afterWord)-len(next)])
		text = next
	}
	return htmlResult(c, out.String())
}

// splitPunctuation takes brackets and stops off both ends of a word, except
// for brackets that close what the word itself opened.
func splitPunctuation(word string) (before, core, after string) {
	trimAll := func(text string, trim func(string, string) string, marks ...string) string {
		for length := -1; length != len(text); {
			length = len(text)
			for _, mark := range marks {
				text = trim(text, mark)
			}
		}
		return text
	}
	rest := trimAll(word, strings.TrimPrefix, "(", "<", "&lt;")
	end := len(trimAll(rest, strings.TrimSuffix, ")", ">", ".", ",", "&gt;"))
	for _, pair := range [][2]string{{"(", ")"}, {"<", ">"}, {"&lt;", "&gt;"}} {
		opened := strings.Count(rest[:end], pair[0])
		if opened <= strings.Count(rest[:end], pair[1]) {
			continue
		}
		for range min(opened, strings.Count(rest[end:], pair[1])) {
			end += strings.Index(rest[end:], pair[1]) + len(pair[1])
		}
	}
	return word[:len(word)-len(rest)], rest[:end], rest[end:]
}

func (l linker) link(word string) string {
	anchor := func(target, attributes, text string) string {
		return `<a href="` + target + `"` + attributes + `>` + text + `</a>`
	}
	mailbox, isMailto := strings.CutPrefix(word, "mailto:")
	switch {
	case webAddress().MatchString(word):
		target := word
		if !strings.HasPrefix(word, "http://") && !strings.HasPrefix(word, "https://") {
			target = "https://" + word
		}
		if l.maxShown >= 0 && utf8.RuneCountInString(word) > l.maxShown {
			word = word[:pytext.Offset(word, l.maxShown)] + "..."
		}
		return anchor(target, l.attributes, word)
	case mailAddress().MatchString(mailbox) && (isMailto || !strings.HasPrefix(word, "www.") && word[0] != '@' && !strings.Contains(word, ":")):
		return anchor("mailto:"+mailbox, "", mailbox)
	case slices.ContainsFunc(l.schemes, func(scheme string) bool { return word != scheme && strings.HasPrefix(word, scheme) }):
		return anchor(word, l.attributes, word)
	}
	return word
}
