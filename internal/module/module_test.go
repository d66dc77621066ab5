package module

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/value"
)

type sampleArgs struct {
	Name     string     `arg:"name,required"`
	Count    int        `arg:"count" default:"3"`
	Quiet    bool       `arg:"quiet,alias=hush" default:"true"`
	Mode     *host.Mode `arg:"mode"`
	Groups   []string   `arg:"groups"`
	Password Secret     `arg:"password"`
	_        struct{}   `arg:"win_owner,inert"`
	_        struct{}   `arg:"beacon,unsupported"`
}

func sampleEnv() *Env {
	show := Query("sample.show", "", func(_ context.Context, _ *Env, a sampleArgs) (string, error) {
		return fmt.Sprint(a.Name, " ", a.Count, " ", a.Quiet, " ", a.Mode, " ", a.Groups, " ", a.Password), nil
	})
	act := Action("sample.act", "", func(context.Context, *Env, *host.Writer, NoArgs) (bool, error) { return true, nil })
	return (&Env{Table: NewTable(Module{Functions: []*Function{show, act}}), Log: slog.Default()}).On(host.New())
}

func TestBinding(t *testing.T) {
	for line, want := range map[string]string{
		"x": "x 3 true <nil> [] <redacted>",
		"80 '4' None mode=644 groups=a password=p win_owner=w": "80 4 false 0644 [a] <redacted>",
		"x count=None hush=False beacon=False":                 "x 3 false <nil> [] <redacted>",
		"":                                                     "sample.show is missing the required argument 'name'",
		"x name=y":                                             "sample.show got multiple values for argument 'name'",
		"x cuont=1":                                            `sample.show has no argument 'cuont'; did you mean "count"?`,
		"x mode=999":                                           `sample.show has an invalid 'mode': "999" is not an octal mode such as 0644`,
		"[x]":                                                  "sample.show has an invalid 'name': want a string, not a list",
		"x beacon=True":                                        "sample.show was given the argument 'beacon', which Brine does not support",
	} {
		result, err := sampleEnv().Call(t.Context(), "sample.show", ParseArgs(strings.Fields(line), nil))
		got := value.Text(result)
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s:\n got %s\nwant %s", line, got, want)
		}
	}
}

func TestOrderedArguments(t *testing.T) {
	env := sampleEnv()
	show, _ := env.Table.Function(env, "sample.show")
	show.Ordered("groups name")
	if got, err := env.Call(t.Context(), "sample.show", Positional("a", "x")); value.Text(got) != "x 3 true <nil> [a] <redacted>" {
		t.Errorf("got %v, %v", got, err)
	}
	if _, err := env.Call(t.Context(), "sample.show", Positional("a", "x", 4)); err == nil {
		t.Error("a third argument was taken by position")
	}
}

func TestAPlannerCannotCallAnAction(t *testing.T) {
	if _, err := sampleEnv().Query(t.Context(), "sample.act", Args{}); err == nil {
		t.Error("Query ran an action")
	}
}

func TestUnknownNamesAreToldApart(t *testing.T) {
	for name, want := range map[string]string{"sample.shwo": `did you mean "sample.show"?`, "win_dacl.get": "Salt has it"} {
		if _, err := sampleEnv().Call(t.Context(), name, Args{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestFailedPlanReportsOnlyWhatItDid(t *testing.T) {
	var plan Plan
	plan.Add("first", 1, func(context.Context, *host.Writer) error { return nil })
	plan.Add("second", 2, func(context.Context, *host.Writer) error { return errors.New("it broke") })
	plan.Add("third", 3, func(context.Context, *host.Writer) error { panic("ran after a failure") })
	if out := plan.DryRun(t.Context()); out.Result != Pending || out.Changes.Len() != 3 {
		t.Errorf("the dry run gave %+v", out)
	}
	if out := plan.Apply(t.Context(), host.New()); out.Result != Failed || out.Comment != "it broke" || value.Repr(out.Changes) != "{'first': 1}" {
		t.Errorf("the run gave %+v", out)
	}
}
