package yaml

import (
	"encoding/base64"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/brine-cm/brine/internal/value"
)

// represent gives the tag and the text of a scalar.
func represent(v value.Value) (tag, text string) {
	switch v := value.OrNone(value.Unwrap(v)).(type) {
	case value.NoneType:
		return "!!null", "null"
	case value.Bool:
		return "!!bool", strings.ToLower(value.String(v))
	case value.Int, *value.BigInt:
		return "!!int", value.String(v)
	case value.Float:
		return "!!float", floatText(float64(v))
	case value.Bytes:
		return "!!binary", base64Lines(string(v))
	case value.Str:
		if !utf8.ValidString(string(v)) {
			return "!!binary", base64Lines(string(v))
		}
		return "!!str", string(v)
	default:
		if name := v.TypeName(); name == "datetime" || name == "date" {
			return "!!timestamp", value.String(v)
		}
		return "!!null", "NULL"
	}
}

func floatText(f float64) string {
	text := value.FormatFloat(f)
	switch {
	case math.IsNaN(f):
		return ".nan"
	case math.IsInf(f, 0):
		return strings.Replace(text, "inf", ".inf", 1)
	case !strings.Contains(text, "."):
		return strings.Replace(text, "e", ".0e", 1) // YAML 1.1 reads 1e+20 as text
	}
	return text
}

func base64Lines(data string) string {
	const bytesPerLine = 57
	var text []byte
	for chunk := range slices.Chunk([]byte(data), bytesPerLine) {
		text = append(base64.StdEncoding.AppendEncode(text, chunk), '\n')
	}
	return string(text)
}

var timestampPattern = sync.OnceValue(func() *regexp.Regexp {
	const clock = `\d\d?:\d\d:\d\d(\.\d*)?([ \t]*(Z|[-+]\d\d?(:\d\d)?))?`
	return regexp.MustCompile(`^\d{4}-(\d\d-\d\d|\d\d?-\d\d?([Tt]|[ \t]+)` + clock + `)$`)
})

// readsAsText reports whether any reader of YAML 1.1 takes text, unquoted, for a string.
func readsAsText(text string) bool {
	mayBeDate := len(text) >= len("2006-01-02") && text[4] == '-' && isDigit(text[0])
	return implicitTag(text) == "!!str" && (!mayBeDate || !timestampPattern().MatchString(text))
}

func isBreak(r rune) bool { return r == '\n' || r == '\r' || r == 0x85 || r == 0x2028 || r == 0x2029 }

func hasBreak(text string) bool { return strings.ContainsFunc(text, isBreak) }

// needsEscape reports whether r can be written only in double quotes.
func needsEscape(r rune, asciiOnly bool) bool {
	if r < utf8.RuneSelf {
		return r < ' ' && r != '\n' || r == 0x7F
	}
	return asciiOnly || r < 0xA0 || r == 0xFEFF || r > 0xFFFD
}

// shape is what limits the styles in which a text can be written.
type shape struct {
	escapes          bool
	multiline        bool
	spaceBeforeBreak bool
	spaceAfterBreak  bool
}

func shapeOf(text string, asciiOnly bool) shape {
	var s shape
	var previous rune
	for _, r := range text {
		s.escapes = s.escapes || needsEscape(r, asciiOnly)
		s.multiline = s.multiline || isBreak(r)
		s.spaceBeforeBreak = s.spaceBeforeBreak || previous == ' ' && isBreak(r)
		s.spaceAfterBreak = s.spaceAfterBreak || r == ' ' && isBreak(previous)
		previous = r
	}
	return s
}

// looksLikeSyntax reports whether one line of printable text needs quotes.
func looksLikeSyntax(text string, inFlow bool) bool {
	if text == "" || inFlow && strings.ContainsAny(text, ",?[]{}:") {
		return true
	}
	first, last := text[0], text[len(text)-1]
	standsAlone := len(text) == 1 || text[1] == ' '
	return strings.IndexByte(" #,[]{}&*!|>'\"%@`", first) >= 0 || (first == '-' || first == '?') && standsAlone ||
		last == ' ' || last == ':' || strings.Contains(text, ": ") || strings.Contains(text, " #") ||
		strings.HasPrefix(text, "---") || strings.HasPrefix(text, "...")
}
