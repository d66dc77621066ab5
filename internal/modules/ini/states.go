package ini

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/sysfile"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

type nameArg struct {
	Name string `arg:"name,required" doc:"The file's path."`
}

// forecast is what a dry run says: a sentence for each option or section.
type forecast struct{ strings.Builder }

func (f *forecast) say(format string, args ...any) { fmt.Fprintf(f, format+".\n", args...) }

func within(section string) string {
	if section == "" {
		return ""
	}
	return " in section " + section
}

// plan saves an edited file. As in Salt, a dry run tells of the changes in its comment alone.
func (f *file) plan(changes *value.Dict, words *forecast) module.Plan {
	pending := cmp.Or(words.String(), "No changes detected.")
	if !f.changed() {
		return tool.Settled("No anomaly detected", pending)
	}
	plan := module.Plan{Comment: "Changes take effect", Pending: pending, Creates: []module.Thing{{Kind: module.FileThing, Name: f.path}}}
	plan.Do(func(_ context.Context, w *host.Writer, out *module.Outcome) error {
		err := f.save(w)
		if err == nil {
			out.Changes.Update(changes)
		}
		return err
	})
	return plan
}

type optionsPresentArgs struct {
	nameArg
	optionsArg
	format
	spacing
	Strict bool `arg:"strict" doc:"Remove the other options of these sections, and of the top."`
}

func planOptionsPresent(_ context.Context, env *module.Env, a optionsPresentArgs) (module.Plan, error) {
	f, err := a.open(env.Host, a.Name, a.spacing)
	if err = cmp.Or(err, f.checkOptions(a.Sections)); err != nil {
		return module.Plan{}, err
	}
	top, sections := value.NewDict(), value.NewDict()
	for name, body := range a.Sections.Named() {
		if _, isSection := body.(*value.Dict); isSection {
			sections.Set(name, body)
		} else {
			top.Set(name, body)
		}
	}
	var words forecast
	f.foresee(&words, "", top)
	changes := f.update(top)
	if a.Strict && a.Sections.Len() > 0 {
		changes.Update(f.removeOthers(&words, "Removed", "", top))
	}
	for name, options := range sections.Named() {
		if !value.Truth(options) && len(f.named(name)) == 0 {
			words.say("Created new section %s", name)
		}
		changed := value.NewDict()
		if a.Strict {
			changed = f.removeOthers(&words, "Deleted", name, sections.Dict(name))
		}
		f.foresee(&words, name, sections.Dict(name))
		changed.Update(f.update(value.DictOf(name, sections.Dict(name))).Dict(name))
		if changed.Len() > 0 {
			changes.Set(name, changed)
		}
	}
	return f.plan(changes, &words), nil
}

func (f *file) foresee(words *forecast, section string, wanted *value.Dict) {
	current := f.options(section)
	for key, text := range wanted.Named() {
		if current.Has(key) && current.Text(key) == strings.TrimSpace(value.String(text)) {
			words.say("Unchanged key %s%s", key, within(section))
		} else {
			words.say("Changed key %s%s", key, within(section))
		}
	}
}

func (f *file) removeOthers(words *forecast, verb, section string, wanted *value.Dict) *value.Dict {
	changes, keep := value.NewDict(), map[string]bool{}
	for key := range wanted.Named() {
		keep[key] = true
	}
	for key := range f.options(section).Named() {
		if !keep[key] {
			words.say("%s key %s%s", verb, key, within(section))
			changes.Set(key, change(f.remove(section, key), nil))
		}
	}
	return changes
}

type optionsAbsentArgs struct {
	nameArg
	Sections *value.Dict `arg:"sections" doc:"A list of keys for each section. A name without a list is an option at the top."`
	format
}

func planOptionsAbsent(_ context.Context, env *module.Env, a optionsAbsentArgs) (module.Plan, error) {
	f, err := a.open(env.Host, a.Name, spacing{})
	var words forecast
	changes := value.NewDict()
	for section, body := range a.Sections.Named() {
		keys := value.Strings(body)
		if options, isMapping := body.(*value.Dict); isMapping {
			keys = value.Strings(value.Tuple(options.Keys()))
		} else if _, isList := value.Sequence(body); !isList && len(f.named(section)) == 0 {
			section, keys = "", []string{section}
		}
		for _, key := range keys {
			old := f.remove(section, key)
			if old == nil {
				words.say("Key %s%s does not exist", key, within(section))
				continue
			}
			words.say("Deleted key %s%s", key, within(section))
			if section == "" {
				changes.Set(key, old)
			} else {
				changes.Child(section).Set(key, old)
			}
		}
	}
	return f.plan(changes, &words), err
}

type sectionsArgs struct {
	nameArg
	Sections []string `arg:"sections" doc:"The names of the sections."`
	format
}

func planSectionsPresent(_ context.Context, env *module.Env, a sectionsArgs) (module.Plan, error) {
	f, err := a.open(env.Host, a.Name, spacing{})
	var words forecast
	changes := value.NewDict()
	for _, name := range a.Sections {
		err = cmp.Or(err, sysfile.OneLine("a section's name", name))
		if f.addSection(name) {
			words.say("Created new section %s", name)
			changes.Set(name, change(nil, value.NewDict()))
		} else {
			words.say("Section unchanged %s", name)
		}
	}
	return f.plan(changes, &words), err
}

func planSectionsAbsent(_ context.Context, env *module.Env, a sectionsArgs) (module.Plan, error) {
	f, err := a.open(env.Host, a.Name, spacing{})
	var words forecast
	changes := value.NewDict()
	for _, name := range a.Sections {
		if removed := f.removeSection(name); removed != nil {
			words.say("Deleted section %s", name)
			changes.Set(name, removed)
		} else {
			words.say("Section %s does not exist", name)
		}
	}
	return f.plan(changes, &words), err
}
