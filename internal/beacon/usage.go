package beacon

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/brine-cm/brine/internal/match"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

func parsePercent(written value.Value) (float64, error) {
	percent, err := strconv.ParseFloat(strings.TrimSuffix(value.Text(written), "%"), 64)
	if err != nil {
		return 0, fmt.Errorf("%s is not a percentage", value.Repr(value.OrNone(written)))
	}
	return percent, nil
}

// measure calls a function that returns a mapping.
func measure(ctx context.Context, env *module.Env, function string, args ...any) (*value.Dict, error) {
	answer, err := env.Query(ctx, function, module.Positional(args...))
	figures, _ := answer.(*value.Dict)
	return figures, err
}

func figure(figures *value.Dict, name string) float64 {
	number, _ := value.AsFloat(figures.Get(name))
	return number
}

// diskUsage tells of file systems that are full to a percentage.
type diskUsage []diskLimit

type diskLimit struct {
	mounts  string // a regular expression
	percent float64
}

func newDiskUsage(settings *value.Dict) (sensor, error) {
	var limits diskUsage
	for mounts, written := range settings.Named() {
		percent, err := parsePercent(written)
		if err != nil {
			return nil, fmt.Errorf("the limit of %s: %w", mounts, err)
		}
		limits = append(limits, diskLimit{mounts: mounts, percent: percent})
	}
	return limits, nil
}

func (limits diskUsage) sense(ctx context.Context, env *module.Env) (events []*value.Dict, err error) {
	partitions, err := env.Query(ctx, "ps.disk_partitions", module.Positional(true))
	for _, limit := range limits {
		seen := map[string]bool{} // one mount may hide another
		for _, partition := range value.Listify(partitions) {
			mount := value.Text(value.Traverse(partition, "mountpoint", ":"))
			if seen[mount] || !match.Whole(limit.mounts, mount) {
				continue
			}
			seen[mount] = true
			if usage, err := measure(ctx, env, "ps.disk_usage", mount); err != nil {
				env.Log.DebugContext(ctx, "The diskusage beacon passes over "+mount+": "+err.Error()) // a pattern takes in mounts of any kind
			} else if figure(usage, "percent") >= limit.percent {
				events = append(events, value.DictOf("diskusage", figure(usage, "percent"), "mount", mount))
			}
		}
	}
	return events, err
}

// memoryUsage tells when memory or swap is in use to a percentage.
type memoryUsage struct {
	key, function string
	percent       float64
}

func newMemoryUsage(key, function string) func(*value.Dict) (sensor, error) {
	return func(settings *value.Dict) (sensor, error) {
		if !settings.Has("percent") {
			return nil, fmt.Errorf("Configuration for %s beacon requires percent.", key)
		}
		percent, err := parsePercent(settings.Get("percent"))
		return memoryUsage{key: key, function: function, percent: percent}, err
	}
}

func (m memoryUsage) sense(ctx context.Context, env *module.Env) ([]*value.Dict, error) {
	usage, err := measure(ctx, env, m.function)
	if err != nil || figure(usage, "percent") < m.percent {
		return nil, err
	}
	return []*value.Dict{value.DictOf(m.key, figure(usage, "percent"))}, nil
}
