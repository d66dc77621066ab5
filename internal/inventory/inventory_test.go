package inventory

import (
	"errors"
	"fmt"
	"os"
	"testing"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/keys"
	"github.com/brine-cm/brine/internal/store"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// A fleet of m000 to m149, which is too many to look up one by one. Every third has no facts, and "gone" has no key.
func newFleet(t *testing.T) Inventory {
	t.Helper()
	dir := t.TempDir()
	kept, err := store.Open(t.Context(), dir+"/store/master.db")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = kept.Close() })
	facts := func(n int) store.Facts {
		return store.Facts{Grains: wire.Pack(value.DictOf("n", n%50)), Pillar: wire.Pack(value.DictOf("secret", fmt.Sprint("s", n)))}
	}
	err = errors.Join(keys.Folder(dir).Prepare(), kept.SetFacts("gone", facts(1)))
	for n := range 150 {
		id := wire.MinionID(fmt.Sprintf("m%03d", n))
		err = errors.Join(err, os.WriteFile(dir+"/minions/"+string(id), nil, 0o600))
		if n%3 != 0 {
			err = errors.Join(err, kept.SetFacts(id, facts(n)))
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return Inventory{&config.Config{Opts: value.DictOf("pki_dir", dir)}, kept}
}

func TestTargets(t *testing.T) {
	fleet := newFleet(t)
	for _, c := range []struct {
		Target
		want string
	}{
		{Target{Kind: "grain", Expression: value.Str("n:1")}, "[m001 m101]"},
		{Target{Kind: "compound", Expression: value.Str("m14[6-9] and not G@n:*")}, "[m147]"},
		{Target{Kind: "list", Expression: value.Str("m002,gone,m000")}, "[m000 m002]"},
		{Target{Kind: "glob", Expression: value.Str("*"), Only: []wire.MinionID{"m149", "m003", "gone"}}, "[m003 m149]"},
		{Target{Kind: "pillar", Expression: value.Str("secret:s14[89]")}, "[m148 m149]"},
		{Target{Kind: "pillar", Expression: value.Str("secret:s14[89]"), FromMinion: true}, "[]"},
		{Target{Kind: "compound", Expression: value.Str("J@secret:s14. or I@secret:s7"), FromMinion: true}, "[m007]"},
	} {
		if got, err := fleet.Select(t.Context(), c.Target); fmt.Sprint(got) != c.want || err != nil {
			t.Errorf("%+v selects %v (%v), want %s", c.Target, got, err, c.want)
		}
	}
}
