package server

import (
	"context"
	"crypto/rsa"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/brine-cm/brine/internal/keys"
	"github.com/brine-cm/brine/internal/saltwire"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// sharedKey seals jobs. Every stock minion has it.
type sharedKey struct {
	saltwire.Key
	proof  value.Bytes
	made   time.Time
	serial int
}

// rotate is called with the lock held. Minions find out from the next job, and sign in again.
func (s *Server) rotate() {
	key := saltwire.NewKey()
	s.shared = sharedKey{Key: key, proof: saltwire.SignX931(s.key, key.Fingerprint()), made: time.Now()}
}

// session is a minion's own key, and what is known of it. The server's lock guards it.
type session struct {
	key     saltwire.Key
	holder  *rsa.PublicKey
	address string // of its last request; "" before the first, and after it has been silent
	recent  []stamp
	floor   int // the latest time of a request that has left recent
}

type stamp struct {
	nonce string
	time  int
}

// isFresh reports whether a request has not been seen before, and remembers it.
func (s *session) isFresh(request stamp) bool {
	const remembered = 256
	if request.time < s.floor || slices.ContainsFunc(s.recent, func(seen stamp) bool { return seen.nonce == request.nonce }) {
		return false
	}
	// Those of the latest second stay, since the floor cannot tell them apart from new ones.
	for s.recent = append(s.recent, request); len(s.recent) > remembered && s.recent[0].time < request.time; s.recent = s.recent[1:] {
		s.floor = max(s.floor, s.recent[0].time+1)
	}
	return true
}

// Sweep ends the sessions whose keys are no longer accepted. Then, and after publish_session, the shared key changes.
func (s *Server) Sweep() {
	s.mu.Lock()
	sessions := maps.Clone(s.sessions)
	isDue := time.Since(s.shared.made) > time.Duration(s.cfg.Int("publish_session"))*time.Second
	s.mu.Unlock()
	maps.DeleteFunc(sessions, func(id wire.MinionID, own *session) bool {
		isAccepted, err := s.master.IsAccepted(id, own.holder)
		return isAccepted || err != nil
	})
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.sessions, func(id wire.MinionID, own *session) bool { return sessions[id] == own })
	if len(sessions) > 0 || (isDue && s.cfg.Int("publish_session") > 0) {
		s.rotate()
	}
}

func (s *Server) signIn(address string, load *value.Dict) (value.Value, error) {
	id, idErr := wire.ParseMinionID(load.Text("id"))
	key, keyErr := keys.ParsePublic(load.Text("pub"))
	if err := errors.Join(idErr, keyErr); err != nil {
		return nil, err
	}
	grains := map[string]string{}
	for name, grain := range load.Dict("autosign_grains").Named() {
		grains[name] = value.Text(grain)
	}
	algorithms := saltwire.AlgorithmsOf(load)
	status := s.master.Admit(id, key, grains)
	answer := value.DictOf("ret", status == keys.Pending)
	err := error(nil)
	if status == keys.Accepted {
		answer, err = s.admit(address, id, key, load)
	}
	var signature value.Bytes
	answer.Set("nonce", value.Str(load.Text("nonce")))
	packed := value.Bytes(wire.Pack(answer))
	if err == nil {
		signature, err = algorithms.Sign(s.key, packed)
	}
	for _, unknown := range []error{saltwire.ErrEncryption, saltwire.ErrSigning} {
		if errors.Is(err, unknown) {
			return value.DictOf("enc", "clear", "load", value.DictOf("ret", unknown.Error())), nil
		}
	}
	return value.DictOf("enc", "clear", "load", packed, "sig", signature), err
}

// admit gives keys that only the holder of the accepted key can read. So anyone may ask, and asking again changes nothing.
func (s *Server) admit(address string, id wire.MinionID, key *rsa.PublicKey, load *value.Dict) (*value.Dict, error) {
	s.mu.Lock()
	own := s.sessions[id]
	if own == nil || !own.holder.Equal(key) {
		if own != nil {
			s.rotate() // the former holder of the id has it
		}
		own = &session{key: saltwire.NewKey(), holder: key}
		s.sessions[id] = own
	}
	s.addresses[address] = true
	shared := s.shared
	s.mu.Unlock()

	algorithms := saltwire.AlgorithmsOf(load)
	secrets := map[string]string{"aes": string(shared.Key), "session": string(own.key)}
	if token, err := algorithms.Decrypt(s.key, load.Get("token")); err == nil { // if not, the minion knows another master's key, and will say so
		secrets["token"] = token
	}
	answer := value.DictOf("enc", "pub", "pub_key", strings.TrimSpace(keys.Encode(&s.key.PublicKey)), "publish_port", s.cfg.Int("publish_port"), "sig", shared.proof)
	if s.Signature != "" {
		answer.Set("pub_sig", value.Str(s.Signature))
	}
	var failures []error
	for name, secret := range secrets {
		encrypted, err := algorithms.Encrypt(key, secret)
		answer.Set(name, encrypted)
		failures = append(failures, err)
	}
	return answer, errors.Join(failures...)
}

// answerSealed opens a request with the session key of the minion that it names, which proves that it is that minion's.
func (s *Server) answerSealed(ctx context.Context, address string, envelope *value.Dict) (value.Value, error) {
	id := wire.MinionID(envelope.Text("id"))
	s.mu.Lock()
	own := s.sessions[id]
	s.mu.Unlock()
	if own == nil {
		return nil, errors.New("the minion has not signed in")
	}
	content, err := own.key.Open("", envelope.Get("load"))
	if err != nil {
		return nil, err
	}
	load, _ := content.(*value.Dict)
	isAccepted, err := s.master.IsAccepted(id, own.holder)
	if !isAccepted || load.Text("id") != string(id) || !saltwire.VerifyX931(own.holder, saltwire.TokenText, load.Get("tok")) {
		return nil, errors.Join(err, fmt.Errorf("the request is not that of the accepted minion %s", id))
	}
	nonce := value.Text(load.Delete("nonce"))
	name := load.Text("cmd")
	sent, _ := value.AsInt(load.Delete("ts"))
	load.Delete("tok")
	command, isKnown := commands()[name]
	s.mu.Lock()
	own.address = address
	isFresh := !command.acts || own.isFresh(stamp{nonce, sent})
	s.mu.Unlock()
	if ttl := s.cfg.Int("request_server_ttl"); !isFresh || (ttl > 0 && time.Now().Unix()-int64(sent) > int64(ttl)) {
		return nil, errors.New("the request is a replay, or older than request_server_ttl")
	}
	answer := value.False
	if !isKnown {
		s.log.WarnContext(ctx, fmt.Sprintf("A stock minion asked for %.40q, which Brine does not serve", name), "minion", id)
	} else if answer, err = command.serve(request{s, id, s.master.As(id), load}, ctx); err != nil {
		s.log.WarnContext(ctx, fmt.Sprintf("A stock minion's %s failed: %v", name, err), "minion", id)
		if answer = command.refused; answer == nil || isTemporary(err) {
			return nil, err // which makes the minion try again
		}
	}
	if name == "_pillar" {
		return s.sealPillar(saltwire.AlgorithmsOf(envelope), own.holder, nonce, answer)
	}
	return own.key.Seal(nonce, answer)
}

func (s *Server) sealPillar(algorithms saltwire.Algorithms, holder *rsa.PublicKey, nonce string, pillar value.Value) (value.Value, error) {
	key := saltwire.NewKey()
	encrypted, encryptErr := algorithms.Encrypt(holder, string(key))
	data := value.Bytes(wire.Pack(value.DictOf("key", encrypted, "pillar", pillar, "nonce", nonce)))
	signature, signErr := algorithms.Sign(s.key, data)
	sealed, sealErr := key.Seal("", value.DictOf("data", data, "sig", signature))
	return value.DictOf("key", encrypted, "pillar", sealed), errors.Join(encryptErr, signErr, sealErr)
}
