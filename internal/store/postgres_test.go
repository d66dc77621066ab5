package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/brine-cm/brine/test/sandbox"
)

// startPostgres runs a server in a folder of its own, on a Unix socket there. Each database that it gives is an empty schema.
func startPostgres(t *testing.T) func(*testing.T) string {
	programs, _ := filepath.Glob("/usr/lib/postgresql/*/bin/pg_ctl")
	if len(programs) == 0 {
		sandbox.Skip(t, "needs Debian's postgresql")
	}
	dir, err := os.MkdirTemp("", "postgres") // that of the test is closed to other accounts
	must(t, err)
	var account *syscall.Credential
	if os.Geteuid() == 0 { // which the server refuses
		const nobody = 65534
		account = &syscall.Credential{Uid: nobody, Gid: nobody}
		must(t, os.Chown(dir, nobody, nobody))
	}
	control := func(args ...string) error {
		command := exec.CommandContext(context.Background(), programs[0], append(args, "-D", dir+"/data")...)
		command.Dir, command.SysProcAttr = dir, &syscall.SysProcAttr{Credential: account}
		if out, err := command.CombinedOutput(); err != nil {
			return fmt.Errorf("%w: %s", err, out)
		}
		return nil
	}
	t.Cleanup(func() { must(t, errors.Join(control("stop", "-m", "immediate"), os.RemoveAll(dir))) })
	// With a collation that, like most, does not sort by bytes.
	must(t, control("init", "-o", "--no-sync -U brine -A trust -E UTF8 --locale=C --locale-provider=icu --icu-locale=en"))
	must(t, control("start", "-l", dir+"/log", "-o", "-F -h '' -k "+dir))
	address, count := "postgres://brine@/postgres?host="+dir, 0
	admin := open(t, address)
	return func(t *testing.T) string {
		count++
		must(t, admin.exec(fmt.Sprint("CREATE SCHEMA test", count)))
		return fmt.Sprint(address, "&search_path=test", count)
	}
}
