// Package cp holds the cp.* functions, which list and fetch the files of the file server and of the web.
package cp

import (
	"cmp"
	"context"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/file/manage"
	"github.com/brine-cm/brine/internal/source"
)

// Module returns the cp module.
func Module() module.Module {
	cache := module.Query("cp.cache_file", "Put a file into the cache, and return its path there.", cacheFile)
	hash := module.Query("cp.hash_file", "Return the checksum of a served or local file.", hashFile)
	return module.Module{Functions: []*module.Function{
		module.Query("cp.envs", "List the file server's environments.", envs),
		module.Query("cp.list_master", "List the file server's files.", listFiles),
		module.Query("cp.list_master_dirs", "List the file server's folders.", listFolders),
		module.Query("cp.list_master_symlinks", "List the file server's links, with their targets.", listLinks),
		module.Query("cp.list_states", "List the SLS files of an environment.", listStates),
		module.Query("cp.list_minion", "List the files in the cache.", listCache),
		cache, cache.Alias("cp.cache_file_ssh"), hash, hash.Alias("cp.hash_file_ssh"),
		module.Query("cp.cache_files", "Put several files into the cache.", cacheFiles),
		module.Query("cp.cache_dir", "Put a folder of the file server into the cache.", cacheFolder),
		module.Query("cp.cache_master", "Put a whole environment into the cache.", cacheEverything),
		module.Query("cp.cache_local_file", "Put a file of this machine into the cache.", cacheLocalFile),
		module.Query("cp.cache_dest", "Return where the cache would keep a file.", cacheDestination),
		module.Query("cp.is_cached", "Return a file's path in the cache, or empty text.", isCached),
		module.Query("cp.stat_file", "Return the mode of a served or local file.", statFile),
		module.Query("cp.get_file_str", "Return a file's text.", getText),
		module.Action("cp.get_file", "Copy a file of the file server to a path.", getFile),
		module.Action("cp.get_dir", "Copy a folder of the file server into a folder.", getFolder),
		module.Action("cp.get_template", "Render a template to a path.", getTemplate),
		module.Action("cp.get_url", "Download a file to a path, or return its text.", getURL),
		module.Action("cp.push", "Send a file to the master, which must have file_recv on.", push),
		module.Action("cp.push_dir", "Send a folder's files to the master.", pushDir),
		module.Action("cp.recv", "Write the files that salt-cp sends.", receive),
		module.Action("cp.recv_chunked", "Write part of a file that salt-cp sends.", receiveChunk),
	}}
}

type saltenvArg struct {
	Saltenv string `arg:"saltenv" doc:"The environment; by default the configured one, or base."`
}

func (a saltenvArg) saltenv(env *module.Env) string {
	return cmp.Or(a.Saltenv, env.Config.Text("saltenv"), "base")
}

func (a saltenvArg) locate(env *module.Env, address string) (source.Location, error) {
	return source.Parse(address, a.saltenv(env))
}

func envs(ctx context.Context, env *module.Env, _ module.NoArgs) ([]string, error) {
	return env.Upstream.Envs(ctx)
}

type listArgs struct {
	saltenvArg
	Prefix string `arg:"prefix" doc:"List only the paths that start with this."`
}

// list asks only for the folder in which the prefix ends.
func (a listArgs) list(ctx context.Context, env *module.Env) (module.Listing, error) {
	prefix := strings.Trim(a.Prefix, "/")
	folder, _ := path.Split(prefix)
	all, err := env.Upstream.List(ctx, a.saltenv(env), strings.TrimSuffix(folder, "/"))
	other := func(name string) bool { return !strings.HasPrefix(name, prefix) }
	chosen := module.Listing{
		Files:   slices.DeleteFunc(slices.Clone(all.Files), other),
		Folders: slices.DeleteFunc(slices.Clone(all.Folders), other),
		Links:   map[string]string{},
	}
	for name, target := range all.Links {
		if !other(name) {
			chosen.Links[name] = target
		}
	}
	return chosen, err
}

func listFiles(ctx context.Context, env *module.Env, a listArgs) ([]string, error) {
	listing, err := a.list(ctx, env)
	return listing.Files, err
}

func listFolders(ctx context.Context, env *module.Env, a listArgs) ([]string, error) {
	listing, err := a.list(ctx, env)
	return slices.DeleteFunc(listing.Folders, func(name string) bool { return name == "." }), err
}

func listLinks(ctx context.Context, env *module.Env, a listArgs) (map[string]string, error) {
	listing, err := a.list(ctx, env)
	return listing.Links, err
}

func listStates(ctx context.Context, env *module.Env, a saltenvArg) (states []string, err error) {
	listing, err := env.Upstream.List(ctx, a.saltenv(env), "")
	for _, file := range listing.Files {
		if name, isSLS := strings.CutSuffix(file, ".sls"); isSLS {
			states = append(states, strings.ReplaceAll(strings.TrimSuffix(name, "/init"), "/", "."))
		}
	}
	slices.Sort(states)
	return slices.Compact(states), err
}

func listCache(_ context.Context, env *module.Env, a saltenvArg) (paths []string, err error) {
	for _, folder := range []string{env.Config.CachePath("files", path.Clean("/"+a.saltenv(env))), env.Config.CachePath("localfiles")} {
		err = cmp.Or(err, manage.Walk(env.Host, folder, manage.Unlimited, func(name string, entry fs.DirEntry) error {
			if !entry.IsDir() {
				paths = append(paths, name)
			}
			return nil
		}))
	}
	slices.Sort(paths)
	return paths, err
}
