package master

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/brine-cm/brine/internal/bus"
	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/keys"
	"github.com/brine-cm/brine/internal/master/acl"
	"github.com/brine-cm/brine/internal/store"
	"github.com/brine-cm/brine/internal/uplink"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

func linkOf(t *testing.T, id, address string) *uplink.Link {
	t.Helper()
	link := uplink.New(config.MinionDefaults().With(value.DictOf("id", id, "master", address, "pki_dir", t.TempDir())), nil)
	t.Cleanup(link.Close)
	return link
}

func call[Request, Response any](t *testing.T, link *uplink.Link, method wire.Method[Request, Response], request Request) Response {
	t.Helper()
	response, err := bus.Call(t.Context(), link, method, request)
	check(t, err)
	return response
}

func TestEveryRequestNeedsTheAcceptedKey(t *testing.T) {
	_, web1 := startMaster(t, value.NewDict())
	impostor := linkOf(t, "web1", web1.Masters()[0])
	for _, handler := range (&master{}).handlers() {
		if _, err := impostor.Request(t.Context(), handler.Method(), []byte("{}")); !errors.Is(err, bus.ErrNotAccepted) {
			t.Errorf("%s: %v", handler.Method(), err)
		}
	}
}

// For each request that is about a minion, web1 names db1 wherever it can.
func TestOneMinionCannotActAsAnother(t *testing.T) {
	dir := t.TempDir()
	check(t, os.WriteFile(dir+"/top.sls", []byte("base: {db1: [own], 'id:db1': [match: grain, own]}"), 0o600))
	check(t, os.WriteFile(dir+"/own.sls", []byte("of: db1"), 0o600))
	commands, web1 := startMaster(t, value.DictOf("pillar_roots", value.DictOf("base", []string{dir}), "file_recv", true, "cachedir", "/cache",
		"master_tops", value.DictOf("ext_nodes", `printf 'classes: [%s]'`), "peer", value.DictOf("db1", []string{".*"}), "peer_run", value.DictOf("db1", []string{".*"})))
	db1 := linkOf(t, "db1", web1.Masters()[0])
	ctx := t.Context()
	named := wire.Pack(value.DictOf("id", "db1"))
	call(t, db1, wire.MineSend, wire.MineUpdate{Set: []wire.MineEntry{{Name: "own", Value: named, Readers: wire.Pack(value.Str("db1")), ReadersType: "glob"}}})
	request := control.Request{Queue: time.Hour, Job: wire.Job{
		Calls:      []wire.Call{{Function: "test.echo"}},
		Target:     wire.Pack(value.Str("db1")),
		TargetType: "glob",
	}}
	sent, err := commands.Publish(ctx, request)
	check(t, err)
	job := request.Job
	mine := wire.MineQuery{Target: request.Job.Target, TargetType: "glob", Names: []string{"own"}}
	job.ID, job.User = sent.JobID, "root"
	isRefused := func(_ any, err error) bool { return errors.As(err, new(*bus.RemoteError)) }

	holds := map[string]bool{
		string(wire.Pillar):      !call(t, web1, wire.Pillar, wire.PillarRequest{Grains: named}).Pillar.Dict().Has("of") && call(t, db1, wire.Pillar, wire.PillarRequest{}).Pillar.Dict().Has("of"),
		string(wire.Tops):        value.Repr(call(t, web1, wire.Tops, named).Dict()) == "{'base': ['web1']}",
		string(wire.Claim):       call(t, web1, wire.Claim, job.ID).Job == nil,
		string(wire.Deliver):     isRefused(bus.Call(ctx, web1, wire.Deliver, wire.Delivery{Job: job})) && call(t, db1, wire.Claim, job.ID).Job != nil,
		string(wire.Hello):       isRefused(bus.Call(ctx, web1, wire.Hello, wire.HelloRequest{Connection: connectionOf(t, db1)})),
		string(wire.Fire):        isRefused(bus.Call(ctx, web1, wire.Fire, wire.Event{Tag: "salt/minion/db1/start", Data: named})),
		string(wire.MineGet):     call(t, web1, wire.MineGet, mine).Found.Dict().Dict("own").Len() == 0,
		string(wire.MineSend):    !isRefused(bus.Call(ctx, web1, wire.MineSend, wire.MineUpdate{Clear: true})) && call(t, db1, wire.MineGet, mine).Found.Dict().Dict("own").Has("db1"),
		string(wire.PeerPublish): isRefused(bus.Call(ctx, web1, wire.PeerPublish, wire.PeerJob{Job: job})),
		string(wire.PeerRun):     isRefused(bus.Call(ctx, web1, wire.PeerRun, wire.RunnerCall{Call: wire.Call{Function: "test.arg"}})),
	}
	call(t, web1, wire.Push, wire.PushedPart{Path: "../../db1/files/x", IsLast: true})
	_, err = os.Stat(filepath.Join(filepath.Dir(string(commands)), "../cache/minions/web1/files/db1/files/x"))
	holds[string(wire.Push)] = err == nil
	call(t, web1, wire.Revoke, wire.Empty{})
	request.Job.Target = wire.Pack(value.Str("*"))
	left, err := commands.Resolve(ctx, request)
	holds[string(wire.Revoke)] = err == nil && slices.Equal(left.Minions, []wire.MinionID{"db1"})

	namesNobody := []string{string(wire.Settings), string(wire.Advance), string(wire.Envs), string(wire.Stat), string(wire.List), string(wire.Read), string(wire.Clock)}
	for _, handler := range (&master{}).handlers() {
		if method := handler.Method(); !holds[method] && !slices.Contains(namesNobody, method) {
			t.Errorf("%s crosses over, or this test does not know it", method)
		}
	}
}

func connectionOf(t *testing.T, link *uplink.Link) uint64 {
	t.Helper()
	conn, err := link.Connect(t.Context())
	check(t, err)
	number, err := conn.Listen(func(wire.Notice) {}, func(error) {})
	check(t, err)
	return number
}

// offline returns a master that listens nowhere, and has accepted web1, web2 and db1.
func offline(t *testing.T) *master {
	t.Helper()
	dir := t.TempDir()
	cfg, _, err := config.LoadMaster(dir, value.DictOf("root_dir", dir, "file_recv", true))
	check(t, err)
	m := &master{cfg: cfg}
	m.store, err = store.Open(t.Context(), store.Location(cfg))
	check(t, err)
	t.Cleanup(func() { check(t, m.store.Close()) })
	for _, id := range []wire.MinionID{"web1", "web2", "db1"} {
		check(t, keys.Folder(cfg.Text("pki_dir")).Write(id, keys.Accepted, "a key"))
	}
	return m
}

func TestAJobGoesOnlyToMinionsThatAreAllowed(t *testing.T) {
	m, random := offline(t), rand.New(rand.NewPCG(1, 2))
	meanings := map[string]string{
		"*":                 "db1 web1 web2",
		"web*":              "web1 web2",
		"db1":               "db1",
		"web* and not web2": "web1",
		"L@db1,web2":        "db1 web2",
		"mail*":             "",
	}
	targets := slices.Sorted(maps.Keys(meanings))
	for range 200 {
		grants := value.NewList()
		allowed := ""
		target := targets[random.IntN(len(targets))]
		for range 1 + random.IntN(2) {
			granted := targets[random.IntN(len(targets))]
			grants.Append(value.DictOf(granted, []string{"test.ping"}))
			allowed += " " + meanings[granted]
		}
		wanted := strings.Fields(meanings[target])
		if slices.ContainsFunc(wanted, func(id string) bool { return !strings.Contains(allowed, id) }) {
			wanted = nil
		}
		job := wire.Job{Calls: []wire.Call{{Function: "test.ping"}}, Target: wire.Pack(value.Str(target)), TargetType: "compound"}
		selected, err := m.resolve(t.Context(), acl.User{Name: "dev", Grants: grants.Items}, control.Request{Job: job})
		if fmt.Sprint(selected) != fmt.Sprint(wanted) {
			t.Fatalf("with %s, %s selects %v: %v", value.Repr(grants), target, selected, err)
		}
	}
}

func TestAnAccountWithoutGrantsCanAskNothing(t *testing.T) {
	m := offline(t)
	job := wire.Job{
		ID:         wire.NewJobID(),
		User:       "root",
		Calls:      []wire.Call{{Function: "test.ping"}},
		Target:     wire.Pack(value.Str("*")),
		TargetType: "glob",
	}
	check(t, m.store.AddJob(job, nil))
	for _, action := range []control.Action{
		control.Resolve, control.Publish, control.Watch, control.KeysChanged, control.RunRunner, control.Record, control.Login,
		control.Identify, control.Logout, control.RunOverSSH, control.Fire, control.Listen, control.Reactions, "", "made-up",
	} {
		request := control.Request{Action: action, Job: job, Runner: &wire.RunnerCall{}, Return: &wire.Return{}}
		if _, err := m.obey(t.Context(), control.Peer{Name: "dev"}, request, nil); !errors.Is(err, control.ErrDenied) {
			t.Errorf("%q: %v", action, err)
		}
	}
}

func TestNoPushLeadsOutOfItsMinionsFolder(t *testing.T) {
	dir := t.TempDir()
	folder := dir + "/web1"
	check(t, errors.Join(os.WriteFile(dir+"/marker", []byte("kept"), 0o600), os.MkdirAll(folder+"/files", 0o700), os.Symlink(dir, folder+"/files/link")))
	random := rand.New(rand.NewPCG(1, 2))
	steps := []string{"..", "..", ".", "", "link", "marker", "\x00", dir}
	for range 300 {
		parts := make([]string, 1+random.IntN(4))
		for i := range parts {
			parts[i] = steps[random.IntN(len(steps))]
		}
		_ = storePart(folder, strings.Join(parts, "/"), wire.PushedPart{Content: []byte("changed"), IsLast: true}) // most are refused
	}
	entries, _ := os.ReadDir(dir)
	if text, err := os.ReadFile(dir + "/marker"); string(text) != "kept" || len(entries) != 2 {
		t.Errorf("the marker holds %q, beside %v: %v", text, entries, err)
	}
}

func TestAReturnersOptionsNeedAGrant(t *testing.T) {
	m := offline(t)
	job := wire.Job{Calls: []wire.Call{{Function: "test.ping"}}, Target: wire.Pack(value.Str("web1")), TargetType: "glob"}
	withOptions := job
	withOptions.Returners = wire.NewReturners("rawfile_json", "", value.DictOf("filename", "/etc/motd"))
	for grant, isAllowed := range map[string]bool{"test.*": false, ".*": true, "test.ping|ret_kwargs": true} {
		user := acl.User{Name: "dev", Grants: []value.Value{value.Str(grant)}}
		_, plainErr := m.resolve(t.Context(), user, control.Request{Job: job})
		if _, err := m.resolve(t.Context(), user, control.Request{Job: withOptions}); plainErr != nil || (err == nil) != isAllowed {
			t.Errorf("%s: %v, %v", grant, plainErr, err)
		}
	}
}
