package file

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/pyre"
	"github.com/brine-cm/brine/internal/value"
)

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
