// Package formats holds each release to what the earlier ones have stored. A sample is the
// settings, keys and caches of a master and a minion, as testdata/store.sh left them.
package formats

import (
	_ "embed"
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/brine-cm/brine/internal/version"
	"github.com/brine-cm/brine/test/sandbox"
)

var record = flag.Bool("record", false, "add the sample of this release")

var (
	//go:embed testdata/store.sh
	storeScript string
	//go:embed testdata/open.sh
	openScript string
	//go:embed testdata/later.sh
	laterScript string
)

const ownSample = "testdata/" + version.Brine + ".tar.gz"

func TestMain(m *testing.M) { sandbox.Main(m) }

func TestThisReleaseHasASample(t *testing.T) {
	if _, err := os.Stat(ownSample); err == nil {
		return
	} else if !*record {
		t.Fatalf("%v: run `go test ./test/formats -record`", err)
	}
	sample, stderr := sandbox.Run(t, storeScript, nil)
	if sample == "" {
		t.Fatal(stderr)
	}
	if err := os.WriteFile(ownSample, []byte(sample), 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestEachReleasesSampleOpens(t *testing.T) {
	samples, _ := filepath.Glob("testdata/*.tar.gz")
	for _, sample := range samples {
		t.Run(filepath.Base(sample), func(t *testing.T) {
			t.Parallel()
			expect(t, sample, openScript, `job: {"web1":"kept"}
grains: ["web1"]
pillar: ["web1"]
queue: ["sweep"]
bank: "blue"
drift: file.managed /etc/motd
token: ["web1"]
mine: {"web1":"correct-horse"}
spool: {"web1":"spooled"}
queued job: battery-staple
kept return: "kept"
data: "blue"
schedule: "state.apply"
request: "motd"
archive: {}
`)
		})
	}
}

func TestALaterFormatIsRefusedAndLeftAlone(t *testing.T) {
	t.Parallel()
	expect(t, ownSample, laterScript, `store: refused
request: refused
kept return: refused
spool: refused
unchanged
`)
}

// expect runs a script on a machine that has a sample's files.
func expect(t *testing.T, sample, script, want string) {
	t.Helper()
	packed, err := os.ReadFile(sample)
	if err != nil {
		t.Fatal(err)
	}
	got, stderr := sandbox.Run(t, "tar -C / -xzf /root/sample\n"+script, map[string]string{"/root/sample": string(packed)})
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s\nstderr:\n%s", got, want, stderr)
	}
}
