package slsutil

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

type saltenvArg struct {
	Saltenv string `arg:"saltenv" default:"base" doc:"The environment."`
}

type pathArgs struct {
	Path string `arg:"path,required" doc:"The path under the file root."`
	saltenvArg
}

func fileExists(ctx context.Context, env *module.Env, a pathArgs) (bool, error) {
	_, err := env.Upstream.Fetch(ctx, a.Saltenv, a.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}

func folderExists(ctx context.Context, env *module.Env, a pathArgs) (bool, error) {
	listing, err := env.Upstream.List(ctx, a.Saltenv, a.Path)
	return slices.Contains(listing.Folders, a.Path), err
}

func pathExists(ctx context.Context, env *module.Env, a pathArgs) (bool, error) {
	if found, err := fileExists(ctx, env, a); found || err != nil {
		return found, err
	}
	return folderExists(ctx, env, a)
}

type findArgs struct {
	Start value.Value `arg:"startpath,required" doc:"The folder to start in; empty for the root."`
	Names []string    `arg:"filenames,required" doc:"The name to look for, or several in order of preference."`
	saltenvArg
}

func findUp(ctx context.Context, env *module.Env, a findArgs) (string, error) {
	start := path.Clean(value.Text(a.Start))
	if exists, err := pathExists(ctx, env, pathArgs{start, a.saltenvArg}); err != nil {
		return "", err
	} else if !exists && start != "." {
		return "", fmt.Errorf("the starting path was not found in the state tree: %s", start)
	}
	for folder := start; ; folder = path.Dir(folder) {
		for _, name := range a.Names {
			candidate := path.Join(folder, name)
			if found, err := pathExists(ctx, env, pathArgs{candidate, a.saltenvArg}); found || err != nil {
				return candidate, err
			}
		}
		if folder == path.Dir(folder) {
			return "", fmt.Errorf("%s was not found in '%s' or any folder above it", strings.Join(a.Names, " or "), start)
		}
	}
}
