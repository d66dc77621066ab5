package server

import (
	"context"
	"crypto/rand"
	"crypto/rsa"
	"log/slog"
	"sync"
	"testing"
	"time"

	"github.com/brine-cm/brine/internal/bus"
	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/keys"
	"github.com/brine-cm/brine/internal/saltwire"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

var testKeys = sync.OnceValue(func() map[wire.MinionID]*rsa.PrivateKey {
	all := map[wire.MinionID]*rsa.PrivateKey{}
	for _, id := range []wire.MinionID{"master", "web1", "db1"} {
		all[id], _ = rsa.GenerateKey(rand.Reader, 2048)
	}
	return all
})

// fakeMaster accepts the test's keys, and notes for whom it is asked anything.
type fakeMaster struct {
	Master
	revoked wire.MinionID
	asked   []wire.MinionID
}

func (m *fakeMaster) IsAccepted(id wire.MinionID, key *rsa.PublicKey) (bool, error) {
	return testKeys()[id] != nil && testKeys()[id].PublicKey.Equal(key) && id != m.revoked, nil
}

func (m *fakeMaster) Admit(id wire.MinionID, key *rsa.PublicKey, _ map[string]string) keys.Status {
	if isAccepted, _ := m.IsAccepted(id, key); isAccepted {
		return keys.Accepted
	}
	return keys.Pending
}

func (m *fakeMaster) As(id wire.MinionID) bus.Requester {
	m.asked = append(m.asked, id)
	return m
}

func (*fakeMaster) Request(context.Context, string, []byte) ([]byte, error) {
	return []byte("null"), nil
}

func (*fakeMaster) PublishFor(context.Context, wire.MinionID, wire.PeerJob) (wire.JobID, []wire.MinionID, error) {
	return "", nil, nil
}

func (*fakeMaster) ReturnsFor(context.Context, wire.MinionID, wire.JobID) (map[wire.MinionID]wire.Return, error) {
	return nil, nil
}

func signInOf(id wire.MinionID) []byte {
	load := value.DictOf("cmd", "_auth", "id", id, "nonce", "n", "pub", keys.Encode(&testKeys()[id].PublicKey))
	return wire.Pack(value.DictOf("enc", "clear", "version", 3, "load", load))
}

// newServer returns a server to which web1 and db1 have signed in.
func newServer(tb testing.TB) (*Server, *fakeMaster) {
	m := &fakeMaster{}
	s := New(config.MasterDefaults(), slog.New(slog.DiscardHandler), testKeys()["master"], m)
	for _, id := range []wire.MinionID{"web1", "db1"} {
		s.Answer(tb.Context(), "", signInOf(id))
		if s.sessions[id] == nil {
			tb.Fatal(id, "was not admitted")
		}
	}
	return s, m
}

var tokens = sync.OnceValue(func() map[wire.MinionID]value.Bytes {
	return map[wire.MinionID]value.Bytes{"web1": saltwire.SignX931(testKeys()["web1"], "salt"), "db1": saltwire.SignX931(testKeys()["db1"], "salt")}
})

// sealedAs returns a request of web1's, after changes to its load and its envelope.
func sealedAs(key saltwire.Key, command string, inLoad, inEnvelope *value.Dict) []byte {
	load := value.DictOf("cmd", command, "id", "web1", "tok", tokens()["web1"], "nonce", saltwire.NewNonce(), "ts", time.Now().Unix())
	load.Update(inLoad)
	sealed, _ := key.Seal("", load)
	envelope := value.DictOf("enc", "aes", "version", 3, "id", "web1", "load", sealed)
	envelope.Update(inEnvelope)
	return wire.Pack(envelope)
}

func TestEveryCommandNeedsItsSendersOwnKeys(t *testing.T) {
	s, m := newServer(t)
	own := s.sessions["web1"].key
	for name, command := range commands() {
		for what, frame := range map[string][]byte{
			"in the clear":             wire.Pack(value.DictOf("enc", "clear", "version", 3, "load", value.DictOf("cmd", name, "id", "web1", "tok", tokens()["web1"]))),
			"with a made-up key":       sealedAs(saltwire.NewKey(), name, nil, nil),
			"with the shared key":      sealedAs(s.shared.Key, name, nil, nil),
			"in an older version":      sealedAs(s.shared.Key, name, nil, value.DictOf("version", 2)),
			"with another's key":       sealedAs(s.sessions["db1"].key, name, nil, nil),
			"naming another inside":    sealedAs(own, name, value.DictOf("id", "db1", "tok", tokens()["db1"]), nil),
			"naming another outside":   sealedAs(own, name, nil, value.DictOf("id", "db1")),
			"with another's token":     sealedAs(own, name, value.DictOf("tok", tokens()["db1"]), nil),
			"with no token":            sealedAs(own, name, value.DictOf("tok", nil), nil),
			"from one that is unknown": sealedAs(own, name, nil, value.DictOf("id", "../web1")),
		} {
			if reply := s.Answer(t.Context(), "", frame); reply != badLoad || len(m.asked) > 0 {
				t.Fatalf("%s %s was answered", name, what)
			}
		}
		proper := sealedAs(own, name, nil, nil)
		if reply := s.Answer(t.Context(), "", proper); reply == badLoad || len(m.asked) != 1 || m.asked[0] != "web1" {
			t.Fatalf("%s was not served for web1, but for %q", name, m.asked)
		}
		if reply := s.Answer(t.Context(), "", proper); (reply == badLoad) != command.acts {
			t.Errorf("a replay of %s gave %.20s", name, reply)
		}
		m.asked = nil
	}
}

func TestARevokedMinionIsCutOffAndTheSharedKeyChanges(t *testing.T) {
	s, m := newServer(t)
	own, before := s.sessions["web1"].key, s.shared.Key
	s.Sweep()
	if s.shared.Key != before {
		t.Error("the key changed for no reason")
	}
	m.revoked = "web1"
	reply := s.Answer(t.Context(), "", sealedAs(own, "_file_envs", nil, nil))
	s.Sweep()
	if reply != badLoad || s.shared.Key == before || s.sessions["db1"] == nil {
		t.Errorf("it was answered with %.20s, or can still read jobs", reply)
	}
}

func TestOldRequestsCannotBeReplayedOnceForgotten(t *testing.T) {
	own := &session{}
	for second := range 1000 {
		if !own.isFresh(stamp{string(rune(second)), second / 3}) {
			t.Fatal("a new request was refused")
		}
	}
	for second := range 1000 {
		if own.isFresh(stamp{string(rune(second)), second / 3}) {
			t.Fatal("a replay was taken")
		}
	}
}

// FuzzAnswer tries each input as a stranger's request, and as the load of one from a minion that has signed in.
func FuzzAnswer(f *testing.F) {
	f.Add(signInOf("web1"))
	for name := range commands() {
		f.Add([]byte(wire.Pack(value.DictOf("cmd", name, "path", "../a", "loc", -1, "fun", []string{"a", "b"}, "arg", []int{1}, "data", value.DictOf("a", 1), "events", []int{1}))))
	}
	s, m := newServer(f)
	f.Fuzz(func(t *testing.T, input []byte) {
		m.asked = nil
		s.Answer(t.Context(), "", input)
		if len(m.asked) > 0 {
			t.Fatal("a stranger was served")
		}
		if load, err := saltwire.ReadEnvelope(input); err == nil {
			s.Answer(t.Context(), "", sealedAs(s.sessions["web1"].key, "", load, nil))
		}
	})
}
