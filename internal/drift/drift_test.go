package drift

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/store"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

func TestAStateDiffersSinceItFirstDid(t *testing.T) {
	kept, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "db"))
	if err != nil {
		t.Fatal(err)
	}
	defer kept.Close()
	pending := func(ids ...string) value.Value {
		results := value.DictOf("test_|-fine_|-fine_|-nop", value.DictOf("result", true))
		for _, id := range ids {
			results.Set("file_|-"+id+"_|-/x_|-managed", value.DictOf("result", nil, "__id__", id))
		}
		return results
	}
	dry := value.DictOf("test", true)
	for day, step := range []struct {
		schedule string
		keywords *value.Dict
		answer   value.Value
		want     string
	}{
		{"", dry, pending("a"), ""},
		{"drift", dry, pending("a"), "a 1 "},
		{"drift", dry, pending("a", "b"), "a 1 b 2 "},
		{"drift", dry, value.Of([]string{"broken "}), "broken a 1 b 2 "},
		{"drift", value.DictOf("test", true, "mods", "web"), pending(), "broken a 1 b 2 "},
		{"", dry, pending("b"), "b 2 "},
		{"", nil, pending(), ""},
	} {
		job := wire.NewJob(wire.NewCall("state.apply", module.Args{Keywords: step.keywords}))
		job.Schedule = step.schedule
		if err := Record(t.Context(), kept, job, "web1", wire.Return{Value: wire.Pack(step.answer)}, time.Date(2030, 1, day, 0, 0, 0, 0, time.UTC)); err != nil {
			t.Fatal(err)
		}
		minion, err := read(t.Context(), kept, "web1")
		got := minion.Error
		for _, state := range minion.States {
			got += state.ID + state.Since.Format(" 2 ")
		}
		if err != nil || got != step.want {
			t.Errorf("day %d: got %q, %v; want %q", day, got, err, step.want)
		}
	}
	if err := Forget(kept, "web1"); err != nil {
		t.Fatal(err)
	}
	if minion, err := read(t.Context(), kept, "web1"); err != nil || minion.Status() != Unchecked {
		t.Errorf("the next machine inherits %v: %v", minion, err)
	}
}
