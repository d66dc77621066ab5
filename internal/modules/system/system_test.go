package system

import (
	"os"
	"testing"

	"github.com/brine-cm/brine/internal/module/moduletest"
)

// PATH holds only stand-ins, so the real programs cannot be reached.
func TestCommandsOfStandIns(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("PATH", folder)
	for name, script := range map[string]string{"shutdown": `echo "$@"`, "date": `echo "$@"; exit 1`} {
		if err := os.WriteFile(folder+"/"+name, []byte("#!/bin/sh\n"+script+"\n"), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	n := moduletest.New(t, Module())
	if n.Host.Which("shutdown") != folder+"/shutdown" || n.Host.Which("date") != folder+"/date" {
		t.Fatal("the stand-ins do not come first")
	}
	n.Expect("system.reboot 5", "'-r 5'")
	n.Expect("system.set_system_date_time 2030, 1, 2, 3, 4, 5, '+0100'", "error: -u 010202042030.05")
	n.Expect("system.set_system_date_time 2030, 2, 30", "error: day out of range")
}
