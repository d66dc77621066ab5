package remote_test

import (
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/brine-cm/brine/internal/shell"
	"github.com/brine-cm/brine/internal/ssh/remote/remotetest"
)

func TestQuotedTextArrivesWhole(t *testing.T) {
	machine := remotetest.Shell(t)
	random := rand.New(rand.NewPCG(1, 2))
	parts := []string{"'", `"`, `\`, "\n", `\n`, `\c`, `\0`, "%", "$x", "`", " ", "é", "!", "\t", "*", "-"}
	for range 100 {
		var text strings.Builder
		for range random.IntN(10) {
			text.WriteString(parts[random.IntN(len(parts))])
		}
		if output, err := machine.Run(shell.Join("printf", "%s", text.String())); err != nil || output.Stdout != text.String() {
			t.Fatalf("%q came back as %q, %v", text.String(), output.Stdout, err)
		}
	}
}

func TestUnreadInputIsNeverRun(t *testing.T) {
	marker := filepath.Join(t.TempDir(), "ran")
	err := remotetest.Shell(t).Feed("echo full; false", []byte(strings.Repeat("\ntouch "+marker, 50_000)))
	if ran, _ := filepath.Glob(marker); err == nil || !strings.Contains(err.Error(), "full") || ran != nil {
		t.Errorf("got %v, and %v", err, ran)
	}
}

func TestABusyServerIsTriedAgain(t *testing.T) {
	login := remotetest.Login(t, `[ -e "$0.seen" ] || { touch "$0.seen"; echo kex_exchange_identification: Connection closed by remote host >"$2"; exit 255; }`)
	if output, err := login.Run(t.Context(), "echo in"); err != nil || output.Stdout != "in\n" {
		t.Errorf("got %v, %v", output, err)
	}
}

func TestACommandThatSoundsLikeSSHRunsOnce(t *testing.T) {
	output, err := remotetest.Login(t, "").Run(t.Context(), "echo kex_exchange_identification >&2; exit 255")
	if err != nil || output.Status != 255 {
		t.Errorf("got %v, %v", output, err)
	}
}

func TestALoginThatGivesNoShellTimesOut(t *testing.T) {
	login := remotetest.Login(t, "echo Press a key; exec sleep 30")
	login.Timeout = 100 * time.Millisecond
	if _, err := login.Open(t.Context()); err == nil || !strings.Contains(err.Error(), "timed out") {
		t.Error(err)
	}
}
