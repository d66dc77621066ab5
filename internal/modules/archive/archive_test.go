package archive

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"sync/atomic"
	"testing"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module/moduletest"
)

func TestDryRunDownloadsNothing(t *testing.T) {
	n := moduletest.New(t, Module())
	n.Write("app/f", "text")
	n.Expect("archive.zip $DIR/app.zip, app, =: {cwd: $DIR}", "['app/', 'app/f']")
	var downloads atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		const etag = `"first"`
		if r.Header.Get("If-None-Match") != etag {
			downloads.Add(1)
		}
		w.Header().Set("ETag", etag)
		http.ServeFile(w, r, n.Dir+"/app.zip")
	}))
	defer server.Close()
	address := server.URL + "/app.zip"
	state := "archive.extracted name: $DIR/out, skip_verify: true, trim_output: 5, source: '" + address + "'"

	n.ExpectDryRun(state, "None | Archive "+address+" would be cached (if necessary) and checked to discover if extraction is needed | {}")
	n.ExpectState(state, fmt.Sprintf("True | %s extracted to %s/out/, due to absence of one or more files/dirs. Output was trimmed to 5 number of lines | "+
		"{'directories_created': ['%[2]s/out/'], 'extracted_files': ['app/', 'app/f']}", address, n.Dir))
	n.ExpectDryRun(state, "True | All files in archive are already present | {}")
	if downloads.Load() != 1 {
		t.Errorf("there were %d downloads", downloads.Load())
	}
}

func TestBadArchivesAreNamed(t *testing.T) {
	n := moduletest.New(t, Module())
	n.Write("page.tar.gz", "<html>not found</html>")
	n.ExpectState("archive.extracted name: $DIR/out, source: $DIR/page.tar.gz", "error: page.tar.gz as a tar archive")
	n.ExpectState("archive.extracted name: $DIR/out, source: $DIR/page.tar.gz, archive_format: 7z", "error: archive_format")
	n.ExpectState("archive.extracted name: $DIR/out, source: $DIR/page.tar.gz, enforce_ownership_on: $DIR", "error: must be within")
}

func TestListThroughADecompressor(t *testing.T) {
	n := moduletest.New(t, Module())
	n.Write("app/f", "text")
	n.Expect("archive.tar --use-compress-program=base64 -cf, $DIR/app.tar.b64, app, =: {cwd: $DIR}", "[]")
	n.Expect("archive.list $DIR/app.tar.b64, =: {options: base64 -d}", "['app/', 'app/f']")
}

func TestUnzipProgramGetsAnOddPassword(t *testing.T) {
	n := moduletest.New(t, Module())
	if n.Host.Which("zip") == "" || n.Host.Which("unzip") == "" {
		if os.Getenv("CI") != "" {
			t.Fatal("zip and unzip are not installed")
		}
		t.Skip("zip and unzip are not installed")
	}
	n.Write("f", "text")
	if _, err := n.Host.Output(t.Context(), host.Command{Args: []string{"zip", "-P", `a "b\c`, "f.zip", "f"}, Dir: n.Dir}); err != nil {
		t.Fatal(err)
	}
	n.Expect(`archive.cmd_unzip $DIR/f.zip, $DIR/a, =: {options: -q, password: 'a "b\c'}`, "[]")
	n.Expect(`archive.unzip $DIR/f.zip, $DIR/b, =: {password: 'a "b\c'}`, "['f']")
	n.Expect(`archive.unzip $DIR/f.zip, $DIR/c`, "error: password-protected")
}
