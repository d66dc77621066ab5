package git

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

// shownValues is a setting's values for a report. One that is unset is None.
func shownValues(texts []string) value.Value {
	if texts == nil {
		return value.None
	}
	shown := value.NewList()
	for _, text := range texts {
		shown.Append(value.Str(tool.Redact(text)))
	}
	return shown
}

// isForeseen reports whether an earlier state of a dry run would have made the user or the repository.
func (r repository) isForeseen() bool {
	return r.env.Foreseen(module.FolderThing, r.dir) || r.env.Foreseen(module.UserThing, r.user)
}

type configSetStateArgs struct {
	Name string `arg:"name,required" doc:"The setting, such as user.email."`
	assignment
}

func planConfigSet(ctx context.Context, env *module.Env, a configSetStateArgs) (module.Plan, error) {
	wanted, invalid := a.texts()
	file, err := a.settings(ctx, env)
	if err = errors.Join(invalid, err); err != nil {
		return module.Plan{}, err
	}
	current, err := file.get(ctx, a.Name)
	if err != nil && !file.isForeseen() {
		return module.Plan{}, err
	}
	key := tool.Redact(a.Name)
	subject := "'" + key + "'"
	shown := value.Repr(shownValues(wanted))
	verb := "set to"
	if a.Global {
		subject = "Global key " + subject
	}
	if a.Value != nil {
		shown = "'" + tool.Redact(*a.Value) + "'"
	}
	if slices.Equal(current, wanted) {
		return module.Unchanged("%s is already set to %s", subject, shown), nil
	}
	if current == nil {
		verb = "added as"
	}
	plan := module.Plan{
		Comment: fmt.Sprintf("%s was %s %s", subject, verb, shown),
		Pending: fmt.Sprintf("%s would be %s %s", subject, verb, shown),
		Changes: value.DictOf("old", shownValues(current), "new", shownValues(wanted)),
	}
	plan.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
		if err := file.set(ctx, w, a.Name, wanted, false); err != nil {
			return fmt.Errorf("Failed to set %s to %s: %w", subject, shown, err)
		}
		out.Changes.Set(key, plan.Changes)
		return nil
	})
	return plan, nil
}

type configUnsetStateArgs struct {
	Name    string `arg:"name,required" doc:"A regular expression for whole keys."`
	Pattern string `arg:"value_regex" doc:"Remove only the values that match this."`
	scope
	All bool `arg:"all" doc:"Remove every value of a setting that has several."`
}

func planConfigUnset(ctx context.Context, env *module.Env, a configUnsetStateArgs) (module.Plan, error) {
	file, err := a.settings(ctx, env)
	if err != nil {
		return module.Plan{}, err
	}
	matches, err := file.matching(ctx, "^"+strings.TrimRight(strings.TrimLeft(a.Name, "^"), "$")+"$", a.Pattern)
	if err != nil && !file.isForeseen() {
		return module.Plan{}, err
	}
	if len(matches) == 0 {
		return module.Unchanged("No matching keys are set"), nil
	}
	plan := module.Plan{Comment: "Value(s) successfully unset", Pending: fmt.Sprintf("%d key(s) would have value(s) unset", len(matches))}
	for _, key := range slices.Sorted(maps.Keys(matches)) {
		if len(matches[key]) > 1 && !a.All {
			return plan, fmt.Errorf("Multiple values are matched for %s (set 'all' to True to force removal)", tool.Redact(key))
		}
		plan.Add(tool.Redact(key), shownValues(matches[key]), func(ctx context.Context, w *host.Writer) error {
			return file.unset(ctx, w, key, a.Pattern, a.All)
		})
	}
	return plan, nil
}
