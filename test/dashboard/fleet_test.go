package dashboard

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/brine-cm/brine/internal/store"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
	"github.com/brine-cm/brine/test/sandbox"
)

const markup = `<img src=x onerror="window.ran=1"><script>window.ran=1</script>`

var minions = []string{"db1", "web1", "web2"}

const masterSettings = `root_dir: %[1]s
interface: 127.0.0.1
ret_port: %[2]d
file_roots: {base: [%[1]s/states]}
pillar_roots: {base: []}
rest_cherrypy: {host: 127.0.0.1, port: %[3]d, disable_ssl: True}
netapi_enable_clients: [local_async, wheel]
sharedsecret: correct-horse
external_auth: {sharedsecret: {ops: ['.*', '@jobs', '@wheel']}}
`

const minionSettings = `id: %[1]s
root_dir: %[2]s/%[1]s
master: 127.0.0.1
master_port: %[3]d
acceptance_wait_time: 1
enable_fqdns_grains: False
grains: {role: app, banner: '%[4]s'}
`

const states = `nginx-config:
  file.managed:
    - name: {{ opts.root_dir }}/nginx.conf
    - contents: ['user www-data;', 'workers 8;']
    - onlyif: while [ -s {{ opts.root_dir }}/hold-config ]; do sleep 0.05; done
migrate:
  cmd.run:
    - name: ./migrate
    - cwd: {{ opts.root_dir }}
    - onchanges: [{file: nginx-config}]
app:
  test.succeed_without_changes:
    - require: [{cmd: migrate}]
`

// fleet is daemons on loopback that write only to a folder of their own.
type fleet struct {
	t        *testing.T
	dir, url string
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func freePort(t *testing.T) int {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	must(t, listener.Close())
	return listener.Addr().(*net.TCPAddr).Port
}

func startFleet(t *testing.T, ids ...string) fleet {
	t.Helper()
	dir, err := os.MkdirTemp("", "fleet") // short enough for a socket's path
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(dir)) })
	masterPort, apiPort := freePort(t), freePort(t)
	f := fleet{t, dir, fmt.Sprint("http://127.0.0.1:", apiPort)}
	f.write("master", fmt.Sprintf(masterSettings, dir, masterPort, apiPort))
	f.write("states/top.sls", "base: {'*': [app]}")
	f.write("states/app.sls", states)
	f.start("salt-master", dir)
	f.awaitPort(masterPort)
	f.start("salt-api", dir)
	for _, id := range ids {
		f.write(id+"/minion", fmt.Sprintf(minionSettings, id, dir, masterPort, markup))
		f.write(id+"/nginx.conf", "user www-data;\nworkers 2;\n")
		f.write(id+"/migrate", "#!/bin/sh\nwhile [ -s hold-migrate ]; do sleep 0.05; done\n[ "+id+" != web2 ] || { echo 'disk is full' >&2; exit 1; }\n")
		f.start("salt-minion", filepath.Join(dir, id))
	}
	f.awaitPort(apiPort)
	return f
}

func (f fleet) write(name, text string) {
	path := filepath.Join(f.dir, name)
	must(f.t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(f.t, os.WriteFile(path, []byte(text), 0o755))
}

// release lets the states go on that wait for these files to be empty.
func (f fleet) release(names ...string) {
	for _, name := range names {
		f.write(name, "")
	}
}

func (f fleet) read(name string) string {
	text, err := os.ReadFile(filepath.Join(f.dir, name))
	must(f.t, err)
	return string(text)
}

func (f fleet) command(program, dir string, args ...string) *exec.Cmd {
	return exec.CommandContext(f.t.Context(), filepath.Join(sandbox.Bin(f.t), program), append([]string{"-c", dir}, args...)...)
}

func (f fleet) start(program, dir string) {
	daemon := f.command(program, dir)
	daemon.Stderr, daemon.WaitDelay = f.t.Output(), 10*time.Second
	daemon.Cancel = func() error { return daemon.Process.Signal(syscall.SIGTERM) }
	must(f.t, daemon.Start())
	f.t.Cleanup(func() { _ = daemon.Wait() })
}

func (f fleet) run(program string, args ...string) {
	if out, err := f.command(program, f.dir, args...).CombinedOutput(); err != nil {
		f.t.Fatalf("%s: %v\n%s", program, err, out)
	}
}

func (f fleet) await(what string, try func() error) {
	for deadline := time.Now().Add(time.Minute); try() != nil; time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			f.t.Fatal("gave up waiting for " + what)
		}
	}
}

func (f fleet) awaitPort(port int) {
	f.await("a daemon", func() error {
		conn, err := net.Dial("tcp", fmt.Sprint("127.0.0.1:", port))
		if err == nil {
			err = conn.Close()
		}
		return err
	})
}

func (f fleet) awaitMinions() {
	f.await("the minions", func() error { return f.command("salt", f.dir, "*", "test.ping").Run() })
}

// fingerprint is what the minion itself says.
func (f fleet) fingerprint(id string) string {
	f.await("a key", func() error {
		_, err := os.Stat(filepath.Join(f.dir, "etc/salt/pki/master/minions_pre", id))
		return err
	})
	out, err := f.command("salt-call", filepath.Join(f.dir, id), "--local", "--out=newline_values_only", "key.finger").Output()
	must(f.t, err)
	return strings.TrimSpace(string(out))
}

// recordJob puts into the master's store a highstate of many minions, of which one in a hundred failed.
func (f fleet) recordJob(size int) wire.JobID {
	kept, err := store.Open(f.t.Context(), filepath.Join(f.dir, "var/cache/salt/master/store/master.db"))
	must(f.t, err)
	defer kept.Close()
	job := wire.NewJob(wire.Call{Function: "state.apply"})
	targets := make([]store.Target, size)
	job.Target, job.User = wire.Pack(value.Str("*")), "ops"
	for i := range targets {
		targets[i] = store.Target{Minion: wire.MinionID(fmt.Sprintf("web%05d", i)), Stage: store.Claimed}
	}
	must(f.t, kept.AddJob(job, targets))
	var delivering sync.WaitGroup
	for i, target := range targets {
		state := value.DictOf("result", true, "comment", "Updated", "changes", value.DictOf("diff", "-old\n+new\n"), "duration", i)
		retcode := 0
		if i%100 == 0 {
			state = value.DictOf("result", false, "comment", "disk is full on "+string(target.Minion))
			retcode = 1
		}
		delivering.Go(func() {
			if _, err := kept.Deliver(job, target.Minion, wire.NewReturn(value.DictOf("file_|-motd_|-/etc/motd_|-managed", state), retcode, "")); err != nil {
				f.t.Error(err)
			}
		})
	}
	delivering.Wait()
	return job.ID
}
