package file

import (
	"context"
	"errors"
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
