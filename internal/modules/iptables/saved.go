package iptables

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/sysfile"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/pyre"
	"github.com/brine-cm/brine/internal/shell"
	"github.com/brine-cm/brine/internal/value"
)

// parseRules reads what iptables-save writes.
func parseRules(text string) *value.Dict {
	tables, table := value.NewDict(), value.NewDict()
	for line := range strings.Lines(text) {
		switch words, _ := shell.Split(line); {
		case len(words) == 0:
		case line[0] == '*':
			table = tables.Child(words[0][1:])
		case line[0] == ':' && len(words) > 2:
			packets, bytes, _ := strings.Cut(strings.Trim(words[2], "[]"), ":")
			table.Set(words[0][1:], value.DictOf("policy", words[1], "packet count", packets, "byte count", bytes,
				"rules", value.NewList(), "rules_comment", value.NewDict()))
		case words[0] == "-A" && len(words) > 1:
			chain, rule := table.Child(words[1]), parseRule(words[2:])
			chain.Set("rules", value.NewList(append(value.Listify(chain.Get("rules")), rule)...))
			for _, comment := range value.Strings(rule.Get("comment")) {
				chain.Child("rules_comment").Set(comment, rule)
			}
		}
	}
	return tables
}

// parseRule maps the long name of each option to its values.
func parseRule(words []string) *value.Dict {
	long := map[string]string{
		"p": "protocol", "s": "source", "d": "destination", "i": "in-interface", "o": "out-interface", "j": "jump", "g": "goto", "m": "match",
		"dport": "destination_port", "sport": "source_port", "dports": "destination-ports", "sports": "source-ports",
	}
	rule := value.NewDict()
	for len(words) > 0 {
		var given []string
		if words[0] == "!" && len(words) > 1 {
			given, words = []string{"!"}, words[1:]
		}
		name := strings.TrimLeft(words[0], "-")
		for words = words[1:]; len(words) > 0 && words[0] != "!" && !strings.HasPrefix(words[0], "-"); words = words[1:] {
			given = append(given, words[0])
		}
		name = cmp.Or(long[name], name)
		rule.Set(name, value.Of(append(value.Strings(rule.Get(name)), strings.Join(given, " "))))
	}
	return rule
}

func (a familyArg) dump(ctx context.Context, env *module.Env) (string, error) {
	return env.Host.Output(ctx, host.Cmd(a.program()+"-save"))
}

func runningRules(ctx context.Context, env *module.Env, a familyArg) (*value.Dict, error) {
	text, err := a.dump(ctx, env)
	return parseRules(text), err
}

type fileArgs struct {
	Path string `arg:"filename,alias=conf_file" doc:"The file of saved rules. By default, the one that the system loads at boot."`
	familyArg
}

func (a fileArgs) path(env *module.Env) (string, error) {
	program, six := a.program(), ""
	if a.Family == "ipv6" {
		six = "6"
	}
	path := cmp.Or(a.Path, map[string]string{
		"Debian": "/etc/iptables/rules.v" + strings.TrimPrefix(a.Family, "ipv"),
		"RedHat": "/etc/sysconfig/" + program,
		"Arch":   "/etc/iptables/" + program + ".rules",
		"Void":   "/etc/iptables/" + program + ".rules",
		"Gentoo": "/var/lib/" + program + "/rules-save",
		"Alpine": "/etc/iptables/rules" + six + "-save",
	}[env.Grains.Text("os_family")])
	if path == "" {
		return "", fmt.Errorf("%s has no usual file of rules, so one must be named", env.Grains.Text("os"))
	}
	return path, nil
}

func savedRules(_ context.Context, env *module.Env, a fileArgs) (*value.Dict, error) {
	path, err := a.path(env)
	text, readErr := env.Host.ReadText(path)
	return parseRules(text), cmp.Or(err, readErr)
}

// draft returns the file as saving would leave it, and whether its rules or policies differ from now.
func (a fileArgs) draft(ctx context.Context, env *module.Env) (file *sysfile.File, differs bool, err error) {
	path, err := a.path(env)
	text, dumpErr := a.dump(ctx, env)
	file, readErr := sysfile.Read(env.Host, path)
	before := essence(file.Lines)
	file.Lines = tool.Lines(text)
	for _, filter := range value.Strings(env.Option("iptables.save_filters")) {
		pattern, err := pyre.Compile(filter, 0)
		if err != nil {
			return nil, false, fmt.Errorf("iptables.save_filters: %w", err)
		}
		file.Remove(func(line string) bool {
			matches, _ := pattern.MatchString(line)
			return matches
		})
	}
	return file, !slices.Equal(before, essence(file.Lines)), cmp.Or(err, dumpErr, readErr)
}

// essence leaves out comments and counters.
func essence(lines []string) (kept []string) {
	for _, line := range lines {
		if strings.HasPrefix(line, ":") {
			line, _, _ = strings.Cut(line, " [")
		}
		if line != "" && line[0] != '#' {
			kept = append(kept, line)
		}
	}
	return kept
}

func save(ctx context.Context, env *module.Env, w *host.Writer, a fileArgs) (string, error) {
	file, _, err := a.draft(ctx, env)
	if err != nil {
		return "", err
	}
	return wrote(file), file.SaveWithFolder(w)
}

// wrote is what Salt says of saving, however many lines there are.
func wrote(file *sysfile.File) string { return `Wrote 1 lines to "` + file.Path + `"` }
