// Package inspect holds brine diff, the rollout and the masking of secrets to a fleet of real minions.
package inspect

import (
	"testing"

	"github.com/brine-cm/brine/test/sandbox"
)

func TestMain(m *testing.M) { sandbox.Main(m) }

func expect(t *testing.T, files map[string]string, script, want string) {
	t.Helper()
	t.Parallel()
	sandbox.Need(t, "git", "jq", "gpg")
	if got, stderr := sandbox.Run(t, script, files); got != want {
		t.Errorf("got:\n%s\nwant:\n%s\nstderr:\n%s", got, want, stderr)
	}
}

func TestWhatDiffPredictsIsWhatChanges(t *testing.T) {
	expect(t, map[string]string{
		"/etc/minions/db1/minion.d/role.conf": "grains: {role: db}",
		"/srv/pillar/top.sls":                 "base: {'*': [site]}",
		"/srv/pillar/site.sls":                "port: {{ 5432 if grains.role is defined else 80 }}",
		"/srv/salt/top.sls":                   "base: {'*': [site]}",
		"/srv/salt/tree/page":                 "old\n",
		"/srv/salt/site.sls": `{% set home = '/opt/' ~ grains.id %}
settings: {file.managed: [{name: {{ home }}/conf}, {contents: 'port {{ pillar.port }}'}, {makedirs: True}]}
restart: {cmd.run: [{name: 'true'}, {onchanges: [settings]}]}
steady: {file.managed: [{name: {{ home }}/steady}, {contents: same}, {mode: 644}]}
{% if grains.id == 'web2' %}
pages: {file.recurse: [{name: {{ home }}/pages}, {source: salt://tree}]}
{% endif %}
`,
	}, `fleet_up db1 web1 web2
		commit() { git add salt pillar; git -c user.name=n -c user.email=n@example.com commit -qm change; }
		cd /srv; git init -q; commit; salt '*' state.apply >/dev/null
		sed -i s/5432/6543/ pillar/site.sls; echo new >salt/tree/page
		echo "{% if grains.id == 'db1' %}link: {file.symlink: [{name: /opt/link}, {target: /opt}]}{% endif %}" >>salt/site.sls; commit
		brine diff HEAD~ HEAD --out=json >/tmp/predicted; fleet '*' state.apply >/tmp/happened
		jq -r '.groups[] | .minions[] + " " + .states[].id' /tmp/predicted | sort | tee /tmp/states
		jq -r 'to_entries[] | .key + " " + (.value[] | select(.changes != {}).__id__)' /tmp/happened | sort | diff - /tmp/states
		diff <(jq -r '.. | .diff? // empty' /tmp/predicted | sort -u) <(jq -r '.. | .diff? // empty' /tmp/happened | grep -v '^--- \|^+++ ' | sort -u)`,
		"db1 link\ndb1 restart\ndb1 settings\nweb2 pages\n")
}

func TestRolloutKeepsToItsBudget(t *testing.T) {
	expect(t, nil, `fleet_up a b c d e; minion_down e
		roll() { salt --out=json '*' "$@" | jq -c '[.changed, (.failed | keys), (.not_reached | keys), .stopped]'; echo "${PIPESTATUS[0]}"; }
		only() { echo "test {{ grains.id }} != $1"; }
		roll cmd.run "$(only a)" template=jinja --canary 1 --max-failures 3
		roll cmd.run "$(only b)" template=jinja --canary 1 --max-failures 20%
		roll test.ping --canary 1 --health "cmd.retcode '$(only c)' template=jinja"
		salt -L a,b test.ping --canary 50% | tail -n 5; salt '*' test.ping --max-failures some 2>&1 | says some`,
		`[[],["a"],["b","c","d","e"],"a canary failed"]
1
[["a","c","d"],["b"],["e"],""]
1
[["a","b"],["c"],["d","e"],"1 failed, and at most 0 may"]
1
The rollout is complete.
Changed (2): a, b
Unchanged (0):
Failed (0):
Not reached (0):
says: some
`)
}

func TestSecretsReachOnlyTheFileAndTheOneWhoAsks(t *testing.T) {
	expect(t, map[string]string{
		"/etc/salt/master":                    "{log_level: debug, secret_pillar_keys: [marked], safe: {driver: yaml, files: [/srv/safe.yaml]}, own: 'sdb://safe/master'}",
		"/etc/minions/web1/minion.d/log.conf": "{log_level: debug, state_events: True, safe: {driver: yaml, files: [/srv/safe.yaml]}, own: 'sdb://safe/minion'}",
		"/srv/safe.yaml":                      "{key: hush-sdb, master: hush-master, minion: hush-minion}",
		"/srv/pillar/top.sls":                 "base: {'*': [site]}",
		"/srv/pillar/site.sls": "#!jinja|yaml|gpg\n{% import_text 'message' as message %}\nopen: readable\nmarked: {deep: [hush-marked]}\n" +
			"sealed: {{ message | json }}\nfetched: {{ salt['sdb.get']('sdb://safe/key') }}\nsetting: {{ opts.own }}",
		"/srv/salt/broken.sls": "a: {{ pillar.sealed }}: b",
		"/srv/salt/site.sls": `{% set all = [pillar.open, pillar.marked.deep[0], pillar.sealed, pillar.fetched, pillar.setting, opts.own] | join(' ') %}
/opt/conf: {file.managed: [{contents: {{ all }}}]}
echo {{ all }}; false: cmd.run
tell: {event.send: [{data: {text: {{ all }}}}]}
`,
	}, `mkdir -m 700 /etc/salt/gpgkeys; crypt() { gpg -q --batch --homedir /etc/salt/gpgkeys "$@"; }
		crypt --passphrase '' --quick-generate-key k@example.com future-default default never 2>/dev/null
		printf hush-gpg | crypt --armor --encrypt -r k@example.com >/srv/pillar/message
		echo before >/opt/conf; fleet_up web1; mkdir /tmp/seen; salt-run state.event >/tmp/seen/events &
		until grep -qs test.ping /tmp/seen/events; do salt web1 test.ping >/dev/null; done
		{ salt web1 state.apply site; salt web1 state.apply broken; on web1 -l debug state.apply site; } >/tmp/seen/runs 2>&1
		fleet web1 pillar.get sealed; runner sdb.get sdb://safe/key; cat /opt/conf
		for job in $(runner jobs.list_jobs | jq -r 'keys[]'); do salt-run jobs.list_job "$job"; done >/tmp/seen/jobs
		grep -rs hush- /tmp/seen /var/log/fleet /var/log/salt /var/minions/web1/var/log
		grep -l 'readable \*' /tmp/seen/*`,
		`{"web1":"hush-gpg"}
"hush-sdb"
readable hush-marked hush-gpg hush-sdb hush-master hush-minion
/tmp/seen/events
/tmp/seen/jobs
/tmp/seen/runs
`)
}

func TestSecretsStayMaskedOnTheirWayThroughAFleet(t *testing.T) {
	sandbox.Need(t, "sshd")
	expect(t, map[string]string{
		"/etc/salt/master": `{log_level: debug, secret_pillar_keys: [marked], safe: {driver: yaml, files: [/srv/safe.yaml]},
  peer: {'.*': [pillar.get]}, peer_run: {'.*': [sdb.get]}}`,
		"/srv/safe.yaml":      "{step: hush-step, runner: hush-runner}",
		"/etc/salt/minion":    "secret_pillar_keys: [marked]",
		"/srv/pillar/top.sls": "base: {'*': [site], web2: [mine]}",
		"/srv/pillar/mine.sls": "marked: {shared: hush-mine, asked: hush-peer}\n" +
			"schedule: {tick: {function: cmd.run, args: ['echo hush-mine; false'], kwargs: {python_shell: True}, days: 1}}\n" +
			"mine_functions: {shared: [{mine_function: pillar.get}, 'marked:shared']}",
		"/srv/pillar/site.sls": `marked: {pin: Zq7, odd: "hush-\"a'b\\c&é-hush", lines: "hush-one\n  hush-two: 'x'\n", long: {{ 'hush and ' * 20 }}end}`,
		"/srv/salt/quoted.sls": `{% set all = [pillar.marked | yaml, pillar.marked | yaml(False), pillar.marked | json | json, pillar.marked.odd | e] %}
/opt/{{ grains.id }}: {file.managed: [{contents: {{ all | join('\n') | json }}}]}
shout: {cmd.run: [{name: 'cat /opt/{{ grains.id }}; false'}]}`,
		"/srv/salt/fetched.sls": `{% set all = [pillar.given, pillar.marked.more, salt.mine.get('web2', 'shared').web2,
  salt.publish.publish('web2', 'pillar.get', 'marked:asked').web2, salt.publish.runner('sdb.get', 'sdb://safe/runner')] %}
echo {{ all | join(' ') }} | tee /opt/fetched: cmd.run`,
		"/srv/salt/steps.sls": `{% set step = salt['sdb.get']('sdb://safe/step') %}
apply: {salt.state: [{tgt: web1}, {sls: fetched}, {pillar: {given: {{ step }}, marked: {more: {{ pillar.marked.typed }}}}}]}
ask: {salt.function: [{name: pillar.get}, {tgt: web2}, {arg: ['marked:asked']}]}
far: {salt.function: [{name: cmd.run}, {tgt: box}, {ssh: True}, {arg: ['echo {{ step }}']}]}`,
	}, `fleet_up web1 web2; sshd_up; events_up; mkdir /tmp/seen; echo before | tee /opt/{web1,box,node1} >/dev/null
		{ salt web2 mine.update; salt web2 schedule.run_job tick; salt web1 state.show_sls fetched pillar='{given: a, marked: {more: hush-typed}}'; } >/dev/null
		{ salt web1 state.apply quoted pillar='{marked: {typed: hush-typed}}'; salt-ssh -l debug box state.apply quoted
		  salt-call --local -l debug state.apply quoted; salt-run -l debug state.orchestrate steps pillar='{marked: {typed: hush-typed}}'
		  salt web1 cloud.profile none vm vm_overrides='{password: hush-cloud}'; salt-run cloud.create none vm ssh_password=hush-cloud
		} >/tmp/seen/runs 2>&1
		cat /opt/fetched; fleet -I marked:asked:hush-[p]eer test.ping; runner cache.pillar web2 | jq .web2.marked.pin; runner mine.get web2 shared
		for job in $(runner jobs.list_jobs | jq -r 'keys[]'); do salt-run jobs.list_job "$job"; done >/tmp/seen/jobs
		grep -rsa -e 'hush[- ][^[]' -e 'Zq7\b' /tmp/seen /var/log/fleet /var/log/salt /var/minions/*/var/log
		grep -rl 'hush[- ][^[]' /var/cache/salt/master/store; grep -c 'pin: \*' /tmp/seen/runs`,
		`hush-step hush-typed hush-mine hush-peer hush-runner
{"web2":true}
"Zq7"
{"web2":"hush-mine"}
16
`)
}
