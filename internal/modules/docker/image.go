package docker

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"strconv"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

type image struct {
	ID     string
	Config settings
}

func (e engine) image(ctx context.Context, name string) (*image, error) {
	return inspect[image](ctx, e, pathOf("images", name)+"/json")
}

// pull returns the image, and the daemon's last word on it.
func (e engine) pull(ctx context.Context, name string) (pulled *image, status string, err error) {
	if !strings.ContainsAny(path.Base(name), ":@") {
		name += ":latest" // Without a tag, the daemon pulls them all.
	}
	answer, err := e.send(ctx, http.MethodPost, "/images/create?fromImage="+url.QueryEscape(name), nil)
	for progress := json.NewDecoder(bytes.NewReader(answer)); err == nil && progress.More(); {
		var line struct{ Status, Error string }
		if err = progress.Decode(&line); line.Error != "" {
			err = errors.New(line.Error)
		}
		status = strings.TrimPrefix(line.Status, "Status: ")
	}
	if err == nil {
		pulled, err = ask[image](ctx, e, http.MethodGet, pathOf("images", name)+"/json", nil)
	}
	if err != nil {
		return nil, "", fmt.Errorf("Encountered error pulling %s: %w", name, err)
	}
	return pulled, status, nil
}

type imageArgs struct {
	Name  string   `arg:"name,required" doc:"The image."`
	Tag   string   `arg:"tag" doc:"Its tag, if the name has none."`
	_     struct{} `arg:"build,unsupported"`
	_     struct{} `arg:"load,unsupported"`
	Force bool     `arg:"force" doc:"Pull it even if it is present."`
	_     struct{} `arg:"sls,unsupported"`
}

func planImagePresent(ctx context.Context, env *module.Env, a imageArgs) (module.Plan, error) {
	docker, name := engineOf(env), strings.TrimSuffix(a.Name+":"+a.Tag, ":")
	old, err := docker.image(ctx, name)
	if err != nil || (old != nil && !a.Force) {
		return module.Unchanged("Image %s already present", name), err
	}
	plan := module.Plan{Pending: "Image " + name + " will be pulled", Comment: "Image '" + name + "' was pulled"}
	plan.Do(func(ctx context.Context, _ *host.Writer, out *module.Outcome) error {
		switch pulled, status, err := docker.pull(ctx, name); {
		case err != nil:
			return err
		case old != nil && old.ID == pulled.ID:
			out.Comment += ", but there were no changes"
		default:
			out.Changes.Set("Status", value.Str(status))
		}
		return nil
	})
	return plan, nil
}

type imagesArgs struct {
	Name   string   `arg:"name,required" doc:"The image."`
	Images []string `arg:"images" doc:"Several images, in place of the name."`
	Force  bool     `arg:"force" doc:"Remove it even if a stopped container uses it."`
}

func planImageAbsent(ctx context.Context, env *module.Env, a imagesArgs) (module.Plan, error) {
	if a.Images == nil {
		a.Images = []string{a.Name}
	}
	docker := engineOf(env)
	var present []string
	for _, name := range a.Images {
		if found, err := docker.image(ctx, name); err != nil {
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
		return docker.removeImages(ctx, present, a.Force, out.Changes)
	})
	return plan, nil
}

func (e engine) removeImages(ctx context.Context, names []string, force bool, changes *value.Dict) error {
	for _, name := range names {
		removed, err := ask[[]struct{ Untagged, Deleted string }](ctx, e, http.MethodDelete, pathOf("images", name)+"?force="+strconv.FormatBool(force), nil)
		if err != nil {
			return err
		}
		for _, item := range *removed {
			key := "Tags"
			if item.Untagged == "" {
				key = "Layers"
			}
			changes.Set(key, value.Of(append(value.Strings(changes.Get(key)), cmp.Or(item.Untagged, item.Deleted))))
		}
	}
	return nil
}
