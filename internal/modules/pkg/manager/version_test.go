package manager

import (
	"math/rand/v2"
	"os/exec"
	"testing"
)

func TestVersionsAscend(t *testing.T) {
	for name, c := range map[string]struct {
		compare   func(a, b string) int
		ascending []string
	}{
		"apt":     {Apt{}.Compare, []string{"1.0~~", "1.0~rc1", "1.0", "1.0-1", "1.0-1ubuntu1", "1.0a", "1.0+", "1.9", "1.10", "1:0.1"}},
		"rpm":     {rpm{}.Compare, []string{"1.0~rc1-1", "1.0-1", "1.0-1.el9", "1.0-2", "1.0^git1-1", "1.0a-1", "1.0.1-1", "1.10-1", "1:0.1-1"}},
		"pacman":  {pacman{}.Compare, []string{"1.0a-1", "1.0beta-1", "1.0rc-1", "1.0-1", "1.0-2", "1.0.a-1", "1.0.1-1", "1:0.1-1"}},
		"apk":     {apk{}.Compare, []string{"1.0_alpha1-r0", "1.0_rc1-r0", "1.0-r0", "1.0-r1", "1.0-r10", "1.0_p1-r0", "1.1-r0"}},
		"freebsd": {freebsd{}.Compare, []string{"1.0", "1.0_1", "1.0_10", "1.1", "0.1,1"}},
	} {
		for i, a := range c.ascending {
			for j, b := range c.ascending {
				if got := c.compare(a, b); (got < 0) != (i < j) || (got > 0) != (i > j) {
					t.Errorf("%s: compare(%s, %s) = %d", name, a, b, got)
				}
			}
		}
	}
}

func TestDebianOrderIsDpkgs(t *testing.T) {
	if _, err := exec.LookPath("dpkg"); err != nil {
		t.Skip("needs dpkg") // CI runs on Debian, where the laws of pkg fail without it
	}
	random := rand.New(rand.NewPCG(1, 2))
	version := func() string {
		text := "1"
		for range random.IntN(4) {
			text += []string{".0", ".1", "0", "~", "+", "a", "Z", "-1", "-0~b"}[random.IntN(9)]
		}
		return text
	}
	for range 100 {
		a, b := version(), version()
		operator := []string{"lt", "eq", "gt"}[compareDebian(a, b)+1]
		if err := exec.CommandContext(t.Context(), "dpkg", "--compare-versions", a, operator, b).Run(); err != nil {
			t.Errorf("dpkg denies that %s %s %s", a, operator, b)
		}
	}
}
