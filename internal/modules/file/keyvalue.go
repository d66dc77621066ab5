package file

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/file/edit"
	"github.com/brine-cm/brine/internal/modules/file/manage"
	"github.com/brine-cm/brine/internal/value"
)

type keyValueArgs struct {
	fileArg
	Key       *string     `arg:"key" doc:"The key to set."`
	Value     value.Value `arg:"value" doc:"Its value."`
	KeyValues *value.Dict `arg:"key_values" doc:"Several keys and their values."`
	Separator string      `arg:"separator" default:"=" doc:"What stands between a key and its value."`
	fallbackArgs
	_ struct{} `arg:"search_only,inert"`
	replaceOptions
	Count      int    `arg:"count" default:"1" doc:"How many lines of a key to keep; -1 is all."`
	Uncomment  string `arg:"uncomment" doc:"Characters to remove from before a key, such as '# '."`
	FoldKeys   bool   `arg:"key_ignore_case" doc:"Compare keys without regard to case."`
	FoldValues bool   `arg:"value_ignore_case" doc:"Compare values without regard to case."`
	Create     bool   `arg:"create_if_missing" doc:"Create the file if it is missing."`
}

func (a keyValueArgs) settings() ([]edit.Setting, error) {
	pairs := a.KeyValues
	if a.Key != nil && !value.IsNone(a.Value) {
		if pairs != nil {
			return nil, errors.New("file.keyvalue can not combine key_values with key and value")
		}
		pairs = value.DictOf(*a.Key, a.Value)
	}
	if pairs.Len() == 0 {
		return nil, errors.New("file.keyvalue needs key and value, or key_values")
	}
	var settings []edit.Setting
	for key, wanted := range pairs.Named() {
		setting := edit.Setting{Key: key, Value: value.String(wanted)}
		if _, isText := wanted.(value.Str); !isText {
			setting.Type = value.TypeName(wanted)
		}
		settings = append(settings, setting)
	}
	return settings, nil
}

func planKeyValue(ctx context.Context, env *module.Env, a keyValueArgs) (module.Plan, error) {
	settings, err := a.settings()
	if err != nil {
		return module.Plan{}, err
	}
	var plan module.Plan
	file, err := readText(ctx, env, a.Name)
	switch {
	case err == nil:
	case isNotFound(err) && a.Create:
		a.Append = true
		plan.Creates = created(env, module.FileThing, file.path)
	case isNotFound(err) && a.IgnoreIfMissing:
		return module.Unchanged("unable to open %s", file.path), nil
	default:
		return manage.Await(env, file.path, fmt.Errorf("unable to open %w", err))
	}
	result := edit.KeyValues{
		Settings: settings, Separator: cmp.Or(a.Separator, "="), Count: a.Count, Uncomment: a.Uncomment,
		Append: a.Append, Prepend: a.Prepend, FoldKeys: a.FoldKeys, FoldValues: a.FoldValues,
	}.Apply(file.Text)
	revised := revision{textFile: file, edited: result.Text}
	if !revised.changed() {
		return module.Plan{}, nil
	}
	plan.Comment = fmt.Sprintf("Changed %d lines", result.Changed)
	plan.Pending = fmt.Sprintf("File %s is set to be changed (%d lines)", file.path, result.Changed)
	report := manage.HiddenDiff
	if a.ShowChanges {
		report = strings.ToValidUTF8(strings.Join(result.Report, ""), "\uFFFD")
		plan.Pending += "\nPredicted diff:\n\r\t\t" + strings.Join(result.Report, "\r\t\t")
	}
	plan.Add("diff", report, revised.save)
	return plan, nil
}
