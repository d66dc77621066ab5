package docker

import (
	"context"
	"errors"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

type imageArgs struct {
	Name  string   `arg:"name,required" doc:"The image."`
	Tag   string   `arg:"tag" doc:"Its tag, if the name has none."`
	Build string   `arg:"build" doc:"Build it from this folder."`
	Load  string   `arg:"load" doc:"Load it from this archive: a path or a salt:// URL."`
	Force bool     `arg:"force" doc:"Pull, build or load it even if it is present."`
	_     struct{} `arg:"insecure_registry,inert"`
	_     struct{} `arg:"client_timeout,inert"`
	buildOptions
	_ struct{} `arg:"sls,unsupported"`
}

// origin says how the image is got, and returns the call that gets it.
func (a *imageArgs) origin(env *module.Env, name string) (done string, get func(context.Context, *host.Writer) (*value.Dict, error)) {
	reference := referenceArgs{a.Name, a.Tag}
	switch {
	case a.Build != "":
		return "built", func(ctx context.Context, w *host.Writer) (*value.Dict, error) {
			return build(ctx, env, w, buildArgs{a.Build, reference, a.buildOptions})
		}
	case a.Load != "":
		return "loaded", func(ctx context.Context, w *host.Writer) (*value.Dict, error) {
			return load(ctx, env, w, loadArgs{a.Load, reference})
		}
	}
	return "pulled", func(ctx context.Context, _ *host.Writer) (*value.Dict, error) { return engineOf(env).pull(ctx, name) }
}

func planImagePresent(ctx context.Context, env *module.Env, a imageArgs) (module.Plan, error) {
	switch {
	case a.Build != "" && a.Load != "":
		return module.Plan{}, errors.New("Only one of 'build', 'load', or 'sls' is permitted.")
	case a.Build+a.Load != "" && a.Tag == "":
		return module.Plan{}, errors.New("The 'tag' argument is required if any one of 'build', 'load', or 'sls' is used.")
	}
	docker := engineOf(env)
	name := strings.TrimSuffix(a.Name+":"+a.Tag, ":")
	done, get := a.origin(env, name)
	plan := module.Plan{Pending: "Image " + name + " will be " + done, Comment: "Image '" + name + "' was " + done}
	old, err := docker.find(ctx, "images", name)
	switch {
	case err != nil:
		return tool.Doubtful(plan.Pending, err), nil
	case old != nil && !a.Force:
		return module.Unchanged("Image %s already present", name), nil
	}
	plan.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
		report, err := get(ctx, w)
		if err != nil {
			return err
		}
		now, err := docker.describe(ctx, "images", name)
		if now.Text("Id") == old.Text("Id") {
			out.Comment += ", but there were no changes"
		} else {
			out.Changes.Update(report)
		}
		return err
	})
	return plan, nil
}

type imagesArg struct {
	Images []string `arg:"images" doc:"Several images to remove, in place of the name."`
}

type imageWatchArgs struct {
	imageArgs
	imagesArg
	Function string `arg:"sfun" doc:"The function of the watching state."`
}

func planImageWatch(ctx context.Context, env *module.Env, a imageWatchArgs) (module.Plan, error) {
	if a.Function == "absent" {
		return planImageAbsent(ctx, env, noImageArgs{a.Name, a.imagesArg, a.Force})
	}
	a.Force = true
	return planImagePresent(ctx, env, a.imageArgs)
}

type noImageArgs struct {
	Name string `arg:"name,required" doc:"The image."`
	imagesArg
	Force bool `arg:"force" doc:"Remove it even if a stopped container uses it."`
}

func planImageAbsent(ctx context.Context, env *module.Env, a noImageArgs) (module.Plan, error) {
	if a.Images == nil {
		a.Images = []string{a.Name}
	}
	docker := engineOf(env)
	var present []string
	for _, name := range a.Images {
		if found, err := docker.find(ctx, "images", name); err != nil {
			return module.Plan{}, err
		} else if found != nil {
			present = append(present, name)
		}
	}
	names := strings.Join(present, ", ")
	plan := module.Plan{Pending: "Image " + names + " will be removed", Comment: "Image " + names + " was removed"}
	switch {
	case len(present) == 0 && len(a.Images) == 1:
		return module.Unchanged("Image %s is not present", a.Images[0]), nil
	case len(present) == 0:
		return module.Unchanged("All specified images are not present"), nil
	case len(present) > 1:
		plan = module.Plan{Pending: "The following images will be removed: " + names, Comment: "The following images were removed: " + names}
	}
	plan.Do(func(ctx context.Context, _ *host.Writer, out *module.Outcome) error {
		return removeImagesArgs{present, a.Force, true}.remove(ctx, docker, out.Changes)
	})
	return plan, nil
}
