package edit

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/pyre"
)

// Line inserts, replaces or deletes one line. Match, Before and After each
// select lines by a regular expression, or by plain text that they contain.
type Line struct {
	Mode     string // ensure, insert, replace or delete
	Content  string
	Match    string
	Location string // start or end, for insert
	Before   string
	After    string
	Indent   bool // Take the indentation of the neighbouring line.
}

// Lines returns the lines of the edited text. New content is one of them, whatever it holds.
func (l Line) Lines(text string) ([]string, error) {
	lines := wholeLines(text)
	var err error
	switch l.Mode {
	case "delete", "replace":
		lines, err = l.changeMatch(lines)
	case "insert", "ensure":
		lines, err = l.add(lines)
	default:
		err = fmt.Errorf("unknown mode %q: use ensure, insert, replace or delete", l.Mode)
	}
	if err != nil {
		return nil, err
	}
	for i, line := range lines {
		if i < len(lines)-1 || strings.HasSuffix(text, "\n") {
			if !strings.HasSuffix(line, "\n") {
				lines[i] = strings.TrimRight(line, " \t\r") + "\n"
			}
		}
	}
	return lines, nil
}

func (l Line) changeMatch(lines []string) ([]string, error) {
	if l.Match == "" && l.Before == "" && l.After == "" {
		l.Match = l.Content
	}
	found, err := selectLines(lines, l.Match)
	if len(found) == 0 {
		return lines, err
	}
	first := lines[found[0]]
	if l.Mode == "delete" {
		return slices.DeleteFunc(lines, func(line string) bool { return line == first }), nil
	}
	lines[found[0]] = l.indentedLike(first)
	return lines, nil
}

func (l Line) add(lines []string) ([]string, error) {
	if l.Mode == "insert" && l.Location != "" {
		return l.addAtLocation(lines)
	}
	after, afterErr := onlyLine(lines, "after", l.After)
	before, beforeErr := onlyLine(lines, "before", l.Before)
	if err := errors.Join(afterErr, beforeErr); err != nil {
		return nil, err
	}
	switch {
	case after >= 0 && before >= 0 && l.Mode == "ensure":
		return l.ensureBetween(lines, after, before)
	case before >= 0 && l.ends(lines[:before]), before < 0 && after >= 0 && l.begins(lines[after+1:]):
		return lines, nil
	case before >= 0 && l.Mode == "ensure":
		// A first line has no line above it to take the indentation from.
		above := ""
		if before > 0 {
			above = lines[before-1]
		}
		return slices.Insert(lines, before, l.indentedLike(above)), nil
	case before >= 0:
		return slices.Insert(lines, before, l.indentedLike(lines[before])), nil
	case after >= 0:
		return slices.Insert(lines, after+1, l.indentedLike(lines[after])), nil
	case l.Before == "" && l.After == "":
		return nil, fmt.Errorf("mode %s needs before or after (or, for insert, location) to tell where the line goes", l.Mode)
	}
	return nil, fmt.Errorf("no line matches before or after (%s)", strings.TrimSpace(l.Before+" "+l.After))
}

func (l Line) addAtLocation(lines []string) ([]string, error) {
	switch {
	case l.Location != "start" && l.Location != "end":
		return nil, fmt.Errorf("unknown location %q: use start or end", l.Location)
	case l.Location == "start" && l.begins(lines), l.Location == "end" && l.ends(lines):
		return lines, nil
	case l.Location == "start":
		return slices.Insert(lines, 0, strings.TrimRight(l.Content, " \t\r\n")+"\n"), nil
	}
	return append(lines, l.indentedLike("")), nil
}

func (l Line) ensureBetween(lines []string, after, before int) ([]string, error) {
	switch before - after {
	case 1:
		return slices.Insert(lines, before, l.indentedLike(lines[after])), nil
	case 2:
		lines[after+1] = l.indentedLike(lines[after])
		return lines, nil
	}
	for i := after + 1; i < before; i++ {
		if l.begins(lines[i:before]) {
			return lines, nil
		}
	}
	return nil, errors.New(`found more than one line between the boundaries "after" and "before"`)
}

// content returns the lines of the content: at least one.
func (l Line) content() []string { return strings.Split(strings.TrimSuffix(l.Content, "\n"), "\n") }

func (l Line) begins(lines []string) bool { return l.equals(lines[:min(len(lines), len(l.content()))]) }

func (l Line) ends(lines []string) bool { return l.equals(lines[max(0, len(lines)-len(l.content())):]) }

// equals reports whether lines are the content, apart from the indentation that it was given.
func (l Line) equals(lines []string) bool {
	trim := func(line string) string {
		if l.Indent {
			return strings.TrimSpace(line)
		}
		return strings.TrimRight(line, " \t\r\n")
	}
	return slices.EqualFunc(lines, l.content(), func(have, want string) bool { return trim(have) == trim(want) })
}

func (l Line) indentedLike(model string) string {
	if !l.Indent {
		return l.Content
	}
	return model[:len(model)-len(strings.TrimLeft(model, " \t"))] + strings.TrimLeft(l.Content, " \t\r\n")
}

// onlyLine returns the index of the one line that pattern selects, or -1.
func onlyLine(lines []string, argument, pattern string) (int, error) {
	found, err := selectLines(lines, pattern)
	switch {
	case len(found) > 1:
		return -1, fmt.Errorf("%s (%s) matches %d lines, and must match only one", argument, pattern, len(found))
	case len(found) == 1:
		return found[0], nil
	}
	return -1, err
}

func selectLines(lines []string, pattern string) ([]int, error) {
	if pattern == "" {
		return nil, nil
	}
	re, compileErr := compile(pattern, pyre.DotAll)
	var found []int
	for i, line := range lines {
		matches := strings.Contains(line, pattern)
		if !matches && re != nil {
			var err error
			if matches, err = re.MatchString(line); err != nil {
				return nil, err
			}
		}
		if matches {
			found = append(found, i)
		}
	}
	if len(found) == 0 {
		return nil, compileErr
	}
	return found, nil
}
