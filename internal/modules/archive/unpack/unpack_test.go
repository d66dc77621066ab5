package unpack

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
)

func file(name string) tar.Header { return tar.Header{Name: name, Mode: 0o640, Size: 4} }

func link(kind byte, name, target string) tar.Header {
	return tar.Header{Name: name, Typeflag: kind, Linkname: target}
}

func pack(t *testing.T, headers ...tar.Header) []byte {
	t.Helper()
	var buffer bytes.Buffer
	archive := tar.NewWriter(&buffer)
	for _, header := range headers {
		if err := archive.WriteHeader(&header); err != nil {
			t.Fatal(err)
		}
		_, _ = archive.Write([]byte("text")[:header.Size])
	}
	_ = archive.Close()
	return buffer.Bytes()
}

// extract unpacks data into the folder "in" under dir.
func extract(t *testing.T, dir string, data []byte) error {
	t.Helper()
	archive := Archive{Path: filepath.Join(t.TempDir(), "archive")}
	_ = os.Mkdir(filepath.Join(dir, "in"), 0o700)
	_ = os.WriteFile(archive.Path, data, 0o600)
	root, err := os.OpenRoot(filepath.Join(dir, "in"))
	if err != nil {
		t.Fatal(err)
	}
	defer root.Close()
	_, err = archive.Extract(root, Options{})
	return err
}

func TestNothingLandsOutside(t *testing.T) {
	dir := t.TempDir()
	marker := filepath.Join(dir, "marker")
	_ = os.WriteFile(marker, []byte("mine"), 0o600)
	for name, test := range map[string]struct {
		members []tar.Header
		refused bool
	}{
		"parent step":      {[]tar.Header{file("a/../../marker")}, true},
		"through a link":   {[]tar.Header{link(tar.TypeSymlink, "up", ".."), file("up/marker")}, true},
		"absolute link":    {[]tar.Header{link(tar.TypeSymlink, "top", dir), file("top/marker")}, true},
		"hard link":        {[]tar.Header{link(tar.TypeLink, "hard", "../marker")}, true},
		"folder over link": {[]tar.Header{link(tar.TypeSymlink, "d", "../marker"), {Name: "d/", Mode: 0o777}}, true},
		"file over link":   {[]tar.Header{link(tar.TypeSymlink, "f", marker), file("f")}, false},
		"absolute name":    {[]tar.Header{file(marker)}, false},
	} {
		err := extract(t, dir, pack(t, test.members...))
		text, _ := os.ReadFile(marker)
		if info, _ := os.Stat(marker); (err != nil) != test.refused || string(text) != "mine" || info.Mode() != 0o600 {
			t.Errorf("%s: %v; the marker holds %q", name, err, text)
		}
	}
}

func TestCompressions(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for name, compress := range map[string]func(io.Writer) (io.WriteCloser, error){
		"gzip": func(w io.Writer) (io.WriteCloser, error) { return gzip.NewWriter(w), nil },
		"xz":   func(w io.Writer) (io.WriteCloser, error) { return xz.NewWriter(w) },
		"zstd": func(w io.Writer) (io.WriteCloser, error) { return zstd.NewWriter(w) },
	} {
		var buffer bytes.Buffer
		stream, _ := compress(&buffer)
		_, _ = stream.Write(pack(t, file("a/f"), link(tar.TypeLink, "a/g", "a/f")))
		_ = stream.Close()
		dir := t.TempDir()
		err := extract(t, dir, buffer.Bytes())
		if text, _ := os.ReadFile(filepath.Join(dir, "in/a/g")); err != nil || string(text) != "text" {
			t.Errorf("%s gave %q, %v", name, text, err)
		}
		if cut := buffer.Len()/2 + random.IntN(buffer.Len()/4); extract(t, t.TempDir(), buffer.Bytes()[:cut]) == nil {
			t.Errorf("%s cut at %d of %d was accepted", name, cut, buffer.Len())
		}
	}
}
