// Package remotetest stands in for ssh, for tests of what is said to a shell. The conformance cases use a real sshd.
package remotetest

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/brine-cm/brine/internal/ssh/remote"
)

// Login returns a login whose ssh runs the shell commands in prelude, and then the remote command on this machine.
func Login(t *testing.T, prelude string) remote.Login {
	t.Helper()
	dir := t.TempDir()
	script := "#!/bin/sh\n" + prelude + "\nfor command; do :; done\nexec /bin/sh -c \"$command\"\n"
	if err := os.WriteFile(filepath.Join(dir, "ssh"), []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	return remote.Login{Host: "box", User: "ann", OnlyKey: true}
}

// Shell opens a shell of [Login].
func Shell(t *testing.T) *remote.Shell {
	t.Helper()
	shell, err := Login(t, "").Open(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { shell.Close() })
	return shell
}
