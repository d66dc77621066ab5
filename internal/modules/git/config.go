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

// scope says which file of settings is meant.
type scope struct {
	Cwd string `arg:"cwd,alias=repo" doc:"The repository's folder."`
	caller
	Global bool `arg:"global" doc:"Use the user's own settings, not a repository's."`
}

// settings is git config for one file.
type settings struct {
	repository
	flag string
}

func (s scope) settings(ctx context.Context, env *module.Env) (settings, error) {
	switch {
	case s.Global:
		return settings{s.open(ctx, env, "/"), "--global"}, nil
	case s.Cwd == "":
		return settings{}, errors.New("Non-global config options require the 'repo' or 'cwd' argument to be set")
	}
	return settings{s.open(ctx, env, s.Cwd), "--local"}, nil
}

func (s settings) line(action, key, pattern string) []string {
	line := tool.Line{"config", s.flag, "--null", action, "--", key}
	line.Flag(pattern, pattern != "")
	return line
}

// get returns a key's values, or nil.
func (s settings) get(ctx context.Context, key string) ([]string, error) {
	text, found, err := s.test(ctx, s.line("--get-all", key, "")...)
	if !found {
		return nil, err
	}
	return strings.Split(strings.TrimSuffix(text, "\x00"), "\x00"), nil
}

func (s settings) matching(ctx context.Context, keyPattern, valuePattern string) (map[string][]string, error) {
	text, _, err := s.test(ctx, s.line("--get-regexp", keyPattern, valuePattern)...)
	matches := map[string][]string{}
	for entry := range strings.SplitSeq(text, "\x00") {
		if key, text, _ := strings.Cut(entry, "\n"); key != "" {
			matches[key] = append(matches[key], text)
		}
	}
	return matches, err
}

func (s settings) set(ctx context.Context, w *host.Writer, key string, texts []string, add bool) error {
	for i, text := range texts {
		action := "--replace-all"
		if add || i > 0 {
			action = "--add"
		}
		if err := s.writable(w).do(ctx, "config", s.flag, action, "--", key, text); err != nil {
			return err
		}
	}
	return nil
}

func (s settings) unset(ctx context.Context, w *host.Writer, key, pattern string, all bool) error {
	action := "--unset"
	if all {
		action = "--unset-all"
	}
	result, err := s.writable(w).execute(ctx, false, s.line(action, key, pattern)...)
	const noSingleValue = 5
	switch {
	case result.Code == noSingleValue && result.Stderr == "":
		return fmt.Errorf("Key '%s' does not exist", tool.Redact(key))
	case result.Code == noSingleValue:
		return fmt.Errorf("Multiple values exist for key '%s'", tool.Redact(key))
	}
	_, err = checked(result, err)
	return err
}

type configGetArgs struct {
	Key string `arg:"key,required" doc:"The setting, such as user.email."`
	scope
	All bool `arg:"all" doc:"Return a list of all its values."`
}

func configGet(ctx context.Context, env *module.Env, a configGetArgs) (value.Value, error) {
	file, err := a.settings(ctx, env)
	if err != nil {
		return nil, err
	}
	switch texts, err := file.get(ctx, a.Key); {
	case texts == nil:
		return value.None, err
	case a.All:
		return value.Of(texts), nil
	default:
		return value.Str(texts[len(texts)-1]), nil
	}
}

type selection struct {
	Key     string `arg:"key,required" doc:"The setting."`
	Pattern string `arg:"value_regex" doc:"Take only the values that match this."`
	scope
}

func configGetRegexp(ctx context.Context, env *module.Env, a selection) (map[string][]string, error) {
	file, err := a.settings(ctx, env)
	if err != nil {
		return nil, err
	}
	return file.matching(ctx, a.Key, a.Pattern)
}

type configUnsetArgs struct {
	selection
	All bool `arg:"all" doc:"Remove every value of a setting that has several."`
}

func configUnset(ctx context.Context, env *module.Env, w *host.Writer, a configUnsetArgs) (bool, error) {
	file, err := a.settings(ctx, env)
	if err != nil {
		return false, err
	}
	return true, file.unset(ctx, w, a.Key, a.Pattern, a.All)
}

type assignment struct {
	Value    *string          `arg:"value" doc:"The value."`
	Multivar module.CommaList `arg:"multivar" doc:"Several values, in place of value."`
	scope
}

func (a assignment) texts() ([]string, error) {
	switch {
	case (a.Value == nil) == (len(a.Multivar) == 0):
		return nil, errors.New("Only one of 'value' and 'multivar' is permitted, and one is needed")
	case a.Value != nil:
		return []string{*a.Value}, nil
	}
	return a.Multivar, nil
}

type configSetArgs struct {
	Key string `arg:"key,required" doc:"The setting, such as user.email."`
	assignment
	Add bool `arg:"add" doc:"Keep the values that it has."`
}

func configSet(ctx context.Context, env *module.Env, w *host.Writer, a configSetArgs) ([]string, error) {
	texts, invalid := a.texts()
	file, err := a.settings(ctx, env)
	if err = errors.Join(invalid, err); err != nil {
		return nil, err
	}
	if err := file.set(ctx, w, a.Key, texts, a.Add); err != nil {
		return nil, err
	}
	return file.get(ctx, a.Key)
}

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
