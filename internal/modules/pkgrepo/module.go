// Package pkgrepo manages the repositories of apt, dnf, yum and zypper, and apt's keys.
package pkgrepo

import (
	"context"
	"errors"
	"strings"

	"github.com/brine-cm/brine/internal/module"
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
