package roster

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/brine-cm/brine/internal/shell"
	"github.com/brine-cm/brine/internal/value"
)

const mostHostsInRange = 100_000

func (inv hostList) readINI(path, text string) error {
	name, kind := "ungrouped", ""
	for i, line := range strings.Split(text, "\n") {
		var err error
		line = strings.TrimSpace(line)
		heading, after, isHeading := strings.Cut(line, "]")
		after = strings.TrimSpace(after)
		switch {
		case line == "" || line[0] == '#' || line[0] == ';':
		case line[0] == '[' && isHeading && (after == "" || after[0] == '#'):
			name, kind, _ = strings.Cut(heading[1:], ":")
			inv.group(name)
		case kind == "children":
			inv.group(name).children = append(inv.group(name).children, strings.Fields(line)[0])
		case kind == "vars":
			key, setting, _ := strings.Cut(line, "=")
			inv.group(name).variables.Set(strings.TrimSpace(key), iniValue(unquote(strings.TrimSpace(setting))))
		case kind == "":
			err = inv.readHostLine(name, line)
		default:
			err = fmt.Errorf("a section cannot be of the kind '%s'", kind)
		}
		if err != nil {
			return fmt.Errorf("%s:%d: %w", path, i+1, err)
		}
	}
	return nil
}

func unquote(text string) string {
	if last := len(text) - 1; last > 0 && text[0] == text[last] && (text[0] == '"' || text[0] == '\'') {
		return text[1:last]
	}
	return text
}

// iniValue takes only what reads back the same, so that a password such as 007 stays whole.
func iniValue(text string) value.Value {
	if n, err := strconv.Atoi(text); err == nil && strconv.Itoa(n) == text {
		return value.Int(n)
	} else if text == "True" || text == "False" {
		return value.Bool(text == "True")
	}
	return value.Str(text)
}

// splitLine leaves out a comment, whose sign is the first that is not within quotes.
func splitLine(line string) ([]string, error) {
	const mostSigns = 100
	parts := strings.SplitN(line, " #", mostSigns)
	for i := 1; i < len(parts); i++ {
		if words, err := shell.Split(strings.Join(parts[:i], " #")); err == nil {
			return words, nil
		}
	}
	return shell.Split(line)
}

func (inv hostList) readHostLine(groupName, line string) error {
	words, err := splitLine(line)
	if err != nil || len(words) == 0 {
		return err
	}
	variables := value.NewDict()
	for i, word := range words[1:] {
		key, setting, ok := strings.Cut(word, "=")
		if !ok {
			return fmt.Errorf("word %d is not of the form key=value", i+2) // it may be part of a password
		}
		variables.Set(key, iniValue(setting))
	}
	return inv.addHosts(groupName, words[0], variables)
}

// addHosts reads a pattern such as web[01:20].example.com:2222.
func (inv hostList) addHosts(groupName, pattern string, variables *value.Dict) error {
	variables = variables.Copy()
	if tail := pattern[strings.LastIndex(pattern, "]")+1:]; strings.Count(tail, ":") == 1 {
		_, port, _ := strings.Cut(tail, ":")
		pattern = strings.TrimSuffix(pattern, ":"+port)
		variables.Set("ansible_port", iniValue(port))
	}
	names, err := expandRanges(pattern)
	for _, name := range names {
		inv.addHost(groupName, name, variables)
	}
	return err
}

func expandRanges(pattern string) (names []string, err error) {
	before, rest, _ := strings.Cut(pattern, "[")
	bounds, after, hasRange := strings.Cut(rest, "]")
	if !hasRange {
		return []string{pattern}, nil
	}
	items, err := rangeItems(bounds)
	if err != nil {
		return nil, err
	}
	endings, err := expandRanges(after)
	if len(items)*len(endings) > mostHostsInRange {
		return nil, fmt.Errorf("%s names more than the limit of %d hosts", pattern, mostHostsInRange)
	}
	for _, item := range items {
		for _, ending := range endings {
			names = append(names, before+item+ending)
		}
	}
	return names, err
}

// rangeItems reads FIRST:LAST or FIRST:LAST:STEP, of numbers or letters.
func rangeItems(bounds string) (items []string, err error) {
	parts := append(strings.Split(bounds, ":"), "1", "")
	first, firstErr := strconv.Atoi(parts[0])
	last, lastErr := strconv.Atoi(parts[1])
	step, _ := strconv.Atoi(parts[2])
	format := fmt.Sprintf("%%0%dd", len(parts[0]))
	if firstErr != nil && lastErr != nil && len(parts[0]) == 1 && len(parts[1]) == 1 {
		first = int(parts[0][0])
		last = int(parts[1][0])
		format = "%c"
		firstErr = nil
		lastErr = nil
	}
	if firstErr != nil || lastErr != nil || step < 1 || first < 0 || last < first || last-first > mostHostsInRange {
		return nil, fmt.Errorf("[%s] is not a range of at most %d numbers or letters", bounds, mostHostsInRange)
	}
	for i := range (last-first)/step + 1 {
		items = append(items, fmt.Sprintf(format, first+i*step))
	}
	return items, nil
}
