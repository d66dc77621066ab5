package saltwire

import (
	"cmp"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// ReadCalls reads "fun" and its arguments. In a compound job each is a list, with an item for each call.
func ReadCalls(functions, arguments value.Value) (calls []wire.Call) {
	names, isCompound := value.Sequence(functions)
	lists := value.Listify(arguments)
	if !isCompound {
		return []wire.Call{wire.NewCall(value.Text(functions), module.ParseValues(lists))}
	}
	for i, name := range names {
		var own []value.Value
		if i < len(lists) {
			own = value.Listify(lists[i])
		}
		calls = append(calls, wire.NewCall(value.Text(name), module.ParseValues(own)))
	}
	return calls
}

// ReadJob reads a publication, or a minion's request for one.
func ReadJob(load *value.Dict) wire.Job {
	job := wire.Job{
		Calls: ReadCalls(load.Get("fun"), load.Get("arg")), Target: wire.Pack(load.Get("tgt")), TargetType: cmp.Or(load.Text("tgt_type"), "glob"),
		Returners: wire.NewReturners(load.Text("ret"), load.Text("ret_config"), load.Dict("ret_kwargs")),
	}
	if value.Truth(load.Get("metadata")) {
		job.Metadata = wire.Pack(load.Get("metadata"))
	}
	return job
}

// WriteJob is the reverse of [ReadJob].
func WriteJob(job wire.Job) *value.Dict {
	load := job.Unmasked()
	load.Set("ret", value.Str(job.Returners.Names))
	if job.Returners.Profile != "" {
		load.Set("ret_config", value.Str(job.Returners.Profile))
	}
	if options := job.Returners.Options.Dict(); options != nil {
		load.Set("ret_kwargs", options)
	}
	return load
}

// ReadReturn reads the load of "_return". A compound job has a status and a success for each function.
func ReadReturn(load *value.Dict) wire.Return {
	result := wire.Return{Value: wire.Pack(load.Get("return")), Outputter: load.Text("out")}
	each := func(v value.Value) []value.Value {
		if byFunction, ok := v.(*value.Dict); ok {
			return byFunction.Values()
		}
		return value.Listify(v)
	}
	for _, retcode := range each(load.Get("retcode")) {
		status, _ := value.AsInt(retcode)
		result.Retcode = cmp.Or(result.Retcode, status)
	}
	if value.Contains(each(load.Get("success")), value.False) {
		result.Retcode = cmp.Or(result.Retcode, 1)
	}
	return result
}

// The keys under which a value in the mine travels with its allow_tgt.
const mineMark, mineData = "__saltmine_acl__", "__data__"

// ReadMineEntry reads one entry of the load of "_mine".
func ReadMineEntry(name string, sent value.Value) wire.MineEntry {
	wrapped, _ := sent.(*value.Dict)
	if !wrapped.Has(mineMark) {
		return wire.MineEntry{Name: name, Value: wire.Pack(sent)}
	}
	entry := wire.MineEntry{Name: name, Value: wire.Pack(wrapped.Get(mineData)), ReadersType: wrapped.Text("allow_tgt_type")}
	if wrapped.Has("allow_tgt") {
		entry.Readers = wire.Pack(wrapped.Get("allow_tgt"))
	}
	return entry
}

// WriteMineEntry is the reverse of [ReadMineEntry].
func WriteMineEntry(entry wire.MineEntry) value.Value {
	published, _ := entry.Value.Unpack() // it was packed on this machine
	if len(entry.Readers) == 0 {
		return published
	}
	readers, _ := entry.Readers.Unpack()
	return value.DictOf(mineData, published, mineMark, 1, "allow_tgt", readers, "allow_tgt_type", cmp.Or(entry.ReadersType, "glob"))
}

// PillarErrors is the key under which a pillar holds the reasons why it did not compile.
const PillarErrors = "_errors"
