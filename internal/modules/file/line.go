package file

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/file/edit"
	"github.com/brine-cm/brine/internal/modules/file/manage"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

type lineChange struct {
	Content     *string `arg:"content" doc:"The line. Only delete can do without it."`
	Match       string  `arg:"match" doc:"Selects the line to replace or delete, as a regular expression or as text; by default content."`
	Mode        string  `arg:"mode" doc:"One of ensure, insert, replace and delete."`
	Location    string  `arg:"location" doc:"Where to insert: start or end."`
	Before      string  `arg:"before" doc:"Selects the line that is to follow."`
	After       string  `arg:"after" doc:"Selects the line that is to precede."`
	ShowChanges bool    `arg:"show_changes" default:"true" doc:"Report a diff."`
	Backup      bool    `arg:"backup" doc:"Keep a copy of the old file, with the time in its name."`
	Quiet       bool    `arg:"quiet" doc:"Do nothing if the file does not exist."`
	Indent      bool    `arg:"indent" default:"true" doc:"Indent the line like its neighbour."`
}

type lineStateArgs struct {
	fileArg
	lineChange
	Create bool `arg:"create" doc:"Create the file if it is missing."`
	ownerArgs
	FileMode optionalMode `arg:"file_mode" doc:"The file's mode."`
}

type lineArgs struct {
	pathArg
	lineChange
}

func (c lineChange) revise(file textFile) (revision, error) {
	change := edit.Line{Mode: strings.ToLower(c.Mode), Match: c.Match, Location: c.Location, Before: c.Before, After: c.After, Indent: c.Indent}
	switch {
	case c.Mode == "":
		return revision{}, errors.New("mode is required: one of ensure, insert, replace and delete")
	case c.Content != nil:
		change.Content = *c.Content
	case change.Mode != "delete":
		return revision{}, errors.New("content is required, unless mode is delete")
	}
	var backup word
	if c.Backup {
		backup = word("." + time.Now().Format("2006-01-02-15-04-05"))
	}
	return file.reviseLines(change.Lines, backup)
}

func planLine(ctx context.Context, env *module.Env, a lineStateArgs) (module.Plan, error) {
	file, err := readStateText(ctx, env, a.Name)
	switch {
	case err == nil, isNotFound(err) && a.Create:
	case isNotFound(err) && a.Quiet:
		return module.Plan{Comment: noChangesNeeded}, nil
	default:
		return manage.Await(env, file.path, err)
	}
	revised, err := a.revise(file)
	if err != nil {
		return module.Plan{}, err
	}
	upkeep, err := manage.File{Path: file.path, Permissions: a.with(a.FileMode.mode)}.Plan(ctx, env)
	plan := revised.plan(a.ShowChanges, "Changes would be made")
	if err != nil || len(upkeep.Steps) == 0 {
		return plan, err
	}
	if !revised.changed() {
		upkeep.Comment, upkeep.Pending = "Changes were made", "Changes would be made"
		return upkeep, nil
	}
	// Beside a diff, Salt reports nothing of the file's creation or its owner.
	plan.Creates = upkeep.Creates
	plan.Steps = append([]module.Step{func(ctx context.Context, w *host.Writer, _ *module.Outcome) error {
		_, err := tool.CarryOut(ctx, w, upkeep)
		return err
	}}, plan.Steps...)
	return plan, nil
}

func line(ctx context.Context, env *module.Env, w *host.Writer, a lineArgs) (value.Value, error) {
	file, err := readText(ctx, env, a.Path)
	if isNotFound(err) && a.Quiet {
		return value.False, nil
	} else if err != nil {
		return nil, err
	}
	revised, err := a.revise(file)
	if err != nil {
		return nil, err
	}
	return revised.report(a.ShowChanges && revised.changed()), revised.save(ctx, w)
}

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
	report := "<show_changes=False>"
	if a.ShowChanges {
		report = strings.ToValidUTF8(strings.Join(result.Report, ""), "\uFFFD")
		plan.Pending += "\nPredicted diff:\n\r\t\t" + strings.Join(result.Report, "\r\t\t")
	}
	plan.Add("diff", report, revised.save)
	return plan, nil
}
