package beacon

import (
	"context"
	"errors"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

type packageSettings struct {
	Names   []string `arg:"pkgs,required" doc:"The packages."`
	Refresh bool     `arg:"refresh" doc:"Refresh the package index before each look."`
}

// packages tells when one is installed, is removed, or gets an upgrade that it could take.
type packages struct {
	packageSettings
	was map[string]string // each one's status at the last look
}

func newPackages(settings *value.Dict) (sensor, error) {
	a, err := module.BindAs[packageSettings]("the pkg beacon", settings)
	return &packages{packageSettings: a, was: map[string]string{}}, err
}

func (p *packages) sense(ctx context.Context, env *module.Env) (events []*value.Dict, err error) {
	if p.Refresh {
		_, err = env.Call(ctx, "pkg.refresh_db", module.Args{})
	}
	for _, name := range p.Names {
		status, version, queryErr := packageStatus(ctx, env, name)
		if queryErr != nil {
			err = errors.Join(err, queryErr)
			continue
		}
		if was, isKnown := p.was[name]; isKnown && was != status {
			events = append(events, value.DictOf("pkg", name, "version", version, "status", status))
		}
		p.was[name] = status
	}
	return events, err
}

func packageStatus(ctx context.Context, env *module.Env, name string) (status string, version value.Value, err error) {
	args := module.Positional(name)
	installed, err := env.Call(ctx, "pkg.version", args)
	if err != nil || !value.Truth(installed) {
		return "not-installed", value.None, err
	}
	args.Keywords = value.DictOf("refresh", false)
	latest, err := env.Call(ctx, "pkg.latest_version", args)
	if value.Truth(latest) {
		return "upgrade", latest, err
	}
	return "installed", installed, err
}
