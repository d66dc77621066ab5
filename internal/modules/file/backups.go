package file

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/file/manage"
	"github.com/brine-cm/brine/internal/value"
)

type listBackupsArgs struct {
	pathArg
	Limit *int `arg:"limit" doc:"The most backups of a file to list."`
}

func backupsOf(env *module.Env, path string) ([]manage.Backup, error) {
	all, err := manage.Backups(env, filepath.Dir(path))
	return byFile(all)[filepath.Base(path)], err
}

func byFile(backups []manage.Backup) map[string][]manage.Backup {
	grouped := map[string][]manage.Backup{}
	for _, backup := range backups {
		grouped[backup.Of] = append(grouped[backup.Of], backup)
	}
	return grouped
}

func (a listBackupsArgs) numbered(backups []manage.Backup) *value.Dict {
	listing := value.NewDict()
	for id, backup := range backups {
		if a.Limit == nil || id < *a.Limit {
			made := backup.Time.Format("Mon Jan 02 2006 15:04:05.000000")
			listing.Put(value.Int(id), value.DictOf("Backup Time", made, "Size", backup.Size, "Location", backup.Path))
		}
	}
	return listing
}

func listBackups(ctx context.Context, env *module.Env, a listBackupsArgs) (*value.Dict, error) {
	backups, err := backupsOf(env, expandHome(ctx, env, a.Path))
	return a.numbered(backups), err
}

func listBackupsDir(ctx context.Context, env *module.Env, a listBackupsArgs) (map[string]*value.Dict, error) {
	all, err := manage.Backups(env, filepath.Dir(expandHome(ctx, env, a.Path)))
	listings := map[string]*value.Dict{}
	for name, backups := range byFile(all) {
		listings[name] = a.numbered(backups)
	}
	return listings, err
}

type backupArgs struct {
	pathArg
	ID int `arg:"backup_id,required" doc:"The backup's number in file.list_backups."`
}

// act does something with one backup, and reports as Salt does. do returns the comment of a success.
func (a backupArgs) act(ctx context.Context, env *module.Env, do func(path, backup string) (string, error)) (*value.Dict, error) {
	path := expandHome(ctx, env, a.Path)
	backups, err := backupsOf(env, path)
	if err != nil || a.ID < 0 || a.ID >= len(backups) {
		return value.DictOf("result", false, "comment", fmt.Sprintf("backup_id '%d' does not exist for %s", a.ID, path)), err
	}
	comment, err := do(path, backups[a.ID].Path)
	return value.DictOf("result", true, "comment", comment), err
}

func restoreBackup(ctx context.Context, env *module.Env, w *host.Writer, a backupArgs) (*value.Dict, error) {
	return a.act(ctx, env, func(path, backup string) (string, error) {
		restored := "Successfully restored " + backup + " to " + path
		if !w.Exists(path) {
			return restored, manage.Duplicate(ctx, w, backup, path)
		}
		if err := manage.SaveBackup(ctx, env, w, path); err != nil {
			return "", err
		}
		return restored, manage.CopyOf(backup).WriteTo(ctx, w, path, host.Attributes{})
	})
}

func deleteBackup(ctx context.Context, env *module.Env, w *host.Writer, a backupArgs) (*value.Dict, error) {
	return a.act(ctx, env, func(_, backup string) (string, error) { return "Successfully removed " + backup, w.Remove(backup) })
}
