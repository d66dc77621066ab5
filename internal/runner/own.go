package runner

import (
	"context"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/node"
	"github.com/brine-cm/brine/internal/value"
)

// ownFunctions are about the master's own machine.
func ownFunctions() []*module.Function {
	functions := []*module.Function{
		module.Action("salt.cmd", "Run a minion's function on the master's machine.", runHere),
		module.Action("event.send", "Put an event on the master's bus.", sendEvent),
		module.Query("config.get", "Return one of the master's settings.", getSetting),
		module.Action("http.query", "Send an HTTP request. It takes the arguments of a minion's http.query.", queryHTTP),
		module.Query("doc.runner", "Return the documentation of the runners.", documentation(false)),
		module.Query("doc.wheel", "Return the documentation of the wheel functions.", documentation(true)),
		onMaster("doc.execution", "sys.doc", "Return the documentation of a minion's functions."),
	}
	for _, name := range []string{"sdb.get", "sdb.set", "sdb.delete", "sdb.get_or_set_hash"} {
		functions = append(functions, onMaster(name, name, "Do with the master's profiles what a minion's "+name+" does."))
	}
	return functions
}

type passedArgs struct {
	Positional []value.Value `arg:"*args" doc:"The function's arguments."`
	Keywords   *value.Dict   `arg:"**kwargs" doc:"Its keywords."`
}

func (a passedArgs) callOnMaster(ctx context.Context, env *module.Env, w *host.Writer, function string) (value.Value, error) {
	local, err := asNode(ctx, env, node.Options{})
	if err != nil {
		return nil, err
	}
	if value.Truth(a.Keywords.Delete("with_pillar")) {
		node.LoadPillar(ctx, local)
	}
	if f, err := local.Table.Function(local, function); err == nil && f.Outputter != "highstate" { // which expects a minion's name above it
		callOf(env).outputter = f.Outputter
	}
	return local.Act(ctx, w, function, module.Args{Positional: a.Positional, Keywords: a.Keywords, Origin: module.FromCommandLine})
}

// onMaster declares a runner that is a minion's function, run on the master's machine.
func onMaster(name, function, doc string) *module.Function {
	return module.Action(name, doc, func(ctx context.Context, env *module.Env, w *host.Writer, a passedArgs) (value.Value, error) {
		return a.callOnMaster(ctx, env, w, function)
	})
}

type hereArgs struct {
	Function string `arg:"fun,required" doc:"The function. With with_pillar=True it sees the master's pillar."`
	passedArgs
}

func runHere(ctx context.Context, env *module.Env, w *host.Writer, a hereArgs) (value.Value, error) {
	return a.callOnMaster(ctx, env, w, a.Function)
}

func queryHTTP(ctx context.Context, env *module.Env, w *host.Writer, a passedArgs) (value.Value, error) {
	a.Keywords.Delete("output")
	answer, err := a.callOnMaster(ctx, env, w, "http.query")
	if response, _ := answer.(*value.Dict); response.Has("error") {
		blame(env, "the server", response.Text("error"))
	}
	return answer, err
}

func documentation(ofWheel bool) func(context.Context, *module.Env, module.NoArgs) (*value.Dict, error) {
	return func(_ context.Context, env *module.Env, _ module.NoArgs) (*value.Dict, error) {
		if ofWheel {
			env = callOf(env).caller.NewEnv("", true)
		}
		texts := value.NewDict()
		for _, function := range env.Documented() {
			texts.Set(function.Name, value.Str(function.Help()))
		}
		return texts, nil
	}
}

type eventArgs struct {
	Tag  string      `arg:"tag,required" doc:"The event's tag."`
	Data *value.Dict `arg:"data" doc:"Its data."`
}

func sendEvent(ctx context.Context, env *module.Env, _ *host.Writer, a eventArgs) (bool, error) {
	return true, master(env).Fire(ctx, a.Tag, a.Data)
}

type settingArgs struct {
	Key       string      `arg:"key,required" doc:"The setting, with its keys joined by the delimiter."`
	Default   value.Value `arg:"default" doc:"What to return if it is not set; empty text, if not given."`
	Delimiter string      `arg:"delimiter" default:":" doc:"What is between the keys."`
}

func getSetting(ctx context.Context, env *module.Env, a settingArgs) (value.Value, error) {
	local, err := asNode(ctx, env, node.Options{SkipGrains: true}) // which looks up sdb:// values
	if err != nil {
		return nil, err
	}
	for _, found := range []value.Value{value.Traverse(local.Config.Opts, a.Key, a.Delimiter), a.Default} {
		if found != nil {
			return found, nil
		}
	}
	return value.Str(""), nil
}
