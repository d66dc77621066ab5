package selinux

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

func listBooleans(ctx context.Context, env *module.Env, _ module.NoArgs) (*value.Dict, error) {
	out, err := tool.Ask(ctx, env.Host, "semanage", "boolean", "-l")
	booleans := value.NewDict()
	for _, line := range tool.Lines(out) { // name (on , off) description
		name, rest, _ := strings.Cut(line, "(")
		states, description, _ := strings.Cut(rest, ")")
		if now, atBoot, isBoolean := strings.Cut(strings.ReplaceAll(states, " ", ""), ","); isBoolean {
			booleans.Set(strings.TrimSpace(name), value.DictOf("State", now, "Default", atBoot, "Description", strings.TrimSpace(description)))
		}
	}
	return booleans, err
}

type booleanArg struct {
	Name string `arg:"name,required,alias=boolean" doc:"The boolean."`
}

func getBoolean(ctx context.Context, env *module.Env, a booleanArg) (*value.Dict, error) {
	booleans, err := listBooleans(ctx, env, module.NoArgs{})
	return booleans.Dict(a.Name), err
}

type persistArg struct {
	Persist bool `arg:"persist" doc:"Keep it for later boots."`
}

type booleansArgs struct {
	Pairs *value.Dict `arg:"pairs,required" doc:"A mapping from booleans to their values."`
	persistArg
}

func setBooleans(ctx context.Context, _ *module.Env, w *host.Writer, a booleansArgs) (bool, error) {
	words := []string{"setsebool"}
	if a.Persist {
		words = append(words, "-P")
	}
	words = append(words, "--")
	for name, setting := range a.Pairs.Named() {
		words = append(words, name+"="+onOrOff(value.Text(setting)))
	}
	return tool.Done(w.Do(ctx, host.Cmd(words...)))
}

type booleanArgs struct {
	booleanArg
	Value string `arg:"value,required" doc:"on or off."`
	persistArg
}

func setBoolean(ctx context.Context, env *module.Env, w *host.Writer, a booleanArgs) (bool, error) {
	return setBooleans(ctx, env, w, booleansArgs{value.DictOf(a.Name, a.Value), a.persistArg})
}

func planBoolean(ctx context.Context, env *module.Env, a booleanArgs) (module.Plan, error) {
	have, err := getBoolean(ctx, env, a.booleanArg)
	want := onOrOff(a.Value)
	changes := value.DictOf("State", value.DictOf("old", have.Text("State"), "new", want))
	switch {
	case err != nil || have == nil:
		return module.Plan{}, cmp.Or(err, fmt.Errorf("Boolean %s is not available", a.Name))
	case want == "":
		return module.Plan{}, fmt.Errorf("%s is not a valid value for the boolean", a.Value)
	case a.Persist && have.Text("Default") != want:
		changes.Set("Default", value.DictOf("old", have.Text("Default"), "new", want))
	case have.Text("State") == want:
		return module.Unchanged("Boolean is in the correct state"), nil
	}
	return tool.OneStep("Boolean "+a.Name+" is set to be changed to "+want, "Boolean "+a.Name+" has been set to "+want, changes,
		tool.Calls(env, setBoolean, a)), nil
}
