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
	"strings"
	"time"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

func imageFunctions() []*module.Function {
	return []*module.Function{
		module.Query("docker.images", "Describe images, by id.", listImages).Ordered("verbose"),
		module.Query("docker.list_tags", "List the images' tags.", listTags),
		module.Query("docker.inspect_image", "Describe an image.", inspector("images")),
		module.Query("docker.resolve_image_id", "Return an image's id, or False.", imageID),
		module.Query("docker.history", "Describe the steps that made an image, the last first.", history),
		module.Action("docker.save", "Write an image to a tar archive.", archiver("images", "/get")),
		module.Action("docker.push", "Send an image to its registry.", push),
		module.Action("docker.prune", "Remove what is not in use.", prune),
		module.Action("docker.login", "Log in to the registries under docker-registries.", login),
		module.Action("docker.pull", "Pull an image.", pull),
		module.Action("docker.build", "Build an image, with Docker's own program.", build),
		module.Action("docker.load", "Load an image from an archive.", load),
		module.Action("docker.tag", "Give an image a further name.", tag),
		module.Action("docker.rmi", "Remove images.", removeImages),
	}
}

func listImages(ctx context.Context, env *module.Env, a listArgs) (*value.Dict, error) {
	byID, err := a.list(ctx, env, "images")
	for id := range byID.Copy().Named() {
		if tags := value.Strings(byID.Dict(id).Get("RepoTags")); !a.All && (len(tags) == 0 || tags[0] == "<none>:<none>") {
			byID.Delete(id)
		}
	}
	return byID, err
}

func listTags(ctx context.Context, env *module.Env, _ module.NoArgs) ([]string, error) {
	byID, err := listImages(ctx, env, listArgs{})
	return namesIn(byID, "RepoTags"), err
}

func imageID(ctx context.Context, env *module.Env, a nameArg) (value.Value, error) {
	image, err := engineOf(env).find(ctx, "images", a.Name)
	if image == nil {
		return value.False, err
	}
	return image.Get("Id"), nil
}

func shortID(id string) string {
	const shown = 12
	id = strings.TrimPrefix(id, "sha256:")
	return id[:min(len(id), shown)]
}

func appendTo(report *value.Dict, key, item string) {
	report.Set(key, value.Of(append(value.Strings(report.Get(key)), item)))
}

type progress struct{ ID, Status, Stream, Error string }

// progressIn reads the answer to a long request, which may report a failure after its status was sent.
func progressIn(answer []byte, err error) (lines []progress, _ error) {
	for decoder := json.NewDecoder(bytes.NewReader(answer)); err == nil && decoder.More(); {
		var line progress
		err = decoder.Decode(&line)
		if line.Error != "" {
			err = errors.New(line.Error)
		}
		lines = append(lines, line)
	}
	return lines, err
}

func (e *engine) pull(ctx context.Context, name string) (*value.Dict, error) {
	if !strings.ContainsAny(path.Base(name), ":@") {
		name += ":latest" // Without a tag, the daemon pulls them all.
	}
	began := time.Now()
	signedIn, err := e.signedInFor(ctx, name)
	if err != nil {
		return nil, err
	}
	lines, err := progressIn(signedIn.send(ctx, http.MethodPost, "/images/create?fromImage="+url.QueryEscape(name), nil))
	if err != nil {
		return nil, fmt.Errorf("Encountered error pulling %s: %w", name, err)
	}
	report := value.DictOf("Time_Elapsed", time.Since(began).Seconds(), "retcode", 0)
	for _, line := range lines {
		switch status, isSummary := strings.CutPrefix(line.Status, "Status: "); {
		case isSummary:
			report.Set("Status", value.Str(status))
		case status == "Already exists":
			appendTo(report.Child("Layers"), "Already_Pulled", line.ID)
		case status == "Pull complete":
			appendTo(report.Child("Layers"), "Pulled", line.ID)
		}
	}
	return report, nil
}

type pullArgs struct {
	Image string   `arg:"image,required" doc:"The image."`
	_     struct{} `arg:"insecure_registry,inert"`
	_     struct{} `arg:"api_response,unsupported"`
	_     struct{} `arg:"client_timeout,inert"`
}

func pull(ctx context.Context, env *module.Env, _ *host.Writer, a pullArgs) (*value.Dict, error) {
	return engineOf(env).pull(ctx, a.Image)
}

type referenceArgs struct {
	Repository string `arg:"repository" doc:"The image's new name."`
	Tag        string `arg:"tag" default:"latest" doc:"Its tag."`
}

func (a referenceArgs) reference() string { return a.Repository + ":" + a.Tag }

type tagArgs struct {
	nameArg
	referenceArgs
	_ struct{} `arg:"force,inert"`
}

func tag(ctx context.Context, env *module.Env, _ *host.Writer, a tagArgs) (bool, error) {
	query := url.Values{"repo": {a.Repository}, "tag": {a.Tag}}
	return tool.Done(engineOf(env).do(ctx, http.MethodPost, pathOf("images", a.Name)+"/tag?"+query.Encode(), nil))
}

type removeImagesArgs struct {
	Names []string `arg:"*names" doc:"The images."`
	Force bool     `arg:"force" doc:"Remove one even if a stopped container uses it."`
	Prune bool     `arg:"prune" default:"true" doc:"Remove its parents that have no tag."`
}

func removeImages(ctx context.Context, env *module.Env, _ *host.Writer, a removeImagesArgs) (*value.Dict, error) {
	report := value.DictOf("Layers", []string{}, "Tags", []string{}, "retcode", 0)
	return report, a.remove(ctx, engineOf(env), report)
}

func (a removeImagesArgs) remove(ctx context.Context, docker *engine, report *value.Dict) error {
	for _, name := range a.Names {
		removed, err := docker.objects(ctx, http.MethodDelete, pathOf("images", name)+fmt.Sprintf("?force=%t&noprune=%t", a.Force, !a.Prune))
		if err != nil {
			return err
		}
		for _, item := range removed {
			if tag := item.Text("Untagged"); tag != "" {
				appendTo(report, "Tags", tag)
			} else {
				appendTo(report, "Layers", item.Text("Deleted"))
			}
		}
	}
	return nil
}

func push(ctx context.Context, env *module.Env, _ *host.Writer, a pullArgs) (*value.Dict, error) {
	began := time.Now()
	repository := a.Image
	tag := ""
	if strings.Contains(path.Base(a.Image), ":") {
		repository, tag = cutLast(a.Image)
	}
	docker, err := engineOf(env).signedInFor(ctx, a.Image)
	if err != nil {
		return nil, err
	}
	docker.login = cmp.Or(docker.login, "e30=") // The daemon wants the header, be it only {}.
	lines, err := progressIn(docker.send(ctx, http.MethodPost, pathOf("images", repository)+"/push?tag="+url.QueryEscape(tag), nil))
	if err != nil {
		return nil, fmt.Errorf("Encountered error pushing %s: %w", a.Image, err)
	}
	report := value.DictOf("Time_Elapsed", time.Since(began).Seconds(), "retcode", 0)
	for _, line := range lines {
		switch digest := tool.After(strings.Fields(line.Status), "digest:"); {
		case digest != "":
			report.Set("Digest", value.Str(digest))
		case line.Status == "Layer already exists":
			appendTo(report.Child("Layers"), "Already_Pushed", line.ID)
		case line.Status == "Pushed":
			appendTo(report.Child("Layers"), "Pushed", line.ID)
		}
	}
	return report, nil
}

type commitArgs struct {
	nameArg
	referenceArgs
	Message string `arg:"message" doc:"A note for the image's history."`
	Author  string `arg:"author" doc:"Its author."`
}

func commit(ctx context.Context, env *module.Env, _ *host.Writer, a commitArgs) (*value.Dict, error) {
	began := time.Now()
	query := url.Values{"container": {a.Name}, "repo": {a.Repository}, "tag": {a.Tag}, "comment": {a.Message}, "author": {a.Author}}
	made, err := engineOf(env).object(ctx, http.MethodPost, "/commit?"+query.Encode(), value.NewDict())
	return value.DictOf("Time_Elapsed", time.Since(began).Seconds(), "Id", made.Get("Id")), err
}
