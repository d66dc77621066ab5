package gitrepo

import "testing"

func TestARemoteIsNamedWithoutItsPassword(t *testing.T) {
	for _, password := range []string{"plain", "100%sure", "a#b", "a/b"} {
		remote := &Remote{URL: "https://ops:" + password + "@git.example/tree"}
		if got := remote.String(); got != "https://git.example/tree" {
			t.Errorf("got %s", got)
		}
	}
}
