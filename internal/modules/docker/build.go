package docker

import (
	"context"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/source"
	"github.com/brine-cm/brine/internal/value"
)

type buildOptions struct {
	Cache      bool        `arg:"cache" default:"true" doc:"Use the layers of earlier builds."`
	_          struct{}    `arg:"rm,inert"`
	Dockerfile string      `arg:"dockerfile" doc:"The Dockerfile, within the folder."`
	Variables  *value.Dict `arg:"buildargs" doc:"Values for its ARG lines."`
}

// passVariables puts the values for ARG lines into the environment, where ps cannot show them.
// Those that would steer Docker's own program there stay among its words.
func (o buildOptions) passVariables() (words, variables []string) {
	for _, variable := range tool.Variables(o.Variables) {
		name, _, _ := strings.Cut(variable, "=")
		family, _, _ := strings.Cut(name, "_")
		if slices.Contains(strings.Fields("PATH HOME TMPDIR DOCKER BUILDX BUILDKIT XDG LD SSL"), family) || strings.HasSuffix(strings.ToUpper(name), "_PROXY") {
			words = append(words, variable)
		} else {
			words = append(words, name)
			variables = append(variables, variable)
		}
	}
	return words, variables
}

type buildArgs struct {
	Folder string `arg:"path,required" doc:"The folder to build from."`
	referenceArgs
	buildOptions
}

func build(ctx context.Context, env *module.Env, w *host.Writer, a buildArgs) (*value.Dict, error) {
	line, began := tool.Line{"build", "--quiet"}, time.Now()
	line.Flag("--no-cache", !a.Cache)
	line.Flag("--tag="+a.reference(), a.Repository != "")
	if a.Dockerfile != "" && !filepath.IsAbs(a.Dockerfile) {
		a.Dockerfile = filepath.Join(a.Folder, a.Dockerfile)
	}
	line.Option("--file", a.Dockerfile)
	words, variables := a.passVariables()
	line.Option("--build-arg", words...)
	command := engineOf(env).client(append(line, "--", a.Folder)...)
	command.Env = append(command.Env, variables...)
	id, err := tool.Runner(w.Run).Output(ctx, command)
	report := value.DictOf("Time_Elapsed", time.Since(began).Seconds(), "Id", shortID(id))
	if a.Repository != "" {
		report.Set("Image", value.Of([]string{a.reference()}))
	}
	return report, err
}

type loadArgs struct {
	Archive string `arg:"path,required" doc:"The archive: a path or a salt:// URL."`
	referenceArgs
}

func load(ctx context.Context, env *module.Env, w *host.Writer, a loadArgs) (*value.Dict, error) {
	docker, began := engineOf(env), time.Now()
	loaded, err := docker.load(ctx, a.Archive)
	if err != nil {
		return nil, fmt.Errorf("Failed to load image(s) from %s: %w", source.Redact(a.Archive), err)
	}
	report := value.DictOf("Time_Elapsed", time.Since(began).Seconds(), "Path", source.Redact(a.Archive))
	ids := []string(nil)
	for _, name := range loaded {
		image, err := docker.describe(ctx, "images", name)
		if err != nil {
			return nil, err
		}
		ids = append(ids, shortID(image.Text("Id")))
	}
	ids = slices.Compact(ids)
	report.Set("Layers", value.Of(ids))
	if a.Repository == "" {
		return report, nil
	}
	if len(ids) != 1 {
		return nil, fmt.Errorf("the archive holds %d images, so none was tagged as %s", len(ids), a.reference())
	}
	report.Set("Image", value.Str(a.reference()))
	_, err = tag(ctx, env, w, tagArgs{nameArg: nameArg{ids[0]}, referenceArgs: a.referenceArgs})
	return report, err
}

// load streams an archive to the daemon, and returns the names or ids of its images.
func (e *engine) load(ctx context.Context, address string) (names []string, err error) {
	archive, err := e.fetch(ctx, address)
	if err != nil {
		return nil, err
	}
	defer archive.Close()
	lines, err := progressIn(e.upload(ctx, http.MethodPost, "/images/load?quiet=1", "application/x-tar", archive))
	for _, line := range lines {
		if label, name, _ := strings.Cut(line.Stream, ": "); strings.HasPrefix(label, "Loaded image") {
			names = append(names, strings.Split(strings.TrimSpace(name), ",")...)
		}
	}
	return names, err
}
