package cp

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/source"
	"github.com/brine-cm/brine/internal/value"
)

type pathArg struct {
	Path string `arg:"path,required" doc:"The file: a salt:// or other URL, or a path."`
}

type fileArgs struct {
	pathArg
	saltenvArg
}

// orIfMissing gives what Salt returns for a source that does not exist, which is no error here.
func orIfMissing(result any, err error, missing any) (any, error) {
	if source.IsMissing(err) {
		return missing, nil
	}
	return result, err
}

type cacheFileArgs struct {
	fileArgs
	Hash      string `arg:"source_hash" doc:"The file's checksum. A cached copy that has it spares the download."`
	VerifySSL bool   `arg:"verify_ssl" default:"true" doc:"Verify the certificate of an HTTPS server."`
	UseETag   bool   `arg:"use_etag" doc:"Ask the server whether the cached copy is current."`
}

func cacheFile(ctx context.Context, env *module.Env, a cacheFileArgs) (any, error) {
	location, err := a.locate(env, a.Path)
	if err != nil {
		return nil, err
	}
	get := source.Cache
	if location.Kind == source.Local {
		get = source.Get
	}
	local, err := get(ctx, env, location, source.Options{Hash: a.Hash, SkipTLS: !a.VerifySSL, UseETag: a.UseETag})
	return orIfMissing(local, err, false)
}

type cacheFilesArgs struct {
	Paths module.CommaList `arg:"paths,required" doc:"The files, as a list or separated by commas."`
	saltenvArg
}

func cacheFiles(ctx context.Context, env *module.Env, a cacheFilesArgs) ([]any, error) {
	var cached []any
	for _, address := range a.Paths {
		local, err := cacheFile(ctx, env, cacheFileArgs{fileArgs: fileArgs{pathArg{address}, a.saltenvArg}, VerifySSL: true})
		if err != nil {
			return nil, err
		}
		cached = append(cached, local)
	}
	return cached, nil
}

// listServed lists the folder that a salt:// URL names.
func listServed(ctx context.Context, env *module.Env, a fileArgs) (source.Location, module.Listing, error) {
	folder, err := a.locate(env, a.Path)
	if err != nil || folder.Kind != source.Served {
		return folder, module.Listing{}, fmt.Errorf("Unsupported path: %s is not a salt:// URL", folder)
	}
	listing, err := env.Upstream.List(ctx, folder.Saltenv, strings.TrimPrefix(folder.Path+"/", "./"))
	return folder, listing, err
}

// emptyFolders returns the folders of a listing that hold nothing.
func emptyFolders(listing module.Listing) (empty []string) {
	occupied := map[string]bool{}
	for _, names := range [][]string{listing.Files, listing.Folders} {
		for _, name := range names {
			occupied[name[:max(0, strings.LastIndexByte(name, '/'))]] = true
		}
	}
	for _, folder := range listing.Folders {
		if !occupied[folder] && folder != "." {
			empty = append(empty, folder)
		}
	}
	return empty
}

type cacheFolderArgs struct {
	fileArgs
	IncludeEmpty bool     `arg:"include_empty" doc:"Create empty folders too."`
	Include      []string `arg:"include_pat" doc:"Take only what matches: globs, or regular expressions after E@."`
	Exclude      []string `arg:"exclude_pat" doc:"Leave out what matches."`
}

func cacheFolder(ctx context.Context, env *module.Env, a cacheFolderArgs) (cached []string, err error) {
	folder, listing, err := listServed(ctx, env, a.fileArgs)
	if err != nil {
		return nil, err
	}
	for _, name := range listing.Files {
		if admitted, err := (source.Filter{Include: a.Include, Exclude: a.Exclude}).Admits(name); err != nil {
			return nil, err
		} else if !admitted {
			continue
		}
		local, err := source.Cache(ctx, env, folder.In(name), source.Options{})
		if err != nil {
			return nil, err
		}
		cached = append(cached, local)
	}
	if !a.IncludeEmpty {
		return cached, nil
	}
	for _, name := range emptyFolders(listing) {
		local, folderErr := source.CacheFolder(env, folder.In(name))
		cached, err = append(cached, local), cmp.Or(err, folderErr)
	}
	return cached, err
}

func cacheEverything(ctx context.Context, env *module.Env, a saltenvArg) ([]string, error) {
	return cacheFolder(ctx, env, cacheFolderArgs{fileArgs: fileArgs{pathArg{"salt://"}, a}})
}

func cacheLocalFile(ctx context.Context, env *module.Env, a pathArg) (any, error) {
	location, err := saltenvArg{}.locate(env, a.Path)
	if err != nil {
		return nil, err
	}
	local, err := source.Cache(ctx, env, location, source.Options{})
	return orIfMissing(local, err, "")
}

type cacheDestinationArgs struct {
	URL string `arg:"url,required" doc:"The file's URL."`
	saltenvArg
}

func cacheDestination(_ context.Context, env *module.Env, a cacheDestinationArgs) (string, error) {
	location, err := a.locate(env, a.URL)
	if err != nil || location.Kind == source.Local {
		return location.Path, err
	}
	return source.CachePath(env, location), nil
}

func isCached(_ context.Context, env *module.Env, a fileArgs) (string, error) {
	location, err := a.locate(env, a.Path)
	if err != nil || !env.Host.Exists(source.CachePath(env, location)) {
		return "", err
	}
	return source.CachePath(env, location), nil
}

func hashFile(ctx context.Context, env *module.Env, a fileArgs) (any, error) {
	location, err := a.locate(env, a.Path)
	if err != nil || location.Kind == source.Remote {
		return value.NewDict(), err
	}
	file, err := source.Stat(ctx, env, location)
	if location.Kind == source.Served && err != nil {
		return orIfMissing(nil, err, "")
	} else if err != nil {
		return orIfMissing(nil, err, value.NewDict())
	}
	return source.SumFile(file.Local, cmp.Or(env.Config.Text("hash_type"), "sha256"))
}

type statFileArgs struct {
	fileArgs
	Octal bool `arg:"octal" default:"true" doc:"Return the mode as octal text, rather than st_mode as a number."`
}

func statFile(ctx context.Context, env *module.Env, a statFileArgs) (any, error) {
	const regularFile = 0o100000
	location, err := a.locate(env, a.Path)
	if err != nil || location.Kind == source.Remote {
		return value.None, err
	}
	file, err := source.Open(ctx, env, location, source.Options{})
	switch {
	case err != nil:
		return orIfMissing(nil, err, value.None)
	case a.Octal:
		return file.Mode.String(), nil
	}
	return regularFile | int(*file.Mode), nil
}

func getText(ctx context.Context, env *module.Env, a fileArgs) (any, error) {
	location, err := a.locate(env, a.Path)
	if err != nil {
		return nil, err
	}
	text, err := source.ReadText(ctx, env, location, source.Options{})
	return orIfMissing(text, err, false)
}
