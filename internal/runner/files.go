package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/fileserver"
	"github.com/brine-cm/brine/internal/fileserver/gitrepo"
	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

func fileFunctions() []*module.Function {
	return []*module.Function{
		module.Query("fileserver.envs", "Return the environments.", envs),
		module.Query("fileserver.file_list", "Return an environment's files.", list(func(l module.Listing) any { return l.Files })),
		module.Query("fileserver.dir_list", "Return an environment's folders.", list(func(l module.Listing) any {
			return slices.DeleteFunc(l.Folders, func(folder string) bool { return folder == "." })
		})),
		module.Query("fileserver.empty_dir_list", "Return an environment's folders that have no files.", list(func(l module.Listing) any { return l.EmptyFolders() })),
		module.Query("fileserver.symlink_list", "Return an environment's links, with their targets.", list(func(l module.Listing) any { return l.Links })),
		module.Query("fileserver.clear_file_list_cache", "Return an empty mapping: lists of files are never kept.", clearListings),
		module.Action("fileserver.clear_cache", "Remove the copies of the gitfs remotes, which are then fetched afresh.", clearCopies),
		module.Query("fileserver.clear_lock", "Remove nothing: a fetch's lock ends with its process.", clearLocks),
		module.Query("cache.clear_git_lock", "The same.", clearLocks),
		module.Action("fileserver.update", "Fetch the gitfs remotes now.", updateFiles),
		module.Action("git_pillar.update", "Fetch the remotes of the git pillar now.", updatePillar),
	}
}

type backendArgs struct {
	Backends module.CommaList `arg:"backend" doc:"Only these backends; or all but those that have a minus before them."`
}

// chosen returns the backends, with gitfs under that name.
func (a backendArgs) chosen(env *module.Env) (names []string) {
	isNamed := func(sign, name string) bool {
		return slices.Contains(a.Backends, sign+name) || (name == "gitfs" && slices.Contains(a.Backends, sign+"git"))
	}
	wantsAll := !slices.ContainsFunc(a.Backends, func(name string) bool { return !strings.HasPrefix(name, "-") })
	for _, name := range env.Config.Strings("fileserver_backend") {
		if name == "git" {
			name = "gitfs"
		}
		if (wantsAll || isNamed("", name)) && !isNamed("-", name) {
			names = append(names, name)
		}
	}
	return names
}

func (a backendArgs) server(env *module.Env) (*fileserver.Server, error) {
	names := a.chosen(env)
	if len(names) == 0 {
		return nil, fmt.Errorf("backend=%s leaves none of fileserver_backend", strings.Join(a.Backends, ","))
	}
	return fileserver.New(env.Config.With(value.DictOf("fileserver_backend", names)), env.Log)
}

type envsArgs struct {
	backendArgs
	_ struct{} `arg:"sources,unsupported"`
}

func envs(ctx context.Context, env *module.Env, a envsArgs) ([]string, error) {
	server, err := a.server(env)
	if err != nil {
		return nil, err
	}
	return server.Envs(ctx)
}

func clearCopies(_ context.Context, env *module.Env, w *host.Writer, a backendArgs) (value.Value, error) {
	if !slices.Contains(a.chosen(env), "gitfs") {
		return value.Str("No cache was cleared"), nil
	}
	return value.DictOf("cleared", []string{"The gitfs fileserver cache was successfully cleared"}), w.RemoveAll(env.Config.CachePath("gitfs"))
}

func clearLocks(context.Context, *module.Env, passedArgs) (string, error) {
	return "No locks were removed", nil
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

type updateArgs struct {
	backendArgs
	Remotes module.CommaList `arg:"remotes" doc:"Only the remotes with these URLs or names."`
}

func updateFiles(ctx context.Context, env *module.Env, _ *host.Writer, a updateArgs) (bool, error) {
	server, err := a.server(env)
	if err != nil {
		return false, err
	}
	return true, server.Update(ctx, a.Remotes...)
}

type remoteArgs struct {
	Branch string `arg:"branch" doc:"Only the remotes of this branch."`
	URL    string `arg:"repo" doc:"Only the remotes with this URL or name."`
}

func (a remoteArgs) selects(remote *gitrepo.Remote) bool {
	return (a.Branch == "" || a.Branch == remote.Branch) && (a.URL == "" || remote.IsCalled(a.URL))
}

func updatePillar(ctx context.Context, env *module.Env, _ *host.Writer, a remoteArgs) (*value.Dict, error) {
	updated := value.NewDict()
	var failures []error
	for _, entry := range value.Listify(env.Config.Get("ext_pillar")) {
		source, _ := entry.(*value.Dict)
		remotes, err := gitrepo.Parse(env.Config, "git_pillar", source.Get("git"))
		failures = append(failures, err)
		for _, remote := range remotes {
			if a.selects(remote) {
				failures = append(failures, remote.Update(ctx))
				updated.Set(remote.Branch+" "+remote.String(), value.True)
			}
		}
	}
	if updated.Len() == 0 && a != (remoteArgs{}) {
		failures = append(failures, errors.New("no remote of the git pillar has that branch and repo"))
	}
	return updated, errors.Join(failures...)
}
