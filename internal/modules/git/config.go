package git

import (
	"context"
	"errors"
	"fmt"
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
