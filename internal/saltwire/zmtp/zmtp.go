// Package zmtp is the framing of ZeroMQ (ZMTP 3.0, RFC 23), with no security of its own.
//
// The Go libraries stall on one slow peer and trust the sizes that a peer states. Here each
// connection stands alone, and memory is taken only as bytes arrive.
package zmtp

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"time"
)

// Signature is the first byte that a ZeroMQ socket sends, unasked.
const Signature = 0xFF

// The flags of a frame.
const (
	flagMore    = 1
	flagLong    = 2
	flagCommand = 4
)

const (
	greetingSize = 64
	mostFrames   = 8
	// Patience is how long a peer has for its greeting, and for each part of a message that has begun.
	Patience = time.Minute
	partSize = 64 << 10
)

// ErrTooLarge is wrapped by the error for a message that was over the limit. It has been skipped, so the connection can go on.
var ErrTooLarge = errors.New("the message is too large")

// Conn is a connection whose handshake is done. One goroutine may read it, and another write it.
type Conn struct {
	net.Conn
	reader *bufio.Reader
}

// Handshake greets the peer as a socket of a type, such as "REQ".
func Handshake(conn net.Conn, socketType string) (*Conn, error) {
	c := &Conn{conn, bufio.NewReader(conn)}
	greeting := make([]byte, greetingSize)
	copy(greeting, "\xff\x00\x00\x00\x00\x00\x00\x00\x01\x7f\x03\x00NULL")
	ready := append(binary.BigEndian.AppendUint32([]byte("\x05READY\x0bSocket-Type"), uint32(len(socketType))), socketType...)
	if err := conn.SetDeadline(time.Now().Add(Patience)); err != nil {
		return nil, err
	}
	if _, err := conn.Write(greeting); err != nil {
		return nil, err
	}
	if _, err := io.ReadFull(c.reader, greeting); err != nil {
		return nil, err
	}
	if greeting[0] != Signature || greeting[9]&1 == 0 || greeting[10] < 3 || !bytes.HasPrefix(greeting[12:], []byte("NULL\x00")) {
		return nil, errors.New("the peer does not speak ZMTP 3 without security")
	}
	if _, err := conn.Write(append(appendHeader(nil, flagCommand, len(ready)), ready...)); err != nil {
		return nil, err
	}
	flags, body, err := c.readFrame(partSize)
	if err == nil && (flags&flagCommand == 0 || !bytes.HasPrefix(body, []byte("\x05READY"))) {
		err = errors.New("the peer did not finish the handshake")
	}
	return c, err
}

func appendHeader(out []byte, flags byte, size int) []byte {
	if size > math.MaxUint8 {
		return binary.BigEndian.AppendUint64(append(out, flags|flagLong), uint64(size))
	}
	return append(out, flags, byte(size))
}

// Send writes a message.
func (c *Conn) Send(frames ...[]byte) error {
	var out net.Buffers
	size := 0
	for i, frame := range frames {
		var flags byte
		if i < len(frames)-1 {
			flags = flagMore
		}
		out = append(out, appendHeader(nil, flags, len(frame)), frame)
		size += len(frame)
	}
	if err := c.SetWriteDeadline(time.Now().Add(Patience * time.Duration(1+size>>20))); err != nil {
		return err
	}
	_, err := out.WriteTo(c.Conn)
	return err
}

// Await waits until a message begins, for as long as idle.
func (c *Conn) Await(idle time.Duration) error {
	if err := c.SetReadDeadline(time.Now().Add(idle)); err != nil {
		return err
	}
	_, err := c.reader.Peek(1)
	return err
}

// PeekSize returns the size that the body of a request claims, which follows an empty frame.
func (c *Conn) PeekSize() (uint64, error) {
	const emptyFrame, longHeader = 2, 9
	start, err := c.reader.Peek(emptyFrame)
	if err != nil || start[0] != flagMore || start[1] != 0 {
		return 0, err
	}
	if start, err = c.reader.Peek(emptyFrame + 2); err != nil || start[emptyFrame]&flagLong == 0 {
		return 0, err
	}
	if start, err = c.reader.Peek(emptyFrame + longHeader); err != nil {
		return 0, err
	}
	return binary.BigEndian.Uint64(start[emptyFrame+1:]), nil
}

// Receive reads a message of at most limit bytes. It gives no frames for a command, such as a heartbeat.
func (c *Conn) Receive(limit int) (frames [][]byte, err error) {
	for flags := byte(flagMore); flags&flagMore != 0; {
		var frame []byte
		var frameErr error
		flags, frame, frameErr = c.readFrame(limit)
		switch {
		case errors.Is(frameErr, ErrTooLarge):
			err = frameErr
		case frameErr != nil:
			return nil, frameErr
		case flags&flagCommand != 0:
			return nil, nil
		}
		frames, limit = append(frames, frame), limit-len(frame)
		if len(frames) > mostFrames {
			return nil, fmt.Errorf("a message has more than %d frames", mostFrames)
		}
	}
	return frames, err
}

func (c *Conn) readFrame(limit int) (flags byte, body []byte, err error) {
	const largestSkipped = 1 << 30
	flags, size, err := c.readHeader()
	if err != nil {
		return 0, nil, err
	}
	if size > largestSkipped {
		return 0, nil, fmt.Errorf("a frame claims to have %d bytes", size)
	}
	var kept bytes.Buffer
	var sink io.Writer = &kept
	if size > uint64(max(limit, 0)) {
		sink = io.Discard
		err = fmt.Errorf("%w: it has %d bytes, and the limit is %d", ErrTooLarge, size, limit)
	}
	for left := int64(size); left > 0; left -= partSize {
		if err := c.SetReadDeadline(time.Now().Add(Patience)); err != nil {
			return 0, nil, err
		}
		if _, err := io.CopyN(sink, c.reader, min(left, partSize)); err != nil {
			return 0, nil, err
		}
	}
	return flags, kept.Bytes(), err
}

func (c *Conn) readHeader() (flags byte, size uint64, err error) {
	var header [9]byte
	if err := c.SetReadDeadline(time.Now().Add(Patience)); err != nil {
		return 0, 0, err
	}
	if _, err := io.ReadFull(c.reader, header[:2]); err != nil || header[0]&flagLong == 0 {
		return header[0], uint64(header[1]), err
	}
	_, err = io.ReadFull(c.reader, header[2:])
	return header[0], binary.BigEndian.Uint64(header[1:]), err
}
