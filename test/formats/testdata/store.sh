# Has a master and a minion store one of everything, none of which expires, and prints their files as a tar.gz.
exec 3>&1 >&2
mkdir -p /srv/salt /srv/pillar /srv/ids /etc/minions/web1/minion.d
cat >/etc/salt/master <<'SETTINGS'
keep_jobs_seconds: 0
secret_pillar_keys: [password]
sharedsecret: sample
external_auth: {sharedsecret: {ann: [test.ping]}}
token_expire: 3000000000
token_file: /srv/ids/token
SETTINGS
printf '%s\n' 'cache_jobs: True' 'keep_jobs_seconds: 0' 'grains: {role: shop}' >/etc/minions/web1/minion.d/sample.conf
echo "base: {'*': [secret]}" >/srv/pillar/top.sls
echo 'password: correct-horse' >/srv/pillar/secret.sls
echo "base: {'*': [motd]}" >/srv/salt/top.sls
echo '/etc/motd: {file.managed: [{contents: Hello}]}' >/srv/salt/motd.sls
echo '/tmp/queued: {file.managed: [{contents_pillar: password}]}' >/srv/salt/queued.sls
tar -C /srv/salt -cf /srv/app.tar motd.sls
cat >/srv/salt/app.sls <<STATE
/srv/app:
  archive.extracted:
    - source: /srv/app.tar
    - source_hash: $(sha256sum </srv/app.tar | cut -d' ' -f1)
    - source_hash_update: True
    - enforce_toplevel: False
STATE

fleet_up web1 || exit
salt web1 test.echo kept --show-jid | sed -n 's/^jid: //p' >/srv/ids/kept
salt web1 mine.send login mine_function=pillar.get password
salt-run queue.insert chores sweep
salt-run cache.store paint colour blue
salt -a sharedsecret --username ann --password sample -T web1 test.ping
salt web1 data.update colour blue
salt web1 state.request motd
salt web1 state.apply app
salt web1 schedule.add drift function=state.apply job_kwargs='{test: True}' days=365 run_on_start=False
salt web1 schedule.run_job drift
patiently 30 eval '[[ $(brine drift) = *differs* ]]' || exit

# A return that waits for its master, and then a job that waits for its minion.
salt --async web1 cmd.run 'touch /tmp/begun; until [ -e /tmp/go ]; do sleep 0.1; done; echo spooled' | grep -o '[0-9]*$' >/srv/ids/spooled
patiently 30 test -e /tmp/begun || exit
master_down
touch /tmp/go
patiently 30 test -e "/var/minions/web1/var/cache/salt/minion/spool/$(</srv/ids/spooled)/return.json" || exit
minion_down web1
master_up && patiently 30 salt --async --queue-offline 800000h web1 state.apply queued pillar='{password: battery-staple}' || exit
master_down

tar -C / -czf - etc/salt etc/minions srv var/cache/salt var/minions/web1/{etc,var/cache} >&3
