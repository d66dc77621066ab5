.settings: &settings
  /etc/app.conf: "#debug=1\nport=80\n"
.tree: &tree
  /srv/salt/tree/a.conf: "{{ grains.id }}\n"
  /srv/salt/tree/sub/b.conf: "b\n"
.new: &new a dry run says only that the file is new
.words: &words a dry run tells of the changes in its comment alone

file.managed:
  - {args: {name: /etc/app.conf, contents: port=443, mode: 600, user: daemon, backup: minion}, files: *settings}
  - args: {name: /opt/app/a.conf, source: 'salt://tree/a.conf', template: jinja, makedirs: true, check_cmd: cat}
    files: *tree
    fails: cat
    predicts: *new
  - {args: {name: /etc/app.conf, replace: false, group: adm}, files: *settings}
file.serialize:
  - {args: {name: /etc/app.json, dataset: {b: 2}, serializer: json, merge_if_exists: true}, files: {/etc/app.json: '{"a": 1}'}}
file.decode:
  - {args: {name: /etc/app.conf, encoded_data: aGkK}, files: *settings}
file.directory:
  - args: {name: /opt/app/data, makedirs: true, user: daemon}
  - args: {name: /srv/salt/tree, dir_mode: 700, file_mode: 600, recurse: [mode], clean: true, exclude_pat: '*b.conf'}
    files: *tree
    predicts: a real run repeats the changes under keys of their own
  - {args: {name: /etc/app.conf, force: true}, files: *settings}
file.recurse:
  - {args: {name: /opt/tree, source: 'salt://tree', template: jinja}, files: *tree, setup: mkdir /opt/tree}
file.symlink:
  - args: {name: /opt/app/current, target: /etc, makedirs: true}
  - args: {name: /etc/app.conf, target: /etc/hosts, backupname: app.old}
    files: *settings
    predicts: *words
    check: test -f /etc/app.old
file.hardlink:
  - {args: {name: /etc/twin.conf, target: /etc/app.conf}, files: *settings}
file.mknod:
  - {args: {name: /opt/pipe, ntype: p}, predicts: *words, check: test -p /opt/pipe}
file.absent:
  - {args: {name: /srv/salt/tree}, files: *tree}
file.exists:
  - {args: {name: /etc}, kind: inspects}
file.missing:
  - {args: {name: /etc/nothing}, kind: inspects}
file.touch:
  - args: {name: /opt/app/stamp, mtime: 1000, makedirs: true}
  - {args: {name: /etc/app.conf}, files: *settings, kind: repeats}
file.copy:
  - {args: {name: /opt/copy, source: /srv/salt/tree}, files: *tree, predicts: *words}
file.rename:
  - {args: {name: /opt/app.conf, source: /etc/app.conf}, files: *settings, predicts: *words}
file.replace:
  - {args: {name: /etc/app.conf, pattern: '80', repl: '443'}, files: *settings}
file.blockreplace:
  - {args: {name: /etc/app.conf, content: x, append_if_not_found: true}, files: *settings}
file.line:
  - {args: {name: /etc/app.conf, content: last, mode: insert, location: end}, files: *settings}
  - args: {name: /etc/new.conf, content: first, mode: insert, location: start, create: true}
file.keyvalue:
  - {args: {name: /etc/app.conf, key: debug, value: 2, uncomment: '#'}, files: *settings}
file.comment:
  - {args: {name: /etc/app.conf, regex: ^port}, files: *settings, predicts: a dry run names the file and gives no diff}
file.uncomment:
  - {args: {name: /etc/app.conf, regex: ^debug}, files: *settings, predicts: a dry run names the file and gives no diff}
file.append:
  - {args: {name: /etc/app.conf, text: [a, b]}, files: *settings}
file.prepend:
  - {args: {name: /etc/app.conf, text: port=80, header: true}, files: *settings}
file.patch:
  - args: {name: /etc/app.conf, source: 'salt://port.patch'}
    files:
      <<: *settings
      /srv/salt/port.patch: "--- a\n+++ b\n@@ -1,2 +1,2 @@\n #debug=1\n-port=80\n+port=443\n"
    needs: [patch]
    fails: patch
file.accumulated:
  - {args: {name: hosts, filename: /etc/app.conf, text: a}, kind: fails}
file.tidied:
  - {args: {name: /srv/salt/tree, matches: [b]}, files: *tree}
file.pruned:
  - {args: {name: /opt/a, recurse: true}, setup: mkdir -p /opt/a/b/c}
file.retention_schedule:
  - args: {name: /opt/backups, strptime_format: '%Y%m%d', retain: {most_recent: 1}}
    setup: mkdir /opt/backups; touch /opt/backups/2024010{1,2}
file.cached:
  - {args: {name: 'salt://tree/a.conf'}, files: *tree, predicts: *words}
file.not_cached:
  - {args: {name: 'salt://tree/a.conf'}, files: *tree, setup: 'salt-call --local cp.cache_file salt://tree/a.conf'}

archive.extracted:
  - args: {name: /opt/app, source: 'salt://tree.tar.gz', user: daemon}
    files: *tree
    setup: tar -C /srv/salt -czf /srv/salt/tree.tar.gz tree
    predicts: *words
  - args: {name: /opt/app, source: /srv/tree.tar, options: --strip-components=1, enforce_toplevel: false}
    files: *tree
    setup: tar -C /srv/salt -cf /srv/tree.tar tree; mkdir /opt/app
    fails: tar
    predicts: *words

.ini: &ini
  /etc/app.ini: "[main]\nport = 80\n"
ini.options_present:
  - {args: {name: /etc/app.ini, sections: {main: {port: 443}}}, files: *ini, predicts: *words}
ini.options_absent:
  - {args: {name: /etc/app.ini, sections: {main: [port]}}, files: *ini, predicts: *words}
ini.sections_present:
  - {args: {name: /etc/app.ini, sections: [more]}, files: *ini, predicts: *words}
ini.sections_absent:
  - {args: {name: /etc/app.ini, sections: [main]}, files: *ini, predicts: *words}

.acl: &acl
  setup: mkdir -p /tmp/share/sub; touch /tmp/share/file; setfacl -m u:daemon:r /tmp/share
  needs: [getfacl, setfacl]
  observe: getfacl -Rp /tmp/share
  fails: setfacl
acl.present:
  - {<<: *acl, args: {name: /tmp/share, acl_type: group, acl_name: adm, perms: rX, recurse: true, force: true}}
acl.absent:
  - {<<: *acl, args: {name: /tmp/share, acl_type: user, acl_name: daemon}}
acl.list_present:
  - {<<: *acl, args: {name: /tmp/share, acl_type: 'default:user', acl_names: [daemon, 33], perms: rw}}
acl.list_absent:
  - {<<: *acl, args: {name: /tmp/share, acl_type: user, acl_names: [daemon, backup]}}

http.query:
  - &request
    args: {name: 'http://127.0.0.1:8080/', status: 200}
    setup: mkdir /srv/www; http_up /srv/www
    kind: probes
http.wait_for_successful_query: [*request]
