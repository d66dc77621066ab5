package store

import (
	"bytes"
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/keys"
	"github.com/brine-cm/brine/internal/wire"
)

// sealMark begins a sealed value. No [wire.Data] does: MessagePack never uses that byte.
const sealMark = "\xc1"

// OpenFor opens a master's database. What holds a secret is sealed with a key derived from
// the master's own, which a cluster shares, so the database and its backups give none away.
func OpenFor(ctx context.Context, cfg *config.Config) (*Store, error) {
	s, err := Open(ctx, Location(cfg))
	if err == nil {
		s.cipher = sync.OnceValues(func() (cipher.AEAD, error) { return newCipher(filepath.Join(cfg.Text("pki_dir"), "master.pem")) })
	}
	return s, err
}

// NoteSecrets has the secrets in what is read from now on become those of this process. It must come before any other call.
func (s *Store) NoteSecrets() { s.notesSecrets = true }

func newCipher(keyPath string) (cipher.AEAD, error) {
	identity, err := keys.ReadPrivate(keyPath)
	if err != nil {
		return nil, fmt.Errorf("the store keeps secrets under the master's key: %w", err)
	}
	key, err := hkdf.Key(sha256.New, identity.D.Bytes(), nil, "brine store", sha256.Size)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

func (s *Store) currentCipher() (cipher.AEAD, error) {
	if s.cipher == nil {
		return nil, errors.New("the store was opened without the master's key")
	}
	return s.cipher()
}

func (s *Store) seal(content any) ([]byte, error) {
	plain, jsonErr := json.Marshal(content)
	sealer, err := s.currentCipher()
	if err = errors.Join(err, jsonErr); err != nil {
		return nil, err
	}
	return sealer.Seal([]byte(sealMark), nil, plain, nil), nil
}

func (s *Store) unseal(sealed []byte, content any) error {
	opener, err := s.currentCipher()
	if err != nil {
		return err
	}
	plain, err := opener.Open(nil, nil, bytes.TrimPrefix(sealed, []byte(sealMark)), nil)
	if err != nil {
		return errors.New("it holds secrets, and was kept under another master.pem")
	}
	return json.Unmarshal(plain, content)
}

type secretValue struct {
	Value   wire.Data    `json:"value"`
	Secrets wire.Secrets `json:"secrets"`
}

// sealValue leaves a value without secrets as it is.
func (s *Store) sealValue(v wire.Data, secrets wire.Secrets) ([]byte, error) {
	if len(secrets) == 0 {
		return v, nil
	}
	return s.seal(secretValue{v, secrets})
}

// unsealValue is the reverse. What was sealed under a former key is empty, until its minion sends it again.
func (s *Store) unsealValue(kept wire.Data) (wire.Data, wire.Secrets) {
	if !bytes.HasPrefix(kept, []byte(sealMark)) {
		return kept, nil
	}
	var opened secretValue
	if s.unseal(kept, &opened) == nil && s.notesSecrets {
		opened.Secrets.Note()
	}
	return opened.Value, opened.Secrets
}

// keptJob is a job without its secrets, and what a minion that has yet to claim it needs.
type keptJob struct {
	wire.Job
	SealedCalls []byte `json:"sealed_calls,omitempty"`
}

func (s *Store) encodeJob(job wire.Job, targets []Target) (_ []byte, err error) {
	kept := keptJob{Job: job.Public()}
	if job.HasSecrets() && slices.ContainsFunc(targets, func(t Target) bool { return t.Stage == Offered }) {
		if kept.SealedCalls, err = s.seal(job.Calls); err != nil {
			return nil, err
		}
	}
	return json.Marshal(kept)
}

// JobToRun is [Store.Job] with the secrets among its arguments, for a minion that has claimed it.
func (s *Store) JobToRun(ctx context.Context, id wire.JobID) (*wire.Job, error) {
	texts, err := collect(ctx, s.db, alone[[]byte], `SELECT job FROM jobs WHERE id = ?`, id)
	if len(texts) == 0 {
		return nil, err
	}
	var kept keptJob
	if err = json.Unmarshal(texts[0], &kept); err == nil && kept.SealedCalls != nil {
		err = s.unseal(kept.SealedCalls, &kept.Calls)
	}
	if err != nil {
		return nil, fmt.Errorf("read the job %s: %w", id, err)
	}
	return &kept.Job, nil
}
