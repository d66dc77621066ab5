package output_test

import (
	"strings"
	"testing"

	"github.com/brine-cm/brine/internal/output"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/yaml"
)

func load(t *testing.T, text string) value.Value {
	t.Helper()
	v, err := yaml.LoadString(text)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func expect(t *testing.T, name, data, settings, want string) {
	t.Helper()
	config, _ := load(t, settings).(*value.Dict)
	v := load(t, data)
	var got strings.Builder
	err := output.Write(&got, name, v, output.Options{Config: config, Color: config.Has("color")})
	if got.String() != want || err != nil {
		t.Errorf("%s with %q: %v\n--- got\n%s--- want\n%s", name, settings, err, got.String(), want)
	}
	if !value.Equal(v, load(t, data)) {
		t.Errorf("%s changed its data", name)
	}
}

func TestPlainOutputters(t *testing.T) {
	const data = `web: {b: [1, "x\ny", [z]], a: é}`
	expect(t, "", data, "", `web:
    ----------
    a:
        é
    b:
        - 1
        - x
          y
        |_
          - z
`)
	expect(t, "json", data, "output_indent: -1", `{"web": {"b": [1, "x\ny", ["z"]], "a": "é"}}`+"\n")
	expect(t, "json", "{b: 1, a: 2}", "output_indent: pretty", "{\n    \"a\": 2,\n    \"b\": 1\n}\n")
	expect(t, "yaml", "web: [1]", "", "web:\n- 1\n")
	expect(t, "txt", `web: "x\ny"`, "", "web: x\nweb: y\n")
	expect(t, "raw", "web: [a]", "", "{'web': ['a']}\n")
	expect(t, "pprint", "{b: 1, a: 2}", "", "{'a': 2, 'b': 1}\n")
	expect(t, "newline_values_only", "{a: [1, true], b: x}", "", "1\nTrue\nx\n")
	expect(t, "quiet", data, "", "")
	expect(t, "no_return", "web: Not connected", "", "web:\n    Not connected\n")
	expect(t, "key", "{minions_pre: [b, a], minions: {c: 'aa:bb'}}", "", "Accepted Keys:\nc:  aa:bb\nUnaccepted Keys:\na\nb\n")
	expect(t, "table", "[{port_name: http}, {port_name: a b}]", "{out.table.separate_rows: false, out.table.width: 2}",
		"    | Port |\n    | Name |\n    --------\n    | http |\n    |  a   |\n    |  b   |\n")
}

func TestColour(t *testing.T) {
	expect(t, "nested", `a: "\e[2J"`, "color: true", "\x1b[0;36ma\x1b[0;0m:\n    \x1b[0;32m?[2J\x1b[0;0m\n")
	expect(t, "nested", `"\e[1mx"`, "strip_colors: false", "\x1b[1mx\n")
}

func TestUnknownOutputter(t *testing.T) {
	for _, name := range output.Names() {
		if !output.Known(name) {
			t.Errorf("%s is listed, but not known", name)
		}
	}
	if _, err := output.Format("jsno", value.None, output.Options{}); err == nil || !strings.Contains(err.Error(), "json") {
		t.Errorf("got %v", err)
	}
}

func TestOrchestration(t *testing.T) {
	const data = `
data:
  hub_master:
    salt_|-deploy_|-deploy_|-state:
      result: true
      comment: Ran.
      changes:
        out: highstate
        ret:
          web:
            pkg_|-b_|-vim_|-installed: {result: false, changes: {}, __run_num__: 1}
            cmd_|-a_|-ls_|-run: {result: true, changes: {pid: 1}, __run_num__: 0}
retcode: 0`
	expect(t, "highstate", data, "{state_output: changes, state_output_profile: false}", strings.ReplaceAll(`hub_master:
----------
          ID: deploy
    Function: salt.state
      Result: True
     Comment: Ran.
     Changes:···
              web:
              ----------
                        ID: a
                  Function: cmd.run
                      Name: ls
                    Result: True
                   Comment: None
                   Changes:···
                            ----------
                            pid:
                                1
              ----------
                        ID: b
                  Function: pkg.installed
                      Name: vim
                    Result: False
                   Comment: None
                   Changes:···
··············
              Summary for web
              ------------
              Succeeded: 1 (changed=1)
              Failed:    1
              ------------
              Total states run:     2

Summary for hub_master
------------
Succeeded: 1 (changed=1)
Failed:    0
------------
Total states run:     1
`, "·", " "))
}

func TestTotalTimeCountsOnlyTheLongestParallelState(t *testing.T) {
	const data = `
web:
  a_|-a_|-a_|-a: {result: true, duration: 500}
  a_|-b_|-b_|-a: {result: true, duration: 700, __parallel__: true}
  a_|-c_|-c_|-a: {result: true, duration: 600 ms, __parallel__: true}`
	expect(t, "highstate", data, "state_verbose: false",
		"web:\n\nSummary for web\n------------\nSucceeded: 3\nFailed:    0\n------------\nTotal states run:     3\nTotal run time:   1.200 s\n")
}

func TestHighstateOfWhatIsNoRun(t *testing.T) {
	expect(t, "highstate", "web: [No top file]", "", "web:\n    Data failed to compile:\n----------\n    No top file\n")
	expect(t, "highstate", "web: {a: 1}", "", "web:\n    ----------\n    a:\n        1\n")
}
