package apache

import (
	"cmp"
	"context"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/source"
	"github.com/brine-cm/brine/internal/value"
)

func fullVersion(ctx context.Context, env *module.Env, _ module.NoArgs) (*value.Dict, error) {
	out, err := tool.Ask(ctx, env.Host, controlProgram(env), "-V")
	defines := value.NewList()
	details := value.DictOf("compiled_with", defines)
	for _, line := range tool.Lines(out) {
		if define, found := strings.CutPrefix(strings.TrimSpace(line), "-D "); found {
			defines.Append(value.Str(define))
		} else if label, text, found := strings.Cut(line, ": "); found {
			details.Set(strings.ReplaceAll(strings.ToLower(strings.TrimSpace(label)), " ", "_"), value.Str(strings.TrimSpace(text)))
		}
	}
	return details, err
}

func builtInModules(ctx context.Context, env *module.Env, _ module.NoArgs) ([]string, error) {
	out, err := tool.Ask(ctx, env.Host, controlProgram(env), "-l")
	return slices.DeleteFunc(strings.Fields(out), func(word string) bool { return !strings.HasSuffix(word, ".c") }), err
}

func directives(ctx context.Context, env *module.Env, _ module.NoArgs) (*value.Dict, error) {
	out, err := tool.Ask(ctx, env.Host, controlProgram(env), "-L")
	described := value.NewDict()
	for _, line := range tool.Lines(strings.ReplaceAll(out, "\n\t", "\t")) {
		name, help, _ := strings.Cut(line, "\t")
		described.Set(name, value.Str(strings.ReplaceAll(help, "\t", "\n")))
	}
	return described, err
}

func virtualHosts(ctx context.Context, env *module.Env, _ module.NoArgs) (*value.Dict, error) {
	out, err := tool.Ask(ctx, env.Host, controlProgram(env), "-S")
	byAddress, hosts := value.NewDict(), value.NewDict()
	for _, words := range tool.Rows(out) {
		last := words[len(words)-1]
		switch place := strings.Trim(last, "()"); {
		case last == "NameVirtualHost":
			hosts = byAddress.Child(words[0])
		case words[0] == "default":
			hosts.Set("default", value.DictOf("vhost", tool.After(words, "server"), "conf", place))
		case words[0] == "port":
			name := tool.After(words, "namevhost")
			hosts.Set(name, value.DictOf("vhost", name, "conf", place, "port", tool.After(words, "port")))
		}
	}
	return byAddress, err
}

type statusArgs struct {
	Profile string `arg:"profile" default:"default" doc:"The entry of the setting apache.server-status that has url, user, pass and timeout."`
}

func serverStatus(ctx context.Context, env *module.Env, a statusArgs) (*value.Dict, error) {
	profile, _ := env.Option("apache.server-status:" + a.Profile).(*value.Dict)
	address, err := source.ParseURL(cmp.Or(profile.Text("url"), "http://localhost/server-status") + "?auto")
	if err != nil {
		return nil, err
	}
	if user := profile.Text("user"); user != "" {
		address.User = url.UserPassword(user, profile.Text("pass"))
	}
	seconds, _ := value.AsFloat(profile.Get("timeout"))
	page, err := source.Page(ctx, env, address, module.Seconds(cmp.Or(seconds, 5)))
	figures, settings := value.NewDict(), tool.Settings(page, ":")
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		figures.Set(name, tool.Number(settings[name]))
	}
	workers := value.NewDict()
	for mark := range strings.SplitSeq("_SRWKDCLGI.", "") {
		workers.Set(mark, value.Int(strings.Count(settings["Scoreboard"], mark)))
	}
	figures.Set("Scoreboard", workers)
	return figures, err
}
