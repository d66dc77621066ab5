// Package edit changes parts of a text: the work behind file.replace, file.line
// and their kin. It never touches a file.
//
// An edit sees plain text with Unix line endings. A Document puts back the byte
// order mark, encoding and line endings that the file had.
package edit

import (
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// Document is the text of a file, and the way in which it was saved.
type Document struct {
	Text string

	mark     string            // The byte order mark.
	encoding encoding.Encoding // Nil where the bytes are taken as they are.
	crlf     bool              // Every line ended in CRLF.
}

// Parse reads the bytes of a file.
func Parse(data string) Document {
	document := Document{Text: data}
	for _, form := range []Document{
		{mark: "\xef\xbb\xbf"},
		{mark: "\xff\xfe\x00\x00", encoding: utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)},
		{mark: "\x00\x00\xfe\xff", encoding: utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)},
		{mark: "\xff\xfe", encoding: unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)},
		{mark: "\xfe\xff", encoding: unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)},
	} {
		var marked bool
		if form.Text, marked = strings.CutPrefix(data, form.mark); !marked {
			continue
		}
		if form.encoding != nil {
			form.Text, _ = form.encoding.NewDecoder().String(form.Text)
		}
		if form.Bytes() == data {
			document = form
			break
		}
	}
	if lines := strings.Count(document.Text, "\r\n"); lines > 0 && lines == strings.Count(document.Text, "\n") {
		document.Text = strings.ReplaceAll(document.Text, "\r\n", "\n")
		document.crlf = true
	}
	return document
}

// IsMarked reports whether a byte order mark told the encoding.
func (d Document) IsMarked() bool { return d.mark != "" }

// With returns the document with another text.
func (d Document) With(text string) Document {
	d.Text = text
	return d
}

// Verbatim returns the document with its own line endings in Text, for an edit
// that is about them.
func (d Document) Verbatim() Document {
	d.Text, d.crlf = d.Display(), false
	return d
}

// Display returns the text with its own line endings, as a diff shows it.
func (d Document) Display() string {
	if d.crlf {
		return strings.ReplaceAll(d.Text, "\n", "\r\n")
	}
	return d.Text
}

// Bytes returns what the file holds.
func (d Document) Bytes() string {
	if d.encoding == nil {
		return d.mark + d.Display()
	}
	// These encodings hold every character, so this cannot fail.
	data, _ := d.encoding.NewEncoder().String(d.Display())
	return d.mark + data
}

// IsText guesses from the start of data whether it is text.
func IsText(data string) bool {
	const sampleSize = 512
	sample := data[:min(len(data), sampleSize)]
	if strings.IndexByte(sample, 0) >= 0 {
		return false
	}
	// The sample may end in the middle of a character.
	for cut := 1; len(data) > sampleSize && cut < utf8.UTFMax && !utf8.RuneStart(data[len(sample)]); cut++ {
		sample = sample[:sampleSize-cut]
	}
	if utf8.ValidString(sample) {
		return true
	}
	unprintable := 0
	for _, char := range []byte(sample) {
		if (char < ' ' || char > '~') && strings.IndexByte("\n\r\t\f\b", char) < 0 {
			unprintable++
		}
	}
	return unprintable*10 <= len(sample)*3
}

// Lines splits text at LF, CRLF and CR, and drops the endings.
func Lines(text string) []string {
	var lines []string
	for line := range strings.Lines(text) {
		lines = append(lines, strings.Split(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"), "\r")...)
	}
	return lines
}

// Join ends each line with a newline.
func Join(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return strings.Join(lines, "\n") + "\n"
}

// Terminate gives the last line of text its newline.
func Terminate(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}

// wholeLines splits text and keeps the endings.
func wholeLines(text string) []string { return slices.Collect(strings.Lines(text)) }
