package file

import (
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/file/manage"
	"github.com/brine-cm/brine/internal/value"
)

// nodeKind is a kind of special file.
type nodeKind struct {
	noun string
	mode fs.FileMode
}

func nodeKindOf(letter string) (nodeKind, error) {
	switch letter {
	case "c":
		return nodeKind{"Character device", fs.ModeDevice | fs.ModeCharDevice}, nil
	case "b":
		return nodeKind{"Block device", fs.ModeDevice}, nil
	case "p":
		return nodeKind{"Fifo pipe", fs.ModeNamedPipe}, nil
	}
	return nodeKind{}, fmt.Errorf("Node type unavailable: '%s'. Available node types are character ('c'), block ('b'), and pipe ('p')", letter)
}

type nodeName struct {
	Name string `arg:"name,required" doc:"The special file's path."`
}

type deviceNumbers struct {
	Major int `arg:"major" doc:"The device's major number."`
	Minor int `arg:"minor" doc:"The device's minor number."`
}

type mknodArgs struct {
	nodeName
	Type string `arg:"ntype,required" doc:"c for a character device, b for a block device, p for a named pipe."`
	deviceNumbers
	ownerArgs
	Mode host.Mode `arg:"mode" default:"0600" doc:"Its mode."`
}

type pipeOptions struct {
	ownerArgs
	Mode host.Mode `arg:"mode" default:"0660" doc:"Its mode."`
}

type deviceArgs struct {
	nodeName
	deviceNumbers
	pipeOptions
}

type pipeArgs struct {
	nodeName
	pipeOptions
}

func planMknod(ctx context.Context, env *module.Env, a mknodArgs) (module.Plan, error) {
	kind, err := nodeKindOf(a.Type)
	if err != nil {
		return module.Plan{}, err
	}
	path := expandHome(ctx, env, a.Name)
	access := a.with(&a.Mode).Resolve(ctx, env.Host)
	info, err := env.Host.Stat(path)
	if manage.IsAbsent(err) {
		return a.planNew(env, kind, path, access), nil
	} else if err != nil {
		return module.Plan{}, err
	}
	if info.Mode().Type() != kind.mode {
		return module.Plan{}, fmt.Errorf("File %s exists and is not a %s. Refusing to continue", path, strings.ToLower(kind.noun))
	}
	if major, minor := statusOf(info).deviceNumbers(); a.Type != "p" && a.deviceNumbers != (deviceNumbers{major, minor}) {
		return module.Plan{}, fmt.Errorf("%s %s exists and has a different major/minor %d/%d. Refusing to continue", kind.noun, path, major, minor)
	}
	drift := access.Drift(info)
	if drift == nil {
		return module.Unchanged("%s %s is in the correct state", kind.noun, path), nil
	}
	return module.Plan{Changes: drift, Steps: []module.Step{func(_ context.Context, w *host.Writer, out *module.Outcome) error {
		err := access.Fix(w, path, info)
		if err == nil {
			out.Changes.Update(drift)
		}
		return err
	}}}, nil
}

func (a mknodArgs) planNew(env *module.Env, kind nodeKind, path string, access manage.Access) module.Plan {
	plan := module.Plan{Pending: kind.noun + " " + path + " is set to be created", Creates: created(env, module.FileThing, path)}
	plan.Add("new", kind.noun+" "+path+" created.", func(_ context.Context, w *host.Writer) error {
		if err := access.WithMode(nil).MakeParents(w, filepath.Clean(path)); err != nil {
			return err
		}
		if err := w.Mknod(path, kind.mode, uint32(a.Major), uint32(a.Minor)); err != nil {
			return err
		}
		return w.SetAttributes(path, access.Attributes())
	})
	plan.Changes = nil
	return plan
}

func mknod(ctx context.Context, env *module.Env, w *host.Writer, a mknodArgs) (*value.Dict, error) {
	if isPresent(env.Host, expandHome(ctx, env, a.Name)) {
		return stateReturn(a.Name, module.Outcome{Result: module.Failed, Comment: "File " + a.Name + " exists and cannot be overwritten"}), nil
	}
	plan, err := planMknod(ctx, env, a)
	return stateReturn(a.Name, plan.Apply(ctx, w)), err
}

// mknodOf returns the function that makes one kind of device.
func mknodOf(letter string) func(context.Context, *module.Env, *host.Writer, deviceArgs) (*value.Dict, error) {
	return func(ctx context.Context, env *module.Env, w *host.Writer, a deviceArgs) (*value.Dict, error) {
		return mknod(ctx, env, w, mknodArgs{a.nodeName, letter, a.deviceNumbers, a.ownerArgs, a.Mode})
	}
}

func mknodFIFO(ctx context.Context, env *module.Env, w *host.Writer, a pipeArgs) (*value.Dict, error) {
	return mknodOf("p")(ctx, env, w, deviceArgs{nodeName: a.nodeName, pipeOptions: a.pipeOptions})
}

// isNode returns the function that tests for one kind of special file.
func isNode(mode fs.FileMode) func(context.Context, *module.Env, nodeName) (bool, error) {
	return func(ctx context.Context, env *module.Env, a nodeName) (bool, error) {
		info, err := env.Host.Stat(expandHome(ctx, env, a.Name))
		return err == nil && info.Mode().Type() == mode, nil
	}
}

func getDeviceNumbers(ctx context.Context, env *module.Env, a nodeName) (value.Tuple, error) {
	var major, minor int
	if info, err := env.Host.Stat(expandHome(ctx, env, a.Name)); err == nil && info.Mode()&fs.ModeDevice != 0 {
		major, minor = statusOf(info).deviceNumbers()
	}
	return value.Tuple{value.Int(major), value.Int(minor)}, nil
}

// stateReturn is an outcome as the dict that some of Salt's functions return.
func stateReturn(name string, outcome module.Outcome) *value.Dict {
	return value.DictOf("name", name, "changes", outcome.Changes, "comment", outcome.Comment, "result", outcome.Result)
}
