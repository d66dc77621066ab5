package manage

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
)

// Backup is an old version of a file, kept in the cache.
type Backup struct {
	Of   string // The file's base name.
	Path string
	Time time.Time
	Size int64
}

// backupStamp ends a backup's name, once its dot is an underscore.
const backupStamp = "_Mon_Jan_02_15:04:05.000000_2006"

// SaveBackup copies a file to where Salt keeps its backups.
func SaveBackup(ctx context.Context, env *module.Env, w *host.Writer, path string) error {
	backup := env.Config.CachePath("file_backup", filepath.Clean(path)) + strings.Replace(time.Now().Format(backupStamp), ".", "_", 1)
	if err := w.MkdirAll(filepath.Dir(backup), host.Attributes{Mode: new(host.Mode(0o700))}); err != nil {
		return err
	}
	return Duplicate(ctx, w, path, backup)
}

// Duplicate copies a file with its owner and mode. A link at the destination is replaced, not followed.
func Duplicate(ctx context.Context, w *host.Writer, from, to string) error {
	info, err := w.Stat(from)
	if err != nil {
		return err
	}
	attrs := host.Attributes{Mode: new(host.ModeOf(info))}
	if w.IsRoot() {
		attrs.Owner = new(host.OwnerOf(info))
	}
	return w.Substitute(to, func(spare string) error { return CopyOf(from).WriteTo(ctx, w, spare, attrs) })
}

// Backups lists the backups of the files of a folder, newest first.
func Backups(env *module.Env, folder string) ([]Backup, error) {
	store := env.Config.CachePath("file_backup", filepath.Clean("/"+folder))
	entries, err := env.Host.ReadDir(store)
	if err != nil && !IsAbsent(err) {
		return nil, err
	}
	var backups []Backup
	for _, entry := range entries {
		split := len(entry.Name()) - len(backupStamp)
		info, err := entry.Info()
		if err != nil || split < 1 {
			continue
		}
		stamp := []byte(entry.Name()[split:])
		stamp[strings.IndexByte(backupStamp, '.')] = '.'
		if made, err := time.ParseInLocation(backupStamp, string(stamp), time.Local); err == nil {
			backups = append(backups, Backup{entry.Name()[:split], filepath.Join(store, entry.Name()), made, info.Size()})
		}
	}
	slices.SortFunc(backups, func(a, b Backup) int { return b.Time.Compare(a.Time) })
	return backups, nil
}
