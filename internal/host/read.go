package host

import (
	"errors"
	"io"
	"io/fs"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Stream is a file that is read from its start to its end. A converged run reads
// thousands of small files, and an os.File spends up to five system calls on each
// to find that it cannot be polled.
type Stream struct {
	descriptor int
	path       string
}

// Stream is [Reader.Open] for a regular file that is only read through. The caller must close it.
func (r *Reader) Stream(path string) (*Stream, error) {
	stream, err := openStream(path, unix.O_NONBLOCK)
	if err != nil {
		return nil, err
	}
	return &stream, nil
}

func openStream(path string, flags int) (Stream, error) {
	stream := Stream{path: path}
	err := uninterrupted(func() (err error) {
		stream.descriptor, err = unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC|flags, 0)
		return err
	})
	if err != nil {
		return stream, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	return stream, nil
}

// Read implements [io.Reader].
func (s *Stream) Read(block []byte) (count int, err error) {
	err = uninterrupted(func() (err error) {
		count, err = unix.Read(s.descriptor, block)
		return err
	})
	switch {
	case err != nil:
		return 0, &fs.PathError{Op: "read", Path: s.path, Err: err}
	case count == 0 && len(block) > 0:
		return 0, io.EOF
	}
	return count, nil
}

// Close implements [io.Closer].
func (s *Stream) Close() error {
	descriptor := s.descriptor
	s.descriptor = -1
	return unix.Close(descriptor)
}

// uninterrupted repeats a system call that a signal cut short.
func uninterrupted(call func() error) error {
	for {
		if err := call(); err == nil || !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

// ReadFile returns a whole file. Read one that may be large through [Reader.Stream].
func (r *Reader) ReadFile(path string) ([]byte, error) {
	stream, err := openStream(path, 0)
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	room := 512 // for a file that claims to be empty, as those under /proc do
	var status unix.Stat_t
	if unix.Fstat(stream.descriptor, &status) == nil && status.Size > 0 {
		room = int(status.Size) + 1
	}
	data := make([]byte, 0, room)
	for {
		count, err := stream.Read(data[len(data):cap(data)])
		if errors.Is(err, io.EOF) {
			return data, nil
		} else if err != nil {
			return data, err
		}
		data = data[:len(data)+count]
		if int64(len(data)) == status.Size && len(data) < cap(data) {
			return data, nil // it had room for more, so a further read would only find the end
		}
		data = slices.Grow(data, 1)
	}
}

// ReadString is [Reader.ReadFile] as a string.
func (r *Reader) ReadString(path string) (string, error) {
	data, err := r.ReadFile(path)
	return unsafe.String(unsafe.SliceData(data), len(data)), err // nothing else holds data
}

// ReadText is [Reader.ReadString] for a file that is empty if it is missing.
func (r *Reader) ReadText(path string) (string, error) {
	text, err := r.ReadString(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return text, err
}

// Exists reports whether path leads to anything.
func (r *Reader) Exists(path string) bool {
	var status unix.Stat_t
	return uninterrupted(func() error { return unix.Stat(path, &status) }) == nil
}
