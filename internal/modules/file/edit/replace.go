package edit

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/pyre"
)

// Replace substitutes the matches of a pattern.
type Replace struct {
	Pattern  string
	Flags    pyre.Flags
	With     string // A template, in which \1 stands for a group.
	Literal  bool   // With is plain text.
	Count    int    // The most matches to replace; 0 is all.
	Append   bool   // Add Fallback at the end if nothing matches.
	Prepend  bool   // Add Fallback at the start if nothing matches.
	Fallback string // If empty, With.
}

// ConcernsLineEndings reports whether the edit speaks of carriage returns.
func (r Replace) ConcernsLineEndings() bool {
	both := r.Pattern + r.With + r.Fallback
	return strings.Contains(both, "\r") || strings.Contains(both, `\r`) || strings.Contains(strings.ToLower(both), `\x0d`)
}

// Lines returns the lines of the edited text. A fallback is one of them, whatever it holds.
func (r Replace) Lines(text string) ([]string, error) {
	if r.Append && r.Prepend {
		return nil, errors.New("only one of append_if_not_found and prepend_if_not_found is permitted")
	}
	re, err := compile(r.Pattern, r.Flags|pyre.Bytes)
	if err != nil {
		return nil, err
	}
	template := r.With
	if r.Literal {
		template = strings.ReplaceAll(template, `\`, `\\`)
	}
	edited, replaced, err := re.Sub(text, template, r.Count)
	if err != nil || replaced > 0 || !r.Append && !r.Prepend {
		return wholeLines(edited), err
	}
	fallback := cmp.Or(r.Fallback, r.With)
	switch {
	case holdsLines(text, fallback, r.Flags&pyre.IgnoreCase != 0):
		return wholeLines(text), nil
	case r.Prepend:
		return slices.Insert(wholeLines(text), 0, fallback+"\n"), nil
	}
	return append(wholeLines(Terminate(text)), fallback+"\n"), nil
}

// holdsLines reports whether text has lines, from the start of one to the end of one.
func holdsLines(text, lines string, ignoreCase bool) bool {
	if ignoreCase {
		text, lines = strings.ToLower(text), strings.ToLower(lines)
	}
	text = "\n" + text + "\n"
	return strings.Contains(text, "\n"+lines+"\n") || strings.Contains(text, "\n"+lines+"\r\n")
}

// Search reports whether a pattern occurs in text, which it takes as bytes.
func Search(text, pattern string, flags pyre.Flags) (bool, error) {
	re, err := compile(pattern, flags|pyre.Bytes)
	if err != nil {
		return false, err
	}
	return re.MatchString(text)
}

// PatternError is a regular expression that does not compile.
type PatternError struct {
	Pattern string
	Err     error
}

// Error names the pattern and its fault.
func (e *PatternError) Error() string {
	return "the regular expression '" + e.Pattern + "' is not valid: " + e.Err.Error()
}

func compile(pattern string, flags pyre.Flags) (*pyre.Regexp, error) {
	re, err := pyre.Compile(pattern, flags)
	if err != nil {
		return nil, &PatternError{pattern, err}
	}
	return re, nil
}
