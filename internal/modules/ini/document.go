package ini

import (
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/value"
)

// document is an INI file as its own lines, so that an edit leaves the others as they were.
type document struct {
	sections  []*section // The first has no header, and holds the options at the top.
	separator string     // As it is read.
	written   string     // As it is written, with any spaces.
}

type section struct {
	name, header string
	entries      []entry
}

// entry is an option with its continuation lines, or any other line.
type entry struct {
	text       string
	key, value string // key is empty unless it is an option.
}

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

func width(indent string) int { return len(indent) + 3*strings.Count(indent, "\t") }

func (e entry) isBlank() bool { return strings.TrimSpace(e.text) == "" }

func parse(text, separator string, noSpaces bool) *document {
	d := &document{sections: []*section{{}}, separator: strings.TrimSpace(separator)}
	d.written = " " + d.separator + " "
	switch {
	case d.separator == "":
		d.separator, d.written = " ", " "
	case noSpaces:
		d.written = d.separator
	}
	for line := range strings.Lines(text) {
		current := d.sections[len(d.sections)-1]
		bare := strings.TrimSpace(line)
		last := len(current.entries) - 1
		switch {
		case len(bare) > 2 && bare[0] == '[' && bare[len(bare)-1] == ']':
			d.sections = append(d.sections, &section{name: bare[1 : len(bare)-1], header: line})
		case bare == "" || bare[0] == '#' || bare[0] == ';':
			current.entries = append(current.entries, entry{text: line})
		case last >= 0 && current.entries[last].key != "" && width(indentOf(line)) > width(indentOf(current.entries[last].text)):
			current.entries[last].text += line
			current.entries[last].value += "\n" + strings.TrimRight(line, "\r\n")
		default:
			current.entries = append(current.entries, d.option(line))
		}
	}
	return d
}

func (d *document) option(line string) entry {
	key, text, isOption := strings.Cut(strings.TrimSpace(line), d.separator)
	if !isOption {
		return entry{text: line}
	}
	return entry{line, strings.TrimSpace(key), strings.TrimSpace(text)}
}

// String returns the text of the file.
func (d *document) String() string {
	var text strings.Builder
	write := func(line string) {
		if line != "" && text.Len() > 0 && !strings.HasSuffix(text.String(), "\n") {
			text.WriteByte('\n')
		}
		text.WriteString(line)
	}
	for _, s := range d.sections {
		write(s.header)
		for _, e := range s.entries {
			write(e.text)
		}
	}
	return text.String()
}

// named returns the sections of a name, which a file may repeat. "" is the top.
func (d *document) named(name string) []*section {
	return slices.DeleteFunc(slices.Clone(d.sections), func(s *section) bool { return s.name != name })
}

// options returns those of a section. Of a repeated key, the last line counts.
func (d *document) options(name string) *value.Dict {
	options := value.NewDict()
	for _, s := range d.named(name) {
		for _, e := range s.entries {
			if e.key != "" {
				options.Set(e.key, value.Str(e.value))
			}
		}
	}
	return options
}

// addSection reports whether the section is new.
func (d *document) addSection(name string) bool {
	if len(d.named(name)) > 0 {
		return false
	}
	if last := d.sections[len(d.sections)-1]; last.end() == len(last.entries) && (last.header != "" || last.end() > 0) {
		last.entries = append(last.entries, entry{text: "\n"})
	}
	d.sections = append(d.sections, &section{name: name, header: "[" + name + "]\n"})
	return true
}

// end returns the index after a section's last line that is not blank.
func (s *section) end() int {
	end := len(s.entries)
	for end > 0 && s.entries[end-1].isBlank() {
		end--
	}
	return end
}

// set gives an option a value in a section that exists. It returns the old value, or nil.
func (d *document) set(name, key, text string) value.Value {
	line := func(indent string) entry {
		return entry{indent + key + d.written + text + "\n", key, strings.TrimSpace(text)}
	}
	sections := d.named(name)
	for _, s := range slices.Backward(sections) {
		for i, e := range slices.Backward(s.entries) {
			if e.key != key {
				continue
			}
			if e.value != strings.TrimSpace(text) {
				s.entries[i] = line(indentOf(e.text))
			}
			return value.Str(e.value)
		}
	}
	s := sections[len(sections)-1]
	// An option that is there as a comment takes that comment's place, unless the next line would then continue it.
	at := slices.IndexFunc(s.entries, func(e entry) bool {
		return strings.HasPrefix(e.text, "#") && d.option(strings.TrimLeft(e.text, "#")).key == key
	})
	if at >= 0 && (at+1 == len(s.entries) || width(indentOf(s.entries[at+1].text)) <= width(s.indentAt(at))) {
		s.entries[at] = line(s.indentAt(at))
		return nil
	}
	if name == "" && len(s.entries) == 0 && len(d.sections) > 1 {
		s.entries = []entry{{text: "\n"}}
	}
	s.entries = slices.Insert(s.entries, s.end(), line(s.indentAt(s.end())))
	return nil
}

// indentAt returns the indentation of the last option before an index.
func (s *section) indentAt(index int) string {
	for _, e := range slices.Backward(s.entries[:index]) {
		if e.key != "" {
			return indentOf(e.text)
		}
	}
	return ""
}

// remove drops every line of an option. It returns its value, or nil.
func (d *document) remove(name, key string) value.Value {
	old := d.options(name).Get(key)
	for _, s := range d.named(name) {
		s.entries = slices.DeleteFunc(s.entries, func(e entry) bool { return key != "" && e.key == key })
	}
	return old
}

// removeSection returns the options that went with it, or nil if there was no such section.
func (d *document) removeSection(name string) *value.Dict {
	if name == "" || len(d.named(name)) == 0 {
		return nil
	}
	options := d.options(name)
	wasLast := d.sections[len(d.sections)-1].name == name
	d.sections = slices.DeleteFunc(d.sections, func(s *section) bool { return s.name == name })
	if last := d.sections[len(d.sections)-1]; wasLast {
		last.entries = last.entries[:last.end()]
	}
	return options
}

// update sets options at the top and, for each mapping, in the section of that name. It returns the changes.
func (d *document) update(wanted *value.Dict) *value.Dict {
	changes := value.NewDict()
	for name, body := range wanted.Named() {
		options, isSection := body.(*value.Dict)
		switch {
		case !isSection:
			changes.Update(d.setAll("", value.DictOf(name, body)))
		case d.addSection(name):
			d.setAll(name, options)
			changes.Set(name, change(nil, d.options(name)))
		default:
			if changed := d.setAll(name, options); changed.Len() > 0 {
				changes.Set(name, changed)
			}
		}
	}
	return changes
}

func (d *document) setAll(name string, options *value.Dict) *value.Dict {
	changes := value.NewDict()
	for key, wanted := range options.Named() {
		text := value.String(wanted)
		if old := d.set(name, key, text); old == nil || value.Text(old) != strings.TrimSpace(text) {
			changes.Set(key, change(old, value.Str(text)))
		}
	}
	return changes
}

func change(before, after value.Value) *value.Dict {
	return value.DictOf("before", value.OrNone(before), "after", value.OrNone(after))
}
