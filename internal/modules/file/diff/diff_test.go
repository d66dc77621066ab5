package diff

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
)

func TestText(t *testing.T) {
	for _, test := range []struct{ before, after, want string }{
		{"a\n", "a\n", ""},
		{"", "a\n", "--- \n+++ \n@@ -0,0 +1 @@\n+a\n"},
		{"a", "b", "--- \n+++ \n@@ -1 +1 @@\n-a+b"},
		{"caf\xe9\n", "", "--- \n+++ \n@@ -1 +0,0 @@\n-café\n"},
		{
			"x\n1\n2\n3\n4\n5\n6\n7\nx\n", "1\n2\n3\n4\n5\n6\n7\n",
			"--- \n+++ \n@@ -1,4 +1,3 @@\n-x\n 1\n 2\n 3\n@@ -6,4 +5,3 @@\n 5\n 6\n 7\n-x\n",
		},
	} {
		if got := Text(test.before, test.after); got != test.want {
			t.Errorf("Text(%q, %q) = %q, want %q", test.before, test.after, got, test.want)
		}
	}
}

func TestChangesTurnOneSideIntoTheOther(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	lines := func() []string {
		out := make([]string, random.IntN(300))
		for i := range out {
			out[i] = strconv.Itoa(random.IntN(80))
		}
		return out
	}
	for range 200 {
		before, after := lines(), lines()
		patched := slices.Clone(before)
		for _, change := range slices.Backward(compare(before, after)) {
			patched = slices.Replace(patched, change.a.start, change.a.end, after[change.b.start:change.b.end]...)
		}
		if !slices.Equal(patched, after) {
			t.Fatalf("patching %v gave %v, want %v", before, patched, after)
		}
	}
}
