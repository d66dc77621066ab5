package host

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expectFile(t *testing.T, path, text string, mode Mode) {
	t.Helper()
	info, err := os.Stat(path)
	must(t, err)
	if got, _ := New().ReadText(path); got != text || ModeOf(info) != mode {
		t.Errorf("%s holds %q with mode %s, want %q and %s", path, got, ModeOf(info), text, mode)
	}
}

func TestWriteKeepsModeAndLinks(t *testing.T) {
	w := New().With(Settings{Umask: new(Mode(0o027))})
	dir := t.TempDir()
	path := filepath.Join(dir, "file")
	link := filepath.Join(dir, "link")
	must(t, w.Symlink("file", link))
	must(t, w.WriteText(link, "one", Attributes{}))
	expectFile(t, path, "one", 0o640)
	must(t, w.Chmod(path, 0o4711))
	must(t, w.WriteText(link, "two", Attributes{}))
	expectFile(t, path, "two", 0o4711)
	if !w.IsLink(link) {
		t.Error("the link was replaced")
	}
}

func TestFailedWriteLeavesTheOldFileAndNothingElse(t *testing.T) {
	w, dir := New(), t.TempDir()
	path := filepath.Join(dir, "file")
	must(t, w.WriteText(path, "old", Attributes{Mode: new(Mode(0o600))}))
	if err := w.WriteFile(path, io.MultiReader(strings.NewReader("half"), iotest.ErrReader(io.ErrUnexpectedEOF)), Attributes{}); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("got %v", err)
	}
	expectFile(t, path, "old", 0o600)
	if entries, _ := w.ReadDir(dir); len(entries) != 1 {
		t.Errorf("left %v", entries)
	}
	if err := w.WriteText(filepath.Join(dir, "absent/file"), "", Attributes{}); !errors.Is(err, fs.ErrNotExist) || strings.Contains(err.Error(), draftPrefix) {
		t.Errorf("got %v", err)
	}
}

func TestCommandSettingsStayOffTheProcess(t *testing.T) {
	w := New().With(Settings{Umask: new(Mode(0o077))})
	w.Setenv("BRINE_TEST", "set")
	out, err := w.Output(t.Context(), Cmd("sh", "-c", `echo "$(umask) $BRINE_TEST $1"`, "sh", "-a 'b'"))
	if err != nil || out != "0077 set -a 'b'\n" || os.Getenv("BRINE_TEST") != "" {
		t.Errorf("got %q, %v", out, err)
	}
}

func TestFailureQuotesTheToolAndNotItsArguments(t *testing.T) {
	err := New().Do(t.Context(), Cmd("sh", "-c", "echo no such thing >&2; exit 3", "hunter2"))
	if err == nil || err.Error() != "sh failed with exit status 3: no such thing" {
		t.Errorf("got %v", err)
	}
	if err := New().Do(t.Context(), Cmd("brine-no-such-program")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}

func TestTimeoutEndsACommand(t *testing.T) {
	if _, err := New().Run(t.Context(), Command{Args: []string{"sh", "-c", "sleep 60 | cat"}, Timeout: 50 * time.Millisecond}); !errors.Is(err, ErrTimeout) {
		t.Errorf("got %v", err)
	}
}

func TestAccounts(t *testing.T) {
	h := New()
	if root, err := h.User(t.Context(), "0"); err != nil || root.Name != "root" {
		t.Errorf("got %v, %v", root, err)
	}
	for _, name := range []string{"brine-no-such-user", "--help", ""} {
		if _, err := h.User(t.Context(), name); !errors.Is(err, ErrNoAccount) {
			t.Errorf("%q: got %v", name, err)
		}
	}
}
