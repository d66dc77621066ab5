package host

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// mostGuardedBytes bounds what a user can make root read.
const mostGuardedBytes = 64 << 20

// ReadGuarded reads a file whose path a user may control, such as one in their
// home. A link that the user could have made is followed only to what the user owns.
func (r *Reader) ReadGuarded(path string, uid int) (string, error) {
	walk := guardedWalk{path: path, owner: Owner{uid, Keep}}
	defer walk.close()
	file, _, err := walk.open()
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, mostGuardedBytes+1))
	if len(data) > mostGuardedBytes {
		return "", fmt.Errorf("%s is larger than the limit of %d MiB", path, mostGuardedBytes>>20)
	}
	return string(data), err
}

// WriteGuarded is [Writer.WriteText] with the care of [Reader.ReadGuarded]. A new
// file gets the owner and the mode, and a missing folder of it is private to the owner.
func (w *Writer) WriteGuarded(path, text string, owner Owner, mode Mode) error {
	walk := guardedWalk{path: path, owner: owner, create: true}
	defer walk.close()
	old, info, err := walk.open()
	if err == nil {
		defer old.Close()
		owner, mode = OwnerOf(info), ModeOf(info)
	} else if !errors.Is(err, fs.ErrNotExist) || walk.name == "" {
		return err
	}
	folder, name := int(walk.folder.Fd()), draftPrefix+rand.Text()
	draft, err := walk.openAt(name, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL)
	if err != nil {
		return err
	}
	defer unix.Unlinkat(folder, name, 0) //nolint:errcheck // after the rename it is gone
	_, err = draft.WriteString(text)
	if err == nil && w.IsRoot() {
		err = draft.Chown(owner.UID, owner.GID)
	}
	if err == nil && old != nil {
		err = copyXattrs(path, draft)
	}
	if err == nil {
		err = errors.Join(unix.Fchmod(int(draft.Fd()), uint32(mode)), draft.Sync())
	}
	if err = closeKeeping(err, draft); err != nil {
		return err
	}
	return pathError("replace", path, unix.Renameat(folder, name, folder, walk.name))
}

// guardedWalk goes down a path by descriptors, so that nothing can be swapped behind it.
type guardedWalk struct {
	path   string
	owner  Owner
	create bool // make missing folders

	folder *os.File // where the walk stands
	name   string   // the file's name in folder, once the walk has got there
	led    bool     // it has followed a link that a user could have made
}

func (g *guardedWalk) close() {
	if g.folder != nil {
		_ = g.folder.Close()
	}
}

func (g *guardedWalk) openAt(name string, flags int) (*os.File, error) {
	from := unix.AT_FDCWD
	if g.folder != nil {
		from = int(g.folder.Fd())
	}
	fd, err := unix.Openat(from, name, flags|unix.O_NOFOLLOW|unix.O_CLOEXEC|unix.O_NONBLOCK, 0o600)
	if err != nil {
		return nil, pathError("open", g.path, err)
	}
	return os.NewFile(uintptr(fd), g.path), nil
}

func (g *guardedWalk) folderOwner() int {
	info, err := g.folder.Stat()
	if err != nil {
		return Keep
	}
	return OwnerOf(info).UID
}

// admit refuses what a user's link has led to, unless it is that user's.
func (g *guardedWalk) admit(uid int) error {
	if g.led && uid != g.owner.UID {
		return fmt.Errorf("%s leads through a user's symbolic link to something that the user does not own", g.path)
	}
	return nil
}

// open walks to the file and opens it for reading.
func (g *guardedWalk) open() (*os.File, fs.FileInfo, error) {
	name, err := g.descend()
	if err == nil {
		err = g.admit(g.folderOwner())
	}
	if err != nil {
		return nil, nil, err
	}
	g.name = name
	file, err := g.openAt(name, unix.O_RDONLY)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = fmt.Errorf("%s is not a regular file", g.path)
	} else if err == nil {
		err = g.admit(OwnerOf(info).UID)
	}
	if err != nil {
		return nil, nil, closeKeeping(err, file)
	}
	return file, info, nil
}

// descend enters each folder of the path, and returns the last name, which is no link.
func (g *guardedWalk) descend() (string, error) {
	const mostLinks = 40
	steps := splitSteps(g.path)
	for links := 0; links < mostLinks; {
		step := steps[0]
		steps = steps[1:]
		if target, isLink := g.readLink(step); isLink {
			steps, links = append(splitSteps(target), steps...), links+1
		} else if len(steps) == 0 {
			return step, nil
		} else if err := g.enter(step, len(steps) == 1); err != nil {
			return "", err
		}
	}
	return "", pathError("open", g.path, unix.ELOOP)
}

// splitSteps begins with "/" or ".", so that it is never empty.
func splitSteps(path string) []string {
	steps := []string{"."}
	if filepath.IsAbs(path) {
		steps[0] = "/"
	}
	return append(steps, strings.FieldsFunc(path, func(r rune) bool { return r == '/' })...)
}

func (g *guardedWalk) readLink(name string) (string, bool) {
	if g.folder == nil {
		return "", false
	}
	target := make([]byte, unix.PathMax)
	length, err := unix.Readlinkat(int(g.folder.Fd()), name, target)
	if err != nil {
		return "", false
	}
	var link unix.Stat_t
	err = unix.Fstatat(int(g.folder.Fd()), name, &link, unix.AT_SYMLINK_NOFOLLOW)
	g.led = g.led || os.Geteuid() == 0 && (err != nil || link.Uid != 0 || g.folderOwner() != 0)
	return string(target[:length]), true
}

func (g *guardedWalk) enter(name string, isLast bool) error {
	next, err := g.openAt(name, unix.O_RDONLY|unix.O_DIRECTORY)
	if errors.Is(err, fs.ErrNotExist) && g.create {
		next, err = g.makeFolder(name, isLast)
	}
	if err == nil {
		g.close()
		g.folder = next
	}
	return err
}

func (g *guardedWalk) makeFolder(name string, isLast bool) (*os.File, error) {
	if err := g.admit(g.folderOwner()); err != nil {
		return nil, err
	}
	private := g.owner.UID != Keep && (isLast || g.folderOwner() == g.owner.UID)
	mode := uint32(0o755)
	if private {
		mode = 0o700
	}
	if err := unix.Mkdirat(int(g.folder.Fd()), name, mode); err != nil {
		return nil, pathError("make the folder of", g.path, err)
	}
	folder, err := g.openAt(name, unix.O_RDONLY|unix.O_DIRECTORY)
	if err == nil && private && os.Geteuid() == 0 {
		if err := folder.Chown(g.owner.UID, g.owner.GID); err != nil {
			return nil, closeKeeping(err, folder)
		}
	}
	return folder, err
}
