package unpack

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
)

// Options adjust an extraction.
type Options struct {
	Umask       fs.FileMode
	IgnorePerms bool     // Give everything the usual mode.
	Exclude     []string // Names of members to pass over.
	// IDs, if set, returns the ids that a member's owner has on this machine.
	IDs func(Owner) (uid, gid int)
}

type extractor struct {
	Options
	root    *os.Root
	folders []Member // They get their attributes last, since those may forbid writing.
}

// Extract writes the members into root. It returns the names of those written, also when it fails.
// Each file appears whole or not at all.
func (a Archive) Extract(root *os.Root, options Options) (names []string, err error) {
	e := &extractor{Options: options, root: root}
	err = a.Walk(func(member Member, content func() (io.Reader, error)) error {
		if slices.Contains(options.Exclude, member.Name) {
			return nil
		}
		if err := e.extract(member, content); err != nil {
			return fmt.Errorf("%s: %w", member.Name, err)
		}
		names = append(names, member.Name)
		return nil
	})
	for _, folder := range slices.Backward(e.folders) {
		err = errors.Join(err, e.finish(folder.Name, folder))
	}
	return names, err
}

func (e *extractor) extract(member Member, content func() (io.Reader, error)) (err error) {
	if member.Name, err = LocalName(member.Name); err != nil {
		return err
	}
	if member.Mode.IsDir() {
		e.folders = append(e.folders, member)
		return e.root.MkdirAll(member.Name, 0o777&^e.Umask)
	}
	if err := e.root.MkdirAll(path.Dir(member.Name), 0o777&^e.Umask); err != nil {
		return err
	}
	draft := path.Join(path.Dir(member.Name), ".brine-draft-"+rand.Text())
	defer func() { _ = e.root.Remove(draft) }()
	if err := e.create(draft, member, content); err != nil {
		return err
	}
	if err := e.finish(draft, member); err != nil {
		return err
	}
	return e.root.Rename(draft, member.Name)
}

// maxTarget is longer than the target of any link.
const maxTarget = 8 << 10

func (e *extractor) create(name string, member Member, content func() (io.Reader, error)) error {
	if member.IsHard {
		target, err := LocalName(member.Target)
		if err != nil {
			return err
		}
		return e.root.Link(target, name)
	}
	stream, err := content()
	if err != nil {
		return err
	}
	switch member.Mode.Type() {
	case 0:
		file, err := e.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return err
		}
		_, err = io.Copy(file, stream)
		return errors.Join(err, file.Close())
	case fs.ModeSymlink:
		inZip, err := io.ReadAll(io.LimitReader(stream, maxTarget))
		if err != nil {
			return err
		}
		return e.root.Symlink(member.Target+string(inZip), name)
	}
	return errors.New("a device or a pipe is extracted only by the tar program: give the state options, such as p")
}

// finish gives what was made its owner, mode and time.
func (e *extractor) finish(name string, member Member) error {
	if member.IsHard {
		return nil
	}
	if member.Owner != nil && e.IDs != nil {
		uid, gid := e.IDs(*member.Owner)
		// In a container, an id may lie outside those that it has. Python goes on too.
		_ = e.root.Lchown(name, uid, gid)
	}
	mode := member.Mode
	switch {
	case mode.Type() == fs.ModeSymlink:
		return nil
	case member.HasPerms && !e.IgnorePerms:
	case mode.IsDir():
		return nil
	default:
		mode = 0o666 &^ e.Umask
	}
	if err := e.root.Chmod(name, mode); err != nil || member.Modified.IsZero() {
		return err
	}
	return e.root.Chtimes(name, member.Modified, member.Modified)
}
