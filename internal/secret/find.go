package secret

import (
	"cmp"
	"encoding/base64"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/brine-cm/brine/internal/pyjson"
	"github.com/brine-cm/brine/internal/value"
)

// shortest is the length under which a secret counts only as a whole word: it is part of too many innocent ones.
const shortest = 4

// finder finds secrets in text, however a template or a message has written them.
type finder struct {
	forms    map[string][]string // of each secret that is not short
	replacer *strings.Replacer
	phrases  []phrase
	short    []string
}

func newFinder(texts []string) *finder {
	f := &finder{forms: map[string][]string{}}
	var all, pairs []string
	for _, text := range texts {
		if len(text) < shortest {
			f.short = append(f.short, text)
			continue
		}
		f.forms[text] = formsOf(text)
		f.phrases = append(f.phrases, phrasesOf(text)...)
		all = append(all, f.forms[text]...)
	}
	// The longest goes first, or one that begins with another would keep its end.
	longestFirst := func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) }
	slices.SortFunc(all, longestFirst)
	slices.SortFunc(f.short, longestFirst)
	for _, form := range slices.Compact(all) {
		pairs = append(pairs, form, Mark)
	}
	f.replacer = strings.NewReplacer(pairs...)
	return f
}

// formsOf returns the usual ways to write a text.
func formsOf(text string) []string {
	forms := []string{
		text, url.QueryEscape(text), strings.ReplaceAll(url.QueryEscape(text), "+", "%20"), base64.StdEncoding.EncodeToString([]byte(text)),
		strings.ReplaceAll(text, "'", "''"), strings.ReplaceAll(text, "'", `'"'"'`),
	}
	asJSON, _ := pyjson.Dump(value.Str(text), pyjson.Options{}) // any text has a form in JSON
	asASCII, _ := pyjson.Dump(value.Str(text), pyjson.Options{ASCII: true})
	forHTML := strings.NewReplacer("<", `\u003c`, ">", `\u003e`, "&", `\u0026`, "'", `\u0027`).Replace(asASCII) // as tojson writes it
	for _, quoted := range []string{asJSON, asASCII, forHTML, value.Repr(value.Str(text))} {
		forms = append(forms, quoted[1:len(quoted)-1])
	}
	for line := range strings.Lines(text) { // a diff or an indent comes between the lines
		forms = append(forms, strings.TrimSpace(line))
	}
	slices.Sort(forms)
	return slices.DeleteFunc(slices.Compact(forms), func(form string) bool { return len(form) < shortest })
}

// phrase is a line of a secret that has spaces or characters that get escaped. It is found by its plain
// parts, so it may be folded, as YAML does at 80 columns, and quoted any number of times.
type phrase struct {
	longestPart string
	pattern     func() *regexp.Regexp
}

// gap is what a run of other characters may become. A folded line of a diff begins with a sign.
const gap = `(?:\n[-+]|\\[xuU][[:xdigit:]]{2,8}?|\\[[:alpha:]0]|&#?\w+;|[\s'"\\<>&]|[^[:ascii:]])+`

func phrasesOf(text string) (phrases []phrase) {
	isEscaped := func(r rune) bool { return r <= ' ' || r >= utf8.RuneSelf || strings.ContainsRune(`'"\<>&`, r) }
	for line := range strings.Lines(text) {
		parts := strings.FieldsFunc(line, isEscaped)
		if len(parts) == 0 || len(parts[0]) == len(strings.TrimSpace(line)) || len(strings.Join(parts, "")) < shortest {
			continue
		}
		if len(parts) == 1 && len(parts[0]) < 2*shortest { // by itself, it may be a common word
			continue
		}
		longest := slices.MaxFunc(parts, func(a, b string) int { return len(a) - len(b) })
		phrases = append(phrases, phrase{longestPart: longest, pattern: sync.OnceValue(func() *regexp.Regexp {
			for i, part := range parts {
				parts[i] = regexp.QuoteMeta(part)
			}
			pattern, _ := regexp.Compile(strings.Join(parts, gap)) // nil for a line of many thousand words
			return pattern
		})})
	}
	return phrases
}

// patternFor returns nil if the text cannot hold the phrase.
func (p phrase) patternFor(text string) *regexp.Regexp {
	if !strings.Contains(text, p.longestPart) {
		return nil
	}
	return p.pattern()
}

// maskLong masks all but the short secrets.
func (f *finder) maskLong(text string) string {
	text = f.replacer.Replace(text)
	for _, p := range f.phrases {
		if pattern := p.patternFor(text); pattern != nil {
			text = pattern.ReplaceAllLiteralString(text, Mark)
		}
	}
	return text
}

func (f *finder) mask(text string) string {
	masked := f.maskLong(text)
	for _, word := range f.short {
		masked = maskWord(masked, word)
	}
	if masked != text && strings.Contains(masked, "@@ -") {
		return maskReplaced(masked)
	}
	return masked
}

// maskWord spares the headings of a diff, and the signs that begin its lines.
func maskWord(text, word string) string {
	if !strings.Contains(text, word) || !strings.ContainsFunc(word, isInWord) {
		return text
	}
	var out strings.Builder
	for line := range strings.Lines(text) {
		if !strings.HasPrefix(line, "@@ -") {
			line = ReplaceWord(line, word, Mark)
		}
		out.WriteString(line)
	}
	return out.String()
}

func isInWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// ReplaceWord replaces a word wherever it is not part of a longer one.
func ReplaceWord(text, word, replacement string) string {
	var out strings.Builder
	done := 0
	for from := 0; word != ""; {
		at := strings.Index(text[from:], word)
		if at < 0 {
			break
		}
		start, end := from+at, from+at+len(word)
		before, _ := utf8.DecodeLastRuneInString(text[:start])
		after, _ := utf8.DecodeRuneInString(text[end:])
		from = start + 1
		if !isInWord(before) && !isInWord(after) {
			out.WriteString(text[done:start] + replacement)
			done, from = end, end
		}
	}
	return out.String() + text[done:]
}

func (f *finder) within(text string) (found []string) {
	for whole, forms := range f.forms {
		if strings.Contains(text, whole) {
			found = append(found, whole)
			continue
		}
		for _, form := range forms {
			if strings.Contains(text, form) {
				found = append(found, form)
			}
		}
	}
	rest := f.replacer.Replace(text)
	for _, p := range f.phrases {
		if pattern := p.patternFor(rest); pattern != nil {
			found = append(found, pattern.FindAllString(rest, -1)...)
		}
	}
	for _, word := range f.short {
		if maskWord(rest, word) != rest {
			found = append(found, word)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}
