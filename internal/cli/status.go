package cli

import (
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"
)

// Terminal codes. A status line is drawn without wrapping, so that one erase removes it.
const (
	eraseLine = "\r\x1b[K"
	wrapOff   = "\x1b[?7l"
	wrapOn    = "\x1b[?7h"
)

// StatusLine is a line of progress that is redrawn in place. It shows nothing unless a person is watching.
type StatusLine struct {
	terminal io.Writer // nil if there is none
	drawn    bool
}

func newStatusLine(in Invocation) *StatusLine {
	if !canRedraw(in.Stdout) || !canRedraw(in.Stderr) {
		return &StatusLine{}
	}
	return &StatusLine{terminal: in.Stderr}
}

func canRedraw(out io.Writer) bool { return isTerminal(out) && os.Getenv("TERM") != "dumb" }

// Show replaces the line.
func (s *StatusLine) Show(format string, args ...any) {
	if s.terminal == nil {
		return
	}
	printable := strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, fmt.Sprintf(format, args...))
	fmt.Fprint(s.terminal, eraseLine, wrapOff, printable, wrapOn)
	s.drawn = true
}

// Note prints a line that stays.
func (s *StatusLine) Note(format string, args ...any) {
	s.Show(format, args...)
	if s.drawn {
		fmt.Fprintln(s.terminal)
		s.drawn = false
	}
}

// Clear removes the line.
func (s *StatusLine) Clear() {
	if s.drawn {
		fmt.Fprint(s.terminal, eraseLine)
		s.drawn = false
	}
}

// OverStatus returns a writer of whole lines that take the place of a status line.
func OverStatus(out io.Writer) io.Writer {
	if !canRedraw(out) {
		return out
	}
	return erasingWriter{out}
}

type erasingWriter struct{ io.Writer }

func (w erasingWriter) Write(line []byte) (int, error) {
	fmt.Fprint(w.Writer, eraseLine)
	return w.Writer.Write(line)
}
