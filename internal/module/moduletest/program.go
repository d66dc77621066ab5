package moduletest

import (
	"os"
	"path/filepath"
)

// Program puts a shell script first in the node's PATH, to stand in for a program.
func (n *Node) Program(name, script string) {
	n.t.Helper()
	n.Write("bin/"+name, "#!/bin/sh\n"+script+"\n")
	folder := filepath.Join(n.Dir, "bin")
	if err := os.Chmod(filepath.Join(folder, name), 0o700); err != nil {
		n.t.Fatal(err)
	}
	n.writer.Setenv("PATH", folder+":"+n.writer.Getenv("PATH"))
}
