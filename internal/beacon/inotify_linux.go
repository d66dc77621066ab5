package beacon

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/brine-cm/brine/internal/match"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

func maskBits() map[string]uint32 {
	return map[string]uint32{
		"access": unix.IN_ACCESS, "attrib": unix.IN_ATTRIB, "close_nowrite": unix.IN_CLOSE_NOWRITE, "close_write": unix.IN_CLOSE_WRITE,
		"create": unix.IN_CREATE, "delete": unix.IN_DELETE, "delete_self": unix.IN_DELETE_SELF, "excl_unlink": unix.IN_EXCL_UNLINK,
		"ignored": unix.IN_IGNORED, "modify": unix.IN_MODIFY, "moved_from": unix.IN_MOVED_FROM, "moved_to": unix.IN_MOVED_TO,
		"move_self": unix.IN_MOVE_SELF, "oneshot": unix.IN_ONESHOT, "onlydir": unix.IN_ONLYDIR, "open": unix.IN_OPEN, "unmount": unix.IN_UNMOUNT,
	}
}

type fileWatchSettings struct {
	Files    *value.Dict `arg:"files,required" doc:"The paths, each with its settings."`
	Coalesce bool        `arg:"coalesce" doc:"Tell only once of the same change within one look."`
}

type pathSettings struct {
	Mask    []string      `arg:"mask" doc:"The kinds of change; create, delete and modify if not given."`
	Recurse bool          `arg:"recurse" doc:"Watch the folders below too."`
	AutoAdd bool          `arg:"auto_add" doc:"Watch folders that are made later."`
	Exclude []value.Value `arg:"exclude" doc:"Paths to leave out: prefixes, globs, or {pattern: {regex: True}}."`
}

// watchedPath is an entry of "files".
type watchedPath struct {
	pathSettings
	path string
	mask uint32
}

// watch is a file or folder that the kernel watches for an entry.
type watch struct {
	*watchedPath
	at string
}

// fileWatch tells of changes to files, by inotify.
type fileWatch struct {
	paths    []*watchedPath
	coalesce bool
	queue    int           // the kernel's, while watches is not nil
	watches  map[int]watch // by the kernel's number
}

func newFileWatch(settings *value.Dict) (sensor, error) {
	a, err := module.BindAs[fileWatchSettings]("the inotify beacon", settings)
	if err != nil {
		return nil, err
	}
	w := &fileWatch{coalesce: a.Coalesce}
	for path := range a.Files.Named() {
		p, err := newWatchedPath(path, a.Files.Dict(path))
		if err != nil {
			return nil, err
		}
		w.paths = append(w.paths, p)
	}
	return w, nil
}

func newWatchedPath(path string, written *value.Dict) (*watchedPath, error) {
	settings, err := module.BindAs[pathSettings]("the inotify beacon", written.Copy())
	if err != nil {
		return nil, err
	}
	if len(settings.Mask) == 0 {
		settings.Mask = []string{"create", "delete", "modify"}
	}
	p := &watchedPath{pathSettings: settings, path: filepath.Clean(path)}
	for _, name := range settings.Mask {
		bit, isKnown := maskBits()[name]
		if !isKnown {
			return nil, fmt.Errorf("Configuration for inotify beacon invalid mask option %s.", name)
		}
		p.mask |= bit
	}
	return p, nil
}

func (w *fileWatch) forget(context.Context, *module.Env) error {
	if w.watches == nil {
		return nil
	}
	w.watches = nil
	return unix.Close(w.queue)
}

func (w *fileWatch) sense(context.Context, *module.Env) (events []*value.Dict, err error) {
	if w.watches == nil {
		if w.queue, err = unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC); err != nil {
			return nil, fmt.Errorf("start inotify: %w", err)
		}
		w.watches = map[int]watch{}
	}
	events, err = w.drain()
	watched := map[string]bool{}
	for _, watch := range w.watches {
		watched[watch.at] = true
	}
	for _, p := range w.paths {
		if !watched[p.path] { // it did not exist, or has been replaced
			err = errors.Join(err, w.add(p, p.path))
		}
	}
	return events, err
}

// add watches a path and, with recurse, the folders below it. One that fails stops no other; the first failure is returned.
func (w *fileWatch) add(p *watchedPath, path string) error {
	mask := p.mask
	if p.AutoAdd {
		mask |= unix.IN_CREATE | unix.IN_MOVED_TO
	}
	number, err := unix.InotifyAddWatch(w.queue, path, mask)
	var entries []fs.DirEntry
	if err == nil {
		w.watches[number] = watch{watchedPath: p, at: path}
		if p.Recurse {
			entries, err = os.ReadDir(path)
		}
	}
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, unix.ENOTDIR) {
		return nil
	} else if err != nil {
		return fmt.Errorf("watch %s: %w", path, err)
	}
	for _, entry := range entries {
		if entry.IsDir() {
			err = cmp.Or(err, w.add(p, filepath.Join(path, entry.Name())))
		}
	}
	return err
}

func (w *fileWatch) drain() (events []*value.Dict, err error) {
	const mostAtOnce = 16_384    // the kernel's usual queue; a file that never rests must not keep us here
	seen := map[[2]string]bool{} // by path and change
	buffer := make([]byte, 16<<10)
	for count := 0; count < mostAtOnce; {
		size, readErr := unix.Read(w.queue, buffer)
		if readErr != nil { // there is nothing more
			break
		}
		for rest := buffer[:size]; len(rest) >= unix.SizeofInotifyEvent; count++ {
			// A record is: the watch, the mask, a cookie and the name's length, each four bytes, and the name.
			number := int32(binary.NativeEndian.Uint32(rest))
			mask := binary.NativeEndian.Uint32(rest[4:])
			length := binary.NativeEndian.Uint32(rest[12:])
			name := unix.ByteSliceToString(rest[unix.SizeofInotifyEvent:][:length])
			rest = rest[unix.SizeofInotifyEvent+length:]
			data, noticeErr := w.notice(int(number), mask, name)
			if key := [2]string{data.Text("path"), data.Text("change")}; data != nil && (!w.coalesce || !seen[key]) {
				events = append(events, data)
				seen[key] = true
			}
			err = errors.Join(err, noticeErr)
		}
	}
	return events, err
}

// notice returns the event for one record, or nil.
func (w *fileWatch) notice(number int, mask uint32, name string) (data *value.Dict, err error) {
	watch, isKnown := w.watches[number]
	if mask&unix.IN_Q_OVERFLOW != 0 {
		return nil, errors.New("changes were missed, since there were more than fs.inotify.max_queued_events")
	} else if !isKnown {
		return nil, nil
	}
	path := filepath.Join(watch.at, name)
	if mask&unix.IN_IGNORED != 0 { // the file is gone, which is always told
		delete(w.watches, number)
	} else if mask&unix.IN_ISDIR != 0 && mask&(unix.IN_CREATE|unix.IN_MOVED_TO) != 0 && watch.AutoAdd {
		err = w.add(watch.watchedPath, path)
	}
	if mask&(watch.mask|unix.IN_IGNORED) == 0 || watch.excludes(path) {
		return nil, err
	}
	return value.DictOf("tag", watch.at, "path", path, "change", describeMask(mask)), err
}

func describeMask(mask uint32) string {
	bits := maskBits()
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(bits)), func(name string) bool { return mask&bits[name] == 0 })
	if mask&unix.IN_ISDIR != 0 {
		names = append(names, "isdir")
	}
	return "IN_" + strings.ToUpper(strings.Join(names, "|IN_"))
}

func (p *watchedPath) excludes(path string) bool {
	return slices.ContainsFunc(p.Exclude, func(item value.Value) bool {
		pattern := value.Text(item)
		if key, options, ok := value.OnlyEntry(item); ok {
			pattern = value.Text(key)
			if value.Truth(value.Traverse(options, "regex", ":")) {
				return match.Start(".*?(?:"+pattern+")", path)
			}
		}
		return strings.HasPrefix(path, pattern) || match.Glob(pattern, path)
	})
}
