package docker

import (
	"context"
	"errors"
	"net/http"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

type pruneArgs struct {
	Containers bool        `arg:"containers" doc:"Stopped containers."`
	Networks   bool        `arg:"networks" doc:"Networks without a container."`
	Images     bool        `arg:"images" doc:"Images without a tag or, with dangling=False, without a container."`
	Build      bool        `arg:"build" doc:"The builder's cache."`
	Volumes    bool        `arg:"volumes" doc:"Volumes without a container."`
	System     *bool       `arg:"system" doc:"All of these but volumes. It is the default if none of the first four is given."`
	Filters    *value.Dict `arg:"**kwargs" doc:"The daemon's filters, such as until and label."`
}

func prune(ctx context.Context, env *module.Env, _ *host.Writer, a pruneArgs) (*value.Dict, error) {
	all := !a.Containers && !a.Networks && !a.Images && !a.Build
	if a.System != nil {
		all = *a.System
	}
	query, err := filtersArg{a.Filters}.query()
	kinds := value.DictOf("containers", all || a.Containers, "images", all || a.Images, "networks", all || a.Networks, "build", all || a.Build, "volumes", a.Volumes)
	reports := value.NewDict()
	for kind, wanted := range kinds.Named() {
		if err != nil || !value.Truth(wanted) {
			continue
		}
		var report value.Value
		if report, err = engineOf(env).ask(ctx, http.MethodPost, "/"+kind+"/prune"+query, nil); errors.Is(err, errNotFound) && !a.Build {
			report, err = value.None, nil // Podman has no such cache.
		}
		reports.Set(kind, report)
	}
	return reports, err
}
