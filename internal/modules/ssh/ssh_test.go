package ssh

import "testing"

func TestOptionsMayHoldSpacesAndKeyTypes(t *testing.T) {
	want := authorizedKey{`command="x ssh-rsa \"y\"",no-pty`, "sk-ssh-ed25519@openssh.com", "QUJD", "two words"}
	if got, _ := parseKey(want.String() + "\r"); got != want {
		t.Errorf("got %#v", got)
	}
}

func TestHashedNamesAreFound(t *testing.T) {
	key := knownKey{Names: hashFreshly("git")}
	for name, want := range map[string]bool{"git": true, "web": false} {
		if _, got := key.otherNames(name); got != want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
