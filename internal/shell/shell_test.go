package shell

import (
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestSplit(t *testing.T) {
	got, err := Split(`a  'b c'"d\"\$" e\ f '' #g`)
	if want := []string{"a", `b cd"\$`, "e f", "", "#g"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
	for _, line := range []string{`'open`, `end\`} {
		if _, err := Split(line); err == nil {
			t.Errorf("%s was accepted", line)
		}
	}
}

func TestQuotedWordsSurviveSplitAndARealShell(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	alphabet := []rune("a '\"\\$`*;~#\né")
	words := make([]string, 200)
	for i := range words {
		for range random.IntN(6) {
			words[i] += string(alphabet[random.IntN(len(alphabet))])
		}
	}
	if got, err := Split(Join(words...)); err != nil || !slices.Equal(got, words) {
		t.Errorf("Split gave %q, %v", got, err)
	}
	out, err := exec.CommandContext(t.Context(), "sh", "-c", `printf '%s\0' `+Join(words...)).Output()
	if err != nil || string(out) != strings.Join(words, "\x00")+"\x00" {
		t.Errorf("sh gave %q, %v", out, err)
	}
}
