package cron

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestAnEditKeepsEveryOtherLine(t *testing.T) {
	samples := []string{"", "# note", "A = 1", "@daily  a   b", "1\t2 * * * tabbed", "nonsense", "#DISABLED#* * * * * off", "# SALT_CRON_IDENTIFIER:x"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		text := "by hand\n" + sectionMark + "\n"
		for range random.IntN(8) {
			text += samples[random.IntN(len(samples))] + "\n"
		}
		edited := parseTab("root", text)
		if _, err := edited.setJob(entry{kind: specialJob, schedule: []string{"@reboot"}, command: "new"}); err != nil {
			t.Fatal(err)
		}
		if got := strings.Replace(edited.String(), "@reboot new\n", "", 1); got != text {
			t.Fatalf("%q became %q", text, got)
		}
	}
}
