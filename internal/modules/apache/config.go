package apache

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

type configArgs struct {
	Name   string        `arg:"name,required" doc:"The file."`
	Config []value.Value `arg:"config,required" doc:"Directives and sections. A section has its argument under the key this."`
}

func (a configArgs) text() (string, error) {
	var parts []string
	for _, entry := range a.Config {
		mapping, isMapping := entry.(*value.Dict)
		if !isMapping {
			return "", fmt.Errorf("each entry of config must be a mapping, not a %s", value.TypeName(entry))
		}
		for name, setting := range mapping.Named() {
			part, err := directive(name, setting)
			if err != nil {
				return "", err
			}
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, "\n"), nil
}

// directive writes one directive, a section, or one of them for each item of a list.
func directive(name string, setting value.Value) (string, error) {
	_, isList := value.Sequence(setting)
	_, isSection := setting.(*value.Dict)
	switch {
	case setting == value.True: // YAML reads On and Off so.
		return name + " On", nil
	case setting == value.False:
		return name + " Off", nil
	case !isList && !isSection:
		return name + " " + value.Text(setting), nil
	}
	var arguments []string
	for _, item := range value.Listify(setting) {
		if mapping, _ := item.(*value.Dict); mapping.Has("this") {
			arguments = append(arguments, mapping.Text("this"))
		}
	}
	switch {
	case len(arguments) == 1:
		return section(name, arguments[0], value.Listify(setting))
	case isSection:
		return "", fmt.Errorf(`Apache section container "<%s>" expects attribute. Specify it using key "this".`, name)
	}
	var text strings.Builder
	for _, item := range value.Listify(setting) {
		line, err := directive(name, item)
		if err != nil {
			return "", err
		}
		text.WriteString(line + "\n")
	}
	return text.String(), nil
}

func section(name, argument string, content []value.Value) (string, error) {
	lines := []string{"<" + name + " " + argument + ">"}
	for _, item := range content {
		mapping, _ := item.(*value.Dict)
		for inner, setting := range mapping.Named() {
			line, err := directive(inner, setting)
			if err != nil {
				return "", err
			}
			if inner != "this" {
				lines = append(lines, line)
			}
		}
	}
	return strings.Join(lines, "\n") + "\n</" + name + ">\n", nil
}

type writeArgs struct {
	configArgs
	Edit bool `arg:"edit" default:"true" doc:"Write the file, and not only return its text."`
}

func writeConfig(_ context.Context, _ *module.Env, w *host.Writer, a writeArgs) (string, error) {
	text, err := a.text()
	if err != nil || !a.Edit {
		return text, err
	}
	return text, w.WriteText(a.Name, "# This file is managed by Salt.\n"+text, host.Attributes{})
}

func planConfig(_ context.Context, env *module.Env, a configArgs) (module.Plan, error) {
	text, textErr := a.text()
	current, err := env.Host.ReadText(a.Name)
	if err = cmp.Or(textErr, err); err != nil || strings.TrimSpace(current) == strings.TrimSpace(text) {
		return module.Unchanged("Configuration is up to date."), err
	}
	changes := value.DictOf("old", current, "new", text)
	return tool.ShownStep("Configuration will update.", "Successfully created configuration.", changes, func(_ context.Context, w *host.Writer) error {
		return w.WriteText(a.Name, text+"\n", host.Attributes{})
	}), nil
}
