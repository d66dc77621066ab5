package file

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/file/manage"
	"github.com/brine-cm/brine/internal/value"
)

func planRename(ctx context.Context, env *module.Env, a transferArgs) (module.Plan, error) {
	var err error
	if a.Name, err = absolute(ctx, env, expandVariables(env, a.Name)); err != nil {
		return module.Plan{}, err
	}
	a.Source = expandVariables(env, expandHome(ctx, env, a.Source))
	switch {
	case !isPresent(env.Host, a.Source) && !env.Foreseen(module.FileThing, a.Source):
		return module.Unchanged(`Source file "%s" has already been moved out of place`, a.Source), nil
	case isPresent(env.Host, a.Name) && !a.Force:
		return a.kept(), nil
	}
	plan := module.Plan{
		Comment: `Moved "` + a.Source + `" to "` + a.Name + `"`,
		Pending: `File "` + a.Source + `" is set to be moved to "` + a.Name + `"`,
	}
	return a.planTransfer(env, plan, manage.Access{}, func(ctx context.Context, w *host.Writer) error {
		return moveOver(ctx, w, trimSlashes(a.Source), trimSlashes(a.Name), true)
	}), nil
}

type pairArgs struct {
	From string `arg:"src,required" doc:"The absolute path of the source."`
	To   string `arg:"dst,required" doc:"The path of the destination."`
}

func (a pairArgs) paths(ctx context.Context, env *module.Env) (from, to string, err error) {
	from, err = absolute(ctx, env, a.From)
	return from, expandHome(ctx, env, a.To), err
}

func rename(ctx context.Context, env *module.Env, w *host.Writer, a pairArgs) (bool, error) {
	from, to, err := a.paths(ctx, env)
	if err != nil {
		return false, err
	}
	return true, w.Rename(from, to)
}

type moveArgs struct {
	pairArgs
	NoCopy bool `arg:"disallow_copy_and_unlink" doc:"Fail rather than copy to another file system."`
}

func move(ctx context.Context, env *module.Env, w *host.Writer, a moveArgs) (any, error) {
	if a.NoCopy {
		return rename(ctx, env, w, a.pairArgs)
	}
	from, to, err := a.paths(ctx, env)
	if err = cmp.Or(err, manage.CheckAbsolute(to)); err != nil {
		return nil, err
	}
	result := value.DictOf("result", true, "comment", "'"+from+"' moved to '"+to+"'")
	if w.IsDir(to) {
		to = filepath.Join(to, filepath.Base(from))
		if isPresent(&w.Reader, to) {
			return nil, fmt.Errorf("Unable to move '%s': %s already exists", from, to)
		}
	} else if w.IsDir(from) && isPresent(&w.Reader, to) {
		return nil, fmt.Errorf("Unable to move the directory '%s' over the file %s", from, to)
	}
	return result, moveOver(ctx, w, from, to, true)
}
