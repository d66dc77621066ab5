package aliases

import (
	"testing"

	"github.com/brine-cm/brine/internal/module/moduletest"
)

func TestContinuedLines(t *testing.T) {
	n := moduletest.New(t, Module())
	n.Fill(n.Config.Opts, "aliases.file: $DIR/aliases")
	n.Write("aliases", "# note: x\nops: ada, # first\n\tbob\n")
	n.Expect("aliases.list_aliases", "{'ops': 'ada, bob'}")
	n.Expect("aliases.has_target ops, [ada, bob]", "True")
}

func TestWhatWouldNotBeReadBackIsRefused(t *testing.T) {
	n := moduletest.New(t, Module())
	n.Fill(n.Config.Opts, "aliases.file: $DIR/aliases")
	n.ExpectDryRun("alias.present name: 'root:', target: ann", "error: cannot be written")
	n.ExpectDryRun("alias.present name: root, target: 'ann # the admin'", "error: cannot be written")
}
