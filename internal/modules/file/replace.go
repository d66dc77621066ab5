package file

import (
	"context"
	"errors"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/file/edit"
	"github.com/brine-cm/brine/internal/modules/file/manage"
	"github.com/brine-cm/brine/internal/pyre"
	"github.com/brine-cm/brine/internal/value"
)

// fallbackArgs say where text goes when its place is not found.
type fallbackArgs struct {
	Append  bool `arg:"append_if_not_found" doc:"If it is not found, add it at the end."`
	Prepend bool `arg:"prepend_if_not_found" doc:"If it is not found, add it at the start."`
}

type replacement struct {
	Pattern string      `arg:"pattern,required" doc:"A Python regular expression."`
	With    string      `arg:"repl,required" doc:"What replaces each match; \\1 stands for a group."`
	Count   int         `arg:"count" doc:"The most matches to replace; 0 is all."`
	Flags   regexpFlags `arg:"flags" default:"8" doc:"The expression's flags, as a number or a list of names; 8 is MULTILINE."`
	_       struct{}    `arg:"bufsize,inert"`
	fallbackArgs
	Fallback string      `arg:"not_found_content" doc:"What to add if nothing matches; by default repl."`
	Backup   value.Value `arg:"backup" default:".bak" doc:"The suffix of a copy of the old file, or False."`
}

type replaceOptions struct {
	ShowChanges     bool `arg:"show_changes" default:"true" doc:"Report a diff."`
	IgnoreIfMissing bool `arg:"ignore_if_missing" doc:"Do nothing if the file does not exist."`
}

type replaceStateArgs struct {
	fileArg
	replacement
	replaceOptions
	Literal bool `arg:"backslash_literal" doc:"Take repl as plain text."`
}

type replaceArgs struct {
	pathArg
	replacement
	DryRun     bool `arg:"dry_run" doc:"Report the changes without making them."`
	SearchOnly bool `arg:"search_only" doc:"Only tell whether the pattern occurs."`
	replaceOptions
	_       struct{} `arg:"preserve_inode,inert"`
	Literal bool     `arg:"backslash_literal" doc:"Take repl as plain text."`
}

func (r replacement) revise(file textFile, literal bool) (revision, error) {
	change := edit.Replace{
		Pattern: r.Pattern, Flags: pyre.Flags(r.Flags), With: r.With, Literal: literal, Count: r.Count,
		Append: r.Append, Prepend: r.Prepend, Fallback: r.Fallback,
	}
	if change.ConcernsLineEndings() {
		file.Document = file.Verbatim()
	}
	revised, err := file.reviseLines(change.Lines, wordOf(r.Backup))
	revised.linked = true // Salt does so for no other edit.
	return revised, err
}

func planReplace(ctx context.Context, env *module.Env, a replaceStateArgs) (module.Plan, error) {
	file, err := readStateText(ctx, env, a.Name)
	if isNotFound(err) && a.IgnoreIfMissing {
		return module.Plan{Comment: noChangesNeeded}, nil
	} else if err != nil {
		return manage.Await(env, file.path, err)
	}
	revised, err := a.revise(file, a.Literal)
	return revised.plan(a.ShowChanges, "Changes would have been made"), err
}

func replace(ctx context.Context, env *module.Env, w *host.Writer, a replaceArgs) (any, error) {
	if a.SearchOnly {
		if a.Append || a.Prepend {
			return nil, errors.New("search_only cannot be used with append_if_not_found or prepend_if_not_found")
		}
		return search(ctx, env, searchArgs{pathArg: a.pathArg, Pattern: a.Pattern, Flags: a.Flags, IgnoreIfMissing: a.IgnoreIfMissing})
	}
	file, err := readText(ctx, env, a.Path)
	if isNotFound(err) && a.IgnoreIfMissing {
		return false, nil
	} else if err != nil {
		return nil, err
	}
	revised, err := a.revise(file, a.Literal)
	if err == nil && !a.DryRun {
		err = revised.save(ctx, w)
	}
	return revised.report(a.ShowChanges), err
}

type searchArgs struct {
	pathArg
	Pattern         string      `arg:"pattern,required" doc:"A Python regular expression."`
	Flags           regexpFlags `arg:"flags" default:"8" doc:"The expression's flags, as a number or a list of names; 8 is MULTILINE."`
	_               struct{}    `arg:"bufsize,inert"`
	IgnoreIfMissing bool        `arg:"ignore_if_missing" doc:"Return False if the file does not exist."`
	Multiline       bool        `arg:"multiline" doc:"Add the flag MULTILINE."`
}

func search(ctx context.Context, env *module.Env, a searchArgs) (bool, error) {
	file, err := readText(ctx, env, a.Path)
	if isNotFound(err) && a.IgnoreIfMissing {
		return false, nil
	} else if err != nil {
		return false, err
	}
	flags := pyre.Flags(a.Flags)
	if a.Multiline {
		flags |= pyre.Multiline
	}
	if (edit.Replace{Pattern: a.Pattern}).ConcernsLineEndings() {
		file.Document = file.Verbatim()
	}
	return edit.Search(file.Text, a.Pattern, flags)
}
