package render

import (
	"strings"
	"unicode/utf8"

	"github.com/brine-cm/brine/internal/diag"
)

const byteOrderMark = "\uFEFF"

func isUTF16(text string) bool {
	return strings.HasPrefix(text, "\xff\xfe") || strings.HasPrefix(text, "\xfe\xff")
}

// isOpaque reports whether text is not UTF-8 and is not meant as a template
// either: a picture among the templates of a folder, say.
func isOpaque(text string) bool {
	if utf8.ValidString(text) {
		return false
	}
	if isUTF16(text) {
		text = strings.ReplaceAll(text, "\x00", "")
	}
	return strings.Contains(text, "\x00") || !strings.Contains(text, "{{") && !strings.Contains(text, "{%")
}

// decode checks that a template is UTF-8, and returns it without a byte order mark.
func decode(name, text string) (string, error) {
	const hint = "save the file as UTF-8"
	source := &diag.Source{Name: name, Text: text}
	if utf8.ValidString(text) {
		return strings.TrimPrefix(text, byteOrderMark), nil
	}
	if isUTF16(text) {
		return "", diag.Errorf(diag.Span{Source: source}, "the file's encoding is UTF-16, not UTF-8").WithHint(hint)
	}
	at := 0
	for {
		r, size := utf8.DecodeRuneInString(text[at:])
		if r == utf8.RuneError && size == 1 {
			break
		}
		at += size
	}
	source.Text = strings.ToValidUTF8(text, string(utf8.RuneError))
	return "", diag.Errorf(source.SpanAt(at, 1), "the file's encoding is not UTF-8: byte 0x%02x may be Latin-1 or Windows-1252", text[at]).
		WithHint(hint)
}
