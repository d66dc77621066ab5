package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/match"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// callsOf reads one function, or a list of them with a list of arguments for each.
func callsOf(chunk *value.Dict) (calls []wire.Call, err error) {
	functions, isCompound := value.Sequence(chunk.Get("fun"))
	arguments := value.Listify(chunk.Get("arg"))
	if !isCompound {
		functions = []value.Value{chunk.Get("fun")}
		arguments = []value.Value{chunk.Get("arg")}
	} else if len(arguments) == 0 {
		arguments = make([]value.Value, len(functions))
	}
	if len(arguments) != len(functions) {
		return nil, badRequest("There are %d functions, but arguments for %d", len(functions), len(arguments))
	}
	for i, function := range functions {
		args, err := argsOf(arguments[i], chunk.Get("kwarg"))
		if err != nil {
			return nil, err
		}
		calls = append(calls, wire.NewCall(value.String(value.OrNone(function)), args))
	}
	return calls, nil
}

// jobKeys are those that a chunk for minions may have besides the envelope.
var jobKeys = []string{
	"tgt", "tgt_type", "expr_form", "delimiter", "gather_job_timeout", "ret", "ret_config", "ret_kwargs", "metadata", "jid",
	"batch", "batch_wait", "failhard", "subset", "sub",
}

func keysBeyond(chunk *value.Dict, known ...string) (others []string) {
	for name := range chunk.Named() {
		if !slices.Contains(envelope, name) && !slices.Contains(known, name) {
			others = append(others, name)
		}
	}
	return others
}

func (s *server) requestOf(ctx context.Context, chunk *value.Dict) (request control.Request, err error) {
	if chunk.Has("module_executors") {
		return request, badRequest("Brine does not support module_executors")
	}
	if others := keysBeyond(chunk, jobKeys...); len(others) > 0 {
		s.log.WarnContext(ctx, fmt.Sprintf("A request for minions has keys that have no effect: %.200q", strings.Join(others, ", ")))
	}
	if value.Truth(chunk.Get("ret_kwargs")) && chunk.Dict("ret_kwargs") == nil {
		return request, badRequest("'ret_kwargs' must be a mapping")
	}
	if textOf(chunk, "tgt") == "" {
		return request, badRequest("A job for minions needs 'tgt'")
	}
	calls, callsErr := callsOf(chunk)
	timeout, timeoutErr := number(chunk, "timeout", float64(s.cfg.Int("timeout")))
	gathering, gatheringErr := number(chunk, "gather_job_timeout", float64(s.cfg.Int("gather_job_timeout")))
	kind := cmp.Or(textOf(chunk, "tgt_type"), textOf(chunk, "expr_form"), "glob")
	if !slices.Contains(match.Kinds(), kind) {
		return request, badRequest("'tgt_type' must be one of %s", strings.Join(match.Kinds(), ", "))
	}
	request = control.NewRequest(s.cfg, kind, chunk.Get("tgt"), calls...)
	request.Delimiter = textOf(chunk, "delimiter")
	request.Patience = max(module.Seconds(timeout+gathering), time.Second)
	request.Job.Returners = wire.NewReturners(textOf(chunk, "ret"), textOf(chunk, "ret_config"), chunk.Dict("ret_kwargs"))
	if chunk.Has("metadata") {
		request.Job.Metadata = wire.Pack(chunk.Get("metadata"))
	}
	if id := textOf(chunk, "jid"); id != "" && textOf(chunk, "client") != "local_batch" { // whose waves are each a job
		if request.Job.ID, err = wire.ParseJobID(id); err != nil {
			return request, badRequest("%w", err)
		}
		request.KeepsID = true
	}
	return request, cmp.Or(callsErr, timeoutErr, gatheringErr)
}

// gather returns each minion's answer, which is False for one that gave none.
func (s *server) gather(ctx context.Context, chunk *value.Dict, spread control.Spread) (*value.Dict, error) {
	request, err := s.requestOf(ctx, chunk)
	if err != nil {
		return nil, err
	}
	gathered, err := s.master.Gather(ctx, request, spread)
	answers := value.NewDict()
	inFull := isOn(chunk, "full_return") && spread.Batch == ""
	for _, id := range gathered.Minions() {
		answer, result := value.False, gathered.Returns[id]
		switch {
		case result.Missing != "":
		case inFull:
			answer = result.InFull(gathered.JobID)
		default:
			answer = result.Shown()
		}
		answers.Set(string(id), answer)
	}
	for _, id := range gathered.Unreached {
		answers.Set(string(id), value.False)
	}
	return answers, err
}

func (s *server) local(ctx context.Context, chunk *value.Dict) ([]value.Value, error) {
	answers, err := s.gather(ctx, chunk, control.Spread{})
	return []value.Value{answers}, err
}

func (s *server) localSubset(ctx context.Context, chunk *value.Dict) ([]value.Value, error) {
	size, err := strconv.Atoi(cmp.Or(textOf(chunk, "subset"), textOf(chunk, "sub"), "3"))
	if err != nil || size < 1 {
		return nil, badRequest("'subset' must be a whole number above zero")
	}
	answers, err := s.gather(ctx, chunk, control.Spread{Subset: size})
	return []value.Value{answers}, err
}

func (s *server) localBatch(ctx context.Context, chunk *value.Dict) (each []value.Value, err error) {
	wait, err := number(chunk, "batch_wait", 0)
	if err != nil {
		return nil, err
	}
	spread := control.Spread{Batch: cmp.Or(textOf(chunk, "batch"), "10%"), BatchWait: module.Seconds(wait)}
	if _, err := control.Share(spread.Batch, 1); err != nil {
		return nil, badRequest("The batch size %w", err)
	}
	if isOn(chunk, "failhard") || s.cfg.Bool("failhard") {
		spread.Halts = func(_ wire.MinionID, result wire.Return) bool { return result.Failed() }
	}
	answers, err := s.gather(ctx, chunk, spread)
	for id, answer := range answers.Named() {
		each = append(each, value.DictOf(id, answer))
	}
	return each, err
}

func (s *server) localAsync(ctx context.Context, chunk *value.Dict) ([]value.Value, error) {
	request, err := s.requestOf(ctx, chunk)
	if err != nil {
		return nil, err
	}
	job, err := s.master.Publish(ctx, request)
	if errors.Is(err, control.ErrNoMatch) {
		return []value.Value{value.NewDict()}, nil
	}
	return []value.Value{value.DictOf("jid", job.JobID, "minions", job.Minions)}, err
}

func (s *server) overSSH(ctx context.Context, chunk *value.Dict) ([]value.Value, error) {
	if others := keysBeyond(chunk, "tgt", "tgt_type", "expr_form"); len(others) > 0 {
		return nil, badRequest("The client ssh does not take '%s': rosters and ssh's options come from the master's files", others[0])
	}
	request, err := s.requestOf(ctx, chunk)
	if err != nil {
		return nil, err
	}
	request.Action = control.RunOverSSH
	answer, err := s.master.Ask(ctx, request)
	if err != nil {
		return nil, err
	}
	result, err := answer.Runner.Unpack()
	return []value.Value{result.Shown()}, err
}
