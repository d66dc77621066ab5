.setups:
  offered: &offered |
    deb_build demo-app 1.0; deb_build demo-app 2.0; apt_local
  installed: &installed |
    deb_build demo-app 1.0; deb_build demo-app 2.0; apt_local; dpkg -i /srv/apt/demo-app_1.0.deb
  dnf: &dnf |
    rpm_build demo-one 1.0; rpm_build demo-two 1.0; dnf_local
  sysv: &sysv |
    rm -f /usr/bin/systemctl; sysv_service web; update-rc.d web defaults-disabled
  sysv-running: &sysv-running |
    rm -f /usr/bin/systemctl; sysv_service web; update-rc.d web defaults; touch /run/web.up
  dnf-files: &dnf-files [/var/lib/dnf, /var/lib/rpm, /var/log/dnf, /var/log/hawkey, /var/tmp, /run/dnf]

pkg.installed:
  - {args: {name: demo-app}, setup: *offered, watch: true}
  - {args: {name: demo-app}, setup: *offered, fails: apt-get install, check: grep -q 2.0 /usr/share/demo-app/version}
  - {args: {name: demo-app, version: '<2', hold: true}, setup: *offered, check: deb_status demo-app | grep 'hold installed 1.0'}
  - {args: {name: demo-app, hold: true}, setup: *installed, fails: dpkg --set-selections}
  - args: {name: demo-app, pkg_verify: true}
    setup: |
      deb_build demo-app 1.0; apt_local; dpkg -i /srv/apt/demo-app_1.0.deb; echo spoiled >/usr/share/demo-app/version
    check: grep -q 1.0 /usr/share/demo-app/version
pkg.latest:
  - {args: {name: demo-app}, setup: *installed, fails: apt-get install}
pkg.uptodate:
  - {setup: *installed, fails: apt-get -y}
pkg.removed:
  - {args: {name: demo-app}, setup: *installed, fails: apt-get remove, check: test -e /etc/demo-app.conf}
pkg.purged:
  - args: {name: demo-app}
    setup: *installed
    fails: apt-get remove
    predicts: a purge on apt reports under "installed" and "removed"
    check: test ! -e /etc/demo-app.conf
pkg.held:
  - {args: {name: demo-app}, setup: *installed, fails: dpkg --set-selections}
pkg.unheld:
  - args: {name: demo-app}
    setup: deb_build demo-app 1.0; apt_local; dpkg -i /srv/apt/demo-app_1.0.deb; apt-mark hold demo-app
    fails: dpkg --set-selections
pkg.downloaded:
  - args: {name: demo-app}
    setup: |
      deb_build demo-app 1.0; apt_local; http_up /srv/apt; rm -f /var/cache/apt/archives/*.deb
      echo 'deb [trusted=yes] http://127.0.0.1:8080 ./' >/etc/apt/sources.list
    fails: apt-get install
    check: test ! -e /usr/share/demo-app
pkg.group_installed:
  - {args: {name: Samples}, needs: [dnf, rpmbuild, createrepo_c], setup: *dnf, ignore: *dnf-files, fails: dnf install}

pkgrepo.managed:
  - args: {name: 'deb [trusted=yes] file:/srv/apt ./', file: /etc/apt/sources.list.d/local.list}
    setup: deb_build demo-app 1.0; apt_isolate; apt_index
    check: apt-cache show demo-app
  - args: {name: 'deb [trusted=yes] file:/srv/apt ./', disabled: true}
    setup: deb_build demo-app 1.0; apt_local; echo '# a note' >>/etc/apt/sources.list
    check: diff /etc/apt/sources.list <(printf '# deb [trusted=yes] file:/srv/apt ./\n# a note\n')
  - args: {name: extra, humanname: Extra, baseurl: 'file:///srv/repo', gpgcheck: false, comments: [ours]}
    setup: pretend_family RedHat
    check: diff /etc/yum.repos.d/extra.repo <(printf '[extra]\nbaseurl=file:///srv/repo\ngpgcheck=0\nname=Extra\nenabled=1\n# ours\n\n')
  - args: {name: b, enabled: false}
    files: {/etc/zypp/repos.d/both.repo: "; header\n[a]\nname = A\n\n[b]\nname = B\nenabled = yes\n"}
    setup: pretend_family Suse
    check: diff /etc/zypp/repos.d/both.repo <(printf '; header\n[a]\nname = A\n\n[b]\nname = B\nenabled=0\n')
pkgrepo.absent:
  - {args: {name: 'deb file:/srv/apt ./'}, setup: *offered, check: test ! -s /etc/apt/sources.list}
  - args: {name: a}
    files: {/etc/yum.repos.d/both.repo: "[a]\nname=A\n\n[b]\nname=B\n"}
    setup: pretend_family RedHat
    check: diff /etc/yum.repos.d/both.repo <(printf '[b]\nname=B\n')

service.running:
  - {args: {name: web, enable: true}, setup: *sysv, fails: service start, check: test -e /run/web.up}
  - {args: {name: web}, setup: *sysv-running, watch: true, kind: repeats, fails: service restart}
service.dead:
  - {args: {name: web, enable: false}, setup: *sysv-running, fails: service stop, check: test ! -e /run/web.up}
service.enabled:
  - {args: {name: web}, setup: *sysv, fails: update-rc.d}
service.disabled:
  - {args: {name: web}, setup: *sysv-running, fails: update-rc.d}
service.masked:
  - {args: {name: web}, needs: [systemctl], fails: systemctl mask, check: test -L /etc/systemd/system/web.service}
service.unmasked:
  - {args: {name: web}, needs: [systemctl], setup: systemctl mask web, fails: systemctl unmask}
pkg.patch_installed:
  - &advisory
    args: {name: FIX-1}
    needs: [dnf, rpmbuild, createrepo_c]
    setup: |
      rpm_build demo-one 1.0; rpm_build demo-one 2.0; dnf_local; rpm_advisory FIX-1 demo-one 2.0
      rpm -i /srv/repo/noarch/demo-one-1.0-1.noarch.rpm
    ignore: *dnf-files
    check: grep -q 2.0 /usr/share/demo-one/version
pkg.patch_downloaded:
  - <<: *advisory
    setup: |
      rpm_build demo-one 1.0; rpm_build demo-one 2.0; dnf_local; rpm_advisory FIX-1 demo-one 2.0
      rpm -i /srv/repo/noarch/demo-one-1.0-1.noarch.rpm
      http_up /srv/repo; sed -i 's|file:///srv/repo|http://127.0.0.1:8080|' /etc/yum.repos.d/local.repo
    kind: repeats
    check: grep -q 1.0 /usr/share/demo-one/version
service.mod_beacon:
  - &beacon
    args: {name: web, sfun: running, beacon: true}
    files: {/etc/salt/minion: "{master_type: disable, file_client: local}"}
    setup: lone_minion_up
    ignore: [/run/salt, /etc/salt/pki]
pkg.mod_beacon:
  - {<<: *beacon, args: {name: shells, pkgs: [bash, dash: '1.0'], sfun: installed, beacon: true}}
file.mod_beacon:
  - {<<: *beacon, args: {name: /srv, sfun: directory, beacon: true}}
