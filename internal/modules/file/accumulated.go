package file

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

type accumulatedArgs struct {
	module.Lenient
	Name      string        `arg:"name,required" doc:"The accumulator's name."`
	Filename  string        `arg:"filename,required" doc:"The file whose template or block gets the text."`
	Text      value.Value   `arg:"text,required" doc:"The text, or a list of texts."`
	RequireIn []value.Value `arg:"require_in" doc:"The file state that uses the accumulator."`
	WatchIn   []value.Value `arg:"watch_in" doc:"The same, as a watch."`
}

// accumulators holds what file.accumulated gathered in this job.
type accumulators struct {
	texts value.Dict // By file name, then by accumulator: a list.
	users value.Dict // The same keys: a list of the states that it is for.
}

func planAccumulated(_ context.Context, env *module.Env, a accumulatedArgs) (module.Plan, error) {
	if value.IsNone(a.Text) {
		return module.Plan{}, errors.New("No text supplied for accumulator")
	}
	var users []value.Value
	for _, requisite := range slices.Concat(a.RequireIn, a.WatchIn) {
		if state, target, ok := value.OnlyEntry(requisite); !ok {
			users = append(users, requisite)
		} else if name, _, _ := strings.Cut(value.Text(state), "."); name == "file" {
			users = append(users, target)
		}
	}
	if len(users) == 0 {
		return module.Plan{}, fmt.Errorf("Orphaned accumulator %s: no file state is named by its require_in or watch_in", a.Name)
	}
	all := module.Shared[accumulators](env.Job)
	addNew(all.users.Child(a.Filename), a.Name, users)
	if !addNew(all.texts.Child(a.Filename), a.Name, value.Listify(a.Text)) {
		return module.Plan{}, nil
	}
	return module.Unchanged("Accumulator %s for file %s was charged by text", a.Name, a.Filename), nil
}

// addNew adds to the list under key the items that it lacks, and reports whether there were any.
func addNew(lists *value.Dict, key string, items []value.Value) bool {
	known := value.Listify(lists.Get(key))
	before := len(known)
	for _, item := range items {
		if !value.Contains(known, item) {
			known = append(known, item)
		}
	}
	lists.Set(key, value.NewList(known...))
	return len(known) > before
}

// accumulated returns a file's accumulators by name, or nil.
func accumulated(env *module.Env, path string) *value.Dict {
	return module.Shared[accumulators](env.Job).texts.Dict(path)
}

// accumulatedLines returns the texts that are meant for the running state, or else all of the file's.
func accumulatedLines(env *module.Env, path string) []string {
	users := module.Shared[accumulators](env.Job).users.Dict(path)
	var own, all []string
	for name, texts := range accumulated(env, path).Named() {
		all = append(all, value.Strings(texts)...)
		if env.Turn != nil && slices.Contains(value.Strings(users.Get(name)), env.Turn.Chunk.ID) {
			own = append(own, value.Strings(texts)...)
		}
	}
	if own == nil {
		return all
	}
	return own
}
