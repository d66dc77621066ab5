package pkgrepo

import (
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/value"
)

// repoFile is a .repo file of dnf or zypper, cut at its section headings, so
// that an edit leaves the rest of it as it is.
type repoFile struct {
	path     string
	sections []*section // the first is the text before any heading
}

type section struct {
	id      string
	entries []string // each a heading, a comment, a blank line, or a key with its continuation lines
}

func parseRepoFile(path, text string) *repoFile {
	current := &section{}
	f := &repoFile{path, []*section{current}}
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		trimmed := strings.TrimSpace(line)
		line = strings.TrimSuffix(line, "\n") + "\n"
		switch last := len(current.entries) - 1; {
		case strings.HasPrefix(line, "[") && strings.HasSuffix(trimmed, "]"):
			current = &section{strings.Trim(trimmed, "[]"), []string{line}}
			f.sections = append(f.sections, current)
		case trimmed != "" && strings.ContainsAny(line[:1], " \t") && last >= 0 && keyOf(current.entries[last]) != "":
			current.entries[last] += line
		default:
			current.entries = append(current.entries, line)
		}
	}
	return f
}

func (f *repoFile) String() string {
	var text strings.Builder
	for _, s := range f.sections {
		text.WriteString(strings.Join(s.entries, ""))
	}
	return text.String()
}

func keyOf(entry string) string {
	key, _, ok := strings.Cut(entry, "=")
	if !ok || strings.ContainsAny(entry[:1], "#;[") {
		return ""
	}
	return strings.ToLower(strings.TrimSpace(key))
}

// settings returns the keys, and the comments as "comments".
func (s *section) settings() *value.Dict {
	settings := value.NewDict()
	var comments []string
	for _, entry := range s.entries {
		if comment, ok := strings.CutPrefix(entry, "#"); ok {
			comments = append(comments, strings.TrimSpace(comment))
		} else if key := keyOf(entry); key != "" {
			_, text, _ := strings.Cut(entry, "=")
			lines := strings.Split(strings.TrimSpace(text), "\n")
			for i, line := range lines {
				lines[i] = strings.TrimSpace(line)
			}
			settings.Set(key, value.Str(strings.Join(lines, "\n")))
		}
	}
	if len(comments) > 0 {
		settings.Set("comments", value.Of(comments))
	}
	return settings
}

// set replaces a key, adds it, or for "" removes it.
func (s *section) set(key, text string) {
	entry := key + "=" + strings.ReplaceAll(text, "\n", "\n ") + "\n"
	switch i := slices.IndexFunc(s.entries, func(old string) bool { return keyOf(old) == key }); {
	case text == "" && i >= 0:
		s.entries = slices.Delete(s.entries, i, i+1)
	case i >= 0:
		s.entries[i] = entry
	case text != "":
		s.add(entry)
	}
}

// add puts an entry before the blank lines that end the section.
func (s *section) add(entry string) {
	end := len(s.entries)
	for end > 0 && strings.TrimSpace(s.entries[end-1]) == "" {
		end--
	}
	s.entries = slices.Insert(s.entries, end, entry)
}

func (s *section) setComments(comments []string) {
	s.entries = slices.DeleteFunc(s.entries, func(entry string) bool { return strings.HasPrefix(entry, "#") })
	for comment := range strings.SplitSeq(strings.Join(comments, "\n"), "\n") {
		s.add("# " + strings.TrimSpace(strings.TrimLeft(comment, "#")) + "\n")
	}
}
