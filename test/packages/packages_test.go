// Package packages holds the real package managers to one suite, against small local repositories.
package packages

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/brine-cm/brine/test/sandbox"
)

func TestMain(m *testing.M) { sandbox.Main(m) }

// Each setup offers demo-app 1.0-1 and 2.0-1, and demo-one and demo-two 1.0-1.
// It sets old to the file of the first, and keeps_old if the index lists it.
var managers = map[string]struct {
	needs []string
	setup string
}{
	"apt": {[]string{"apt-get"}, `build() { deb_build $1 $2-1 "Provides: virtual-$1"; }; all; apt_local
		old=/srv/apt/demo-app_1.0-1.deb keeps_old=1 holds=1`},
	"dnf": {[]string{"dnf", "rpmbuild", "createrepo_c"}, `build() { rpm_build "$@"; }; all; dnf_local
		old=/srv/repo/noarch/demo-app-1.0-1.noarch.rpm keeps_old=1`},
	"zypper": {[]string{"zypper", "rpmbuild", "createrepo_c"}, `build() { rpm_build "$@"; }; all; zypper_local
		old=/srv/repo/noarch/demo-app-1.0-1.noarch.rpm keeps_old=1 holds=1`},
	"pacman": {[]string{"pacman", "repo-add", "bsdtar"}, `build() { pacman_build "$@"; }; all; pacman_local
		old=/srv/repo/demo-app-1.0-1-any.pkg.tar.gz`},
}

const prelude = `
all() { build demo-app 1.0; build demo-app 2.0; build demo-one 1.0; build demo-two 1.0; }
state() { salt-call --local --out=json state.single "$@" | tee /tmp/last | jq -cS '.local[] | [.result, .changes]'; }
`

const suite = `
state pkg.installed x sources="[{demo-app: $old}]" skip_verify=True
state pkg.installed x sources="[{demo-app: $old}]"
call pkg.latest_version demo-app
call pkg.list_upgrades
call pkg.owner /usr/share/demo-app/version
call pkg.file_list demo-app | jq -c '.files | map(select(endswith("version")))'
state pkg.latest demo-app test=True
state pkg.latest demo-app
state pkg.latest demo-app
state pkg.installed demo-app version='">=1.5"'
state pkg.installed x pkgs='[demo-one, virtual-demo-two]'
state pkg.installed virtual-demo-two
state pkg.installed demo-nosuch; says demo-nosuch </tmp/last
state pkg.installed demo-one reinstall=True
state pkg.removed demo-two
state pkg.removed demo-two
if [ -n "$keeps_old" ]; then
  state pkg.installed demo-app version='"1.*"' | grep -vxF '[true,{"demo-app":{"new":"1.0-1","old":"2.0-1"}}]'
  state pkg.uptodate x | grep -vxF '[true,{"demo-app":{"new":"2.0-1","old":"1.0-1"}}]'
fi
if [ -n "$holds" ]; then
  call pkg.hold demo-one >/dev/null; call pkg.list_holds | grep -vxF '["demo-one"]'
  call pkg.unhold demo-one >/dev/null; call pkg.list_holds | grep -vxF '[]'
fi
cat /usr/share/demo-*/version
`

const want = `[true,{"demo-app":{"new":"1.0-1","old":""}}]
[true,{}]
"2.0-1"
{"demo-app":"2.0-1"}
"demo-app"
["/usr/share/demo-app/version"]
[null,{"demo-app":{"new":"2.0-1","old":"1.0-1"}}]
[true,{"demo-app":{"new":"2.0-1","old":"1.0-1"}}]
[true,{}]
[true,{}]
[true,{"demo-one":{"new":"1.0-1","old":""},"demo-two":{"new":"1.0-1","old":""}}]
[true,{}]
[false,{}]
says: demo-nosuch
[true,{"demo-one":{"new":"1.0-1","old":"1.0-1"}}]
[true,{"demo-two":{"new":"","old":"1.0-1"}}]
[true,{}]
2.0
1.0
`

func TestManagers(t *testing.T) {
	for name, manager := range managers {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sandbox.Need(t, manager.needs...)
			stdout, stderr := sandbox.Run(t, prelude+manager.setup+suite, nil)
			stdout = strings.ReplaceAll(stdout, "0-1\n", "0\n") // a deb's file holds the release too
			if diff := cmp.Diff(strings.Split(want, "\n"), strings.Split(stdout, "\n")); diff != "" {
				t.Errorf("(-want +got):\n%s\nstderr:\n%s", diff, stderr)
			}
		})
	}
}

// zypper alone takes a root. A repository that a run adds must be fetched, although the run has refreshed before.
func TestZypperPatchesRootsAndNewRepositories(t *testing.T) {
	t.Parallel()
	sandbox.Need(t, managers["zypper"].needs...)
	stdout, stderr := sandbox.Run(t, prelude+managers["zypper"].setup+`
rpm_advisory FIX-1 demo-app 2.0; rpm -i $old
state pkg.patch_installed FIX-1; state pkg.patch_installed FIX-1
mkdir -p /srv/image/etc; cp -r /etc/zypp /srv/image/etc
state pkg.installed demo-one root=/srv/image; ls /srv/image/usr/share; call pkg.version demo-one
mv /srv/repo /srv/first; sed -i s,/srv/repo,/srv/first, /etc/zypp/repos.d/local.repo; build demo-new 1.0; createrepo_c --quiet /srv/repo
apply_brief later
`, map[string]string{"/srv/salt/later.sls": `
demo-two: pkg.installed
second: {pkgrepo.managed: [baseurl: 'file:///srv/repo', gpgcheck: 0]}
demo-new: pkg.installed
`})
	const want = `[true,{"demo-app":{"new":"2.0-1","old":"1.0-1"}}]
[true,{}]
[true,{"demo-one":{"new":"1.0-1","old":""}}]
demo-one
""
true pkg.installed demo-two: changes
true pkgrepo.managed second: changes
true pkg.installed demo-new: changes
`
	if diff := cmp.Diff(want, stdout); diff != "" {
		t.Errorf("(-want +got):\n%s\nstderr:\n%s", diff, stderr)
	}
}
