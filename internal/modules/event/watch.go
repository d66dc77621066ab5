package event

import (
	"context"
	"fmt"
	"io"

	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/pyjson"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// WatchArgs are the arguments of state.event, as a function and as a runner.
type WatchArgs struct {
	Pattern string `arg:"tagmatch" default:"*" doc:"A glob or a regular expression for the tags."`
	Count   int    `arg:"count" default:"-1" doc:"Stop after this many."`
	Quiet   bool   `arg:"quiet" doc:"Print nothing, and only wait."`
	SockDir string `arg:"sock_dir" doc:"In place of the setting."`
	Pretty  bool   `arg:"pretty" doc:"Indent the data."`
	Node    string `arg:"node" doc:"Whose bus: master or minion."`
}

// Print writes a line for each event: its tag, a tab and its data as JSON.
func (a WatchArgs) Print(ctx context.Context, env *module.Env, out io.Writer) (err error) {
	cfg := env.Config
	if a.Node == "master" {
		if cfg, err = control.MasterConfig(cfg); err != nil {
			return err
		}
	}
	if a.SockDir != "" {
		cfg = cfg.With(value.DictOf("sock_dir", a.SockDir))
	}
	options := pyjson.Options{ASCII: true, Default: value.String}
	if a.Pretty {
		options.Indent, options.SortKeys = "    ", true
	}
	err = control.ClientOf(cfg).Listen(ctx, a.Pattern, nil, func(e wire.Event) error {
		text, err := pyjson.Dump(e.Data.Dict().Copy(), options)
		if err == nil && !a.Quiet {
			_, err = fmt.Fprintf(out, "%s\t%s\n", e.Tag, text)
		}
		a.Count--
		if err == nil && a.Count == 0 {
			err = control.ErrEnough
		}
		return err
	})
	if ctx.Err() != nil && a.Count < 0 { // that is how it is meant to end
		return nil
	}
	return err
}
