package client

import (
	"bytes"
	"crypto/rsa"
	"errors"
	"io"
	"log/slog"
	"net"
	"os"
	"testing"
	"time"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/keys"
	"github.com/brine-cm/brine/internal/saltwire"
	"github.com/brine-cm/brine/internal/saltwire/server"
	"github.com/brine-cm/brine/internal/saltwire/zmtp"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// playback is a connection that reads a capture.
type playback struct {
	net.Conn
	captured io.Reader
}

func (p playback) Read(buffer []byte) (int, error) { return p.captured.Read(buffer) }
func (playback) Write(buffer []byte) (int, error)  { return len(buffer), nil }
func (playback) SetDeadline(time.Time) error       { return nil }
func (playback) SetReadDeadline(time.Time) error   { return nil }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// messages returns the last frame of each message in a capture.
func messages(t *testing.T, name string) (bodies [][]byte) {
	t.Helper()
	captured, err := os.ReadFile("testdata/" + name)
	check(t, err)
	socket, err := zmtp.Handshake(playback{captured: bytes.NewReader(captured)}, "REQ")
	check(t, err)
	for frames, err := socket.Receive(1 << 20); err == nil; frames, err = socket.Receive(1 << 20) {
		bodies = append(bodies, frames[len(frames)-1])
	}
	return bodies
}

func envelope(t *testing.T, body []byte) *value.Dict {
	t.Helper()
	d, err := saltwire.ReadEnvelope(body)
	check(t, err)
	return d
}

// signedIn returns the minion of the captures, once it has read the stock master's admission, and that sign-in's nonce.
func signedIn(t *testing.T) (*Conn, string) {
	t.Helper()
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS("testdata")))
	key, err := keys.LoadIdentity(dir, "minion", 0)
	check(t, err)
	c := &Conn{Options: Options{
		ID:         "web1",
		Key:        key,
		Trust:      keys.TrustMaster(dir, "", "sha256"),
		SerialFile: dir + "/serial",
	}, offered: map[wire.JobID]wire.Job{}}
	nonce := envelope(t, messages(t, "sign-in.request")[0]).Dict("load").Text("nonce")
	c.session, err = c.readAdmission(messages(t, "sign-in.reply")[0], nonce)
	check(t, err)
	return c, nonce
}

// spoiled returns a message with one bit of its last value changed.
func spoiled(body []byte, fromEnd int) []byte {
	body = bytes.Clone(body)
	body[len(body)-fromEnd] ^= 1
	return body
}

func TestAnAdmissionNeedsItsNonceItsSignatureAndTheKnownMaster(t *testing.T) {
	c, nonce := signedIn(t)
	reply := messages(t, "sign-in.reply")[0]
	_, wrongNonce := c.readAdmission(reply, saltwire.NewNonce())
	_, wrongSignature := c.readAdmission(spoiled(reply, 1), nonce)
	c.Trust = keys.TrustMaster(t.TempDir(), "00:11", "sha256")
	if _, err := c.readAdmission(reply, nonce); wrongNonce == nil || wrongSignature == nil || !errors.Is(err, keys.ErrWrongMaster) {
		t.Errorf("got %v, %v and %v", wrongNonce, wrongSignature, err)
	}
	load := envelope(t, saltwire.Raw(envelope(t, reply).Get("load")))
	if !saltwire.VerifyX931(c.session.master, c.session.shared.Fingerprint(), load.Get("sig")) {
		t.Error("the master's proof of its shared key is not understood")
	}
}

// opened returns the load of a stock minion's request.
func (c *Conn) opened(t *testing.T, body []byte) *value.Dict {
	t.Helper()
	load, err := c.session.private.Open("", envelope(t, body).Get("load"))
	check(t, err)
	return load.(*value.Dict)
}

func TestAStockMastersPillar(t *testing.T) {
	c, _ := signedIn(t)
	nonce := c.opened(t, messages(t, "pillar.request")[0]).Text("nonce")
	reply := messages(t, "pillar.reply")[0]
	if pillar, err := c.readPillar(c.session, nonce, reply); err != nil || value.Repr(pillar) != "{'word': 'héllo'}" {
		t.Errorf("got %v, %v", pillar, err)
	}
	_, wrongNonce := c.readPillar(c.session, saltwire.NewNonce(), reply)
	if _, err := c.readPillar(c.session, nonce, spoiled(reply, 40)); err == nil || wrongNonce == nil {
		t.Errorf("got %v and %v", wrongNonce, err)
	}
}

func TestAStockMastersJobIsTakenOnce(t *testing.T) {
	c, _ := signedIn(t)
	jobs := messages(t, "jobs.published")
	published, last := jobs[len(jobs)-1], c.lastSerial()
	var notices []wire.Notice
	hear := func(notice wire.Notice) { notices = append(notices, notice) }
	forged := c.consider(spoiled(published, 100), &last, hear)
	check(t, c.consider(published, &last, hear))
	claim, _ := c.claim(t.Context(), notices[0].ID)
	if got := value.Repr(claim.Job.Describe().Get("arg")); got != "['one', {'__kwarg__': True, 'two': 2}]" || forged == nil {
		t.Errorf("the job has %s, and a forged one gave %v", got, forged)
	}
	afterRestart := c.lastSerial()
	if err := c.consider(published, &afterRestart, hear); err == nil || len(notices) != 1 {
		t.Errorf("a replay gave %v", err)
	}
}

func TestAStockMinionsReturnAndToken(t *testing.T) {
	c, _ := signedIn(t)
	requests := messages(t, "returns.request")
	load := c.opened(t, requests[len(requests)-1])
	if result := saltwire.ReadReturn(load); result.Failed() || value.Repr(result.Shown().(*value.Dict).Get("args")) != "['one']" {
		t.Errorf("the return is %s", value.Repr(result.Shown()))
	}
	if ours := saltwire.SignX931(c.Key, saltwire.TokenText); !bytes.Equal(saltwire.Raw(load.Get("tok")), []byte(ours)) {
		t.Error("our token is not Salt's")
	}
}

type acceptingMaster struct{ server.Master }

func (acceptingMaster) Admit(wire.MinionID, *rsa.PublicKey, map[string]string) keys.Status {
	return keys.Accepted
}

func TestAStockMinionsSignInIsAnswered(t *testing.T) {
	c, nonce := signedIn(t)
	c.Trust = func(*rsa.PublicKey) error { return nil }
	master := server.New(config.MasterDefaults(), slog.New(slog.DiscardHandler), c.Key, acceptingMaster{})
	s, err := c.readAdmission(wire.Pack(master.Answer(t.Context(), "", messages(t, "sign-in.request")[0])), nonce)
	if err != nil || s.publishPort != 4505 {
		t.Errorf("got the port %d, %v", s.publishPort, err)
	}
}
