package serial

import (
	"fmt"
	"strings"

	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/jinja/pytext"
	"github.com/brine-cm/brine/internal/value"
)

// defaultSection holds the settings that every other section inherits.
const defaultSection = "DEFAULT"

func writeINI(v value.Value, options *value.Dict) (string, error) {
	given, isDict := v.(*value.Dict)
	if !isDict {
		return "", fmt.Errorf("configparser serializes a dict, not %s", value.TypeName(v))
	}
	sections := value.DictOf(defaultSection, value.NewDict())
	sections.Update(given)
	var out strings.Builder
	for name, section := range sections.Named() {
		settings, isDict := section.(*value.Dict)
		if !isDict {
			return "", fmt.Errorf("the section '%s' must be a dict, not %s", name, section.TypeName())
		}
		if name == defaultSection && settings.Len() == 0 {
			continue
		}
		out.WriteString("[" + name + "]\n")
		for key, setting := range settings.Named() {
			out.WriteString(strings.ToLower(key))
			if !value.IsNone(setting) {
				out.WriteString(" = " + strings.ReplaceAll(value.String(setting), "\n", "\n\t"))
			} else if !value.Truth(options.Get("allow_no_value")) {
				return "", fmt.Errorf("'%s' in the section '%s' has no value, which needs allow_no_value", key, name)
			}
			out.WriteString("\n")
		}
		out.WriteString("\n")
	}
	return out.String(), nil
}

// iniReader reads a file line by line, as Python's configparser does.
type iniReader struct {
	sections, section *value.Dict
	allowsNoValue     bool
	key               string   // the setting that an indented line would continue
	indent            int      // of that setting
	lines             []string // of its value
}

func readINI(source *diag.Source, options *value.Dict) (value.Value, error) {
	r := iniReader{sections: value.NewDict(), allowsNoValue: value.Truth(options.Get("allow_no_value"))}
	for i, line := range pytext.Lines(strings.TrimPrefix(source.Text, "\uFEFF"), false) {
		if problem := r.read(line); problem != "" {
			return nil, fmt.Errorf("line %d of %s %s", i+1, source.Name, problem)
		}
	}
	r.endSetting()
	inherited, _ := r.sections.Delete(defaultSection).(*value.Dict)
	for name := range r.sections.Named() {
		settings := value.NewDict()
		settings.Update(inherited)
		settings.Update(r.sections.Dict(name))
		r.sections.Set(name, settings)
	}
	return r.sections, nil
}

func (r *iniReader) read(line string) (problem string) {
	text := strings.TrimSpace(line)
	indent := strings.Index(line, text)
	switch {
	case strings.IndexAny(text, "#;") == 0:
		return ""
	case text == "" || r.key != "" && indent > r.indent:
		r.lines = append(r.lines, text)
		return ""
	}
	r.endSetting()
	if end := strings.LastIndexByte(text, ']'); text[0] == '[' && end > 1 {
		r.section = r.sections.Child(text[1:end])
		return ""
	}
	switch at := strings.IndexAny(text, "=:"); {
	case r.section == nil:
		return "comes before any [section]"
	case at > 0:
		r.key = strings.ToLower(strings.TrimSpace(text[:at]))
		r.indent = indent
		r.lines = []string{strings.TrimSpace(text[at+1:])}
	case r.allowsNoValue:
		r.section.Set(strings.ToLower(text), value.None)
	default:
		return "is neither a [section] nor a setting"
	}
	return ""
}

func (r *iniReader) endSetting() {
	if r.key != "" {
		r.section.Set(r.key, value.Str(strings.TrimRight(strings.Join(r.lines, "\n"), "\n")))
	}
	r.key, r.lines = "", nil
}
