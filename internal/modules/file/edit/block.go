package edit

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Block sets what lies between two marker lines.
type Block struct {
	Start, End string
	Content    string
	Newline    bool // Put a newline between Content and End.

	// Where the block goes if the text lacks it. At most one may be set.
	Append, Prepend         bool
	BeforeMatch, AfterMatch string
}

// Apply returns the edited text.
func (b Block) Apply(text string) (string, error) {
	places := []bool{b.Append, b.Prepend, b.BeforeMatch != "", b.AfterMatch != ""}
	if first := slices.Index(places, true); first >= 0 && slices.Contains(places[first+1:], true) {
		return "", errors.New("only one of append_if_not_found, prepend_if_not_found, insert_before_match and insert_after_match is permitted")
	}
	content := strings.ReplaceAll(b.Content, "\r\n", "\n")
	if b.Newline {
		content += "\n"
	}
	var out strings.Builder
	inside, found := false, false
	for line := range strings.Lines(text) {
		if !inside {
			out.WriteString(line)
			inside = strings.Contains(line, b.Start)
			continue
		}
		// The end marker may be a part of the start marker.
		restart := b.Start != b.End && strings.Contains(line, b.Start) && !strings.Contains(b.End, b.Start)
		if at := strings.Index(line, b.End); at >= 0 && !restart {
			out.WriteString(content + Terminate(line[at:]))
			inside, found = false, true
		} else if restart {
			return "", fmt.Errorf("marker_start (%s) occurs again before marker_end", b.Start)
		}
	}
	switch {
	case inside:
		return "", fmt.Errorf("unterminated marked block: the file ends before marker_end (%s)", b.End)
	case found:
		return out.String(), nil
	}
	return b.insert(text, b.Start+"\n"+content+Terminate(b.End))
}

func (b Block) insert(text, block string) (string, error) {
	switch {
	case b.Prepend:
		return block + text, nil
	case b.Append:
		return Terminate(text) + block, nil
	}
	notFound := fmt.Errorf("cannot edit marked block: the markers were not found in the file (%s)", b.Start)
	pattern := b.BeforeMatch + b.AfterMatch
	if pattern == "" {
		return "", notFound
	}
	re, err := compile(pattern, 0)
	if err != nil {
		return "", err
	}
	offset := 0
	for line := range strings.Lines(text) {
		matches, err := re.MatchString(line)
		if err != nil {
			return "", err
		}
		if !matches || b.AfterMatch != "" {
			offset += len(line)
		}
		if matches {
			return Terminate(text[:offset]) + block + text[offset:], nil
		}
	}
	return "", fmt.Errorf("%w, and no line matches %s", notFound, pattern)
}
