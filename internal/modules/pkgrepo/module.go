// Package pkgrepo manages the repositories of apt, dnf, yum and zypper, and apt's keys.
package pkgrepo

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/pkg/manager"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/source"
	"github.com/brine-cm/brine/internal/value"
)

// Module declares the pkgrepo states, and the pkg functions about repositories.
func Module() module.Module {
	return module.Module{
		Available: func(env *module.Env) error {
			if repositoriesOf(env) == nil {
				return errors.New("repositories can be managed only for apt, dnf, yum and zypper")
			}
			return nil
		},
		Functions: []*module.Function{
			module.Query("pkg.list_repos", "List the repositories.", listRepos),
			module.Query("pkg.get_repo", "Describe one repository, or return an empty mapping.", getRepo),
			module.Action("pkg.mod_repo", "Add or change a repository.", modRepo),
			module.Action("pkg.del_repo", "Remove a repository.", delRepo),
			module.Query("pkg.get_repo_keys", "apt: describe the keys that sign repositories.", getKeys),
			module.Action("pkg.add_repo_key", "apt: trust a key.", addKey),
			module.Action("pkg.del_repo_key", "apt: stop trusting a key.", delKey),
		},
		States: []*module.State{
			module.DefineState("pkgrepo.managed", "Keep a package repository configured.", planManaged),
			module.DefineState("pkgrepo.absent", "Keep a package repository removed.", planAbsent),
		},
	}
}

// repositories is the configuration of one package manager.
type repositories interface {
	list() (*value.Dict, error)
	// get returns nil for a repository that is not there.
	get(a args) (*value.Dict, error)
	// configure and remove plan no steps if there is nothing to do. Their comments are set by the caller.
	configure(ctx context.Context, a args) (module.Plan, error)
	remove(ctx context.Context, a args) (module.Plan, error)
}

func repositoriesOf(env *module.Env) repositories {
	switch env.Grains.Text("os_family") {
	case "Debian":
		return apt{env}
	case "RedHat":
		return rpmRepos{env: env, folder: "/etc/yum.repos.d"}
	case "Suse":
		return rpmRepos{env: env, folder: "/etc/zypp/repos.d", zypper: true}
	}
	return nil
}

// args describe a repository.
type args struct {
	Name      string         `arg:"name,required,alias=repo" doc:"On apt the whole line, such as 'deb https://example.org stable main'. Elsewhere the repository's id."`
	HumanName string         `arg:"humanname" doc:"dnf, zypper: its name for people."`
	Enabled   *module.Switch `arg:"enabled" doc:"Whether it is in use, as it is by default."`
	Disabled  *module.Switch `arg:"disabled" doc:"The opposite of enabled."`
	Comments  []string       `arg:"comments" doc:"Comments to keep with it."`
	Refresh   *module.Switch `arg:"refresh,alias=refresh_db" doc:"apt: fetch the indexes after a change, as by default. zypper: its autorefresh."`
	aptArgs
	Copr     string      `arg:"copr" doc:"dnf: the COPR project, as owner/name."`
	BaseDir  string      `arg:"basedir" doc:"dnf: the folder of the .repo files."`
	_        struct{}    `arg:"strict_config,inert"`
	_        struct{}    `arg:"saltenv,inert"`
	Settings *value.Dict `arg:"**kwargs" doc:"dnf, zypper: further keys of its section, such as baseurl, gpgkey and gpgcheck. An empty one is removed."`
}

// enabled returns nil if neither enabled nor disabled is given.
func (a args) enabled() (*bool, error) {
	switch {
	case a.Enabled != nil && a.Disabled != nil:
		return nil, errors.New("Only one of enabled/disabled is allowed")
	case a.Enabled != nil:
		return new(bool(*a.Enabled)), nil
	case a.Disabled != nil:
		return new(!bool(*a.Disabled)), nil
	}
	return nil, nil
}

// redact hides the credentials of the URLs in a repository's line.
func redact(line string) string {
	words := strings.Split(line, " ")
	for i, word := range words {
		if strings.Contains(word, "://") && strings.Contains(word, "@") {
			words[i] = source.Redact(word)
		}
	}
	return strings.Join(words, " ")
}

const dryRunCaveat = " This may cause pkg states to behave differently than stated if this action is repeated" +
	" without test=True, due to the differences in the configured repositories."

func planManaged(ctx context.Context, env *module.Env, a args) (module.Plan, error) {
	name := redact(a.Name)
	plan, err := repositoriesOf(env).configure(ctx, a)
	if err != nil {
		return plan, fmt.Errorf("Failed to configure repo '%s': %w", name, err)
	}
	plan.Pending = fmt.Sprintf("Package repo '%s' would be configured.", name) + dryRunCaveat
	plan.Comment = fmt.Sprintf("Configured package repo '%s'", name)
	if len(plan.Steps) == 0 {
		plan.Comment = fmt.Sprintf("Package repo '%s' already configured", name)
	}
	return outdating(env, plan), nil
}

func planAbsent(ctx context.Context, env *module.Env, a args) (module.Plan, error) {
	name := redact(a.Name)
	plan, err := repositoriesOf(env).remove(ctx, a)
	plan.Pending = fmt.Sprintf("Package repo '%s' will be removed.", name) + dryRunCaveat
	plan.Comment = "Removed repo " + name
	plan.Changes = nil
	if len(plan.Steps) == 0 {
		plan.Comment = fmt.Sprintf("Package repo %s is absent", name)
	}
	return outdating(env, plan), err
}

// outdating makes a plan that changes a repository have the next pkg state fetch the indexes, unless the plan itself does.
func outdating(env *module.Env, plan module.Plan) module.Plan {
	if len(plan.Steps) > 0 {
		plan.Steps = slices.Insert(plan.Steps, 0, func(context.Context, *host.Writer, *module.Outcome) error {
			module.Shared[manager.Indexes](env.Job).Fresh.Store(false)
			return nil
		})
	}
	return plan
}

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
