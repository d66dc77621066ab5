// Package dist installs Brine in each of the ways that docs/install.md gives, in the sandbox.
package dist

import (
	_ "embed"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/brine-cm/brine/internal/shell"
	"github.com/brine-cm/brine/test/sandbox"
)

const (
	root     = "../.."
	platform = runtime.GOOS + "/" + runtime.GOARCH
)

//go:embed helpers.sh
var helpers string

func TestMain(m *testing.M) { sandbox.Main(m) }

func output(t *testing.T, program string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	command := exec.CommandContext(t.Context(), program, args...)
	command.Stderr = &stderr
	out, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, &stderr)
	}
	return string(out)
}

// pack returns the packages of one release, as files in /srv/RELEASE. The binaries for
// this platform are real if asked for, and all others are stand-ins that print where they are from.
func pack(t *testing.T, release string, areReal bool, platforms ...string) map[string]string {
	t.Helper()
	builds, out := t.TempDir(), t.TempDir()
	for _, target := range platforms {
		dir := filepath.Join(builds, target)
		output(t, "mkdir", "-p", dir)
		for _, name := range []string{"brine", "brine-agent"} {
			if areReal && target == platform {
				output(t, "ln", "-s", filepath.Join(sandbox.Bin(t), name), dir)
			} else if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\necho stand-in for "+target+"\n"), 0o755); err != nil {
				t.Fatal(err)
			}
		}
	}
	output(t, "env", append([]string{"RELEASE=" + release, root + "/packaging/pack", sandbox.Bin(t) + "/brine", builds, out}, platforms...)...)
	files := map[string]string{}
	for name := range strings.FieldsSeq(output(t, "ls", out)) {
		files["/srv/"+release+"/"+name] = output(t, "cat", filepath.Join(out, name))
	}
	return files
}

// play runs a script with none of the built binaries on its PATH.
func play(t *testing.T, script string, files map[string]string, want string) {
	t.Helper()
	files = maps.Clone(files)
	files["/srv/manual"] = output(t, "cat", root+"/README.md", root+"/docs/install.md")
	got, stderr := sandbox.Run(t, "PATH=${PATH#*:}\n"+helpers+script, files)
	if diff := cmp.Diff(strings.TrimPrefix(want, "\n"), got); diff != "" {
		t.Errorf("(-want +got):\n%s\nstderr:\n%s", diff, stderr)
	}
}

// lifeCycle goes from Salt to release 1 and to release 2, and then removes Brine.
const lifeCycle = `
salt_install; before=$(kept)
brine_install /srv/1; echo "== over Salt"; salt-call; salt-master; services; [ "$(kept)" = "$before" ] || kept
brine_install /srv/2; echo "== upgraded"; services; [ "$(kept)" = "$before" ] || kept
salt-call --local --out=json config.get greeting | jq -r .local
readme_job /usr/share/brine
systemd-analyze verify /usr/lib/systemd/system/salt-{minion,master,api}.service 2>&1 | grep salt-
grep KillMode /usr/lib/systemd/system/salt-minion.service; grep -h ^/var/log/salt /etc/logrotate.d/brine{-agent,}
brine_remove; echo "== removed"; services; [ "$(kept)" = "$before" ] || kept
ls -d /usr/bin/{brine,salt-call,salt-key}* /usr/{lib,share}/brine /var/lib/brine /etc/logrotate.d/brine* 2>/dev/null
brine_install /srv/1; echo "== anew"; services
`

const afterLifeCycle = `
== over Salt
stand-in for ` + platform + `
stand-in for ` + platform + `
enabled: salt-minion.service
started: salt-minion.service
== upgraded
enabled: salt-minion.service
started: salt-minion.service
hello
Succeeded: 4 (changed=4)
Succeeded: 4
KillMode=process
/var/log/salt/minion {
/var/log/salt/master {
/var/log/salt/api {
== removed
enabled:
started:
== anew
enabled:
started:
`

const tarFile = `
cd /srv/2; $(documented sha256sum) >&2 && echo sums hold
$(documented tar)
readme_job /usr/local/share/brine
grep ExecStart /usr/local/lib/systemd/system/salt-minion.service
zcat /usr/local/share/man/man1/*.1.gz | groff -man -ww -z 2>&1
zcat /usr/local/share/man/man1/salt-key.1.gz | groff -man -Tascii -P-cbu | grep -c -- '--accept-all'
zsh -fc 'fpath=(/usr/local/share/zsh/site-functions); autoload _brine; _describe() { print -rl -- ${(P)2}; }
  service=salt-key PREFIX=-; _brine' | grep -c -- '^--accept-all:'
mkdir /tmp/bsd; tar -C /tmp/bsd --strip-components=1 -xzf brine-*-freebsd-arm64.tar.gz
for script in /tmp/bsd/etc/rc.d/*; do sh -n $script && grep ^command= $script; done

# salt-ssh sends the packaged agent to a target that says it is FreeBSD.
printf '#!/bin/sh\necho FreeBSD arm64\n' >/usr/local/bin/uname; chmod +x /usr/local/bin/uname
sshd_up; salt-ssh box test.ping >&2; grep -rhs stand-in /var/tmp/.brine-0
`

const afterTarFile = `
sums hold
Succeeded: 4 (changed=4)
Succeeded: 4
ExecStart=/usr/local/bin/salt-minion
1
1
command=/usr/local/bin/salt-api
command=/usr/local/bin/salt-master
command=/usr/local/bin/salt-minion
echo stand-in for freebsd/arm64
`

func TestPackages(t *testing.T) {
	sandbox.Need(t, "nfpm", "apt-get", "rpmbuild", "systemd-analyze", "groff", "zsh", "sshd")
	files := pack(t, "2", true, platform, "freebsd/arm64")
	maps.Copy(files, pack(t, "1", false, platform))
	for name, c := range map[string]struct{ script, want string }{
		"deb": {"use_deb" + lifeCycle, afterLifeCycle},
		"rpm": {"use_rpm" + lifeCycle, afterLifeCycle},
		"tar": {tarFile, afterTarFile},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			play(t, c.script, files, c.want)
		})
	}
}

// The libraries come from the module cache. Brine's own packages must compile again, and do so without optimising.
func TestGoInstallFromGit(t *testing.T) {
	t.Parallel()
	sandbox.Need(t, "git")
	source := output(t, "tar", "-C", root, "-c", "go.mod", "go.sum", "cmd", "internal", "examples")
	places := strings.Fields(output(t, "go", "env", "GOROOT", "GOCACHE", "GOMODCACHE"))
	play(t, "set -- "+shell.Join(places...)+`
mkdir /srv/brine; cd /srv/brine; tar -xf /srv/source.tar
{ git init && git add . && git -c user.name=test -c user.email=test@localhost commit -qm Brine && git tag v0.0.1; } >&2
git config --global url.file:///srv/brine.insteadOf https://github.com/brine-cm/brine
cd /; GOBIN=/usr/local/bin GOCACHE=$2 GOMODCACHE=$3 GOPROXY=file://$3/cache/download GONOPROXY=github.com/brine-cm GOSUMDB=off CGO_ENABLED=0 \
  "$1/bin/go" install -trimpath -gcflags='github.com/brine-cm/...=-N -l -dwarf=false' -ldflags='-s -w' github.com/brine-cm/brine/cmd/brine@v0.0.1
readme_job /srv/brine
$(documented brine links); salt-call --local --out=txt test.ping
`, map[string]string{"/srv/source.tar": source}, "Succeeded: 4 (changed=4)\nSucceeded: 4\nlocal: True\n")
}
