package beacon

import (
	"context"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/pyre"
	"github.com/brine-cm/brine/internal/value"
)

// processes tells of programs that are running, or are not.
type processes struct {
	Wanted *value.Dict `arg:"processes,required" doc:"For each name, when to tell: running or stopped."`
}

func newProcesses(settings *value.Dict) (sensor, error) {
	return module.BindAs[processes]("the ps beacon", settings)
}

func (p processes) sense(ctx context.Context, env *module.Env) (events []*value.Dict, err error) {
	for name, when := range p.Wanted.Named() {
		args := module.Args{Keywords: value.DictOf("pattern", "^"+pyre.Escape(name)+"$", "pattern_is_regex", true)}
		found, err := env.Query(ctx, "ps.pgrep", args)
		switch isRunning := value.Truth(found); {
		case err != nil:
			return nil, err
		case when == value.Str("running") && isRunning:
			events = append(events, value.DictOf(name, "Running"))
		case when == value.Str("stopped") && !isRunning:
			events = append(events, value.DictOf(name, "Stopped"))
		case when != value.Str("running") && !isRunning:
			events = append(events, value.DictOf(name, false))
		}
	}
	return events, nil
}
