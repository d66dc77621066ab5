package file

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/brine-cm/brine/internal/charset"
	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/file/manage"
	"github.com/brine-cm/brine/internal/value"
)

type serializeArgs struct {
	module.Lenient
	fileArg
	Dataset   value.Value `arg:"dataset" doc:"The data to write."`
	PillarKey string      `arg:"dataset_pillar" doc:"The pillar key that holds the data."`
	ownerArgs
	Mode     optionalMode `arg:"mode" doc:"The file's mode."`
	MakeDirs bool         `arg:"makedirs" doc:"Create missing parent folders."`
	Merge    bool         `arg:"merge_if_exists" doc:"Lay the data over what the file holds."`
	encodingArgs
	Serializer  string      `arg:"serializer,alias=formatter" default:"yaml" doc:"The format, such as yaml, json or configparser."`
	Options     *value.Dict `arg:"serializer_opts" doc:"Options for writing the format."`
	ReadOptions *value.Dict `arg:"deserializer_opts" doc:"Options for reading the format, with merge_if_exists."`
	writeArgs
}

func planSerialize(ctx context.Context, env *module.Env, a serializeArgs) (module.Plan, error) {
	path, err := absolute(ctx, env, a.Name)
	if plan, declined := a.declines(env, path); declined || err != nil {
		return plan, err
	}
	a.Serializer = strings.ToLower(a.Serializer)
	data, err := a.dataset(env)
	if err != nil {
		return module.Plan{}, err
	}
	file := a.file(path)
	file.Permissions = a.with(a.Mode.mode)
	file.MakeDirs = a.MakeDirs
	existing, data, err := a.merged(ctx, env, path, data)
	if err == nil && (existing == nil || !value.Equal(existing, data)) {
		file.Content, err = a.content(ctx, env, data)
	}
	if err != nil {
		return module.Plan{}, err
	}
	plan, err := file.Plan(ctx, env)
	plan.Pending = "Dataset will be serialized and stored into " + path
	switch {
	case file.Content == nil && len(plan.Steps) == 0:
		plan = module.Unchanged("The file %s is in the correct state", path)
	case file.Content == nil:
		plan.Comment = "File " + path + " updated"
	case file.Content != nil && existing != nil && a.ShowChanges:
		plan.Predict("diff", describeMerge(existing, data))
		plan.Do(func(_ context.Context, _ *host.Writer, out *module.Outcome) error {
			out.Changes.Set("diff", describeMerge(existing, data))
			return nil
		})
	}
	if len(plan.Steps) > 0 && !a.ShowChanges {
		plan.Predict("diff", manage.HiddenDiff) // Salt predicts this whatever is to change.
	}
	return plan, err
}

func (a serializeArgs) dataset(env *module.Env) (value.Value, error) {
	switch {
	case a.PillarKey == "" && value.IsNone(a.Dataset):
		return nil, errors.New("Neither 'dataset' nor 'dataset_pillar' was defined")
	case a.PillarKey == "":
		return a.Dataset, nil
	case value.Truth(a.Dataset):
		return nil, errors.New("Only one of 'dataset' and 'dataset_pillar' is permitted")
	}
	data := value.Traverse(env.Pillar, a.PillarKey, ":")
	if data == nil {
		return nil, fmt.Errorf("Pillar %s does not exist", a.PillarKey)
	}
	return data, nil
}

// merged lays data over what the file holds, and also returns that; nil if nothing is merged.
func (a serializeArgs) merged(ctx context.Context, env *module.Env, path string, data value.Value) (existing, merged value.Value, err error) {
	if !a.Merge || !env.Host.IsFile(path) {
		return nil, data, nil
	}
	text, err := env.Host.ReadText(path)
	if err == nil {
		text, err = charset.Decode(text, a.Encoding)
	}
	if err != nil || strings.TrimSpace(text) == "" {
		return nil, data, err
	}
	args := module.Positional(a.Serializer, text)
	args.Keywords = a.ReadOptions
	if existing, err = env.Query(ctx, "slsutil.deserialize", args); err != nil {
		// The parser's excerpt would show a line of the file.
		cause, _, _ := strings.Cut(err.Error(), "\n")
		return nil, nil, fmt.Errorf("Failed to deserialize existing data in %s: %s", path, cause)
	}
	under, underIsDict := existing.(*value.Dict)
	over, overIsDict := data.(*value.Dict)
	switch {
	case value.IsNone(existing):
		return nil, data, nil
	case !underIsDict || !overIsDict:
		return nil, nil, fmt.Errorf("merge_if_exists needs mappings, both in %s and as the dataset", path)
	}
	return existing, value.Merge(value.DeepCopy(under), over, false), nil
}

func (a serializeArgs) content(ctx context.Context, env *module.Env, data value.Value) (*manage.Content, error) {
	args := module.Positional(a.Serializer, data)
	args.Keywords = value.NewDict()
	switch a.Serializer {
	case "yaml":
		args.Keywords = value.DictOf("default_flow_style", false, "allow_unicode", a.Encoding != "")
	case "json":
		args.Keywords = value.DictOf("indent", 2, "separators", []string{",", ": "}, "sort_keys", true, "ensure_ascii", false)
	}
	args.Keywords.Update(a.Options)
	serialized, err := env.Query(ctx, "slsutil.serialize", args)
	if _, isBinary := serialized.(value.Bytes); isBinary || err != nil {
		return manage.Text(value.Text(serialized)), err
	}
	text, err := charset.Encode(value.Text(serialized)+"\n", a.Encoding, a.Errors)
	return manage.Text(text), err
}

// describeMerge gives the old and the new value of each key that a merge changed.
func describeMerge(before, after value.Value) value.Value {
	old, oldIsDict := before.(*value.Dict)
	merged, mergedIsDict := after.(*value.Dict)
	if !oldIsDict || !mergedIsDict {
		if before == nil {
			before = value.Str("<_null_>")
		}
		return value.DictOf("new", after, "old", before)
	}
	changes := value.NewDict()
	for key, item := range merged.All() {
		if previous, had := old.Lookup(key); !had || !value.Equal(previous, item) {
			changes.Put(key, describeMerge(previous, item))
		}
	}
	return changes
}
