package manual

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/brine-cm/brine/internal/cli"
)

// brine runs a binary that has these commands and a sample.
func brine(t *testing.T, args ...string) string {
	t.Helper()
	sample := cli.Command{Name: "key", SaltName: "salt-key", Summary: "Manage keys (salt-key).", Run: func(_ context.Context, in cli.Invocation) error {
		f := cli.NewFlags(in, "[options]", "Manage keys.")
		f.StringP("accept", "a", "", ".Accept a minion's `KEY`, such as a\\b.")
		f.Refuse("signatures", "auto-create")
		_, err := f.Read()
		return err
	}}
	var out strings.Builder
	in := cli.Invocation{Program: "brine", Args: args, Stdout: &out, Stderr: &out}
	if cli.Run(t.Context(), []cli.Command{sample, PagesCommand(), CompletionCommand()}, in) != cli.ExitOK {
		t.Fatal(out.String())
	}
	return out.String()
}

func TestAPageHasTheFlagsAsText(t *testing.T) {
	dir := t.TempDir()
	brine(t, "man", dir)
	page, err := os.ReadFile(filepath.Join(dir, "salt-key.1"))
	const want = `\fB\&\-a, \-\-accept\fR \fI\&KEY\fR` + "\n" + `\&.Accept a minion\(aqs KEY, such as a\eb.`
	if !strings.Contains(string(page), want) || strings.Contains(string(page), "auto") {
		t.Errorf("%v\n%s", err, page)
	}
}

func TestBashCompletes(t *testing.T) {
	const ask = `
ask() { COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)); _brine "$1" "${!#}"; echo "${COMPREPLY[*]}"; }
ask brine k; ask brine key --a; ask /usr/bin/salt-key -L --h; ask salt-key a`
	out, err := exec.CommandContext(t.Context(), "bash", "-c", brine(t, "completion", "bash")+ask).CombinedOutput()
	if string(out) != "key\n--accept\n--help\n\n" {
		t.Errorf("%v\n%s", err, out)
	}
}
