package server

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"syscall"

	"github.com/brine-cm/brine/internal/bus"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/saltwire"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// request is a command whose sender is proved.
type request struct {
	server *Server
	from   wire.MinionID
	master bus.Requester
	load   *value.Dict
}

type command struct {
	serve func(request, context.Context) (value.Value, error)
	acts  bool // so a replay is refused
	// refused is what a stock minion takes for a refusal. Without one it gets no answer that it
	// can open, so that it never takes a failure for a missing file or an empty pillar.
	refused value.Value
}

// commands is all that a stock minion can ask.
func commands() map[string]command {
	return map[string]command{
		"_pillar":              {serve: request.pillar},
		"_master_opts":         {serve: request.settings},
		"_master_tops":         {serve: request.tops},
		"_file_envs":           {serve: request.envs},
		"_file_hash":           {serve: request.hash},
		"_file_find":           {serve: request.find},
		"_serve_file":          {serve: request.read},
		"_file_list":           {serve: listing(func(m wire.Manifest) []string { return slices.Sorted(maps.Keys(m.Files)) })},
		"_dir_list":            {serve: listing(func(m wire.Manifest) []string { return m.Folders })},
		"_file_list_emptydirs": {serve: listing(emptyFolders)},
		"_symlink_list":        {serve: request.links},
		"_mine_get":            {serve: request.readMine, refused: value.NewDict()},
		"pub_ret":              {serve: request.returns, refused: value.NewDict()},
		"_return":              {request.deliver, true, value.False},
		"_minion_event":        {request.fire, true, value.False},
		"_file_recv":           {request.push, true, value.False},
		"_mine":                {request.changeMine, true, value.False},
		"_mine_delete":         {request.changeMine, true, value.False},
		"_mine_flush":          {request.changeMine, true, value.False},
		"revoke_auth":          {request.revoke, true, value.False},
		"minion_pub":           {request.publish, true, value.NewDict()},
		"minion_runner":        {request.runRunner, true, value.NewDict()},
	}
}

func isTemporary(err error) bool {
	refusal, ok := errors.AsType[*bus.RemoteError](err)
	return !ok || refusal.Temporary
}

func (r request) pillar(ctx context.Context) (value.Value, error) {
	if value.Truth(r.load.Get("ext")) {
		return value.DictOf(saltwire.PillarErrors, []string{"A minion cannot give its master a source of pillar"}), nil
	}
	wanted := wire.PillarRequest{Grains: wire.Pack(r.load.Dict("grains").Copy()), Saltenv: r.load.Text("saltenv"), Pillarenv: r.load.Text("pillarenv")}
	if wanted.Remember = r.load.Dict("pillar_override").Len() == 0; !wanted.Remember {
		wanted.Override = wire.Pack(r.load.Dict("pillar_override"))
	}
	response, err := bus.Call(ctx, r.master, wire.Pillar, wanted)
	pillar := response.Pillar.Dict().Copy()
	if len(response.Errors) > 0 {
		pillar.Set(saltwire.PillarErrors, value.Of(response.Errors))
	}
	return pillar, err
}

func (r request) settings(ctx context.Context) (value.Value, error) {
	shared, err := bus.Call(ctx, r.master, wire.Settings, wire.Empty{})
	// A stock minion reads some of them without asking whether they are there.
	settings := value.DictOf("state_top_saltenv", nil, "jinja_env", value.NewDict(), "jinja_sls_env", value.NewDict(), "jinja_lstrip_blocks", false, "jinja_trim_blocks", false)
	settings.Update(shared.Dict())
	return settings, err
}

func (r request) tops(ctx context.Context) (value.Value, error) {
	found, err := bus.Call(ctx, r.master, wire.Tops, wire.Pack(r.load.Dict("opts").Dict("grains").Copy()))
	return found.Dict().Copy(), err
}

func (r request) revoke(ctx context.Context) (value.Value, error) {
	_, err := bus.Call(ctx, r.master, wire.Revoke, wire.Empty{})
	return value.True, err
}

func (r request) envs(ctx context.Context) (value.Value, error) {
	envs, err := bus.Call(ctx, r.master, wire.Envs, wire.Empty{})
	return value.Of(envs), err
}

// path reads a file's name, which may begin with the mark of an escaped URL or end in its environment.
func (r request) path() wire.Path {
	name, isEscaped := strings.CutPrefix(r.load.Text("path"), "|")
	file := wire.Path{Saltenv: r.load.Text("saltenv"), Path: name}
	if name, saltenv, ok := strings.Cut(name, "?saltenv="); ok && !isEscaped {
		file = wire.Path{Saltenv: saltenv, Path: name}
	}
	return file
}

func (r request) stat(ctx context.Context) (entry wire.FileEntry, exists bool, err error) {
	manifest, err := bus.Call(ctx, r.master, wire.Stat, wire.StatRequest{Path: r.path(), Alone: true})
	entry, exists = manifest.Files[r.path().Path]
	return entry, exists, err
}

func (r request) hash(ctx context.Context) (value.Value, error) {
	entry, exists, err := r.stat(ctx)
	if !exists {
		return value.Str(""), err
	}
	return value.DictOf("hsum", entry.SHA256, "hash_type", "sha256"), err
}

func (r request) find(ctx context.Context) (value.Value, error) {
	entry, exists, err := r.stat(ctx)
	if !exists {
		return value.DictOf("path", "", "rel", ""), err
	}
	at := entry.ModTime.Unix()
	stat := []int64{syscall.S_IFREG | int64(entry.Mode.Perm()), 0, 0, 1, 0, 0, entry.Size, at, at, at} // as Python's os.stat
	return value.DictOf("path", r.path().Path, "rel", r.path().Path, "stat", stat), err
}

func (r request) read(ctx context.Context) (value.Value, error) {
	if _, exists, err := r.stat(ctx); !exists {
		return value.DictOf("data", "", "dest", ""), err
	}
	offset, _ := value.AsInt(r.load.Get("loc"))
	part, err := bus.Call(ctx, r.master, wire.Read, wire.ReadRequest{Path: r.path(), Offset: int64(offset)})
	return value.DictOf("data", value.Bytes(part), "dest", r.path().Path), err
}

// list returns a whole environment, and a test for the paths that the request does not want.
func (r request) list(ctx context.Context) (_ wire.Manifest, isOutside func(string) bool, err error) {
	prefix := strings.Trim(r.load.Text("prefix"), "/")
	manifest, err := bus.Call(ctx, r.master, wire.List, wire.Path{Saltenv: r.load.Text("saltenv")})
	return manifest, func(path string) bool { return !strings.HasPrefix(path, prefix) }, err
}

func listing(pick func(wire.Manifest) []string) func(request, context.Context) (value.Value, error) {
	return func(r request, ctx context.Context) (value.Value, error) {
		manifest, isOutside, err := r.list(ctx)
		return value.Of(slices.DeleteFunc(pick(manifest), isOutside)), err
	}
}

func emptyFolders(m wire.Manifest) []string {
	return module.Listing{Files: slices.Sorted(maps.Keys(m.Files)), Folders: m.Folders}.EmptyFolders()
}

func (r request) links(ctx context.Context) (value.Value, error) {
	manifest, isOutside, err := r.list(ctx)
	links := value.NewDict()
	for _, path := range slices.DeleteFunc(slices.Sorted(maps.Keys(manifest.Links)), isOutside) {
		links.Set(path, value.Str(manifest.Links[path]))
	}
	return links, err
}

func (r request) deliver(ctx context.Context) (value.Value, error) {
	job := wire.Job{
		Calls:    saltwire.ReadCalls(r.load.Get("fun"), r.load.Get("fun_args")),
		Schedule: r.load.Text("schedule"),
		Metadata: saltwire.ReadJob(r.load).Metadata,
	}
	var err error
	if job.ID, err = wire.ParseJobID(r.load.Text("jid")); err != nil { // such as "req", for one that the minion began
		job.ID = wire.NewJobID()
	}
	if r.server.hearProbe(job.ID, Sighting{r.from, value.Truth(r.load.Get("return"))}) {
		return value.None, nil
	}
	_, err = bus.Call(ctx, r.master, wire.Deliver, wire.Delivery{Job: job, Return: saltwire.ReadReturn(r.load)})
	return value.None, err
}

func (r request) fire(ctx context.Context) (_ value.Value, err error) {
	if !r.load.Has("events") {
		_, err = bus.Call(ctx, r.master, wire.Fire, wire.Event{Tag: r.load.Text("tag"), Data: wire.Pack(r.load), Flat: true})
	}
	for _, item := range value.Listify(r.load.Get("events")) {
		event, _ := item.(*value.Dict)
		_, fireErr := bus.Call(ctx, r.master, wire.Fire, wire.Event{
			Tag:  event.Text("tag"),
			Data: wire.Pack(cmp.Or(event.Dict("data"), event).Copy()),
			Flat: true,
		})
		err = errors.Join(err, fireErr)
	}
	return value.True, err
}

func (r request) push(ctx context.Context) (value.Value, error) {
	offset, _ := value.AsInt(r.load.Get("loc"))
	size, _ := value.AsInt(r.load.Get("size"))
	part := wire.PushedPart{
		Path:    strings.Join(value.Strings(r.load.Get("path")), "/"),
		Offset:  int64(offset),
		Content: saltwire.Raw(r.load.Get("data")),
	}
	part.IsLast = offset+len(part.Content) >= size
	_, err := bus.Call(ctx, r.master, wire.Push, part)
	return value.True, err
}

func (r request) changeMine(ctx context.Context) (value.Value, error) {
	update := wire.MineUpdate{Clear: r.load.Text("cmd") == "_mine_flush" || value.Truth(r.load.Get("clear")), Delete: value.Strings(r.load.Get("fun"))}
	for name, sent := range r.load.Dict("data").Named() {
		update.Set = append(update.Set, saltwire.ReadMineEntry(name, sent))
	}
	_, err := bus.Call(ctx, r.master, wire.MineSend, update)
	return value.True, err
}

func (r request) readMine(ctx context.Context) (value.Value, error) {
	query := wire.MineQuery{
		Target:     wire.Pack(r.load.Get("tgt")),
		TargetType: cmp.Or(r.load.Text("tgt_type"), "glob"),
		Names:      value.CommaList(r.load.Get("fun")),
	}
	answer, err := bus.Call(ctx, r.master, wire.MineGet, query)
	return wire.ShapeMine(answer.Found.Dict().Copy(), r.load.Get("fun")), err
}

func (r request) publish(ctx context.Context) (value.Value, error) {
	timeout, _ := value.AsFloat(r.load.Get("tmo"))
	id, minions, err := r.server.master.PublishFor(ctx, r.from, wire.PeerJob{Job: saltwire.ReadJob(r.load), Timeout: module.Seconds(timeout)})
	return value.DictOf("jid", id, "minions", minions), err
}

func (r request) returns(ctx context.Context) (value.Value, error) {
	returns, err := r.server.master.ReturnsFor(ctx, r.from, wire.JobID(r.load.Text("jid")))
	answers := value.NewDict()
	for id, result := range returns {
		answers.Set(string(id), value.DictOf("ret", result.Shown(), "retcode", result.Retcode))
	}
	return answers, err
}

func (r request) runRunner(ctx context.Context) (value.Value, error) {
	calls := saltwire.ReadCalls(value.Str(r.load.Text("fun")), r.load.Get("arg"))
	packed, err := bus.Call(ctx, r.master, wire.PeerRun, wire.RunnerCall{Call: calls[0]})
	result, unpackErr := packed.Unpack()
	return result.Shown(), errors.Join(err, unpackErr)
}
