package archive

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/match"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/archive/unpack"
	"github.com/brine-cm/brine/internal/modules/file/edit"
	"github.com/brine-cm/brine/internal/modules/file/manage"
	"github.com/brine-cm/brine/internal/shell"
	"github.com/brine-cm/brine/internal/value"
)

// inspect compares the archive with the folder.
func (e *extraction) inspect(ctx context.Context) (module.Plan, error) {
	if err := e.readContents(ctx); err != nil {
		return module.Plan{}, err
	}
	missing, misfits := e.compare()
	if len(misfits) > 0 && !e.Force && !e.Clean && !e.CleanParent {
		return module.Plan{}, fmt.Errorf("These paths in %s exist, but have another type than in the archive. "+
			"With 'force: True' they are removed before extracting:\n- %s", e.folder, strings.Join(misfits, "\n- "))
	}
	note, err := e.note()
	if err != nil {
		return module.Plan{}, err
	}
	before, _, _ := strings.Cut(e.recorded(), " ")
	var reason string
	switch {
	case missing:
		reason = ", due to absence of one or more files/dirs"
	case e.Overwrite || len(misfits) > 0:
	case note != "" && before != "" && !strings.HasPrefix(note, before):
		reason = ", due to source_hash update"
	default:
		return e.planOwnership(note)
	}
	plan := module.Plan{Creates: e.things(), Pending: "Archive " + e.shown() + " would be extracted to " + e.folder}
	if e.Clean {
		plan.Pending += ", after cleaning destination path(s)"
	}
	plan.Pending += reason
	shown := "False"
	if e.Trim > 0 {
		shown = strconv.Itoa(int(e.Trim))
	}
	plan.Comment = e.shown() + " extracted to " + e.folder + reason + ". Output was trimmed to " + shown + " number of lines"
	plan.Steps = []module.Step{e.clear(misfits), e.extract, e.own, func(context.Context, *host.Writer, *module.Outcome) error { return e.record(note) }}
	return plan, nil
}

// readContents fetches and lists the archive, and refuses one that should not be extracted.
func (e *extraction) readContents(ctx context.Context) (err error) {
	if e.local, err = e.source.Fetch(ctx); err != nil {
		return err
	}
	options, err := shell.Split(e.Options)
	if err != nil {
		return fmt.Errorf("options: %w", err)
	}
	if e.Format == "zip" && !e.usesUnzip() {
		err = checkPassword(e.local, string(e.Password))
	}
	if err == nil {
		e.contents, err = packed{e.local, e.Format, e.ListOptions}.read(ctx, e.env, stripOf(options))
	}
	for _, name := range e.contents.all() {
		if err == nil {
			_, err = unpack.LocalName(name)
		}
	}
	switch {
	case err != nil:
		return fmt.Errorf("Unable to extract %s as a %s archive: %w", e.source, e.Format, err)
	case len(e.contents.all()) == 0:
		return fmt.Errorf("No files were extracted from %s, which holds none", e.source)
	case e.OneTop && (len(e.contents.TopFolders) > 1 || len(e.contents.TopFiles) > 0):
		return fmt.Errorf("Archive does not have a single top-level directory. To extract %s into %s all the same, "+
			"set 'enforce_toplevel' to False", e.source, e.folder)
	}
	return nil
}

// stripOf finds the number of --strip-components among tar's options.
func stripOf(options []string) int {
	for i, option := range options {
		if name, digits, joined := strings.Cut(option, "="); name == "--strip" || name == "--strip-components" {
			if !joined && i+1 < len(options) {
				digits = options[i+1]
			}
			count, _ := strconv.Atoi(digits)
			return max(0, count)
		}
	}
	return 0
}

func (e *extraction) usesUnzip() bool { return e.Options != "" || e.UseUnzip != nil && *e.UseUnzip }

// compare reports whether any member is missing, and which exist with another type.
func (e *extraction) compare() (missing bool, misfits []string) {
	for _, group := range []struct {
		names []string
		kind  fs.FileMode
	}{{e.contents.Folders, fs.ModeDir}, {e.contents.Files, 0}, {e.contents.Links, fs.ModeSymlink}} {
		for _, name := range group.names {
			if slices.ContainsFunc(e.Excludes, func(pattern string) bool { return match.Glob(pattern, name) }) {
				continue
			}
			path := filepath.Join(e.folder, name)
			switch info, err := e.env.Host.Lstat(path); {
			case err != nil:
				missing = true
			case info.Mode()&(fs.ModeDir|fs.ModeSymlink) != group.kind && path != filepath.Clean(e.folder):
				misfits = append(misfits, name)
			}
		}
	}
	return missing, misfits
}

// clear returns the step that removes what is in the way, or all that clean and clean_parent cover.
func (e *extraction) clear(doomed []string) module.Step {
	if e.Clean {
		doomed = e.topNames()
	}
	return func(_ context.Context, w *host.Writer, out *module.Outcome) error {
		if e.access.Err != nil || !w.Exists(e.folder) {
			return e.access.Err
		}
		if e.CleanParent {
			err := w.RemoveAll(filepath.Clean(e.folder))
			if err == nil {
				out.Changes.Set("removed", value.Str("Directory "+e.folder+" was removed prior to the extraction"))
			}
			return err
		}
		root, err := w.OpenRoot(e.folder)
		if err != nil {
			return err
		}
		defer root.Close()
		removed := value.NewList()
		for _, name := range doomed {
			local, _ := unpack.LocalName(name) // readContents checked it.
			if _, err := root.Lstat(local); err != nil {
				continue
			}
			if err := root.RemoveAll(local); err != nil {
				return err
			}
			removed.Append(value.Str(e.folder + name))
			out.Changes.Set("removed", removed)
		}
		return nil
	}
}

// topNames returns what the archive puts right into the folder, also when its names start with "./".
func (e *extraction) topNames() (names []string) {
	for _, name := range e.contents.all() {
		local, _ := unpack.LocalName(name)
		top, _, nested := strings.Cut(local, "/")
		if nested || strings.HasSuffix(name, "/") {
			top += "/"
		}
		if local != "." && !slices.Contains(names, top) {
			names = append(names, top)
		}
	}
	return names
}

func (e *extraction) extract(ctx context.Context, w *host.Writer, out *module.Outcome) error {
	if !w.IsDir(e.folder) {
		owner := manage.Permissions{User: e.User}.Resolve(ctx, &w.Reader)
		if err := w.MkdirAll(filepath.Clean(e.folder), owner.Attributes()); err != nil {
			return err
		}
		out.Changes.Set("directories_created", value.Of([]string{e.folder}))
	}
	names, err := e.unpack(ctx, w)
	if len(names) > 0 || err == nil {
		out.Changes.Set("extracted_files", value.Of(names))
	}
	if err != nil {
		return fmt.Errorf("Failed to extract %s to %s: %w", e.source, e.folder, err)
	}
	return nil
}

func (e *extraction) unpack(ctx context.Context, w *host.Writer) ([]string, error) {
	into := destinationArgs{e.folder, e.Excludes}
	switch {
	case e.Format == "rar":
		return runUnRAR(ctx, e.env, w, unRARArgs{rarFileArg: rarFileArg{e.local}, destinationArgs: into, trimArg: e.trimArg})
	case e.Format == "zip":
		args := unzipArgs{zipFileArg: zipFileArg{e.local}, destinationArgs: into, Options: "-o " + e.Options, trimArg: e.trimArg, Password: e.Password}
		if e.usesUnzip() {
			return runUnzip(ctx, e.env, w, args)
		}
		return unzip(ctx, e.env, w, extractZipArgs{args, e.Perms})
	case e.Options != "":
		return e.runTar(ctx, w)
	}
	names, err := extractInto(ctx, w, unpack.Archive{Path: e.local}, e.folder, unpack.Options{})
	return e.cut(names), err
}

// runTar lets the options begin with bare letters, as in "z --strip-components=1".
func (e *extraction) runTar(ctx context.Context, w *host.Writer) ([]string, error) {
	options, err := shell.Split(e.Options)
	if err != nil {
		return nil, err
	}
	options = slices.DeleteFunc(options, func(option string) bool { return option == "v" || option == "-v" || option == "--verbose" })
	letters := "xv"
	if len(options) > 0 && !strings.HasPrefix(options[0], "-") {
		letters += strings.NewReplacer("x", "", "f", "", "v", "").Replace(options[0])
		options = options[1:]
	}
	result, err := w.Run(ctx, host.Command{Args: slices.Concat([]string{"tar", letters}, options, []string{"-f", e.local}), Dir: e.folder})
	listing := result.Stdout
	if err = cmp.Or(err, result.Err()); err == nil && listing == "" {
		listing = result.Stderr // BSD's tar lists there.
	}
	return e.cut(edit.Lines(listing)), err
}
