package host

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestReadingGivesEveryByte(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	for _, size := range []int{0, 1, 512, 100_000} {
		want := strings.Repeat("x", size)
		must(t, os.WriteFile(path, []byte(want), 0o600))
		stream, err := New().Stream(path)
		must(t, err)
		streamed, err := io.ReadAll(stream)
		must(t, errors.Join(err, stream.Close()))
		if text, err := New().ReadText(path); err != nil || text != want || string(streamed) != want {
			t.Errorf("read %d and streamed %d bytes of %d: %v", len(text), len(streamed), size, err)
		}
	}
}

func TestReadingAFileOfUnknownSize(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pipe")
	want := strings.Repeat("x", 100_000)
	must(t, syscall.Mkfifo(path, 0o600))
	go func() { _ = os.WriteFile(path, []byte(want), 0) }()
	if text, err := New().ReadText(path); err != nil || text != want {
		t.Errorf("read %d bytes: %v", len(text), err)
	}
}

func TestReadingErrorsNameThePath(t *testing.T) {
	dir := t.TempDir()
	for path, want := range map[string]error{dir: syscall.EISDIR, dir + "/missing": fs.ErrNotExist} {
		if _, err := New().ReadFile(path); !errors.Is(err, want) || !strings.Contains(err.Error(), path) {
			t.Errorf("%s: got %v, want %v", path, err, want)
		}
	}
}

func BenchmarkReadSmallFile(b *testing.B) {
	machine, path := New(), filepath.Join(b.TempDir(), "file")
	if err := machine.WriteText(path, "port = 80\n", Attributes{}); err != nil {
		b.Fatal(err)
	}
	b.ReportAllocs()
	for b.Loop() {
		if _, err := machine.ReadText(path); err != nil {
			b.Fatal(err)
		}
	}
}
