package file

import (
	"context"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/match"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/pyre"
	"github.com/brine-cm/brine/internal/value"
)

// holds applies a test to the text of a file. One that does not exist holds nothing.
func holds(ctx context.Context, env *module.Env, path string, test func(text string) (bool, error)) (bool, error) {
	file, err := readText(ctx, env, path)
	if isNotFound(err) || env.Host.IsDir(file.path) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	return test(file.Text)
}

type containsArgs struct {
	pathArg
	Text string `arg:"text,required" doc:"The text to look for."`
}

func contains(ctx context.Context, env *module.Env, a containsArgs) (bool, error) {
	return holds(ctx, env, a.Path, func(text string) (bool, error) { return strings.Contains(text, strings.TrimSpace(a.Text)), nil })
}

type containsGlobArgs struct {
	pathArg
	Glob string `arg:"glob_expr,required" doc:"A glob for the whole text."`
}

func containsGlob(ctx context.Context, env *module.Env, a containsGlobArgs) (bool, error) {
	return holds(ctx, env, a.Path, func(text string) (bool, error) { return match.Glob(a.Glob, text), nil })
}

type containsRegexArgs struct {
	pathArg
	Regex string `arg:"regex,required" doc:"A regular expression to look for in each line."`
	Strip string `arg:"lchar" doc:"Characters to drop from the start of each line first."`
}

func containsRegex(ctx context.Context, env *module.Env, a containsRegexArgs) (bool, error) {
	re, err := pyre.Compile(a.Regex, 0)
	if err != nil {
		return false, err
	}
	return holds(ctx, env, a.Path, func(text string) (bool, error) {
		for line := range strings.Lines(text) {
			if found, err := re.MatchString(strings.TrimLeft(line, a.Strip)); found || err != nil {
				return found, err
			}
		}
		return false, nil
	})
}

type grepArgs struct {
	pathArg
	Pattern string   `arg:"pattern,required" doc:"The pattern, as grep takes it."`
	Options []string `arg:"*opts" doc:"Options for grep, one in each argument."`
}

func grep(ctx context.Context, env *module.Env, a grepArgs) (*value.Dict, error) {
	path := expandHome(ctx, env, a.Path)
	paths := env.Host.ShellGlob(path)
	if len(paths) == 0 {
		paths = []string{path}
	}
	for i, option := range a.Options {
		a.Options[i] = strings.TrimSpace(option)
	}
	result, err := env.Host.Probe(ctx, host.Cmd(slices.Concat([]string{"grep"}, a.Options, []string{"-e", a.Pattern, "--"}, paths)...))
	return commandReturn(result), err
}
