package file

import (
	"context"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/file/edit"
	"github.com/brine-cm/brine/internal/modules/file/manage"
	"github.com/brine-cm/brine/internal/value"
)

type block struct {
	Start   string `arg:"marker_start" default:"#-- start managed zone --" doc:"Text of the line that opens the block."`
	End     string `arg:"marker_end" default:"#-- end managed zone --" doc:"Text that closes the block."`
	Content string `arg:"content" doc:"What the block holds."`
	fallbackArgs
	Backup value.Value `arg:"backup" default:".bak" doc:"The suffix of a copy of the old file, or False."`
}

type blockOptions struct {
	ShowChanges bool   `arg:"show_changes" default:"true" doc:"Report a diff."`
	Newline     *bool  `arg:"append_newline" doc:"Put a newline between the content and marker_end."`
	BeforeMatch string `arg:"insert_before_match" doc:"If the block is missing, put it before the first line that this expression matches."`
	AfterMatch  string `arg:"insert_after_match" doc:"If the block is missing, put it after the first line that this expression matches."`
}

type blockStateArgs struct {
	fileArg
	block
	blockOptions
	textSources
}

type blockArgs struct {
	pathArg
	block
	DryRun bool `arg:"dry_run" doc:"Report the changes without making them."`
	blockOptions
}

func (b block) revise(file textFile, options blockOptions) (revision, error) {
	return file.revise(edit.Block{
		Start: b.Start, End: b.End, Content: b.Content, Newline: options.Newline != nil && *options.Newline,
		Append: b.Append, Prepend: b.Prepend, BeforeMatch: options.BeforeMatch, AfterMatch: options.AfterMatch,
	}.Apply, wordOf(b.Backup))
}

func planBlockReplace(ctx context.Context, env *module.Env, a blockStateArgs) (module.Plan, error) {
	file, err := readStateText(ctx, env, a.Name)
	if err != nil {
		return manage.Await(env, file.path, err)
	}
	for _, line := range accumulatedLines(env, file.path) {
		if a.Content != "" {
			a.Content += "\n"
		}
		a.Content += line
	}
	texts, err := a.texts(ctx, env)
	if err != nil {
		return module.Plan{}, err
	}
	a.Content += strings.Join(texts, "")
	if a.Newline == nil {
		a.Newline = new(!strings.HasSuffix(a.Content, "\n"))
	}
	revised, err := a.revise(file, a.blockOptions)
	return revised.plan(a.ShowChanges, "Changes would be made"), err
}

func blockReplace(ctx context.Context, env *module.Env, w *host.Writer, a blockArgs) (value.Value, error) {
	file, err := readText(ctx, env, a.Path)
	if err != nil {
		return nil, err
	}
	revised, err := a.revise(file, a.blockOptions)
	if err == nil && !a.DryRun {
		err = revised.save(ctx, w)
	}
	return revised.report(a.ShowChanges), err
}
