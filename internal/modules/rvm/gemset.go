package rvm

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

type gemsetsArgs struct {
	Ruby string `arg:"ruby" default:"default" doc:"The Ruby."`
	owner
}

// gemsets reads a listing of them, by Ruby.
func gemsets(ctx context.Context, env *module.Env, a gemsetsArgs, verb string) (*value.Dict, error) {
	out, err := env.Host.Output(ctx, a.command(ctx, env, a.Ruby, "do", "rvm", "gemset", verb))
	byRuby, names := value.NewDict(), []string(nil)
	var ruby string
	for _, line := range tool.Lines(out) {
		switch words := strings.Fields(strings.TrimPrefix(line, "=>")); {
		case len(words) == 0:
			continue
		case strings.HasPrefix(line, "gemsets for "):
			ruby, names = tool.After(words, "for"), nil
		case strings.HasPrefix(line, "   "), strings.HasPrefix(line, "=> "):
			names = append(names, words[0])
		}
		byRuby.Set(ruby, value.Of(names))
	}
	return byRuby, err
}

func listGemsets(ctx context.Context, env *module.Env, a gemsetsArgs) (names []string, err error) {
	byRuby, err := gemsets(ctx, env, a, "list")
	for _, listed := range byRuby.Values() {
		names = append(names, value.Strings(listed)...)
	}
	return names, err
}

func listAllGemsets(ctx context.Context, env *module.Env, o owner) (*value.Dict, error) {
	return gemsets(ctx, env, gemsetsArgs{"default", o}, "list_all")
}

type gemsetArgs struct {
	rubyArg
	Gemset string `arg:"gemset,required" doc:"The gemset."`
	owner
}

func onGemset(verb string) func(context.Context, *module.Env, *host.Writer, gemsetArgs) (string, error) {
	return func(ctx context.Context, env *module.Env, w *host.Writer, a gemsetArgs) (string, error) {
		return a.tell(ctx, env, w, cmp.Or(a.Ruby, "default"), "do", "rvm", "--force", "gemset", verb, a.Gemset)
	}
}

type copyArgs struct {
	From string `arg:"source,required" doc:"The gemset to copy, as RUBY@GEMSET."`
	To   string `arg:"destination,required" doc:"The gemset to fill."`
	owner
}

func copyGemset(ctx context.Context, env *module.Env, w *host.Writer, a copyArgs) (string, error) {
	return a.tell(ctx, env, w, "gemset", "copy", a.From, a.To)
}

type gemsetStateArgs struct {
	Name string `arg:"name,required" doc:"The gemset, or RUBY@GEMSET."`
	gemsetsArgs
}

func planGemset(ctx context.Context, env *module.Env, a gemsetStateArgs) (module.Plan, error) {
	if ruby, name, found := strings.Cut(a.Name, "@"); found {
		a.Ruby, a.Name = ruby, name
	}
	names, err := listGemsets(ctx, env, a.gemsetsArgs)
	return tool.Deed{
		Pending: "Set to install gemset " + a.Name, Done: "Gemset successfully created.", Key: a.Name, Change: "created",
		Do: tool.Calls(env, onGemset("create"), gemsetArgs{rubyArg{a.Ruby}, a.Name, a.owner}),
	}.Plan(!slices.Contains(names, a.Name), err, "Gemset already exists.")
}
