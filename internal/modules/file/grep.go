package file

import (
	"context"
	"fmt"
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

type substitution struct {
	pathArg
	Before string      `arg:"before,required" doc:"The pattern to replace."`
	After  string      `arg:"after,required" doc:"What replaces it."`
	Limit  string      `arg:"limit" doc:"Change only the lines that match this pattern."`
	Backup value.Value `arg:"backup" default:".bak" doc:"The suffix of a copy of the old file, or False."`
}

type sedArgs struct {
	substitution
	Options   commandWords `arg:"options" default:"-r -e" doc:"Options for sed."`
	Flags     string       `arg:"flags" default:"g" doc:"The flags of sed's s command."`
	EscapeAll bool         `arg:"escape_all" doc:"Take the patterns as plain text."`
	Negate    bool         `arg:"negate_match" doc:"Change the lines that do not match limit."`
}

// sedScript builds an s command that only the lines which match limit get.
func sedScript(limit, before, after, flags string, escapeAll, negate bool) string {
	special := "/"
	if escapeAll {
		special += "^.[$()|*+?{"
	}
	escape := func(text string) string {
		for _, char := range special {
			text = strings.ReplaceAll(text, string(char), `\`+string(char))
		}
		return text
	}
	address := ""
	if limit != "" {
		address = "/" + escape(limit) + "/ "
	}
	if negate {
		address += "!"
	}
	return address + "s/" + escape(before) + "/" + escape(after) + "/" + flags
}

func sed(ctx context.Context, env *module.Env, w *host.Writer, a sedArgs) (any, error) {
	path := expandHome(ctx, env, a.Path)
	if !w.Exists(path) {
		return false, nil
	}
	script := sedScript(a.Limit, a.Before, a.After, a.Flags, a.EscapeAll, a.Negate)
	result, err := w.Run(ctx, host.Cmd(slices.Concat([]string{"sed", "-i" + string(wordOf(a.Backup))}, a.Options, []string{script, "--", path})...))
	return commandReturn(result), err
}

type sedContainsArgs struct {
	containsArgs
	Limit string `arg:"limit" doc:"Look only at the lines that match this pattern."`
	Flags string `arg:"flags" default:"g" doc:"The flags of sed's s command."`
}

func sedContains(ctx context.Context, env *module.Env, a sedContainsArgs) (bool, error) {
	path := expandHome(ctx, env, a.Path)
	if !env.Host.Exists(path) {
		return false, nil
	}
	out, err := env.Host.Output(ctx, host.Cmd("sed", "-n", "-E", "-e", sedScript(a.Limit, a.Text, "$", "p"+a.Flags, false, false), "--", path))
	return out != "", err
}

type psedArgs struct {
	substitution
	Flags     string   `arg:"flags" default:"gMS" doc:"g to replace every match, and the letters of Python's flags."`
	EscapeAll bool     `arg:"escape_all" doc:"Take the pattern as plain text."`
	_         struct{} `arg:"multi,unsupported"`
}

func psed(ctx context.Context, env *module.Env, w *host.Writer, a psedArgs) (value.Value, error) {
	if a.Limit != "" {
		return nil, fmt.Errorf("file.psed does not support limit (%s): use file.sed", a.Limit)
	}
	flags, err := pyre.ParseFlags(strings.Split(strings.ReplaceAll(a.Flags, "g", ""), "")...)
	if err != nil {
		return nil, err
	}
	change := replacement{Pattern: a.Before, With: a.After, Flags: regexpFlags(flags), Backup: a.Backup}
	if !strings.Contains(a.Flags, "g") {
		change.Count = 1
	}
	if a.EscapeAll {
		change.Pattern = pyre.Escape(a.Before)
	}
	_, err = replace(ctx, env, w, replaceArgs{pathArg: a.pathArg, replacement: change})
	return value.None, err
}
