package rabbitmq

import (
	"context"
	"errors"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

type joinArgs struct {
	Host string `arg:"host,required" doc:"The other node's host."`
	User string `arg:"user" default:"rabbit" doc:"The part of its name before the @."`
	RAM  bool   `arg:"ram_node" doc:"Join as a node that keeps nothing on disk."`
	client
}

// join starts the broker again also when joining fails.
func join(ctx context.Context, _ *module.Env, w *host.Writer, a joinArgs) (*value.Dict, error) {
	if err := w.Do(ctx, a.control("stop_app")); err != nil {
		return nil, err
	}
	line := tool.Line{"join_cluster"}
	line.Flag("--ram", a.RAM)
	report, err := tell(ctx, w, "Join", a.control(append(line, "--", a.User+"@"+a.Host)...))
	return report, errors.Join(err, w.Do(ctx, a.control("start_app")))
}

type joinedArgs struct {
	Name string `arg:"name,required" doc:"A label."`
	joinArgs
}

func planJoined(ctx context.Context, env *module.Env, a joinedArgs) (module.Plan, error) {
	node := a.User + "@" + a.Host
	out, err := env.Host.Output(ctx, a.control("cluster_status", "-q", "--formatter=json"))
	if err != nil || strings.Contains(out, `"`+node+`"`) {
		return module.Unchanged("Already in cluster"), err
	}
	changes := value.DictOf("old", "", "new", node)
	return tool.ShownStep("Node is set to join cluster "+node, "Joined cluster "+node, changes, tool.Calls(env, join, a.joinArgs)), nil
}
