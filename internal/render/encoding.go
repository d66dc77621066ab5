package render

import (
	"strings"
	"unicode/utf8"

	"github.com/brine-cm/brine/internal/charset"
	"github.com/brine-cm/brine/internal/diag"
)

const byteOrderMark = "\uFEFF"

// isOpaque reports whether text is not UTF-8 and is not meant as a template
// either: a picture among the templates of a folder, say.
func isOpaque(text string) bool {
	if charset.DetectWide(text) != "" {
		text = strings.ReplaceAll(text, "\x00", "")
	} else if utf8.ValidString(text) {
		return false
	}
	return strings.Contains(text, "\x00") || !strings.Contains(text, "{{") && !strings.Contains(text, "{%")
}

// decode checks that a template is UTF-8, and returns it without a byte order mark.
func decode(name, text string) (string, error) {
	const hint = "save the file as UTF-8"
	if wide := charset.DetectWide(text); wide != "" {
		return "", diag.Errorf(diag.Span{Source: &diag.Source{Name: name}}, "the file's encoding is %s, not UTF-8", wide).WithHint(hint)
	}
	if utf8.ValidString(text) {
		return strings.TrimPrefix(text, byteOrderMark), nil
	}
	at := 0
	for {
		r, size := utf8.DecodeRuneInString(text[at:])
		if r == utf8.RuneError && size == 1 {
			break
		}
		at += size
	}
	source := &diag.Source{Name: name, Text: strings.ToValidUTF8(text, string(utf8.RuneError))}
	return "", diag.Errorf(source.SpanAt(at, 1), "the file's encoding is not UTF-8: byte 0x%02x may be Latin-1 or Windows-1252", text[at]).
		WithHint(hint)
}
