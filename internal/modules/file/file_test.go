package file

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/brine-cm/brine/internal/module/moduletest"
	"github.com/brine-cm/brine/internal/value"
)

func expectContent(t *testing.T, n *moduletest.Node, name, want string) {
	t.Helper()
	if got, err := os.ReadFile(filepath.Join(n.Dir, name)); string(got) != want {
		t.Errorf("%s holds %q (%v), want %q", name, got, err, want)
	}
}

func TestEditsKeepTheFormOfAFile(t *testing.T) {
	const mark = "\xef\xbb\xbf"
	for call, want := range map[string]string{
		"file.replace $DIR/f, '^a=.*$', a=2, =: {backup: false}":                     "a=2\r\ncaf\xe9\r\n",
		"file.replace $DIR/f, '\\r$', ''":                                            "a=1\ncaf\xe9\n",
		"file.line $DIR/f, b, =: {mode: ensure, after: ^a}":                          "a=1\r\nb\r\ncaf\xe9\r\n",
		"file.comment $DIR/f, ^a=1$":                                                 "#a=1\r\ncaf\xe9\r\n",
		"file.prepend $DIR/f, top":                                                   "top\r\na=1\r\ncaf\xe9\r\n",
		"file.append $DIR/f, end":                                                    "a=1\r\ncaf\xe9\r\nend\r\n",
		"file.blockreplace $DIR/f, <, '>', \"x\\n\", =: {append_if_not_found: true}": "a=1\r\ncaf\xe9\r\n<\r\nx\r\n>\r\n",
	} {
		n := moduletest.New(t, Module())
		n.Write("f", mark+"a=1\r\ncaf\xe9\r\n")
		n.Expect("file.link $DIR/f, $DIR/twin", "True")
		n.Do(call)
		expectContent(t, n, "twin", mark+want)
	}
}

func TestBackupReplacesALinkInItsWay(t *testing.T) {
	n := moduletest.New(t, Module())
	n.Write("f", "old")
	n.Write("precious", "kept")
	n.Expect("file.symlink $DIR/precious, $DIR/f.bak", "True")
	n.Expect("file.replace $DIR/f, old, new, =: {show_changes: false}", "True")
	expectContent(t, n, "precious", "kept")
	expectContent(t, n, "f.bak", "old")
}

func TestNothingIsLostToAMistake(t *testing.T) {
	n := moduletest.New(t, Module())
	n.Write("a/b/f", "kept")
	n.ExpectState("file.copy name: $DIR/a, source: $DIR/a/b, force: true", "error: which holds it")
	n.ExpectState("file.rename name: $DIR/a, source: $DIR/a/b, force: true",
		fmt.Sprintf("False | cannot move %s/a/b over %[1]s/a, which holds it | {}", n.Dir))
	n.Expect("file.copy $DIR/a, $DIR/a/b/c, true", "error: into itself")
	n.Expect("file.copy $DIR/a/b, $DIR/a, true, true", "error: which holds it")
	n.ExpectState("file.tidied name: $DIR/a, size: 5 parsecs", "error: not a size")
	n.ExpectState("file.tidied name: $DIR/a, age: 1, time_comparison: mtiem", "error: time_comparison")
	n.ExpectState("file.directory name: $DIR/a, clean: true, exclude_pat: 'E@('", "error: unterminated")
	n.ExpectDryRun("file.absent name: //.", "error: Refusing")
	n.ExpectState("file.directory name: $DIR/a, clean: true, exclude_pat: '*/f'",
		fmt.Sprintf("True | The directory %s/a is in the correct state | {}", n.Dir))
	expectContent(t, n, "a/b/f", "kept")
}

func TestAbsentRemovesALinkAndNotItsTarget(t *testing.T) {
	n := moduletest.New(t, Module())
	n.Write("folder/f", "kept")
	n.Expect("file.symlink folder, $DIR/link", "True")
	n.ExpectState("file.absent name: $DIR/link/", fmt.Sprintf("True | Removed file %s/link/ | {'removed': '%[1]s/link/'}", n.Dir))
	expectContent(t, n, "folder/f", "kept")
}

func TestByteSize(t *testing.T) {
	for text, want := range map[string]byteSize{"500": 500, "1.5K": 1536, "2 MiB": 2 << 20, "2GB": 2e9} {
		var got byteSize
		if err := got.BindValue(value.Str(text)); err != nil || got != want {
			t.Errorf("%s = %d, %v", text, got, err)
		}
	}
}
