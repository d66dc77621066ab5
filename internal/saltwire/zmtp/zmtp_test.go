package zmtp

import (
	"bufio"
	"bytes"
	"errors"
	"math/rand/v2"
	"net"
	"slices"
	"testing"
	"time"
)

// tape is a connection that reads what has been written to it.
type tape struct {
	net.Conn
	bytes.Buffer
}

func (t *tape) Read(p []byte) (int, error)     { return t.Buffer.Read(p) }
func (t *tape) Write(p []byte) (int, error)    { return t.Buffer.Write(p) }
func (*tape) SetReadDeadline(time.Time) error  { return nil }
func (*tape) SetWriteDeadline(time.Time) error { return nil }

func newTape(content []byte) *Conn {
	t := &tape{}
	t.Buffer.Write(content)
	return &Conn{t, bufio.NewReader(t)}
}

func TestMessagesComeBackAndLargeOnesAreSkipped(t *testing.T) {
	const limit = 100_000
	random, c := rand.New(rand.NewPCG(1, 1)), newTape(nil)
	for range 200 {
		sent := [][]byte{{}, bytes.Repeat([]byte{byte(random.Int())}, random.IntN(1<<random.IntN(18)))}
		if err := c.Send(sent...); err != nil {
			t.Fatal(err)
		}
		claimed, _ := c.PeekSize()
		got, err := c.Receive(limit)
		if size := len(sent[1]); size > limit && (!errors.Is(err, ErrTooLarge) || claimed != uint64(size) || len(got[1]) > 0) {
			t.Fatalf("%d bytes, said to be %d, gave %v", size, claimed, err)
		} else if size <= limit && (err != nil || !slices.EqualFunc(got, sent, bytes.Equal)) {
			t.Fatalf("%d bytes did not come back: %v", size, err)
		}
	}
}

func FuzzReceive(f *testing.F) {
	for _, seed := range []string{"\x01\x00\x00\x02hi", "\x02\xff\xff\xff\xff\xff\xff\xff\xff", "\x02\x00\x00\x00\x00\x3f\xff\xff\xff", "\x04\x05\x04PING"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, stream []byte) {
		const limit = 64
		c := newTape(stream)
		_, _ = c.PeekSize()
		if frames, _ := c.Receive(limit); len(bytes.Join(frames, nil)) > limit {
			t.Errorf("it took %d frames, over the limit", len(frames))
		}
	})
}
