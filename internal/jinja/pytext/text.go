// Package pytext does to text what Python does: "%" and str.format, case
// mapping, splitting, strftime, textwrap and pprint.
package pytext

import (
	"encoding/binary"
	"strings"
	"unicode"
	"unicode/utf8"
)

// IsSpace is Python's idea of white space, which adds four separators to Unicode's.
func IsSpace(r rune) bool { return unicode.IsSpace(r) || r >= 0x1c && r <= 0x1f }

// IsWord reports whether r belongs to the class \w of a regular expression.
func IsWord(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsNumber(r) }

// IsASCII reports whether each byte of text is a character.
func IsASCII(text string) bool {
	var seen uint64
	for ; len(text) >= 8; text = text[8:] {
		seen |= binary.LittleEndian.Uint64([]byte(text[:8]))
	}
	for i := range len(text) {
		seen |= uint64(text[i])
	}
	return seen&0x8080808080808080 == 0
}

// Len returns the number of characters in text.
func Len(text string) int {
	if IsASCII(text) {
		return len(text)
	}
	return utf8.RuneCountInString(text)
}

// Offset returns where character n of text starts, or len(text) if there is none.
func Offset(text string, n int) int {
	for offset := range text {
		if n <= 0 {
			return offset
		}
		n--
	}
	return len(text)
}

// Center is str.center.
func Center(text string, width int, fill string) string {
	missing := width - utf8.RuneCountInString(text)
	if missing <= 0 {
		return text
	}
	left := missing/2 + missing&width&1
	return strings.Repeat(fill, left) + text + strings.Repeat(fill, missing-left)
}

func isLineBreak(r rune) bool {
	return r >= '\n' && r <= '\r' || r >= 0x1c && r <= 0x1e || r == 0x85 || r == 0x2028 || r == 0x2029
}

// Lines is str.splitlines.
func Lines(text string, keepEnds bool) []string {
	var lines []string
	for text != "" {
		end := strings.IndexFunc(text, isLineBreak)
		if end < 0 {
			return append(lines, text)
		}
		_, size := utf8.DecodeRuneInString(text[end:])
		if strings.HasPrefix(text[end:], "\r\n") {
			size = 2
		}
		next := end + size
		if keepEnds {
			end = next
		}
		lines, text = append(lines, text[:end]), text[next:]
	}
	return lines
}

// Fields is str.split without a separator. A negative limit is none.
func Fields(text string, limit int) []string {
	var fields []string
	for {
		if text = strings.TrimLeftFunc(text, IsSpace); text == "" {
			return fields
		}
		end := strings.IndexFunc(text, IsSpace)
		if end < 0 || len(fields) == limit {
			return append(fields, text)
		}
		fields, text = append(fields, text[:end]), text[end:]
	}
}

// Reverse returns the characters of text from last to first.
func Reverse(text string) string {
	reversed := make([]byte, 0, len(text))
	for text != "" {
		_, size := utf8.DecodeLastRuneInString(text)
		reversed = append(reversed, text[len(text)-size:]...)
		text = text[:len(text)-size]
	}
	return string(reversed)
}

// EscapeHTML replaces the five characters that HTML reserves.
func EscapeHTML(text string) string {
	const reserved = `&<>"'`
	if !strings.ContainsAny(text, reserved) {
		return text
	}
	entities := [...]string{"&amp;", "&lt;", "&gt;", "&#34;", "&#39;"}
	var out strings.Builder
	for i := range len(text) {
		if kind := strings.IndexByte(reserved, text[i]); kind >= 0 {
			out.WriteString(entities[kind])
		} else {
			out.WriteByte(text[i])
		}
	}
	return out.String()
}

// ExpandTabs is str.expandtabs.
func ExpandTabs(text string, size int) string {
	var out strings.Builder
	column := 0
	for _, r := range text {
		switch {
		case r == '\n' || r == '\r':
			out.WriteRune(r)
			column = 0
		case r != '\t':
			out.WriteRune(r)
			column++
		case size > 0:
			out.WriteString(strings.Repeat(" ", size-column%size))
			column = 0
		}
	}
	return out.String()
}
