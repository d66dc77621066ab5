package reactor

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/brine-cm/brine/internal/event"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/module/moduletest"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

func describe(response Response) string {
	var lines []string
	for _, r := range response.Reactions {
		d := r.Job.Describe()
		lines = append(lines, strings.Join([]string{string(r.Kind), d.Text("fun"), value.Repr(d.Get("arg")), d.Text("tgt")}, " "))
	}
	for _, f := range response.Failures {
		lines = append(lines, f.ID+" failed: "+f.Error)
	}
	return strings.Join(lines, "\n")
}

func TestEachFormOfReactionIsRead(t *testing.T) {
	n := moduletest.New(t)
	sent := wire.Event{Tag: "shop/x", Data: wire.Pack(value.DictOf("id", "web1", "text", "{{ 6 * 7 }}"))}
	for file, want := range map[string]string{
		"a: {local.test.echo: [tgt: '{{ data.id }}', arg: [{{ data.text | json }}]]}": "local test.echo ['{{ 6 * 7 }}'] web1",
		"a: {cmd.state.sls: [tgt: x, arg: [web, test=True], kwarg: {queue: 1}]}":      "local state.sls ['web', {'__kwarg__': True, 'test': True, 'queue': 1}] x",
		"a: {runner.state.orch: [args: [mods: '{{ tag }}']]}":                         "runner state.orch [{'__kwarg__': True, 'mods': 'shop/x'}] ",
		"a: {wheel.key.delete: [match: web1]}":                                        "wheel key.delete [{'__kwarg__': True, 'match': 'web1'}] ",
		"a: {caller.test.echo: [args: [hello]]}":                                      "caller test.echo ['hello'] ",
		"a: runner.fileserver.update":                                                 "runner fileserver.update [] ",
		"# nothing":                                                                   "",
		"a: {local.test.ping: [arg: []]}":                                             "tgt",
		"a: {local.test.ping: [tgt: x, batch: 2]}":                                    "batch",
		"a: {file.managed: []}":                                                       "a failed: file.managed is not a reaction",
		"{{ data.no.key }}":                                                           "r.sls:1",
	} {
		n.Write("r.sls", file)
		got := describe(Render(t.Context(), n.Env, []Task{{[]string{n.Dir + "/*.sls"}, sent}})[0])
		if isFailure := strings.Contains(got, " failed: "); (!isFailure && got != want) || !strings.Contains(got, want) {
			t.Errorf("%s gave:\n%s\nwant: %s", file, got, want)
		}
	}
}

// scripted is a daemon whose files are named after the kind of their one reaction. Runners never end, and wheels fail.
type scripted struct{ published chan wire.Job }

func (scripted) Render(_ context.Context, tasks []Task) []Response {
	return []Response{{Reactions: []Reaction{{File: tasks[0].Files[0], Kind: Kind(tasks[0].Files[0]), Job: wire.NewJob(wire.Call{})}}}}
}

func (d scripted) React(ctx context.Context, reaction Reaction) error {
	switch reaction.Kind {
	case Local:
		d.published <- reaction.Job
	case Wheel:
		return errors.New("no such key")
	default:
		<-ctx.Done()
	}
	return nil
}

func TestLongAndFailedReactionsHoldUpNoOther(t *testing.T) {
	n := moduletest.New(t)
	n.Fill(n.Config.Opts, "{reactor: [slow: runner, quick: local, '*': wheel], reactor_worker_threads: 2, reactor_worker_hwm: 10}")
	synctest.Test(t, func(t *testing.T) {
		bus := event.NewBus(n.Log)
		daemon := scripted{make(chan wire.Job, 10)}
		failures := bus.Listen(event.Interest{Wants: func(tag string) bool { return tag == FailureTag }, Limit: 10})
		r, err := New(n.Config, n.Log, bus, daemon)
		if err != nil {
			t.Fatal(err)
		}
		go r.Run(t.Context())
		bus.Fire("other", value.NewDict())
		bus.Fire("quick", value.DictOf("user", User))
		for _, tag := range []string{"slow", "slow", "slow", "quick"} {
			synctest.Wait()
			bus.Fire(tag, value.NewDict())
		}
		synctest.Wait()
		reported, _ := failures.NextBatch(t.Context(), 10)
		if len(daemon.published) != 1 || len(reported) != 1 || reported[0].Data.Dict().Text("error") != "no such key" {
			t.Errorf("%d jobs were published, and %d failures reported", len(daemon.published), len(reported))
		}
	})
}

func TestAChangedFileIsSeenByTheNextEvents(t *testing.T) {
	n := moduletest.New(t)
	for _, function := range []string{"test.ping", "test.version"} {
		n.Write("r.sls", "a: runner."+function)
		task := Task{Files: []string{n.Dir + "/r.sls"}}
		for _, response := range Render(t.Context(), n.Env, []Task{task, task}) {
			if got := describe(response); !strings.Contains(got, function) {
				t.Errorf("got %s, want %s", got, function)
			}
		}
	}
}

// recording is a daemon that renders real files. Its first reaction is slow, so that one that does not wait overtakes it.
type recording struct {
	env *module.Env
	ran chan string
}

func (d recording) Render(ctx context.Context, tasks []Task) []Response {
	return Render(ctx, d.env, tasks)
}

func (d recording) React(_ context.Context, reaction Reaction) error {
	if reaction.Function() == "test.first" {
		time.Sleep(time.Second)
	}
	d.ran <- reaction.Function()
	return nil
}

func TestAnEventsReactionsRunOnceAndInOrder(t *testing.T) {
	n := moduletest.New(t)
	n.Write("one.sls", "b: caller.test.replaced\nc: caller.test.third\na: {caller.test.last: [order: last]}")
	n.Write("two.sls", "b: caller.test.second\nz: {caller.test.first: [order: 1]}")
	n.Write(".hidden.sls", "hidden: caller.test.hidden")
	n.Fill(n.Config.Opts, "{reactor: ['*': '$DIR/*.sls', go: $DIR/two.sls], reactor_worker_threads: 5, reactor_worker_hwm: 10}")
	synctest.Test(t, func(t *testing.T) {
		bus := event.NewBus(n.Log)
		daemon := recording{env: n.Env, ran: make(chan string, 10)}
		r, err := New(n.Config, n.Log, bus, daemon)
		if err != nil {
			t.Fatal(err)
		}
		go r.Run(t.Context())
		bus.Fire("go", value.NewDict())
		time.Sleep(time.Minute)
		var ran []string
		for len(daemon.ran) > 0 {
			ran = append(ran, <-daemon.ran)
		}
		if got, want := strings.Join(ran, " "), "test.first test.second test.third test.last"; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	})
}
