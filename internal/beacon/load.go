package beacon

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// load tells when a load average is outside its bounds.
type load struct {
	Averages     *value.Dict `arg:"averages,required" doc:"For 1m, 5m or 15m, the lowest and the highest that is normal."`
	OnChangeOnly bool        `arg:"onchangeonly" doc:"Tell only when an average leaves its bounds."`
	AtStartup    bool        `arg:"emitatstartup" default:"true" doc:"With that, tell of one that is outside them at first."`
}

type loadWatch struct {
	load
	wasOutside map[string]bool // nil before the first look
}

var loadPeriods = []string{"1m", "5m", "15m"}

func newLoad(settings *value.Dict) (sensor, error) {
	l, err := module.BindAs[load]("the load beacon", settings)
	for period, bounds := range l.Averages.Named() {
		items := value.Listify(bounds)
		isPair := len(items) == 2 && value.IsNumber(items[0]) && value.IsNumber(items[1])
		if !isPair || !slices.Contains(loadPeriods, period) {
			err = errors.New("Configuration for load beacon: 1m, 5m and 15m items must be a list of two items.")
		}
	}
	return &loadWatch{load: l}, err
}

func (l *loadWatch) sense(ctx context.Context, env *module.Env) ([]*value.Dict, error) {
	measured, err := measure(ctx, env, "status.loadavg")
	if err != nil {
		return nil, err
	}
	averages := value.NewDict()
	isOutside := map[string]bool{}
	isNews := false
	for _, period := range loadPeriods {
		average := figure(measured, strings.TrimSuffix(period, "m")+"-min")
		averages.Set(period, value.Float(average))
		if bounds := value.Listify(l.Averages.Get(period)); len(bounds) > 0 {
			lowest, _ := value.AsFloat(bounds[0])
			highest, _ := value.AsFloat(bounds[1])
			isOutside[period] = average < lowest || average > highest
		}
		isNews = isNews || (isOutside[period] && (!l.OnChangeOnly || !l.wasOutside[period]))
	}
	isMuted := l.OnChangeOnly && l.wasOutside == nil && !l.AtStartup
	l.wasOutside = isOutside
	if !isNews || isMuted {
		return nil, nil
	}
	return []*value.Dict{averages}, nil
}
