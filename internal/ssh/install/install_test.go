package install

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/brine-cm/brine/internal/ssh/remote/remotetest"
)

func smallAgent(t *testing.T) *Agent {
	t.Helper()
	path := filepath.Join(t.TempDir(), "agent")
	if err := os.WriteFile(path, []byte("#!/bin/sh\necho agent"), 0o600); err != nil {
		t.Fatal(err)
	}
	agent, err := readAgent(path)
	if err != nil {
		t.Fatal(err)
	}
	return agent
}

func TestAnAgentIsSentOnceToAPrivateFolder(t *testing.T) {
	machine := remotetest.Shell(t)
	agent := smallAgent(t)
	shared := t.TempDir()
	own := filepath.Join(t.TempDir(), "new")
	if err := os.Chmod(shared, 0o777); err != nil {
		t.Fatal(err)
	}
	for range 2 {
		path, err := agent.Provide(machine, Folder(shared)+" "+Folder(own))
		if said, _ := machine.Check(path); err != nil || filepath.Dir(path) != own || said != "agent" {
			t.Fatalf("got %s, %v, which says %q", path, err, said)
		}
		agent.compressed = nil // a second upload would crash
	}
}

func TestAnAgentWithAnotherHashIsNotKept(t *testing.T) {
	agent, dir := smallAgent(t), filepath.Join(t.TempDir(), "new")
	agent.sha256 = strings.Repeat("0", 64)
	_, err := agent.Provide(remotetest.Shell(t), Folder(dir))
	if left, _ := os.ReadDir(dir); err == nil || !strings.Contains(err.Error(), "SHA-256") || len(left) > 0 {
		t.Errorf("got %v, and %v", err, left)
	}
}
