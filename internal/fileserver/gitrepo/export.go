package gitrepo

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/brine-cm/brine/internal/host"
)

const exportsFolder = "exports"

// Export returns a folder in which the commit's folder root appears at mountpoint.
// Files are as committed, whatever .gitattributes says. Links may lead anywhere, so do not follow them out.
func (r *Remote) Export(ctx context.Context, commit, root, mountpoint string) (string, error) {
	root = path.Clean("/" + root)[1:]
	mountpoint = path.Clean("/" + strings.TrimPrefix(mountpoint, "salt://"))[1:]
	folder := r.path(exportsFolder, commit+"-"+digest(root, mountpoint))
	if _, err := os.Stat(folder); err == nil {
		return folder, nil
	}
	if err := os.MkdirAll(r.path(exportsFolder), 0o700); err != nil {
		return "", err
	}
	draft, err := os.MkdirTemp(r.path(exportsFolder), "draft-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(draft)
	blobs, err := r.listBlobs(ctx, commit, root, mountpoint)
	if err == nil {
		err = r.writeBlobs(ctx, draft, blobs)
	}
	if err == nil {
		err = os.Rename(draft, folder)
	}
	if _, statErr := os.Stat(folder); statErr != nil { // or another request was quicker
		return "", fmt.Errorf("check out %.12s of %s: %w", commit, r, err)
	}
	return folder, nil
}

type blob struct{ mode, id, path string }

func (r *Remote) listBlobs(ctx context.Context, commit, root, mountpoint string) ([]blob, error) {
	listing, err := host.New().Output(ctx, r.git("ls-tree", "-r", "-z", commit))
	var blobs []blob
	for entry := range strings.SplitSeq(listing, "\x00") {
		details, name, _ := strings.Cut(entry, "\t")
		name, inRoot := strings.CutPrefix(name, root+"/")
		if fields := strings.Fields(details); len(fields) == 3 && fields[1] == "blob" && (inRoot || root == "") {
			blobs = append(blobs, blob{mode: fields[0], id: fields[2], path: path.Join(mountpoint, name)})
		}
	}
	return blobs, err
}

func (r *Remote) writeBlobs(ctx context.Context, dir string, blobs []blob) error {
	folder, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer folder.Close()
	var ids strings.Builder
	for _, b := range blobs {
		ids.WriteString(b.id + "\n")
	}
	output, input := io.Pipe()
	defer output.Close()
	command := r.git("cat-file", "--batch=%(objectsize)")
	command.Stdin = strings.NewReader(ids.String())
	command.Stdout = input
	go func() { input.CloseWithError(host.New().Do(ctx, command)) }()
	contents := bufio.NewReader(output)
	for _, b := range blobs {
		var size int64
		if _, err := fmt.Fscanln(contents, &size); err != nil {
			return err
		}
		if err := b.write(folder, contents, size); err != nil {
			return err
		}
		if _, err := contents.Discard(1); err != nil {
			return err
		}
	}
	return nil
}

func (b blob) write(folder *os.Root, content io.Reader, size int64) error {
	const linkMode, programMode, longestLink = "120000", "100755", 4096
	if err := folder.MkdirAll(path.Dir(b.path), 0o755); err != nil {
		return err
	}
	if b.mode == linkMode && size <= longestLink {
		target := make([]byte, size)
		_, err := io.ReadFull(content, target)
		return errors.Join(err, folder.Symlink(string(target), b.path))
	}
	mode := fs.FileMode(0o644)
	if b.mode == programMode {
		mode = 0o755
	}
	file, err := folder.OpenFile(b.path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.CopyN(file, content, size)
	return errors.Join(err, file.Chmod(mode), file.Close())
}
