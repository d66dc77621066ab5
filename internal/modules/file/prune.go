package file

import (
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"time"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/file/manage"
	"github.com/brine-cm/brine/internal/value"
)

type prunedArgs struct {
	Name         string `arg:"name,required" doc:"The folder's absolute path."`
	Recurse      bool   `arg:"recurse" doc:"Remove the empty folders under it first."`
	IgnoreErrors bool   `arg:"ignore_errors" doc:"Recurse, and leave the folders that are not empty."`
	OlderThan    int    `arg:"older_than" doc:"Remove only folders that were last changed this many days ago."`
}

func planPruned(ctx context.Context, env *module.Env, a prunedArgs) (module.Plan, error) {
	folder, err := absolute(ctx, env, a.Name)
	if err != nil || !env.Host.IsDir(folder) {
		return module.Unchanged("Directory %s is not present", folder), err
	}
	recurse := a.Recurse || a.IgnoreErrors
	empty, occupied, err := emptyFolders(env.Host, folder, recurse, a.OlderThan)
	if err != nil || len(empty) == 0 && (a.IgnoreErrors || len(occupied) == 0) {
		return module.Unchanged("Nothing to remove from directory %s", folder), err
	}
	plan := module.Plan{Comment: "Removed directory " + folder, Pending: "Directory " + folder + " is set for removal"}
	plan.Predict("deleted", folder)
	plan.Do(func(_ context.Context, w *host.Writer, out *module.Outcome) error {
		removed, failures := removeFolders(w, empty)
		slices.Sort(removed)
		if recurse && len(removed) > 0 {
			out.Comment = "Recursively removed empty directories under " + folder
			out.Changes.Set("deleted", value.Of(removed))
		} else if len(removed) > 0 {
			out.Changes.Set("deleted", value.Str(folder))
		}
		switch {
		case a.IgnoreErrors:
		case len(occupied) > 0:
			return fmt.Errorf("Failed to remove directory %s: %s is not empty", folder, occupied[0])
		case len(failures) > 0:
			return fmt.Errorf("Failed to remove directory %s: %s", folder, failures[0][1])
		}
		return nil
	})
	return plan, nil
}

// emptyFolders sorts the folders that are old enough, deepest first, by whether they can be removed.
func emptyFolders(h *host.Reader, top string, recurse bool, olderThanDays int) (empty, occupied []string, err error) {
	folders, going := []string{top}, map[string]int{}
	if recurse {
		err = manage.Walk(h, top, manage.Unlimited, func(path string, entry fs.DirEntry) error {
			if entry.IsDir() {
				folders = append(folders, path)
			}
			return nil
		})
	}
	for _, folder := range slices.Backward(folders) {
		info, statErr := h.Stat(folder)
		if statErr != nil || olderThanDays > 0 && time.Since(info.ModTime()) < time.Duration(olderThanDays)*day {
			continue
		}
		if entries, _ := h.ReadDir(folder); len(entries) > going[filepath.Clean(folder)] {
			occupied = append(occupied, folder)
			continue
		}
		empty = append(empty, folder)
		going[filepath.Dir(folder)]++
	}
	return empty, occupied, err
}

// removeFolders returns the folders that went, and each of the others with its error.
func removeFolders(w *host.Writer, folders []string) (removed []string, failures [][]string) {
	for _, folder := range folders {
		if err := w.Remove(folder + "/"); err != nil { // The slash spares a link.
			failures = append(failures, []string{folder, err.Error()})
		} else {
			removed = append(removed, folder)
		}
	}
	return removed, failures
}

type rmdirArgs struct {
	pathArg
	Recurse   bool `arg:"recurse" doc:"Remove the empty folders under it first."`
	Verbose   bool `arg:"verbose" doc:"Return what was removed, and the errors."`
	OlderThan int  `arg:"older_than" doc:"Remove only folders that were last changed this many days ago."`
}

func rmdir(ctx context.Context, env *module.Env, w *host.Writer, a rmdirArgs) (any, error) {
	folder, err := existingFolder(ctx, env, a.Path)
	if err != nil {
		return nil, err
	}
	empty, occupied, err := emptyFolders(env.Host, folder, a.Recurse, a.OlderThan)
	removed, failures := removeFolders(w, append(empty, occupied...))
	succeeded := len(failures) == 0 && (a.Recurse || len(removed) > 0)
	if a.Verbose {
		return value.DictOf("deleted", removed, "errors", failures, "result", succeeded), err
	}
	return succeeded, err
}

func existingFolder(ctx context.Context, env *module.Env, name string) (string, error) {
	folder, err := absolute(ctx, env, name)
	if err == nil && !env.Host.IsDir(folder) {
		err = fmt.Errorf("%s does not exist or is not a directory", folder)
	}
	return folder, err
}
