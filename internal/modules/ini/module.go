// Package ini holds the ini.* functions and states, which edit INI files in place.
package ini

import (
	"context"
	"fmt"
	"strings"

	"github.com/brine-cm/brine/internal/charset"
	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/file/edit"
	"github.com/brine-cm/brine/internal/value"
)

// Module returns the ini module.
func Module() module.Module {
	return module.Module{
		Functions: []*module.Function{
			module.Query("ini.get_ini", "Return all of an INI file.", getAll),
			module.Query("ini.get_section", "Return the options of a section.", getSection),
			module.Query("ini.get_option", "Return an option's value, or None.", getOption),
			module.Action("ini.set_option", "Set options, and return the changes.", setOptions),
			module.Action("ini.remove_option", "Remove an option, and return its value.", removeOption),
			module.Action("ini.remove_section", "Remove a section, and return its options.", removeSection),
		},
		States: []*module.State{
			module.DefineState("ini.options_present", "Keep options at their values.", planOptionsPresent),
			module.DefineState("ini.options_absent", "Remove options.", planOptionsAbsent),
			module.DefineState("ini.sections_present", "Keep sections, whatever they hold.", planSectionsPresent),
			module.DefineState("ini.sections_absent", "Remove sections.", planSectionsAbsent),
		},
	}
}

type format struct {
	Separator string `arg:"separator" default:"=" doc:"What stands between a key and its value."`
	Encoding  string `arg:"encoding" doc:"The file's encoding, if it is not UTF-8 and has no byte order mark."`
}

type spacing struct {
	NoSpaces bool `arg:"no_spaces" doc:"Write no spaces around the separator."`
}

// file is an INI file that was read. One that is missing reads as empty.
type file struct {
	*document
	path, encoding string
	saved          edit.Document
}

func (f format) open(h *host.Reader, path string, style spacing) (*file, error) {
	data, err := h.ReadText(path)
	opened := &file{path: path, saved: edit.Parse(data)}
	if err == nil && !opened.saved.IsMarked() && f.Encoding != "" {
		opened.encoding = f.Encoding
		data, err = charset.Decode(data, f.Encoding)
		opened.saved = edit.Parse(data)
	}
	opened.document = parse(opened.saved.Text, f.Separator, style.NoSpaces)
	return opened, err
}

func (f *file) changed() bool { return f.String() != f.saved.Text }

// save writes the file, if it has changed.
func (f *file) save(w *host.Writer) error {
	if !f.changed() {
		return nil
	}
	data, err := charset.Encode(f.saved.With(f.String()).Bytes(), f.encoding, "strict")
	if err != nil {
		return err
	}
	return w.EditFile(f.path, strings.NewReader(data))
}

// checkOptions refuses what would not be read back as the same option.
func (f *file) checkOptions(options *value.Dict) error {
	for key, body := range options.Named() {
		if section, isSection := body.(*value.Dict); isSection && !strings.Contains(key, "\n") {
			if err := f.checkOptions(section); err != nil {
				return err
			}
			continue
		}
		probe := parse(key+f.written+value.String(body), f.separator, false)
		if got := probe.options("").Get(key); got == nil || value.Text(got) != strings.TrimSpace(value.String(body)) {
			return fmt.Errorf("the option %q cannot be written: a key cannot hold the separator, and a value's further lines must be indented", key)
		}
	}
	return nil
}

type fileArg struct {
	Path string `arg:"file_name,required" doc:"The file's path."`
}

type sectionArg struct {
	Section string `arg:"section,required" doc:"The section, or None for the options at the top."`
}

type getAllArgs struct {
	fileArg
	format
}

func getAll(_ context.Context, env *module.Env, a getAllArgs) (*value.Dict, error) {
	f, err := a.open(env.Host, a.Path, spacing{})
	all := f.options("")
	for _, s := range f.sections[1:] {
		all.Set(s.name, f.options(s.name))
	}
	return all, err
}

type sectionArgs struct {
	fileArg
	sectionArg
	format
}

func getSection(_ context.Context, env *module.Env, a sectionArgs) (*value.Dict, error) {
	f, err := a.open(env.Host, a.Path, spacing{})
	return f.options(a.Section), err
}

func removeSection(_ context.Context, env *module.Env, w *host.Writer, a sectionArgs) (value.Value, error) {
	f, err := a.open(env.Host, a.Path, spacing{})
	removed := f.removeSection(a.Section)
	if err != nil || removed == nil {
		return value.None, err
	}
	return removed, f.save(w)
}

type optionArgs struct {
	fileArg
	sectionArg
	Option string `arg:"option,required" doc:"The option's key."`
	format
}

func getOption(_ context.Context, env *module.Env, a optionArgs) (value.Value, error) {
	f, err := a.open(env.Host, a.Path, spacing{})
	return value.OrNone(f.options(a.Section).Get(a.Option)), err
}

func removeOption(_ context.Context, env *module.Env, w *host.Writer, a optionArgs) (value.Value, error) {
	f, err := a.open(env.Host, a.Path, spacing{})
	if err != nil {
		return nil, err
	}
	removed := f.remove(a.Section, a.Option)
	return value.OrNone(removed), f.save(w)
}

type optionsArg struct {
	Sections *value.Dict `arg:"sections" doc:"A mapping of options for each section, and the values of the options at the top."`
}

type setArgs struct {
	fileArg
	optionsArg
	format
	spacing
}

func setOptions(_ context.Context, env *module.Env, w *host.Writer, a setArgs) (*value.Dict, error) {
	f, err := a.open(env.Host, a.Path, a.spacing)
	if err == nil {
		err = f.checkOptions(a.Sections)
	}
	if err != nil {
		return nil, err
	}
	changes := f.update(a.Sections)
	return changes, f.save(w)
}
