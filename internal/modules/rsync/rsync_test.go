package rsync

import (
	"testing"

	"github.com/brine-cm/brine/internal/module/moduletest"
	"github.com/brine-cm/brine/internal/value"
)

func TestOutputIsRead(t *testing.T) {
	const output = "sending incremental file list\nitem|*deleting  |old\nitem|>f+++++++++|a|b\nitem|.f         |same\nitem|.f...p.....|mode\n" +
		"\nsent 9 bytes  received 3 bytes\ntotal size is 1  speedup is 0.01\n"
	if got := value.Repr(changes(output)); got != `{'copied': 'a|b\nmode', 'deleted': 'old'}` {
		t.Errorf("the changes are %s", got)
	}
	if got := summary(output); got != "- sent 9 bytes\n- received 3 bytes\n- total size is 1\n- speedup is 0.01" {
		t.Errorf("the summary is %q", got)
	}
}

func TestRefusals(t *testing.T) {
	n := moduletest.New(t, Module())
	n.Program("rsync", "exit 1")
	n.ExpectState("rsync.synchronized name: $DIR/missing, source: $DIR/bin", "error: was not found")
	n.ExpectState("rsync.synchronized name: $DIR, source: 'salt://tree'", "error: salt:// source")
}
