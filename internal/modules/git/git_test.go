package git

import (
	"testing"

	"github.com/brine-cm/brine/internal/value"
)

func TestParseFetch(t *testing.T) {
	got := value.Repr(parseFetch(`From /srv/origin
   4c9958d..61f3bdb  main       -> origin/main
 + 1111111...2222222 rewritten  -> origin/rewritten  (forced update)
 * [new branch]      topic      -> origin/topic
 * [new tag]         v1         -> v1
 t [tag update]      v0         -> v0`))
	want := `{'updated branches': {'main': {'old': '4c9958d', 'new': '61f3bdb'}}, ` +
		`'new branches': ['topic'], 'new tags': ['v1'], 'updated tags': ['v0']}`
	if got != want {
		t.Errorf("got %s", got)
	}
}

func TestRemoteThatSaltGaveALoginIsTheSame(t *testing.T) {
	l := login{HTTPSUser: "me", HTTPSPass: "secret"}
	if !l.sameRemote("https://me:secret@host/r", "https://host/r") || l.sameRemote("https://me:old@host/r", "https://host/r") {
		t.Error("only the current login may differ from the URL")
	}
}
