.hg: &hg
  needs: [hg]
  ignore: ['/srv/[a-z]*/\.hg/w*cache']
  setup: |
    commit() { echo "$1" >/srv/origin/file; hg -R /srv/origin commit -A -u ann -m "$1"; }
    hg init /srv/origin; commit one; hg clone /srv/origin /srv/behind; commit two
hg.latest:
  - {<<: *hg, args: {name: /srv/origin, target: /srv/new, rev: 0}, fails: hg clone, check: grep one /srv/new/file}
  - {<<: *hg, args: {name: /srv/origin, target: /srv/behind}, fails: hg pull, check: grep two /srv/behind/file}

.samba: &samba
  needs: [pdbedit]
  ignore: [/var/lib/samba, /run/samba]
  observe: pdbedit -Lvw
  setup: useradd ann; useradd bob; printf 'old\nold\n' | pdbedit -a -t -u bob
pdbedit.managed:
  - {<<: *samba, args: {name: ann, password: sécret, fullname: Ann Lee, account_control: '[X]'}, fails: pdbedit --create}
  - {<<: *samba, args: {name: bob, password: 8846f7eaee8fb117ad06bdd830b7586c, password_hashed: true}, fails: pdbedit --modify}
pdbedit.present:
  - {<<: *samba, args: {name: bob, password: new, drive: 'H:'}}
pdbedit.absent:
  - {<<: *samba, args: {name: bob}, fails: pdbedit --delete}

augeas.change:
  - files: {/srv/hosts: "# Kept.\n10.0.0.1 db\n10.0.0.2 old\n"}
    args:
      name: hosts
      context: /files/srv/hosts
      lens: Hosts.lns
      changes: ["set \"*[canonical = 'db']/ipaddr\" 10.0.0.9", "rm \"*[canonical = 'old']\"", "set 1/#comment 'say \"hi\" \\ there'"]
    needs: [augtool]
    fails: augtool
    setup: augtool --noautoload quit # It makes a file for its history.
    ignore: [/root/.augeas]
    check: >
      grep Kept /srv/hosts; grep -F '10.0.0.9 db # say "hi" \ there' /srv/hosts; [ "$(wc -l </srv/hosts)" = 2 ]

acme.cert:
  - files:
      /usr/local/sbin/certbot: |
        #!/bin/sh
        mkdir -p /etc/letsencrypt/live/example.test && cd /etc/letsencrypt/live/example.test
        openssl req -x509 -newkey ed25519 -nodes -days 90 -subj /CN=example.test -keyout privkey.pem -out cert.pem
    args: {name: example.test, aliases: [www.example.test], renew: 14, group: adm}
    needs: [openssl]
    fails: certbot
    predicts: A first certificate has no old one.
    check: '[ "$(stat -c "%a %G" /etc/letsencrypt/live/example.test/privkey.pem)" = "640 adm" ]'

.rvm: &rvm
  /usr/local/rvm/rubies: "=> ruby-3.1.0 [ x86_64 ]\n"
  /usr/local/rvm/gemsets: "gemsets for ruby-3.1.0 (found in /usr/local/rvm/gems)\n=> (default)\n"
  /usr/local/rvm/bin/rvm: |
    #!/bin/bash
    cd /usr/local/rvm
    case $* in
      list) cat rubies ;;
      install*) echo "   ruby-$2 [ x86_64 ]" >>rubies ;;
      alias*) sed -i "s/^   ruby-$4 / * ruby-$4 /" rubies ;;
      *'gemset list') cat gemsets ;;
      *'gemset create'*) echo "   ${!#}" >>gemsets ;;
    esac
rvm.installed:
  - {files: *rvm, args: {name: 3.3.0, default: true}}
rvm.gemset_present:
  - {files: *rvm, args: {name: 3.1.0@shop}}

.mac: &mac
  /srv/receipts: ""
  /srv/image/Tool.pkg: ""
  /srv/image/Tool.app/run: ""
  /usr/local/sbin/pkgutil: "#!/bin/sh\ncat /srv/receipts\n"
  /usr/local/sbin/installer: "#!/bin/sh\necho test.tool >>/srv/receipts\n"
  /usr/local/sbin/hdiutil: "#!/bin/sh\n[ $1 = detach ] || cp -r /srv/image/. \"$5\"\n"
  /usr/local/sbin/xar: |
    #!/bin/sh
    [ $1 = -t ] && echo PackageInfo || echo '<pkg-info identifier="test.tool"/>' >PackageInfo
macpackage.installed:
  - {files: *mac, args: {name: /srv/tool.dmg, dmg: true}, fails: installer}
  - {files: *mac, args: {name: /srv/tool.dmg, dmg: true, app: true, target: /opt}, needs: [rsync], fails: rsync, check: test -f /opt/Tool.app/run}

.jenkins: &jenkins
  needs: [python3]
  setup: |
    /srv/jenkins.py </dev/null >/dev/null 2>&1 &
    for _ in {1..120}; do curl -s 127.0.0.1:8080 && break; sleep 0.25; done
  files:
    /etc/salt/minion.d/jenkins.conf: "jenkins.url: http://127.0.0.1:8080\n"
    /srv/jobs/old: "<project/>"
    /srv/salt/job.xml: "<?xml version='1.1'?>\n<project>\n  <disabled>true</disabled>\n</project>\n"
    /srv/jenkins.py: |
      #!/usr/bin/env python3
      """A mock of Jenkins, which keeps each job in a file and wants a crumb with its session."""
      import http.server, pathlib

      class Handler(http.server.BaseHTTPRequestHandler):
          def answer(self, status, text=b""):
              self.send_response_only(status)
              self.send_header("Set-Cookie", "session=1")
              self.end_headers()
              self.wfile.write(text)

          def job(self):
              return pathlib.Path("/srv/jobs", self.path.partition("name=")[2] or (self.path + "//").split("/")[2])

          def do_GET(self):
              if "crumb" in self.path:
                  self.answer(200, b'{"crumb": "1", "crumbRequestField": "Jenkins-Crumb"}')
              elif not self.job().is_file():
                  self.answer(404)
              else:
                  self.answer(200, b"{}" if "json" in self.path else self.job().read_bytes())

          def do_POST(self):
              if (self.headers["Jenkins-Crumb"], self.headers["Cookie"]) != ("1", "session=1"):
                  return self.answer(403)
              self.job().write_bytes(self.rfile.read(int(self.headers["Content-Length"])))
              if "doDelete" in self.path:
                  self.job().unlink()
              self.answer(200)

      http.server.HTTPServer(("127.0.0.1", 8080), Handler).serve_forever()
jenkins.present:
  - {<<: *jenkins, args: {name: new, config: 'salt://job.xml'}}
  - {<<: *jenkins, args: {name: old, config: 'salt://job.xml'}, check: grep disabled /srv/jobs/old}
jenkins.absent:
  - {<<: *jenkins, args: {name: old}}
