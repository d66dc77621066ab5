package manage

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"
	"sync"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/modules/file/diff"
	"github.com/brine-cm/brine/internal/modules/file/edit"
)

// Content is what a file should hold.
type Content struct {
	text   string
	path   string                                // Of the file that has it, once that is known.
	locate func(context.Context) (string, error) // Nil unless path is yet to be found.
	copied bool                                  // It came from a source, whose new files Salt reports a mode for.
}

// Text is content that a state gives itself.
func Text(text string) *Content { return &Content{text: text} }

// Rendered is content that a source's template gave.
func Rendered(text string) *Content { return &Content{text: text, copied: true} }

// Copy is the content of another file. locate says where that is, and is called
// at most once, when the content is needed: a dry run of a new file downloads nothing.
func Copy(locate func(context.Context) (string, error)) *Content {
	return &Content{locate: locate, copied: true}
}

// CopyOf is Copy for a file that is at hand.
func CopyOf(path string) *Content { return &Content{path: path, copied: true} }

// Origin returns the content's text if that is in memory, or else the path of the file that has it.
func (c *Content) Origin(ctx context.Context) (text, path string, err error) {
	if c.locate != nil {
		if path, err = c.locate(ctx); err != nil {
			return "", "", err
		}
		c.path, c.locate = path, nil
	}
	return c.text, c.path, nil
}

// read calls use with the content, which open provides if it is in a file.
func read[File io.ReadCloser](ctx context.Context, c *Content, open func(string) (File, error), use func(io.Reader) error) error {
	text, path, err := c.Origin(ctx)
	if err != nil {
		return err
	}
	if path == "" {
		return use(strings.NewReader(text))
	}
	file, err := open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return use(file)
}

// WriteTo replaces what path leads to, as [host.Writer.WriteFile] does.
func (c *Content) WriteTo(ctx context.Context, w *host.Writer, path string, attrs host.Attributes) error {
	// From an os.File, the kernel does the copying.
	return read(ctx, c, w.Open, func(content io.Reader) error { return w.WriteFile(path, content, attrs) })
}

// Equal compares two contents in constant memory.
func (c *Content) Equal(ctx context.Context, h *host.Reader, other *Content) (bool, error) {
	return c.equal(ctx, h, other, 0)
}

// equal takes the size of other, or 0 if that is not known.
func (c *Content) equal(ctx context.Context, h *host.Reader, other *Content, size int64) (equal bool, err error) {
	err = read(ctx, c, h.Stream, func(ours io.Reader) error {
		return read(ctx, other, h.Stream, func(theirs io.Reader) (err error) {
			equal, err = equalStreams(ours, theirs, size)
			return err
		})
	})
	return equal, err
}

const blockSize = 64 << 10

var blocks = sync.Pool{New: func() any { return new([2][blockSize]byte) }}

func equalStreams(a, b io.Reader, size int64) (bool, error) {
	least := blockSize
	if 0 < size && size < blockSize {
		least = int(size) // A read that had room for more has found the end, which saves a system call.
	}
	pair := blocks.Get().(*[2][blockSize]byte) //nolint:forcetypeassert // The pool holds nothing else.
	defer blocks.Put(pair)
	for {
		fromA, errA := readBlock(a, pair[0][:], least)
		fromB, errB := readBlock(b, pair[1][:], least)
		if err := errors.Join(errA, errB); err != nil || !bytes.Equal(fromA, fromB) {
			return false, err
		}
		if len(fromA) < blockSize {
			return true, nil
		}
	}
}

// readBlock reads at least so many bytes into block, unless the stream ends first.
func readBlock(stream io.Reader, block []byte, least int) ([]byte, error) {
	n, err := io.ReadAtLeast(stream, block, least)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = nil
	}
	return block[:n], err
}

// maxDiffBytes is the largest file that gets a diff, which needs both sides in memory.
const maxDiffBytes = 4 << 20

// Diff describes the change from c to other, which must differ.
func (c *Content) Diff(ctx context.Context, h *host.Reader, other *Content, header diff.Header) (string, error) {
	before, err := c.head(ctx, h)
	if err != nil {
		return "", err
	}
	after, err := other.head(ctx, h)
	switch wasText, isText := edit.IsText(before), edit.IsText(after); {
	case err != nil:
		return "", err
	case !wasText && !isText:
		return "Replace binary file", nil
	case !wasText:
		return "Replace binary file with text file", nil
	case !isText:
		return "Replace text file with binary file", nil
	case max(len(before), len(after)) > maxDiffBytes:
		return "Replace text file that is too large for a diff", nil
	}
	return header.Text(before, after), nil
}

// head returns enough of the content to diff it, or to see that it is too large.
func (c *Content) head(ctx context.Context, h *host.Reader) (string, error) {
	var head strings.Builder
	err := read(ctx, c, h.Stream, func(content io.Reader) error {
		_, err := io.Copy(&head, io.LimitReader(content, maxDiffBytes+1))
		return err
	})
	return head.String(), err
}
