// Package sandbox runs shell scripts against the built binaries, as root on a
// throwaway copy of this machine: an overlay of /, with its own processes, the
// host name node1 and a loopback-only network. Scripts may call the functions
// in lib/*.sh.
package sandbox

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/brine-cm/brine/internal/shell"
)

//go:embed lib
var lib embed.FS

const scriptTimeout = 5 * time.Minute

var binDir string

// Main runs a package's tests, and removes the binaries afterwards. Call it from TestMain.
func Main(m *testing.M) {
	m.Run()
	if binDir != "" {
		_ = os.RemoveAll(binDir)
	}
}

// noticeSources looks at the product's files. go test's cache keeps track of
// that, and would otherwise repeat an old verdict after the product has changed.
func noticeSources() error {
	const root = "../.." // tests run in a folder of test/
	for _, name := range []string{"go.mod", "cmd", "internal"} {
		err := filepath.WalkDir(filepath.Join(root, name), func(path string, _ fs.DirEntry, err error) error {
			_, statErr := os.Stat(path)
			return errors.Join(err, statErr)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

var build = sync.OnceValue(func() (err error) {
	if err := noticeSources(); err != nil {
		return err
	}
	if binDir, err = os.MkdirTemp("", "brine-bin-"); err != nil {
		return err
	}
	// Without the profile, the agent shares its compiled packages with the tests.
	compile := exec.CommandContext(context.Background(), "go", "build", "-trimpath", "-pgo=off", "-ldflags=-s -w",
		"-o", binDir+"/", "github.com/brine-cm/brine/cmd/...")
	compile.Env = append(os.Environ(), "CGO_ENABLED=0")
	if detectsRaces() {
		compile.Env = append(compile.Env, "CGO_ENABLED=1", "GOFLAGS=-race")
	}
	for _, command := range []*exec.Cmd{compile, exec.CommandContext(context.Background(), filepath.Join(binDir, "brine"), "links", binDir)} {
		if out, err := command.CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w\n%s", command, err, out)
		}
	}
	return os.Chmod(binDir, 0o755)
})

// detectsRaces reports whether the tests run under the race detector. Then the binaries do too.
func detectsRaces() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// reportRaces gathers what the detector finds in any process, daemons too, and shows it when a script ends.
const reportRaces = `mkdir -m 1777 /.races; export GORACE='log_path=/.races/found atexit_sleep_ms=0'
trap 'cat /.races/* >&2 2>/dev/null' EXIT
`

// Bin builds the binaries, once, and returns the folder that holds them and Salt's names.
func Bin(t *testing.T) string {
	t.Helper()
	if err := build(); err != nil {
		t.Fatal(err)
	}
	return binDir
}

// simulator is a program that tests may need, and that is built here and not installed.
const simulator = "vsphere-sim"

var buildSimulator = sync.OnceValue(func() error {
	compile := exec.CommandContext(context.Background(), "go", "build", "-trimpath", "-ldflags=-s -w", "-o", binDir+"/", "github.com/brine-cm/brine/test/sandbox/"+simulator)
	compile.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := compile.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", compile, err, out)
	}
	return nil
})

// Skip skips the test, except in CI, where nothing may be missing.
func Skip(t *testing.T, reason string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatal(reason)
	}
	t.Skip(reason)
}

// Need skips the test unless the programs are installed.
func Need(t *testing.T, programs ...string) {
	t.Helper()
	for _, program := range programs {
		if program == simulator {
			Bin(t)
			check(t, buildSimulator())
			continue
		}
		_, err := exec.LookPath(program)
		if _, sbinErr := os.Stat("/usr/sbin/" + program); err != nil && sbinErr != nil {
			Skip(t, "needs "+program)
		}
	}
}

var mayUnshare = sync.OnceValue(func() error {
	if runtime.GOOS != "linux" || os.Geteuid() != 0 {
		return errors.New("the sandbox needs root on Linux")
	}
	if out, err := exec.CommandContext(context.Background(), "unshare", "--mount", "--net", "true").CombinedOutput(); err != nil {
		return fmt.Errorf("the sandbox needs namespaces: %w: %s", err, out)
	}
	return nil
})

// Run runs a bash script in a new sandbox that holds the given files, by absolute path.
func Run(t *testing.T, script string, files map[string]string) (stdout, stderr string) {
	t.Helper()
	if err := mayUnshare(); err != nil {
		Skip(t, err.Error())
	}
	Need(t, "bash", "ip", "jq")
	work, bin := t.TempDir(), Bin(t)
	stage := filepath.Join(work, "stage")
	if detectsRaces() {
		script = reportRaces + script
	}
	check(t, os.CopyFS(filepath.Join(stage, ".case"), lib))
	write(t, stage, "/.case/script", fmt.Sprintf("export PATH=%s:$PATH\n. /.case/lib/helpers.sh\n%s\n", shell.Quote(bin), script))
	for path, text := range files {
		write(t, stage, path, text)
	}
	launcher := filepath.Join(stage, ".case/lib/sandbox")

	ctx, cancel := context.WithTimeout(t.Context(), scriptTimeout)
	defer cancel()
	command := exec.CommandContext(ctx, "bash", launcher, work, bin, "bash", "/.case/script")
	// Files, not pipes: a daemon that the script leaves running must not hold the test open.
	outPath := filepath.Join(work, "out")
	errPath := filepath.Join(work, "err")
	command.Stdout = create(t, outPath)
	command.Stderr = create(t, errPath)
	if err := command.Run(); ctx.Err() != nil {
		t.Errorf("the script did not end in %s: %v", scriptTimeout, err)
	}
	stdout, stderr = read(t, outPath), read(t, errPath)
	if _, race, found := strings.Cut(stderr, "WARNING: DATA RACE"); found {
		t.Error("a data race:" + race)
	}
	return stdout, stderr
}

func write(t *testing.T, root, path, text string) {
	t.Helper()
	path = filepath.Join(root, path)
	check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	check(t, os.WriteFile(path, []byte(text), 0o644))
}

func create(t *testing.T, path string) *os.File {
	t.Helper()
	file, err := os.Create(path)
	check(t, err)
	t.Cleanup(func() { check(t, file.Close()) })
	return file
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	check(t, err)
	return string(text)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
