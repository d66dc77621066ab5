package ssh

import (
	"fmt"
	"os"
	"testing"

	"github.com/brine-cm/brine/internal/module/moduletest"
)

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

func TestManagingKeysFromASourceAlone(t *testing.T) {
	n := moduletest.New(t, Module())
	n.Write("wanted", "ssh-ed25519 a2VwdA== ann\n")
	n.Write("authorized", "ssh-ed25519 a2VwdA== ann\nssh-ed25519 Z29uZQ== bob\n")
	n.ExpectState(fmt.Sprintf("ssh_auth.manage ssh_keys: [], user: '%d', source: $DIR/wanted, config: $DIR/authorized", os.Getuid()),
		fmt.Sprintf("True | The authorized host key %s/wanted is already present for user %d | {'Z29uZQ==': 'Key removed'}", n.Dir, os.Getuid()))
}

func TestAListedKeyStaysBesideASource(t *testing.T) {
	n := moduletest.New(t, Module())
	n.Write("wanted", "ssh-ed25519 a2VwdA== ann\n")
	n.Write("authorized", "ssh-ed25519 a2VwdA== ann\nssh-ed25519 bWluZQ== me\nssh-ed25519 Z29uZQ== bob\n")
	n.ExpectState(fmt.Sprintf("ssh_auth.manage ssh_keys: [bWluZQ==], user: '%d', source: $DIR/wanted, config: $DIR/authorized", os.Getuid()),
		fmt.Sprintf("True | The authorized host key bWluZQ== is already present for user %d | {'Z29uZQ==': 'Key removed'}", os.Getuid()))
}
