package runner

import (
	"context"
	"errors"

	"github.com/brine-cm/brine/internal/fileserver"
	"github.com/brine-cm/brine/internal/fileserver/gitrepo"
	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/python"
	"github.com/brine-cm/brine/internal/value"
)

func fileFunctions() []*module.Function {
	functions := []*module.Function{
		module.Query("fileserver.envs", "Return the environments.", envs),
		module.Query("fileserver.file_list", "Return an environment's files.", list(func(l module.Listing) any { return l.Files })),
		module.Query("fileserver.dir_list", "Return an environment's folders.", list(func(l module.Listing) any { return l.Folders })),
		module.Query("fileserver.symlink_list", "Return an environment's links, with their targets.", list(func(l module.Listing) any { return l.Links })),
		module.Query("fileserver.clear_file_list_cache", "Return an empty mapping: lists of files are never kept.", clearListings),
		module.Action("fileserver.update", "Fetch the gitfs remotes now.", updateFiles),
		module.Action("saltutil.sync_all", "Copy the tree's Python plug-ins to the master.", syncAll),
		module.Action("git_pillar.update", "Fetch the remotes of the git pillar now.", updatePillar),
		module.Query("fileserver.empty_dir_list", "Return an environment's folders that have no files.", list(func(l module.Listing) any { return l.EmptyFolders() })),
	}
	for _, kind := range masterKinds {
		functions = append(functions, module.Action("saltutil.sync_"+string(kind), "Copy the plug-ins in _"+string(kind)+" to the master.", syncOne(kind)))
	}
	return functions
}

type backendArgs struct {
	Backends module.CommaList `arg:"backend" doc:"Only these backends."`
}

func (a backendArgs) server(env *module.Env) (*fileserver.Server, error) {
	if len(a.Backends) == 0 {
		return fileserver.New(env.Config, env.Log)
	}
	return fileserver.New(env.Config.With(value.DictOf("fileserver_backend", []string(a.Backends))), env.Log)
}

func envs(ctx context.Context, env *module.Env, a backendArgs) ([]string, error) {
	server, err := a.server(env)
	if err != nil {
		return nil, err
	}
	return server.Envs(ctx)
}

type listArgs struct {
	Saltenv string `arg:"saltenv" default:"base" doc:"The environment."`
	backendArgs
}

func list(pick func(module.Listing) any) func(context.Context, *module.Env, listArgs) (value.Value, error) {
	return func(ctx context.Context, env *module.Env, a listArgs) (value.Value, error) {
		server, err := a.server(env)
		if err != nil {
			return nil, err
		}
		listing, err := server.List(ctx, a.Saltenv, "")
		return value.Of(pick(listing)), err
	}
}

func clearListings(context.Context, *module.Env, listArgs) (*value.Dict, error) {
	return value.NewDict(), nil
}

func updateFiles(ctx context.Context, env *module.Env, _ *host.Writer, a backendArgs) (bool, error) {
	server, err := a.server(env)
	if err != nil {
		return false, err
	}
	return true, server.Update(ctx)
}

func updatePillar(ctx context.Context, env *module.Env, _ *host.Writer, _ module.NoArgs) (*value.Dict, error) {
	updated := value.NewDict()
	var failures []error
	for _, entry := range value.Listify(env.Config.Get("ext_pillar")) {
		source, _ := entry.(*value.Dict)
		remotes, err := gitrepo.Parse(env.Config, "git_pillar", source.Get("git"))
		failures = append(failures, err)
		for _, remote := range remotes {
			failures = append(failures, remote.Update(ctx))
			updated.Set(remote.Branch+" "+remote.String(), value.True)
		}
	}
	return updated, errors.Join(failures...)
}

// masterKinds are the plug-ins that a master runs.
var masterKinds = []python.Kind{python.Grains, python.Modules, python.Pillar, python.Returners, python.Runners, python.SDB, python.States, python.Utils}

type syncArgs struct {
	Saltenvs  module.CommaList `arg:"saltenv" default:"base" doc:"The environments to take them from."`
	Whitelist *value.Dict      `arg:"extmod_whitelist" doc:"In place of the setting."`
	Blacklist *value.Dict      `arg:"extmod_blacklist" doc:"In place of the setting."`
}

func syncOne(kind python.Kind) func(context.Context, *module.Env, *host.Writer, syncArgs) ([]string, error) {
	return func(ctx context.Context, env *module.Env, w *host.Writer, a syncArgs) ([]string, error) {
		files, err := fileserver.New(env.Config, env.Log)
		if err != nil {
			return nil, err
		}
		for setting, names := range map[string]*value.Dict{"extmod_whitelist": a.Whitelist, "extmod_blacklist": a.Blacklist} {
			if names != nil {
				env.Config.Opts.Set(setting, names)
			}
		}
		return python.Sync(ctx, env, files, w, kind, a.Saltenvs)
	}
}

func syncAll(ctx context.Context, env *module.Env, w *host.Writer, a syncArgs) (*value.Dict, error) {
	synced := value.NewDict()
	for _, kind := range masterKinds {
		names, err := syncOne(kind)(ctx, env, w, a)
		if err != nil {
			return nil, err
		}
		synced.Set(string(kind), value.Of(names))
	}
	return synced, nil
}
