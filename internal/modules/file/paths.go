package file

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path"
	"strconv"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/file/manage"
)

// expandHome replaces a leading ~ or ~user, as Salt does in every path.
func expandHome(ctx context.Context, env *module.Env, path string) string {
	if !strings.HasPrefix(path, "~") {
		return path
	}
	name, _, _ := strings.Cut(path[1:], "/")
	home := env.Host.Getenv("HOME")
	if name != "" || home == "" {
		user, err := env.Host.User(ctx, cmp.Or(name, strconv.Itoa(os.Getuid())))
		if err != nil {
			return path
		}
		home = user.Home
	}
	return cmp.Or(strings.TrimRight(home, "/")+path[1+len(name):], "/")
}

// absolute expands a path, and refuses one that is then relative.
func absolute(ctx context.Context, env *module.Env, path string) (string, error) {
	path = expandHome(ctx, env, path)
	return path, manage.CheckAbsolute(path)
}

// trimSlashes drops the slashes that end a folder's name, which would make the system follow a link.
func trimSlashes(path string) string {
	if trimmed := strings.TrimRight(path, "/"); trimmed != "" {
		return trimmed
	}
	return path
}

// isPresent reports whether anything is at path, even a link that leads nowhere.
func isPresent(h *host.Reader, path string) bool {
	_, err := h.Lstat(path)
	return err == nil
}

// describe is Stat or Lstat. A link that leads nowhere is described itself.
func describe(h *host.Reader, path string, follow bool) (fs.FileInfo, error) {
	if follow {
		if info, err := h.Stat(path); err == nil {
			return info, nil
		}
	}
	return h.Lstat(path)
}

// isWithin reports whether path is folder or lies under it. Both must be clean.
func isWithin(path, folder string) bool {
	return path == folder || strings.HasPrefix(path, strings.TrimSuffix(folder, "/")+"/")
}

// created lists path and its missing parents, for [module.Plan.Creates].
func created(env *module.Env, kind module.ThingKind, path string) []module.Thing {
	return append(manage.Parents(env.Host, path), module.Thing{Kind: kind, Name: path})
}

// expandVariables replaces $NAME and ${NAME}, and leaves those that are not set.
func expandVariables(env *module.Env, path string) string {
	complete := true
	expanded := os.Expand(path, func(name string) string {
		text, isSet := env.Host.LookupEnv(name)
		complete = complete && isSet
		return text
	})
	if !complete {
		return path
	}
	return expanded
}

// pathText makes a function of one of Python's os.path.
func pathText(convert func(string) string) func(context.Context, *module.Env, pathArg) (string, error) {
	return func(_ context.Context, _ *module.Env, a pathArg) (string, error) { return convert(a.Path), nil }
}

// normalPath keeps exactly two leading slashes, to which POSIX lets a system give a meaning.
func normalPath(name string) string {
	if strings.HasPrefix(name, "//") && !strings.HasPrefix(name, "///") {
		return "/" + path.Clean(name)
	}
	return path.Clean(name)
}

func baseName(name string) string {
	_, base := path.Split(name)
	return base
}

func dirName(name string) string {
	folder, _ := path.Split(name)
	return trimSlashes(folder)
}

type joinArgs struct {
	Parts []string `arg:"*args" doc:"The parts. An absolute one drops those before it."`
}

func join(_ context.Context, _ *module.Env, a joinArgs) (joined string, _ error) {
	for _, part := range a.Parts {
		switch {
		case path.IsAbs(part):
			joined = part
		case joined == "" || strings.HasSuffix(joined, "/"):
			joined += part
		default:
			joined += "/" + part
		}
	}
	return joined, nil
}

func parentDir(context.Context, *module.Env, module.NoArgs) (string, error) { return "..", nil }
