package pkgrepo

import (
	"context"
	"fmt"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

func listRepos(_ context.Context, env *module.Env, _ module.Lenient) (*value.Dict, error) {
	return repositoriesOf(env).list()
}

func getRepo(_ context.Context, env *module.Env, a args) (*value.Dict, error) {
	return repositoriesOf(env).get(a)
}

// modArgs are args for a function, in which "repo" is the id and "name" the name for people.
type modArgs struct {
	Repo     string      `arg:"repo,required" doc:"On apt the whole line. Elsewhere the repository's id."`
	Settings *value.Dict `arg:"**kwargs" doc:"The arguments of pkgrepo.managed, with name for its humanname."`
}

func modRepo(ctx context.Context, env *module.Env, w *host.Writer, m modArgs) (*value.Dict, error) {
	if name := m.Settings.Delete("name"); name != nil {
		m.Settings.Set("humanname", name)
	}
	m.Settings.Set("name", value.Str(m.Repo))
	a, err := module.BindAs[args]("pkg.mod_repo", m.Settings)
	if err != nil {
		return nil, err
	}
	repos := repositoriesOf(env)
	plan, err := repos.configure(ctx, a)
	if err == nil {
		_, err = tool.CarryOut(ctx, w, outdating(env, plan))
	}
	if err != nil {
		return nil, err
	}
	repo, err := repos.get(a)
	if _, isApt := repos.(apt); isApt {
		return value.DictOf(m.Repo, repo), err
	}
	return value.DictOf(repo.Text("file"), value.DictOf(m.Repo, repo)), err
}

func delRepo(ctx context.Context, env *module.Env, w *host.Writer, a args) (string, error) {
	repo, err := repositoriesOf(env).get(a)
	if err != nil {
		return "", err
	}
	plan, err := repositoriesOf(env).remove(ctx, a)
	if err == nil && len(plan.Steps) == 0 {
		err = fmt.Errorf("Repo %s doesn't exist", redact(a.Name))
	}
	if err != nil {
		return "", err
	}
	if _, err := tool.CarryOut(ctx, w, outdating(env, plan)); err != nil || w.Exists(repo.Text("file")) {
		return fmt.Sprintf("Repo '%s' has been removed from %s.\n", a.Name, repo.Text("file")), err
	}
	return fmt.Sprintf("File %s containing repo '%s' has been removed.", repo.Text("file"), a.Name), nil
}
