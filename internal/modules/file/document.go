package file

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/file/diff"
	"github.com/brine-cm/brine/internal/modules/file/edit"
	"github.com/brine-cm/brine/internal/modules/file/manage"
	"github.com/brine-cm/brine/internal/value"
)

// maxEditBytes is the largest file that is edited or searched, which is done in memory.
const maxEditBytes = 256 << 20

// textFile is a file that is being edited.
type textFile struct {
	edit.Document
	path string
}

// notFoundError is a file to edit that does not exist. It matches fs.ErrNotExist.
type notFoundError string

func (e notFoundError) Error() string { return string(e) + ": file not found" }
func (notFoundError) Unwrap() error   { return fs.ErrNotExist }

func isNotFound(err error) bool { return errors.Is(err, fs.ErrNotExist) }

// readText reads a file to edit. Even on an error the result has its path, and can be edited as if empty.
func readText(ctx context.Context, env *module.Env, name string) (textFile, error) {
	file := textFile{path: expandHome(ctx, env, name)}
	switch info, err := env.Host.Stat(file.path); {
	case manage.IsAbsent(err):
		return file, notFoundError(file.path)
	case err != nil:
		return file, err
	case !info.Mode().IsRegular():
		return file, fmt.Errorf("%s is not a regular file", file.path)
	case info.Size() > maxEditBytes:
		return file, fmt.Errorf("%s is larger than the %d MiB that can be edited or searched", file.path, maxEditBytes>>20)
	}
	text, err := env.Host.ReadString(file.path)
	file.Document = edit.Parse(text)
	return file, err
}

// readStateText is readText for a state, whose path must be absolute.
func readStateText(ctx context.Context, env *module.Env, name string) (textFile, error) {
	if _, err := absolute(ctx, env, name); err != nil {
		return textFile{}, err
	}
	return readText(ctx, env, name)
}

// revision is an edit that is worked out but not yet saved.
type revision struct {
	textFile
	edited string
	lines  []string // edited as its diff counts the lines; nil to split it at each newline.
	backup word     // The suffix of a copy of the old file; empty for none.
	linked bool     // If the path is a link, the copy gets one too.
}

// revise applies an edit to a file that must be text.
func (f textFile) revise(apply func(string) (string, error), backup word) (revision, error) {
	if !edit.IsText(f.Text) {
		return revision{}, fmt.Errorf("Cannot perform string replacements on a binary file: %s", f.path)
	}
	edited, err := apply(f.Text)
	if err != nil {
		err = fmt.Errorf("%s: %w", f.path, err)
	}
	return revision{textFile: f, edited: edited, backup: backup}, err
}

// reviseLines is revise for an edit whose diff, as in Salt, shows all that it adds as one line.
func (f textFile) reviseLines(apply func(string) ([]string, error), backup word) (revision, error) {
	var lines []string
	revised, err := f.revise(func(text string) (_ string, err error) {
		lines, err = apply(text)
		return strings.Join(lines, ""), err
	}, backup)
	revised.lines = lines
	return revised, err
}

func (r revision) changed() bool { return r.edited != r.Text }

func (r revision) diff() string {
	if r.lines == nil || !r.changed() {
		return diff.Text(r.Display(), r.With(r.edited).Display())
	}
	shown := make([]string, len(r.lines))
	for i, line := range r.lines {
		shown[i] = r.With(line).Display()
	}
	return strings.Join(diff.Header{}.Lines(slices.Collect(strings.Lines(r.Display())), shown), "")
}

// report is the diff, or only whether there is one.
func (r revision) report(show bool) value.Value {
	if show {
		return value.Str(r.diff())
	}
	return value.Bool(r.changed())
}

// save writes the edit, if it changes anything.
func (r revision) save(ctx context.Context, w *host.Writer) error {
	if !r.changed() {
		return nil
	}
	if r.backup != "" {
		if err := r.saveBackup(ctx, w); err != nil {
			return fmt.Errorf("back up %s: %w", r.path, err)
		}
	}
	return w.EditFile(r.path, strings.NewReader(r.With(r.edited).Bytes()))
}

// saveBackup puts the copy beside the real file.
func (r revision) saveBackup(ctx context.Context, w *host.Writer) error {
	suffix, actual := string(r.backup), w.RealPath(r.path)
	if err := manage.Duplicate(ctx, w, actual, actual+suffix); err != nil || !r.linked || !w.IsLink(r.path) {
		return err
	}
	return w.Substitute(r.path+suffix, func(spare string) error { return w.Symlink(actual+suffix, spare) })
}

const noChangesNeeded = "No changes needed to be made"

// plan reports the revision in the words that most editing states use.
func (r revision) plan(show bool, pending string) module.Plan {
	if !r.changed() {
		return module.Plan{Comment: noChangesNeeded}
	}
	plan := module.Plan{Comment: "Changes were made", Pending: pending}
	plan.Add("diff", r.report(show), r.save)
	return plan
}
