// Package sysfile reads and edits the line-based files that configure a system,
// such as /etc/hosts. An edit replaces the file at once, and keeps every line
// that it does not touch, the line endings, the owner and the mode.
package sysfile

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/modules/file/edit"
	"github.com/brine-cm/brine/internal/modules/tool"
)

// File is a file's lines, without their endings. Change Lines, then call [File.Save].
type File struct {
	Path   string
	Lines  []string
	Exists bool

	document edit.Document
}

// Read reads a file. A missing one has no lines.
func Read(h *host.Reader, path string) (*File, error) {
	text, err := h.ReadString(path)
	file := Parse(path, text)
	file.Exists = err == nil
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return file, err
}

// Parse is [Read] for text that has been read.
func Parse(path, text string) *File {
	document := edit.Parse(text)
	return &File{Path: path, Lines: tool.Lines(document.Text), Exists: true, document: document}
}

// Changed reports whether Lines differ from what was read.
func (f *File) Changed() bool { return !slices.Equal(f.Lines, tool.Lines(f.document.Text)) }

// Text returns what the file should hold.
func (f *File) Text() string {
	if len(f.Lines) == 0 {
		return ""
	}
	return f.document.With(strings.Join(f.Lines, "\n") + "\n").Bytes()
}

// Save writes the file if it has changed.
func (f *File) Save(w *host.Writer) error {
	if !f.Changed() {
		return nil
	}
	return w.WriteText(f.Path, f.Text(), host.Attributes{})
}

// SaveWithFolder is [File.Save] for a file whose folder may be missing.
func (f *File) SaveWithFolder(w *host.Writer) error {
	if err := w.MkdirAll(filepath.Dir(f.Path), host.Attributes{}); err != nil {
		return err
	}
	return f.Save(w)
}

// Commit is [File.Save] as the step of a [tool.OneStep].
func (f *File) Commit(_ context.Context, w *host.Writer) error { return f.Save(w) }

// Set puts line in the place of the first that matches, and drops the others. If none matches it goes last.
func (f *File) Set(line string, matches func(string) bool) {
	at := slices.IndexFunc(f.Lines, matches)
	if at < 0 {
		at = len(f.Lines)
	}
	f.Lines = slices.Insert(slices.DeleteFunc(f.Lines, matches), at, line)
}

// Remove drops the lines that match.
func (f *File) Remove(matches func(string) bool) { f.Lines = slices.DeleteFunc(f.Lines, matches) }

// Variable returns the value of the last line of the form NAME=value, without its quotes.
func (f *File) Variable(name string) (text string, found bool) {
	for _, line := range f.Lines {
		if rest, sets := strings.CutPrefix(strings.TrimSpace(line), name+"="); sets {
			text, found = Unquote(rest), true
		}
	}
	return text, found
}

// SetVariable sets the line NAME=text. The text must be quoted as the file needs it.
func (f *File) SetVariable(name, text string) {
	f.Set(name+"="+text, func(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), name+"=") })
}

// Unquote removes one pair of quotes from around text.
func Unquote(text string) string {
	if len(text) > 1 && text[0] == text[len(text)-1] && (text[0] == '"' || text[0] == '\'') {
		return text[1 : len(text)-1]
	}
	return text
}

// ReadRows is [tool.Rows] of a file that must exist.
func ReadRows(h *host.Reader, path string) ([][]string, error) {
	text, err := h.ReadString(path)
	return tool.Rows(text), err
}

// Words returns the words of a line that come before its comment.
func Words(line string) []string {
	line, _, _ = strings.Cut(line, "#")
	return strings.Fields(line)
}

// Unescape reads a field of fstab or of the kernel's mount tables.
func Unescape(field string) string {
	if !strings.Contains(field, `\`) {
		return field
	}
	return strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`).Replace(field)
}

// OneLine refuses a value that would add lines of its own to a file. The error leaves the value out.
func OneLine(what string, texts ...string) error {
	if slices.ContainsFunc(texts, func(text string) bool { return strings.ContainsAny(text, "\r\n\x00") }) {
		return errors.New(what + " cannot hold a line break")
	}
	return nil
}
