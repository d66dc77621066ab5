package beacon

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

var counterNames = []string{"bytes_sent", "bytes_recv", "packets_sent", "packets_recv", "errin", "errout", "dropin", "dropout"}

// traffic tells of the network interfaces that have a counter at its limit, or above it.
type traffic []interfaceLimits

type interfaceLimits struct {
	name      string
	limits    map[string]int
	whenAbove bool
}

func newTraffic(settings *value.Dict) (sensor, error) {
	interfaces := settings.Dict("interfaces")
	if interfaces == nil {
		return nil, errors.New("Configuration for network_info beacon requires interfaces.")
	}
	var all traffic
	for name := range interfaces.Named() {
		limits, err := readLimits(name, interfaces.Dict(name))
		if err != nil {
			return nil, fmt.Errorf("the interface %s: %w", name, err)
		}
		all = append(all, limits)
	}
	return all, nil
}

func readLimits(name string, written *value.Dict) (l interfaceLimits, err error) {
	l = interfaceLimits{name: name, limits: map[string]int{}}
	for key, setting := range written.Named() {
		switch text := value.Text(setting); {
		case key == "type" && (text == "equal" || text == "greater"):
			l.whenAbove = text == "greater"
		case key == "type":
			return l, fmt.Errorf("the type must be equal or greater, not %s", text)
		case !slices.Contains(counterNames, key):
			return l, fmt.Errorf("%s is none of the counters %s", key, strings.Join(counterNames, ", "))
		default:
			if l.limits[key], err = value.ToInt(setting); err != nil {
				return l, fmt.Errorf("%s: %w", key, err)
			}
		}
	}
	return l, nil
}

func (all traffic) sense(ctx context.Context, env *module.Env) (events []*value.Dict, err error) {
	for _, l := range all {
		counters, measureErr := measure(ctx, env, "ps.network_io_counters", l.name) // nil for one that is not there
		err = errors.Join(err, measureErr)
		if counters != nil && l.isReached(counters) {
			events = append(events, value.DictOf("interface", l.name, "network_info", counters))
		}
	}
	return events, err
}

func (l interfaceLimits) isReached(counters *value.Dict) bool {
	for name, limit := range l.limits {
		count, _ := value.AsInt(counters.Get(name))
		if (l.whenAbove && count > limit) || (!l.whenAbove && count == limit) {
			return true
		}
	}
	return false
}
