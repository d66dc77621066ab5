// Package laws holds every state to the same rules. See README.md.
package laws

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/node"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/test/sandbox"
)

func TestMain(m *testing.M) { sandbox.Main(m) }

func TestEveryStateHasAnExample(t *testing.T) {
	examples := loadExamples(t)
	for _, state := range module.NewTable(node.Modules()...).States() {
		watched := strings.HasSuffix(state.Name, ".mod_watch")
		if !slices.ContainsFunc(examples, func(e example) bool {
			return e.function == state.Name || (watched && value.Truth(e.Get("watch")) && strings.HasPrefix(e.function, state.ModuleName()+"."))
		}) {
			t.Errorf("%s has no example", state.Name)
		}
	}
}

func TestLaws(t *testing.T) {
	sandbox.Need(t, "vsphere-sim") // built now, since a sandbox would see the new file as a change on its disk
	for _, e := range loadExamples(t) {
		t.Run(e.function, func(t *testing.T) {
			t.Parallel()
			sandbox.Need(t, value.Strings(e.Get("needs"))...)
			stdout, stderr := sandbox.Run(t, e.script(), e.files(t))
			defer func() {
				if t.Failed() {
					t.Log("stderr:\n" + stderr[max(0, len(stderr)-3000):])
				}
			}()
			newTrial(t, stdout).judge(e)
		})
	}
}

// trial is the output of an example's script, by section.
type trial struct {
	t        *testing.T
	sections map[string]string
}

type report struct {
	ID       string         `json:"__id__"`
	Result   *bool          `json:"result"`
	Comment  string         `json:"comment"`
	Changes  map[string]any `json:"changes"`
	Warnings []string       `json:"warnings"`
}

func newTrial(t *testing.T, stdout string) trial {
	t.Helper()
	sections := map[string]string{}
	for section := range strings.SplitSeq(stdout, sectionMark) {
		name, text, _ := strings.Cut(section, "\n")
		sections[name] = strings.TrimSpace(text)
	}
	return trial{t, sections}
}

func (tr trial) judge(e example) {
	switch kind := e.Text("kind"); kind {
	case "inspects":
		for _, step := range []string{"dry", "real", "second"} {
			tr.changesNothing(step)
		}
	case "probes":
		tr.expect("dry", module.Pending)
		tr.leavesDisk("dry")
		tr.changesNothing("real")
	case "fails":
		tr.leavesDisk("dry")
		tr.expect("real", module.Failed)
	case "", "repeats":
		tr.predictsAndActs(e)
		if kind == "" {
			tr.changesNothing("second dry")
			tr.changesNothing("second")
		}
	default:
		tr.t.Errorf("unknown kind %q", kind)
	}
	if e.Has("fails") {
		tr.expect("broken", module.Failed)
		if !strings.Contains(tr.sections["broken"], toolComplaint) {
			tr.t.Errorf("the failure does not quote the tool:\n%s", tr.sections["broken"])
		}
	}
	if tr.sections["check"] != "0" {
		tr.t.Errorf("the check failed: %s", e.Text("check"))
	}
}

func (tr trial) predictsAndActs(e example) {
	dry := tr.expect("dry", module.Pending)
	actual := tr.expect("real", module.Succeeded)
	tr.leavesDisk("dry")
	predicted := slices.Sorted(maps.Keys(dry.Changes))
	made := slices.Sorted(maps.Keys(actual.Changes))
	if len(made) == 0 {
		tr.t.Errorf("the real run reported no changes: %s", actual.Comment)
	}
	if len(predicted) > 0 && !slices.Equal(predicted, made) && !e.Has("predicts") {
		tr.t.Errorf("the dry run predicted changes to %q, and the real run made %q", predicted, made)
	}
}

func (tr trial) changesNothing(step string) {
	if r := tr.expect(step, module.Succeeded); len(r.Changes) > 0 {
		tr.t.Errorf("the %s run reported changes: %v", step, r.Changes)
	}
	tr.leavesDisk(step)
}

func (tr trial) leavesDisk(step string) {
	if changes := tr.sections[step+" disk"]; changes != "" {
		tr.t.Errorf("the %s run changed the disk:\n%s", step, changes)
	}
}

// expect checks the result of a step, and returns its report.
func (tr trial) expect(step string, want module.Result) report {
	var returns map[string]map[string]report
	if err := json.Unmarshal([]byte(tr.sections[step]), &returns); err != nil {
		tr.t.Fatalf("the %s run gave no states (%v): %s", step, err, tr.sections[step])
	}
	for _, r := range returns["local"] {
		if r.ID != "example" {
			continue
		}
		if got := value.Of(r.Result); got != want.Value() {
			tr.t.Errorf("the %s run gave %s, not %s: %s", step, value.String(got), value.String(want.Value()), r.Comment)
		}
		return r
	}
	tr.t.Fatalf("the %s run lacks the example: %s", step, tr.sections[step])
	return report{}
}
