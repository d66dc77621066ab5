package inspect

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/brine-cm/brine/internal/cli"
)

// site makes the working folder one with these files, an empty configuration in etc, and the grains of web1.
func site(tb testing.TB, files map[string]string) {
	tb.Helper()
	dir := tb.TempDir()
	tb.Chdir(dir)
	tb.Setenv("SALT_CONFIG_DIR", dir+"/etc")
	write(tb, map[string]string{"etc/minion": "id: web1\nroot_dir: " + dir + "\n", "web1.yaml": "{id: web1, os_family: Debian}"})
	write(tb, files)
}

func write(tb testing.TB, files map[string]string) {
	tb.Helper()
	for path, text := range files {
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			tb.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			tb.Fatal(err)
		}
	}
}

func commit(tb testing.TB, files map[string]string) {
	tb.Helper()
	write(tb, files)
	const script = "git init -q && git add -A && git -c user.name=n -c user.email=n@example.com commit -qm change"
	if output, err := exec.CommandContext(tb.Context(), "sh", "-c", script).CombinedOutput(); err != nil {
		tb.Fatal(err, string(output))
	}
}

func brine(tb testing.TB, line string) (output string, status int) {
	var out strings.Builder
	commands := []cli.Command{CheckCommand(), DiffCommand(), ExplainCommand(), GraphCommand(), DriftCommand()}
	status = cli.Run(tb.Context(), commands, cli.Invocation{Program: "brine", Args: strings.Fields(line), Stdout: &out, Stderr: &out})
	return out.String(), status
}

func expect(t *testing.T, line string, status int, parts ...string) string {
	t.Helper()
	output, got := brine(t, line)
	if got != status || slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(output, part) }) {
		t.Errorf("%s: want status %d and %q; got %d:\n%s", line, status, parts, got, output)
	}
	return output
}

// Each faulty line of testdata/faults.txt ends in "#! LEVEL RULE".
func TestCheckFindsEveryPlantedFaultAndNothingElse(t *testing.T) {
	archive, err := os.ReadFile("testdata/faults.txt")
	if err != nil {
		t.Fatal(err)
	}
	files, planted := map[string]string{}, map[string]bool{}
	var path string
	for line := range strings.Lines(string(archive)) {
		if name, isHeading := strings.CutPrefix(line, "-- "); isHeading {
			path = strings.TrimSuffix(name, " --\n")
			continue
		}
		text, fault, isFaulty := strings.Cut(strings.TrimSuffix(line, "\n"), " #! ")
		files[path] += text + "\n"
		if isFaulty {
			planted[fmt.Sprintf("%s:%d %s", path, strings.Count(files[path], "\n"), fault)] = true
		}
	}
	site(t, files)
	var report struct {
		Findings []struct {
			Level, Rule, File, Message string
			Line                       int
		}
	}
	if err := json.Unmarshal([]byte(expect(t, "check . --grains web1.yaml --out=json", 1)), &report); err != nil {
		t.Fatal(err)
	}
	missed := maps.Clone(planted)
	for _, found := range report.Findings {
		key := fmt.Sprintf("%s:%d %s %s", found.File, found.Line, found.Level, found.Rule)
		delete(missed, key)
		if !planted[key] {
			t.Errorf("not planted: %s: %s", key, found.Message)
		}
	}
	if len(missed) > 0 || len(planted) < 30 {
		t.Errorf("of %d faults it missed %q", len(planted), slices.Sorted(maps.Keys(missed)))
	}
	expect(t, "check . --grains web1.yaml --out=sarif", 1, `"version": "2.1.0"`, `"uri": "salt/top.sls"`, `"ruleId": "cycle"`)
}

func TestCheckRunsNothing(t *testing.T) {
	site(t, map[string]string{
		"salt/top.sls":          "base: {'*': [a, script]}",
		"salt/script.sls":       "#!py\nopen('ran', 'w')\ndef run(): return {}\n",
		"salt/_modules/site.py": "import os\nopen(os.environ['SALT_CONFIG_DIR'] + '/../ran', 'w')\ndef port(): return 80\n",
		"salt/a.sls": "{% set home = salt['environ.get']('SALT_CONFIG_DIR') %}{% do salt.file.touch(opts.config_dir ~ '/../ran') %}\n" +
			"{{ salt.cmd.run('touch ' ~ opts.config_dir ~ '/../ran') }}: test.nop\n{{ salt.site.port() }}-{{ salt.user.info('x').home }}: test.nop\n",
	})
	expect(t, "check salt --grains web1.yaml", 0, "a.sls:1:", "file.touch(", "a.sls:2:", "cmd.run('touch", "a.sls:3:", "site.py", "script.sls", "0 errors")
	if _, err := os.Stat("ran"); err == nil {
		t.Error("something ran")
	}
}

func TestVerdictNamesWhatBrineLacks(t *testing.T) {
	site(t, map[string]string{"etc/master": "\nsyndic_master: top\n", "salt/a.sls": "x: boto_vpc.present", "salt/_engines/own.py": ""})
	expect(t, "check salt --grains web1.yaml", 2, "Verdict: Brine does not support", "etc/master:2:1", "boto_vpc.present", "_engines")
}

func TestBadInputIsNamed(t *testing.T) {
	site(t, map[string]string{"salt/top.sls": "base: {'*': [a]}", "salt/a.sls": "colour: test.nop"})
	commit(t, nil)
	expect(t, "check nowhere", 1, "nowhere")
	expect(t, "check salt --out=xml", 64, "sarif")
	expect(t, "check salt --grains web1.yaml --pillar web1.yaml --pillar-root salt", 64, "only one of")
	expect(t, "check salt -m web1", 1, "no master")
	expect(t, "diff HEAD v9 --grains web1.yaml", 1, "no revision 'v9'")
	expect(t, "explain state color --tree salt --grains web1.yaml", 1, `did you mean "colour"`)
	expect(t, "explain pillar x --tree salt --grains web1.yaml", 1, "no key 'x'")
}

func TestExplainFollowsIncludesAndHidesSecrets(t *testing.T) {
	site(t, map[string]string{
		"salt/top.sls": "", "pillar/top.sls": "base: {'*': [a, b]}", "pillar/inner.sls": "\nport: 1\npassword: first\n",
		"pillar/a.sls": "include:\n  - inner: {key: db}\ndb:\n  port: 2\n",
		"pillar/b.sls": "secret_pillar_keys: ['*:password']\ndb:\n  password: second\n",
	})
	expect(t, "explain pillar db:port --tree . --grains web1.yaml", 0, "set         pillar/a.sls:4", "overridden  pillar/inner.sls:2")
	if output := expect(t, "explain pillar db:password --tree . --grains web1.yaml --out=json", 0, "pillar/b.sls:3"); strings.Contains(output, "first") || strings.Contains(output, "second") {
		t.Error(output)
	}
}

func TestGraphKeepsOddNamesAsText(t *testing.T) {
	site(t, map[string]string{"salt/a.sls": "'<a & \"b\">': {test.nop: [{require: [c]}]}\nc: {test.nop: [{watch_in: [d]}]}\nd: test.nop"})
	const line = "graph salt --sls a --grains web1.yaml --out="
	expect(t, line+"dot", 0, `<a &amp; \"b\">`, `n1 -> n2 [label="watch"]`)
	expect(t, line+"mermaid", 0, "#60;a #38; #34;b#34;#62;", "n1 -->|require| n0")
	var picture struct {
		Titles []string `xml:"g>title"`
	}
	if err := xml.Unmarshal([]byte(expect(t, line+"svg", 0)), &picture); err != nil || len(picture.Titles) != 3 || picture.Titles[0] != `<a & "b"> in a` {
		t.Errorf("got %q, %v", picture.Titles, err)
	}
}

func TestDiff(t *testing.T) {
	site(t, nil)
	commit(t, map[string]string{
		"fleet.yaml": "{a: {id: web1}, b: {id: web2}, c: {id: db}}", "pillar/top.sls": "base: {'*': [p]}",
		"pillar/p.sls": "secret_pillar_keys: [token]\ntoken: old-token", "salt/top.sls": "base: {'web*': [a]}", "salt/tree/one": "1\n", "salt/run.sh": "true\n",
		"salt/a.sls": "/srv/{{ grains.id }}: {file.recurse: [{source: salt://tree}]}\nsalt://run.sh: cmd.script\ngone: test.nop\n" +
			"/etc/token: {file.managed: [{contents_pillar: token}]}\nplace: {test.nop: [{name: '{{ tplpath }}'}]}\n",
	})
	expect(t, "diff HEAD HEAD --grains fleet.yaml", 0, "0 of 3 minions")
	text, _ := os.ReadFile("salt/a.sls")
	commit(t, map[string]string{
		"salt/tree/one": "2\n", "salt/run.sh": "false\n", "salt/a.sls": strings.Replace(string(text), "gone", "come", 1),
		"pillar/p.sls": "secret_pillar_keys: [token]\ntoken: new-token",
	})
	output := expect(t, "diff HEAD~ HEAD --grains fleet.yaml", 2,
		"2 minions: web1, web2", "/srv/<id>/one:", "+2", "+false", "added test.nop come", "removed test.nop gone", "+**********", "2 of 3 minions")
	if strings.Contains(output, "-token") || strings.Contains(output, "place") {
		t.Error(output)
	}
	commit(t, map[string]string{"salt/a.sls": "\n{{ typo }}: test.nop"})
	expect(t, "diff HEAD~ HEAD --grains fleet.yaml --out=json", 1, "salt/a.sls:2:4: 'typo' is undefined")
	commit(t, map[string]string{"salt/a.sls": "\n{{ typo }}: test.nop\nmore: test.nop"})
	expect(t, "diff HEAD~ HEAD --grains fleet.yaml", 2, "both revisions have this error", "added test.nop more")
}

func TestDiffCountsAMendedErrorAsADifference(t *testing.T) {
	site(t, nil)
	commit(t, map[string]string{"salt/top.sls": "base: {'*': [a, missing]}", "salt/a.sls": "same: test.nop"})
	commit(t, map[string]string{"salt/top.sls": "base: {'*': [a]}"})
	expect(t, "diff HEAD~ HEAD --grains web1.yaml", 2, "the old revision has an error", "1 of 1 minion")
}

func TestATreesOwnRendererIsFound(t *testing.T) {
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip("it needs python3")
	}
	site(t, map[string]string{
		"salt/a.sls":              "#!site\nanything",
		"salt/_renderers/site.py": "def render(data, saltenv, sls, **kwargs):\n    return {'made': {'test': ['nop']}}\n",
	})
	expect(t, "check salt --grains web1.yaml", 0, "0 errors")
	expect(t, "check salt --grains web1.yaml --python", 0, "Checked 1 state ")
}

// formula has 20 states, of which half write a template.
const formula = `{% for i in range(10) %}
NAME-folder{{ i }}:
  file.directory:
    - name: /opt/{{ grains.id }}/NAME/{{ i }}
    - mode: '0750'
NAME-file{{ i }}:
  file.managed:
    - name: /opt/{{ grains.id }}/NAME/{{ i }}/conf
    - source: salt://conf
    - template: jinja
    - context:
        service: NAME
        port: {{ pillar.NAME.port }}
    - require:
      - file: NAME-folder{{ i }}
{% endfor %}`

func BenchmarkDiffOfAThousandMinions(b *testing.B) {
	var fleet strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&fleet, "m%d: {id: m%[1]d}\n", i)
	}
	site(b, nil)
	files := map[string]string{
		"fleet.yaml":     fleet.String(),
		"salt/top.sls":   "base: {'*': [a, b, c, d, e]}",
		"pillar/top.sls": "base: {'*': [a, b, c, d, e]}",
	}
	for name := range strings.SplitSeq("abcde", "") {
		files["pillar/"+name+".sls"] = name + ":\n  port: 1\n  keys:\n{% for i in range(75) %}\n    key{{ i }}: value{{ i }}\n{% endfor %}"
		files["salt/"+name+".sls"] = strings.ReplaceAll(formula, "NAME", name)
	}
	files["salt/conf"] = "# {{ grains.id }}\nport = {{ port }}\n{% for key, text in (pillar[service]['keys'] | dictsort)[:7] %}\n{{ key }} = {{ text }}\n{% endfor %}"
	commit(b, files)
	commit(b, map[string]string{"pillar/a.sls": strings.Replace(files["pillar/a.sls"], "port: 1", "port: 2", 1)})
	for b.Loop() {
		if output, _ := brine(b, "diff HEAD~ HEAD --grains fleet.yaml"); !strings.HasPrefix(output, "1000 minions") {
			b.Fatal(output)
		}
	}
}

func TestCheckReadsOrchestrationsAndReactors(t *testing.T) {
	site(t, map[string]string{
		"etc/master":   "reactor: [{'salt/minion/*/start': ['salt://react/start.sls', 'salt://react/gone.sls']}]",
		"salt/top.sls": "base: {'*': [web]}", "salt/web.sls": "a: test.nop",
		"salt/orch/bad.sls":  "one:\n  salt.state:\n    - tgt: '*'\n    - sls: [web, wbe]\ntwo:\n  salt.runner:\n    - name: manage.upp\n",
		"salt/orch/good.sls": "one:\n  salt.function:\n    - name: test.ping\n    - tgt: {{ pillar.given }}\n",
		"salt/react/start.sls": "{% set id = data['id'] %}\ngood:\n  local.state.apply:\n    - tgt: {{ id }}\n    - args: [{mods: {{ data.data.sls }}}]\n" +
			"bad:\n  local.state.aply:\n    - tgt: {{ id }}\n",
	})
	expect(t, "check salt --grains web1.yaml", 1,
		"bad.sls:4:7: error: there is no SLS 'wbe'", "bad.sls:7:7: error: Brine has no runner function manage.upp",
		"start.sls:6:1: error: 'state.aply'", "gone.sls: error", "4 errors, 0 warnings")
}
