package reactor

import (
	"context"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// Survey renders the files of every rule in env's settings, for a tool that checks them. data stands for any event's.
func Survey(ctx context.Context, env *module.Env, data value.Value) (response Response, err error) {
	all, err := readRules(env.Config)
	for _, r := range all {
		for _, file := range r.files {
			templates, err := locate(ctx, env, file)
			if err != nil {
				response.Failures = append(response.Failures, Failure{File: file, Error: err.Error()})
			}
			for _, template := range templates {
				template.Context = value.DictOf("tag", r.pattern, "data", data)
				response.add(ctx, env, template)
			}
		}
	}
	return response, err
}
