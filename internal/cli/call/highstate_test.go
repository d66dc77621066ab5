package call

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/brine-cm/brine/internal/cli"
)

// BenchmarkHighstate is a converged run of 1,040 states. 'make profile' records it for the compiler.
func BenchmarkHighstate(b *testing.B) {
	root := b.TempDir()
	writeSite(b, root, 40)
	runs := 0
	apply := func() {
		// A new name for the tree makes each run compile its templates, as a new process does.
		runs++
		tree := filepath.Join(root, fmt.Sprint("tree", runs))
		if err := os.Symlink("srv", tree); err != nil {
			b.Fatal(err)
		}
		var problems strings.Builder
		args := []string{"-c", root, "--local", "--out=json", "--file-root", tree + "/salt", "--pillar-root", tree + "/pillar", "state.apply"}
		if err := run(b.Context(), cli.Invocation{Program: saltName, Args: args, Stdout: io.Discard, Stderr: &problems}); err != nil {
			b.Fatal(err, problems.String())
		}
	}
	apply()
	for b.Loop() {
		apply()
	}
}

// writeSite makes a configuration, and a tree with copies of testdata/formula and a pillar for each.
func writeSite(b *testing.B, root string, copies int) {
	b.Helper()
	top := "base:\n  '*':\n"
	files := map[string]string{"minion": "id: web1\nroot_dir: " + root + "\n"}
	for number := range copies {
		app := fmt.Sprint("app", number)
		if err := os.CopyFS(filepath.Join(root, "srv/salt", app), os.DirFS("testdata/formula")); err != nil {
			b.Fatal(err)
		}
		top += "    - " + app + "\n"
		files["srv/pillar/"+app+".sls"] = pillarOf(app)
	}
	files["srv/salt/top.sls"], files["srv/pillar/top.sls"] = top, top
	if err := os.Mkdir(filepath.Join(root, "srv/pillar"), 0o700); err != nil {
		b.Fatal(err)
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(root, name), []byte(text), 0o600); err != nil {
			b.Fatal(err)
		}
	}
}

func pillarOf(app string) string {
	text := app + ":\n  pools:\n"
	for pool := range 8 {
		text += fmt.Sprintf("    pool%d:\n", pool)
		for backend := range 8 {
			text += fmt.Sprintf("      backend-%d: http://%s-%d.example.com:%d\n", backend, app, pool, 8000+backend)
		}
	}
	return text
}
