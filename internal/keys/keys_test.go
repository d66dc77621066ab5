package keys

import (
	"crypto/rsa"
	"errors"
	"testing"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/value"
)

func newKey(t *testing.T) *rsa.PublicKey {
	t.Helper()
	key, err := LoadIdentity(t.TempDir(), "node", 2048)
	if err != nil {
		t.Fatal(err)
	}
	return &key.PublicKey
}

func TestTheFirstMasterIsPinned(t *testing.T) {
	dir, first := t.TempDir(), newKey(t)
	for range 2 {
		if err := TrustMaster(dir, "", "sha256")(first); err != nil {
			t.Fatal(err)
		}
	}
	if err := TrustMaster(dir, "", "sha256")(newKey(t)); !errors.Is(err, ErrWrongMaster) {
		t.Errorf("another master: %v", err)
	}
}

func TestAnAcceptedIDKeepsItsKey(t *testing.T) {
	folder := Ring{Shelf: Folder(t.TempDir())}
	own := newKey(t)
	other := newKey(t)
	acceptAll := func() Status { return Accepted }
	if status, err := folder.Admit("web1", own, acceptAll); status != Accepted {
		t.Fatalf("the first key is %s: %v", status, err)
	}
	if status, err := folder.Admit("web1", other, acceptAll); status != Denied {
		t.Errorf("the second key is %s: %v", status, err)
	}
	isOwn, _ := folder.IsAccepted("web1", own)
	if isOther, _ := folder.IsAccepted("web1", other); !isOwn || isOther {
		t.Error("the second key took the first's place")
	}
}

func TestOnlyASignedKeyReplacesThePinnedOne(t *testing.T) {
	cfg := config.MasterDefaults().With(value.DictOf("pki_dir", t.TempDir(), "master_sign_pubkey", true))
	first := newKey(t)
	second := newKey(t)
	trust := TrustSigned(cfg)
	var signature string
	for _, key := range []*rsa.PublicKey{first, second} {
		var err error
		if signature, err = MasterSignature(cfg, key); errors.Join(err, trust(key, signature)) != nil {
			t.Fatal(err, trust(key, signature))
		}
	}
	for _, wrong := range []string{signature, "", "not base64"} {
		if err := trust(first, wrong); !errors.Is(err, ErrWrongMaster) {
			t.Errorf("with %.10q: %v", wrong, err)
		}
	}
	if err := TrustMaster(cfg.Text("pki_dir"), "", "sha256")(second); err != nil {
		t.Error(err)
	}
}
