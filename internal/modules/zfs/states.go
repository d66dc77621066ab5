package zfs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

// checkName refuses a name of another kind, so that a state never touches a dataset in place of its snapshot.
func checkName(kind, name string) error {
	if strings.Contains(name, "@") == (kind == "snapshot") && strings.Contains(name, "#") == (kind == "bookmark") {
		return nil
	}
	if kind == "filesystem" || kind == "volume" {
		kind = "dataset"
	}
	return fmt.Errorf("invalid %s name: %s", kind, name)
}

func find(ctx context.Context, env *module.Env, kind, name string) (bool, error) {
	if err := checkName(kind, name); err != nil {
		return false, err
	}
	return exists(ctx, env, existsArgs{nameArg{name}, kindArg{kind}})
}

// change is the plan of one step, which Salt words alike in a dry run and a real one.
func change(comment, key string, what any, do func(context.Context, *host.Writer) error) module.Plan {
	plan := module.Plan{Pending: comment, Comment: comment}
	plan.Add(key, what, do)
	return plan
}

// creation is what a new dataset's changes hold: its properties, or else a word.
func creation(properties *value.Dict, word string) value.Value {
	if properties.Len() > 0 {
		return properties
	}
	return value.Str(word)
}

type filesystemArgs struct {
	nameArg
	parentArg
	propertiesArg
	Origin string `arg:"cloned_from" doc:"The snapshot to create it from."`
}

type volumeArgs struct {
	filesystemArgs
	volumeOptions
}

func planFilesystem(ctx context.Context, env *module.Env, a filesystemArgs) (module.Plan, error) {
	return planDataset(ctx, env, "filesystem", &volumeArgs{filesystemArgs: a})
}

func planVolume(ctx context.Context, env *module.Env, a volumeArgs) (module.Plan, error) {
	if a.Size == "" {
		return module.Plan{}, errors.New("zfs.volume_present is missing the required argument 'volume_size'")
	}
	return planDataset(ctx, env, "volume", &a)
}

func planDataset(ctx context.Context, env *module.Env, kind string, a *volumeArgs) (module.Plan, error) {
	subject, wanted := kind+" "+a.Name, decodeAll(a.Properties)
	if a.Size != "" {
		wanted.Set("volsize", bytesIn(a.Size))
	}
	switch found, err := find(ctx, env, kind, a.Name); {
	case err != nil:
		return module.Plan{}, err
	case found:
		return planProperties(ctx, env, subject, a.Name, wanted)
	case a.Origin != "":
		return change(subject+" was cloned", a.Name, creation(wanted, "cloned"),
			tool.Calls(env, clone, cloneArgs{a.Origin, a.Name, a.parentArg, propertiesArg{wanted}})), checkName("snapshot", a.Origin)
	}
	return change(subject+" was created", a.Name, creation(wanted, "created"),
		tool.Calls(env, create, createArgs{a.nameArg, a.parentArg, a.propertiesArg, a.volumeOptions})), nil
}

func planProperties(ctx context.Context, env *module.Env, subject, name string, wanted *value.Dict) (module.Plan, error) {
	differing := value.NewDict()
	for property, want := range wanted.Named() {
		rows, err := ask(ctx, env, tool.Line{"get", "-H", "-p", "-o", "value"}, property, name)
		if err != nil {
			return module.Plan{}, err
		}
		if len(rows) == 0 || !same(property, decode(property, value.Str(strings.Join(rows[0], "\t"))), want) {
			differing.Set(property, want)
		}
	}
	if differing.Len() == 0 {
		return module.Plan{Comment: subject + " is uptodate"}, nil
	}
	plan := module.Plan{Pending: subject + " was updated", Comment: subject + " was updated", Changes: value.DictOf(name, differing)}
	for property, want := range differing.Named() {
		plan.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
			_, err := set(ctx, env, w, setArgs{[]string{name}, value.DictOf(property, want)})
			if err == nil {
				out.Changes.Child(name).Set(property, want)
			}
			return err
		})
	}
	return plan, nil
}

type snapshotStateArgs struct {
	nameArg
	recursiveArg
	propertiesArg
}

func planSnapshot(ctx context.Context, env *module.Env, a snapshotStateArgs) (module.Plan, error) {
	if found, err := find(ctx, env, "snapshot", a.Name); err != nil || found {
		return module.Unchanged("snapshot is present"), err
	}
	return change("snapshot "+a.Name+" was created", a.Name, creation(decodeAll(a.Properties), "snapshotted"),
		tool.Calls(env, snapshot, snapshotArgs{[]string{a.Name}, a.recursiveArg, a.propertiesArg})), nil
}

func planBookmark(ctx context.Context, env *module.Env, a bookmarkArgs) (module.Plan, error) {
	if dataset, _, _ := strings.Cut(a.Snapshot, "@"); !strings.ContainsAny(a.Name, "#/") {
		a.Name = dataset + "#" + a.Name
	}
	plan := module.Unchanged("bookmark is present")
	found, err := find(ctx, env, "bookmark", a.Name)
	if !found {
		plan = change(a.Snapshot+" bookmarked as "+a.Name, a.Name, a.Snapshot, tool.Calls(env, bookmark, a))
	}
	plan.Name = value.Str(a.Name)
	return plan, cmp.Or(checkName("snapshot", a.Snapshot), err)
}

type holdStateArgs struct {
	Name string `arg:"name,required" doc:"The hold."`
	holdsArgs
}

func planHold(wanted bool) func(context.Context, *module.Env, holdStateArgs) (module.Plan, error) {
	return func(ctx context.Context, env *module.Env, a holdStateArgs) (module.Plan, error) {
		var held *value.Dict
		found, err := find(ctx, env, "snapshot", a.Snapshot)
		if found {
			held, err = holds(ctx, env, holdsArgs{Snapshot: a.Snapshot})
		}
		subject, hold := "hold "+a.Name, holdArgs{a.Name, []string{a.Snapshot}, a.recursiveArg}
		switch has := held.Has(a.Name); {
		case has && wanted:
			return module.Plan{Comment: subject + " is present for " + a.Snapshot}, err
		case has:
			return change(subject+" released", a.Snapshot, value.DictOf(a.Name, "released"), tool.Calls(env, onHold("release", "released"), hold)), err
		case wanted:
			return change(subject+" added to "+a.Snapshot, a.Snapshot, value.DictOf(a.Name, "held"), tool.Calls(env, onHold("hold", "held"), hold)), err
		}
		return module.Plan{Comment: subject + " is absent"}, err
	}
}

func planPromoted(ctx context.Context, env *module.Env, a nameArg) (module.Plan, error) {
	switch rows, err := ask(ctx, env, tool.Line{"get", "-H", "-o", "value", "origin"}, a.Name); {
	case err != nil:
		return tool.Doubtful(a.Name+" promoted", err), checkName("filesystem", a.Name)
	case len(rows) > 0 && rows[0][0] == "-":
		return module.Unchanged("%s already promoted", a.Name), checkName("filesystem", a.Name)
	}
	return change(a.Name+" promoted", a.Name, "promoted", tool.Calls(env, onDataset("promote", "promoted"), datasetArgs{nameArg: a})), nil
}

func planAbsent(kind string) func(context.Context, *module.Env, datasetArgs) (module.Plan, error) {
	return func(ctx context.Context, env *module.Env, a datasetArgs) (module.Plan, error) {
		if found, err := find(ctx, env, kind, a.Name); !found {
			return module.Unchanged("%s %s is absent", kind, a.Name), err
		}
		return change(kind+" "+a.Name+" was destroyed", a.Name, "destroyed", tool.Calls(env, onDataset("destroy", "destroyed"), a)), nil
	}
}
