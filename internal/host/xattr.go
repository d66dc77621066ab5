package host

import (
	"errors"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// copyXattrs carries ACLs, SELinux labels and the like over to a file's replacement.
func copyXattrs(from string, to *os.File) error {
	names, err := readSized(func(buffer []byte) (int, error) { return unix.Listxattr(from, buffer) })
	if err != nil {
		return nil // a file system without extended attributes
	}
	for name := range strings.SplitSeq(string(names), "\x00") {
		// The kernel drops capabilities from a file that is written, and these signatures cover the old content.
		if name == "" || name == "security.capability" || name == "security.ima" || name == "security.evm" {
			continue
		}
		data, err := readSized(func(buffer []byte) (int, error) { return unix.Getxattr(from, name, buffer) })
		if err != nil {
			continue
		}
		if err := unix.Fsetxattr(int(to.Fd()), name, data, 0); err != nil && !errors.Is(err, unix.ENOTSUP) {
			return pathError("keep attribute "+name+" of", from, err)
		}
	}
	return nil
}

// readSized calls read once for the size and once for the data.
func readSized(read func([]byte) (int, error)) ([]byte, error) {
	size, err := read(nil)
	if err != nil || size == 0 {
		return nil, err
	}
	buffer := make([]byte, size)
	if size, err = read(buffer); err != nil {
		return nil, err
	}
	return buffer[:size], nil
}
