package keys

import (
	"crypto/rsa"
	"errors"
	"testing"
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
	folder, own, other := Ring{Shelf: Folder(t.TempDir())}, newKey(t), newKey(t)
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
