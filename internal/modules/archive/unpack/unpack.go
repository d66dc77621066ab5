// Package unpack reads and extracts tar and zip archives, as streams. Extraction
// goes through an [os.Root], so no name or link in an archive can reach outside
// the folder that it is given.
package unpack

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
	"github.com/ulikunitz/xz/lzma"
)

// Member is one thing in an archive.
type Member struct {
	Name     string      // As Python lists it: only a zip's folders end in a slash.
	Mode     fs.FileMode // Its type and permissions.
	HasPerms bool        // A zip made on Windows has none.
	Target   string      // Of a link.
	IsHard   bool        // It is a hard link to the member Target.
	Modified time.Time   // Zero if it is not to be restored.
	Owner    *Owner      // Nil in a zip.
}

// Owner is who owned a member where the archive was made.
type Owner struct {
	User, Group string
	UID, GID    int
}

// LocalName returns where a name goes within the destination, or an error if it leads out.
func LocalName(name string) (string, error) {
	local := path.Clean(strings.TrimLeft(name, "/"))
	if !filepath.IsLocal(local) {
		return "", fmt.Errorf("the archive holds %s, which would lie outside the destination", name)
	}
	return local, nil
}

// Archive is a file to read.
type Archive struct {
	Path     string
	IsZip    bool
	Password string
}

// Visitor is given each member. content is good only during the call.
type Visitor func(member Member, content func() (io.Reader, error)) error

// Walk visits the members in their order.
func (a Archive) Walk(visit Visitor) error {
	file, err := os.Open(a.Path)
	if err != nil {
		return err
	}
	defer file.Close()
	if a.IsZip {
		return a.walkZip(file, visit)
	}
	return WalkTar(file, visit)
}

// WalkTar visits the members of a tar archive, which may be compressed.
func WalkTar(file io.Reader, visit Visitor) error {
	stream, err := decompress(bufio.NewReaderSize(file, 64<<10))
	if err != nil {
		return err
	}
	defer stream.Close()
	archive := tar.NewReader(stream)
	for {
		header, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF):
			// The compression's own checksum comes after the archive's end.
			if _, err = io.Copy(io.Discard, stream); errors.Is(err, gzip.ErrHeader) {
				return nil // Padding follows it.
			}
			return err
		case err != nil:
			return err
		case header.Typeflag == tar.TypeXGlobalHeader:
			continue
		}
		member := Member{
			Name: strings.TrimRight(header.Name, "/"), Mode: header.FileInfo().Mode(), HasPerms: true,
			Target: header.Linkname, IsHard: header.Typeflag == tar.TypeLink, Modified: header.ModTime,
			Owner: &Owner{header.Uname, header.Gname, header.Uid, header.Gid},
		}
		if err := visit(member, func() (io.Reader, error) { return archive, nil }); err != nil {
			return err
		}
	}
}

// decompress tells the compression by the first bytes, whatever the file is called.
func decompress(file *bufio.Reader) (io.ReadCloser, error) {
	head, _ := file.Peek(10)
	var stream io.Reader = file
	var err error
	switch magic := string(head); {
	case strings.HasPrefix(magic, "\x1f\x8b"):
		return gzip.NewReader(file)
	case strings.HasPrefix(magic, "BZh") && strings.HasSuffix(magic, "1AY&SY"):
		stream = bzip2.NewReader(file)
	case strings.HasPrefix(magic, "\xfd7zXZ\x00"):
		stream, err = xz.NewReader(file)
	case strings.HasPrefix(magic, "\x5d\x00\x00"):
		stream, err = lzma.NewReader(file)
	case strings.HasPrefix(magic, "\x28\xb5\x2f\xfd"):
		decoder, err := zstd.NewReader(file, zstd.WithDecoderConcurrency(1))
		if err != nil {
			return nil, err
		}
		return decoder.IOReadCloser(), nil
	}
	return io.NopCloser(stream), err
}

func (a Archive) walkZip(file *os.File, visit Visitor) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	archive, err := zip.NewReader(file, info.Size())
	if err != nil {
		return err
	}
	for _, entry := range archive.File {
		var content io.ReadCloser
		err := visit(Member{Name: entry.Name, Mode: entry.Mode(), HasPerms: entry.ExternalAttrs>>16 != 0}, func() (_ io.Reader, err error) {
			content, err = openEntry(entry, a.Password)
			return content, err
		})
		if content != nil {
			_ = content.Close()
		}
		if err != nil {
			return err
		}
	}
	return nil
}
