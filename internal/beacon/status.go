package beacon

import (
	"context"
	"errors"
	"time"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// status tells, at every look, what functions of the status module return.
type status struct {
	wanted *value.Dict // for each function, the keys or indexes to take from its answer, or "all"
}

func newStatus(settings *value.Dict) (sensor, error) {
	wanted := settings.Copy()
	if wanted.Len() == 0 {
		for _, function := range []string{"loadavg", "cpustats", "meminfo", "vmstats", "time"} {
			wanted.Set(function, value.Str("all"))
		}
	}
	return status{wanted: wanted}, nil
}

func (s status) sense(ctx context.Context, env *module.Env) (_ []*value.Dict, err error) {
	tag := time.Now().UTC().Format("2006-01-02T15:04:05.000000")
	data := value.NewDict()
	for function, parts := range s.wanted.Named() {
		answer, callErr := env.Query(ctx, "status."+function, module.Args{})
		if callErr != nil {
			err = errors.Join(err, callErr)
			data.Set(function, value.NewDict())
			continue
		}
		data.Set(function, pick(answer, value.Listify(parts)))
	}
	return []*value.Dict{value.DictOf("tag", tag, "data", data)}, err
}

// pick returns some parts of an answer, or a complaint about one that it lacks.
func pick(answer value.Value, parts []value.Value) value.Value {
	if value.Contains(parts, value.Str("all")) {
		return answer
	}
	picked := value.NewDict()
	for _, part := range parts {
		found := value.Traverse(answer, value.Text(part), "")
		if found == nil {
			return value.Str("Status beacon is incorrectly configured: " + value.Repr(part))
		}
		picked.Put(part, found)
	}
	return picked
}
