package archive

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/file/manage"
	"github.com/brine-cm/brine/internal/value"
)

// planOwnership is for a folder that holds every member.
func (e *extraction) planOwnership(note string) (module.Plan, error) {
	plan := module.Unchanged("All files in archive are already present")
	strays := 0
	err := e.eachStray(func(string, fs.FileInfo) error {
		strays++
		return nil
	})
	if strays > 0 {
		plan.Pending = plan.Comment + ". Ownership would be updated on one or more files/directories."
		plan.Predict("updated ownership", true)
		plan.Do(e.own)
	}
	return plan, cmp.Or(err, e.record(note))
}

// own is the step that applies user and group.
func (e *extraction) own(_ context.Context, w *host.Writer, out *module.Outcome) error {
	return e.eachStray(func(path string, info fs.FileInfo) error {
		err := e.access.Fix(w, path, info)
		if err == nil {
			out.Changes.Set("updated ownership", value.True)
		}
		return err
	})
}

// eachStray visits what has the wrong owner, under what the archive has at its top.
func (e *extraction) eachStray(visit func(string, fs.FileInfo) error) error {
	if !e.User.IsSet() && !e.Group.IsSet() {
		return nil
	}
	check := func(path string, _ fs.DirEntry) error {
		info, err := e.env.Host.Lstat(path)
		if err != nil || e.access.Drift(info) == nil {
			return err
		}
		return visit(path, info)
	}
	base := e.folder
	tops := slices.Concat(e.contents.TopFolders, e.contents.TopFiles, e.contents.TopLinks)
	if e.OwnedPath != "" {
		base, tops = e.OwnedPath, []string{"."}
	}
	for _, top := range tops {
		path := filepath.Join(base, top)
		err := check(path, nil)
		if err == nil && !e.env.Host.IsLink(path) {
			err = manage.Walk(e.env.Host, path, manage.Unlimited, check)
		}
		// Options may have left a member out, but a path that the state names must be there.
		if err != nil && (e.OwnedPath != "" || !manage.IsAbsent(err)) {
			return fmt.Errorf("set the owner of what was extracted: %w", err)
		}
	}
	return nil
}
