package file

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/file/diff"
	"github.com/brine-cm/brine/internal/modules/file/edit"
	"github.com/brine-cm/brine/internal/modules/file/manage"
	"github.com/brine-cm/brine/internal/value"
)

type commentPattern struct {
	Regex string `arg:"regex,required" doc:"A regular expression for the start of the lines, without the comment character."`
	Char  string `arg:"char" default:"#" doc:"What begins a comment."`
}

func (p commentPattern) comments() edit.Comments {
	return edit.Comments{Pattern: p.Regex, Marker: p.Char}
}

type backupArg struct {
	Backup value.Value `arg:"backup" default:".bak" doc:"The suffix of a copy of the old file, or False."`
}

type uncommentStateArgs struct {
	fileArg
	commentPattern
	backupArg
}

type commentStateArgs struct {
	uncommentStateArgs
	IgnoreMissing bool `arg:"ignore_missing" doc:"Succeed if no line matches, with or without a comment character."`
}

func planComment(ctx context.Context, env *module.Env, a commentStateArgs) (module.Plan, error) {
	toggle := commentToggle{a.comments().Comment, a.comments().HasCommented, "Commented lines successfully", "Pattern already commented"}
	return toggle.plan(ctx, env, a.uncommentStateArgs, a.IgnoreMissing)
}

func planUncomment(ctx context.Context, env *module.Env, a uncommentStateArgs) (module.Plan, error) {
	toggle := commentToggle{a.comments().Uncomment, a.comments().HasUncommented, "Uncommented lines successfully", "Pattern already uncommented"}
	return toggle.plan(ctx, env, a, false)
}

// commentToggle is one direction of switching lines.
type commentToggle struct {
	apply         func(string) (string, error)
	isDone        func(string) (bool, error)
	done, already string
}

func (t commentToggle) plan(ctx context.Context, env *module.Env, a uncommentStateArgs, ignoreMissing bool) (module.Plan, error) {
	file, err := readStateText(ctx, env, a.Name)
	if err != nil {
		return manage.Await(env, file.path, err)
	}
	revised, err := file.revise(t.apply, wordOf(a.Backup))
	if err != nil {
		return module.Plan{}, err
	}
	if revised.changed() {
		plan := revised.plan(true, "File "+file.path+" is set to be updated")
		plan.Comment = t.done
		plan.Changes = value.DictOf(file.path, "updated")
		return plan, nil
	}
	switch isDone, err := t.isDone(file.Text); {
	case isDone || err != nil:
		return module.Plan{Comment: t.already}, err
	case ignoreMissing:
		return module.Unchanged("Pattern not found and ignore_missing set to True"), nil
	}
	return module.Plan{}, fmt.Errorf("%s: Pattern not found at the start of a line of %s", a.Regex, file.path)
}

type commentArgs struct {
	pathArg
	commentPattern
	backupArg
}

type commentLineArgs struct {
	pathArg
	commentPattern
	Comment bool `arg:"cmnt" default:"true" doc:"Comment the lines; if False, uncomment them."`
	backupArg
}

func comment(ctx context.Context, env *module.Env, w *host.Writer, a commentArgs) (any, error) {
	return commentLine(ctx, env, w, commentLineArgs{a.pathArg, a.commentPattern, true, a.backupArg})
}

func uncomment(ctx context.Context, env *module.Env, w *host.Writer, a commentArgs) (any, error) {
	return commentLine(ctx, env, w, commentLineArgs{a.pathArg, a.commentPattern, false, a.backupArg})
}

// commentLine returns a diff of the changed lines alone, or False.
func commentLine(ctx context.Context, env *module.Env, w *host.Writer, a commentLineArgs) (any, error) {
	file, err := readText(ctx, env, a.Path)
	if err != nil {
		return nil, err
	}
	apply := a.comments().Uncomment
	if a.Comment {
		apply = a.comments().Comment
	}
	revised, err := file.revise(apply, wordOf(a.Backup))
	if err != nil || !revised.changed() {
		return false, err
	}
	var before, after string
	old := slices.Collect(strings.Lines(file.Text))
	for i, line := range slices.Collect(strings.Lines(revised.edited)) {
		if line != old[i] {
			before, after = before+old[i], after+line
		}
	}
	return diff.Text(before, after), revised.save(ctx, w)
}
