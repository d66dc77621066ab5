package file

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

type touchArgs struct {
	Name     string   `arg:"name,required" doc:"The absolute path."`
	Accessed *float64 `arg:"atime" doc:"The time of access, in seconds since 1970; by default now."`
	Modified *float64 `arg:"mtime" doc:"The time of modification, in seconds since 1970; by default now."`
}

type touchStateArgs struct {
	touchArgs
	MakeDirs bool `arg:"makedirs" doc:"Create missing parent folders."`
}

func planTouch(ctx context.Context, env *module.Env, a touchStateArgs) (module.Plan, error) {
	path, err := absolute(ctx, env, a.Name)
	if err != nil {
		return module.Plan{}, err
	}
	info, err := env.Host.Stat(path)
	key := "touched"
	plan := module.Plan{Comment: "Updated times on file " + path, Pending: "Times set to be updated on file " + path}
	isRight := func(wanted *float64, actual time.Time) bool { return wanted == nil || int64(*wanted) == actual.Unix() }
	switch {
	case err != nil:
		key = "new"
		plan.Comment = "Created empty file " + path
		plan.Pending = "File " + path + " is set to be created"
		plan.Creates = created(env, module.FileThing, path)
	case (a.Accessed != nil || a.Modified != nil) && isRight(a.Accessed, statusOf(info).accessed) && isRight(a.Modified, info.ModTime()):
		return module.Unchanged("File %s exists and has the correct times", path), nil
	case info.IsDir():
		plan.Comment = "Updated times on directory " + path
	}
	plan.Add(key, path, func(ctx context.Context, w *host.Writer) error {
		if !a.MakeDirs && !w.IsDir(filepath.Dir(path)) {
			return fmt.Errorf("Directory not present to touch file %s", path)
		}
		if err := w.MkdirAll(filepath.Dir(path), host.Attributes{}); err != nil {
			return err
		}
		_, err := touch(ctx, env, w, a.touchArgs)
		return err
	})
	return plan, nil
}

func touch(ctx context.Context, env *module.Env, w *host.Writer, a touchArgs) (value.Value, error) {
	path := expandHome(ctx, env, a.Name)
	if !w.Exists(path) {
		if err := w.WriteText(path, "", host.Attributes{}); err != nil {
			return nil, err
		}
	}
	orNow := func(seconds *float64) time.Time {
		if seconds == nil {
			return time.Now()
		}
		return time.UnixMicro(int64(*seconds * 1e6))
	}
	return value.True, w.Chtimes(path, orNow(a.Accessed), orNow(a.Modified))
}
