package pillar

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/pyjson"
	"github.com/brine-cm/brine/internal/python"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/yaml"
)

// addExternal merges each source of ext_pillar into pillar, in the order listed.
func (c *compiler) addExternal(ctx context.Context, pillar *value.Dict) *value.Dict {
	entries := c.externalEntries()
	if len(entries) > 0 {
		pillar = c.merge(pillar, c.request.Override) // a source may choose by it
	}
	for _, entry := range entries {
		sources, isDict := entry.(*value.Dict)
		if !isDict {
			c.failf(`The "ext_pillar" option is malformed: each item must map a source's name to its settings`)
		}
		for name, settings := range sources.Named() {
			if slices.Contains(c.env.Config.Strings("exclude_ext_pillar"), name) {
				continue
			}
			data, err := c.external(ctx, name, settings, pillar)
			if _, quotesSource := errors.AsType[*diag.Diagnostic](err); quotesSource {
				c.failRender(ctx, "Loading ext_pillar "+name, err)
			} else if err != nil {
				c.failf("Failed to load ext_pillar %s: %w", name, err)
			} else {
				trace(ctx, Layer{Source: "ext_pillar " + name, Data: data}, nil)
				pillar = c.merge(pillar, data)
			}
		}
	}
	return pillar
}

// externalEntries is the setting, and after it the source that the minion asked for, if it may.
func (c *compiler) externalEntries() []value.Value {
	entries := value.Listify(c.env.Config.Get("ext_pillar"))
	for name, settings := range c.request.External.Named() {
		if slices.Contains(c.env.Config.Strings("on_demand_ext_pillar"), name) {
			entries = append(slices.Clip(entries), value.DictOf(name, settings))
		} else {
			c.failf("The ext_pillar %s is not allowed by on_demand_ext_pillar", name)
		}
	}
	return entries
}

func (c *compiler) external(ctx context.Context, name string, settings value.Value, pillar *value.Dict) (*value.Dict, error) {
	if data, exists, err := python.ExternalPillar(ctx, c.env, name, settings, pillar); exists {
		return data, err
	}
	switch name {
	case "cmd_yaml":
		return c.fromCommand(ctx, settings, yaml.Load)
	case "cmd_yamlex":
		return c.fromCommand(ctx, settings, yaml.Extended.Load)
	case "cmd_json":
		return c.fromCommand(ctx, settings, pyjson.Load)
	case "file_tree":
		return c.fromFileTree(ctx, settings)
	case "git":
		return c.fromGit(ctx, settings)
	case "stack":
		return c.fromStack(ctx, settings, pillar)
	}
	return nil, errors.New("it is not supported; there are cmd_json, cmd_yaml, cmd_yamlex, file_tree, git and stack")
}

// fromCommand reads the output of a shell command, in which %s is the minion's id.
func (c *compiler) fromCommand(ctx context.Context, settings value.Value, load func(*diag.Source) (value.Value, error)) (*value.Dict, error) {
	if keywords, isDict := settings.(*value.Dict); isDict {
		settings = keywords.Get("command")
	}
	commands, id := value.Strings(settings), c.env.Config.ID()
	if len(commands) != 1 {
		return nil, errors.New("it takes one command")
	}
	// The operator may have put %s in quotes of either kind, so no quoting of ours would be right.
	if strings.Contains(commands[0], "%s") && !isPlainWord(id) {
		return nil, fmt.Errorf("the minion id %q is not safe to put into a command", id)
	}
	command := host.Cmd("/bin/sh", "-c", strings.ReplaceAll(commands[0], "%s", id))
	command.KeepLocale = true
	output, err := c.env.Host.Output(ctx, command)
	if failed, ok := errors.AsType[*host.ExitError](err); ok {
		failed.Stdout = "" // it is pillar data
	}
	if err != nil {
		return nil, err
	}
	loaded, err := load(&diag.Source{Name: "<output>", Text: strings.TrimRightFunc(output, unicode.IsSpace)})
	data, isDict := loaded.(*value.Dict)
	if !isDict && value.Truth(loaded) {
		return nil, fmt.Errorf("the command printed a %s, not a dictionary", loaded.TypeName())
	}
	return data, err
}

// isPlainWord reports whether a shell and a program's options both take text as it is.
func isPlainWord(text string) bool {
	return !strings.HasPrefix(text, "-") && !strings.ContainsFunc(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-@:+,", r)
	})
}
