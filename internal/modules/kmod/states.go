package kmod

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

type stateArgs struct {
	Name string `arg:"name,required" doc:"The module."`
	persistArg
	Modules []string `arg:"mods" doc:"Several modules, in place of the name."`
}

// partition splits the state's modules by a test of how they stand.
func (a stateArgs) partition(ctx context.Context, env *module.Env, isRight func(name string, running, atBoot bool) bool) (right, wrong []string, err error) {
	running, err := loaded(ctx, env)
	atBoot, bootErr := list(ctx, env, listArgs{AtBoot: true})
	if a.Modules == nil {
		a.Modules = []string{a.Name}
	}
	for _, name := range a.Modules {
		if key := canonical(name); isRight(key, slices.Contains(running, key), slices.Contains(atBoot, key)) {
			right = append(right, name)
		} else {
			wrong = append(wrong, name)
		}
	}
	return right, wrong, errors.Join(err, bootErr)
}

// listed gives "module a" or "modules a, b".
func listed(names []string) string {
	if len(names) == 1 {
		return "module " + names[0]
	}
	return "modules " + strings.Join(names, ", ")
}

func sentence(names []string, predicate string) string {
	if len(names) == 1 {
		return "Kernel " + listed(names) + " is " + predicate
	}
	return "Kernel " + listed(names) + " are " + predicate
}

// eachModule is a step that goes on after a failure, and reports every module that came or went.
func eachModule(names []string, verb, change string, act func(context.Context, *host.Writer, string) ([]string, error)) module.Step {
	return func(ctx context.Context, w *host.Writer, out *module.Outcome) (failures error) {
		for _, name := range names {
			changed, err := act(ctx, w, name)
			for _, other := range changed {
				out.Changes.Set(other, value.Str(change))
			}
			if err != nil {
				failures = errors.Join(failures, fmt.Errorf("Failed to %s kernel module %s: %w", verb, name, err))
			}
		}
		return failures
	}
}

func planPresent(ctx context.Context, env *module.Env, a stateArgs) (module.Plan, error) {
	permanent, err := builtIn(env)
	present, missing, listErr := a.partition(ctx, env, func(name string, running, atBoot bool) bool {
		return running && (atBoot || !a.Persist) || slices.Contains(permanent, name)
	})
	var already string
	if len(present) > 0 {
		already = sentence(present, "already present")
	}
	if err = errors.Join(err, listErr); err != nil || len(missing) == 0 {
		return module.Plan{Comment: already}, err
	}
	return module.Plan{
		Pending: strings.TrimSpace(already + "\n" + sentence(missing, "set to be loaded")),
		Comment: strings.TrimSpace(already + "\nLoaded kernel " + listed(missing)),
		Steps: []module.Step{eachModule(missing, "load", "loaded", func(ctx context.Context, w *host.Writer, name string) ([]string, error) {
			return load(ctx, env, w, loadArgs{nameArg{name}, a.persistArg})
		})},
	}, nil
}

type absentArgs struct {
	stateArgs
	commentArg
}

func planAbsent(ctx context.Context, env *module.Env, a absentArgs) (module.Plan, error) {
	absent, present, err := a.partition(ctx, env, func(_ string, running, atBoot bool) bool { return !running && (!atBoot || !a.Persist) })
	if err != nil || len(present) == 0 {
		return module.Plan{Comment: sentence(absent, "already removed")}, err
	}
	return module.Plan{
		Pending: sentence(present, "set to be removed"),
		Comment: "Removed kernel " + listed(present),
		Steps: []module.Step{eachModule(present, "remove", "removed", func(ctx context.Context, w *host.Writer, name string) ([]string, error) {
			return remove(ctx, env, w, removeArgs{loadArgs{nameArg{name}, a.persistArg}, a.commentArg})
		})},
	}, nil
}
