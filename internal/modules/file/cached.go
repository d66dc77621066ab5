package file

import (
	"cmp"
	"context"
	"fmt"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/source"
	"github.com/brine-cm/brine/internal/value"
)

type notCachedArgs struct {
	Name    string `arg:"name,required" doc:"The file's URL."`
	Saltenv string `arg:"saltenv" doc:"The environment of a salt:// URL."`
}

func (a notCachedArgs) location(env *module.Env) (source.Location, error) {
	return source.Parse(a.Name, cmp.Or(a.Saltenv, env.Saltenv()))
}

type cachedArgs struct {
	notCachedArgs
	verifyArgs
	UseETag bool `arg:"use_etag" doc:"In place of a checksum, ask the server whether the file has changed."`
	source.Signers
}

func planCached(ctx context.Context, env *module.Env, a cachedArgs) (module.Plan, error) {
	location, err := a.location(env)
	if err != nil {
		return module.Plan{}, err
	}
	options := a.options("")
	options.UseETag, options.Signers = a.UseETag, a.Signers
	file, err := source.Open(ctx, env, location, options)
	if err != nil {
		return module.Plan{}, err
	}
	if location.Kind == source.Local {
		_, err := file.Fetch(ctx)
		if file.Want.IsSet() {
			return module.Unchanged("File %s is present on the minion and has hash %s", location.Path, file.Want.Hex), err
		}
		return module.Unchanged("File %s is present on the minion", location.Path), err
	}
	path := source.CachePath(env, location)
	algorithm := cmp.Or(file.Want.Type, hashType(env))
	before, _ := source.SumFile(path, algorithm)
	plan := module.Plan{Name: value.Str(location.String()), Comment: "File is cached to " + path, Pending: "File will be cached: " + location.String()}
	switch {
	case before.IsSet() && file.Want.IsSet():
		plan.Pending = "Hashes don't match.\n" + plan.Pending
	case before.IsSet():
		plan.Pending = "No hash found. " + plan.Pending
	}
	if file.Want.IsSet() {
		plan.Comment = "File is already cached to " + path + " with hash " + file.Want.Hex
	}
	if isCurrent(ctx, file, before) {
		return tool.Settled(plan.Comment, "File already cached: "+location.String()), nil
	}
	plan.Do(func(ctx context.Context, _ *host.Writer, out *module.Outcome) error {
		options.Hash, options.SkipVerify, options.Signers = file.Want.Hex, false, source.Signers{}
		if _, err := source.Cache(ctx, env, location, options); err != nil {
			return err
		}
		after, err := source.SumFile(path, algorithm)
		if err == nil && after != before {
			out.Changes.Set("hash", value.DictOf("old", tool.OrNone(before.Hex), "new", after.Hex))
		}
		return err
	})
	return plan, nil
}

// isCurrent reports whether the cached copy, which has that checksum, is known to be right without a download.
func isCurrent(ctx context.Context, file *source.Source, cached source.Checksum) bool {
	if file.Kind == source.Remote || !cached.IsSet() {
		return cached.IsSet() && cached == file.Want
	}
	served, err := file.Fetch(ctx)
	return err == nil && cached.Matches(served)
}

func planNotCached(_ context.Context, env *module.Env, a notCachedArgs) (module.Plan, error) {
	location, err := a.location(env)
	if err != nil || location.Kind == source.Local {
		return module.Unchanged("File %s is a local path, no action taken", location.Path), err
	}
	path := source.CachePath(env, location)
	if !env.Host.IsFile(path) {
		return module.Unchanged("%s is not cached", location), nil
	}
	plan := module.Plan{Comment: path + " was deleted", Pending: path + " would be deleted"}
	plan.Add("deleted", true, func(context.Context, *host.Writer) error {
		if _, err := source.Uncache(env, location); err != nil {
			return fmt.Errorf("Failed to delete %s: %w", path, err)
		}
		return nil
	})
	return plan, nil
}
