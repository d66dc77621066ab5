package inspect

import (
	"context"
	"log/slog"
	"os"
	"regexp"
	"strings"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/reactor"
	"github.com/brine-cm/brine/internal/value"
)

// Orchestrations names the SLS files of an environment that direct minions or call runners.
func (t *Tree) Orchestrations(ctx context.Context, saltenv string) (names []string) {
	step := regexp.MustCompile(`(?m)^[ \t]+salt\.(state|function|runner|wheel|wait_for_event|parallel_runners):`)
	listing, _ := t.Files().List(ctx, saltenv, "") // the compilation reports a file server that fails
	for _, path := range listing.Files {
		stem, isSLS := strings.CutSuffix(path, ".sls")
		if !isSLS || strings.Contains(stem, ".") {
			continue
		}
		file, _ := t.Files().Fetch(ctx, saltenv, path)
		if text, err := os.ReadFile(file.Local); err == nil && step.Match(text) {
			names = append(names, strings.ReplaceAll(strings.TrimSuffix(stem, "/init"), "/", "."))
		}
	}
	return names
}

// Reactions renders the reactor's files for an event of which nothing is known.
func (t *Tree) Reactions(ctx context.Context, grains *value.Dict) (*Run, reactor.Response) {
	r := &Run{Problems: Problems{Doubtful: map[string]string{}}, Env: t.server.Fork()}
	r.Env.Log = slog.New(logged{&r.Problems})
	r.Env.Grains = grains.Copy()
	response, err := reactor.Survey(r.watch(ctx), r.Env, unknown(unknownText("data")))
	r.Add(err, nil)
	return r, response
}

// HasRunnerPlugin reports whether the tree or the settings may supply a module of runners.
func (t *Tree) HasRunnerPlugin(ctx context.Context, env *module.Env, name string) bool {
	_, err := t.Files().Fetch(ctx, env.Saltenv(), "_runners/"+name+".py")
	return err == nil || t.server.Config.Bool("runner_dirs")
}
