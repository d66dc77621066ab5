package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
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

// A client does what a chunk asks, as the bearer in ctx. Each of its answers is an item of "return".
type client func(ctx context.Context, chunk *value.Dict) ([]value.Value, error)

func (s *server) clients() map[string]client {
	return map[string]client{
		"local": s.local, "local_async": s.localAsync, "local_batch": s.localBatch, "local_subset": s.localSubset, "ssh": s.overSSH,
		"runner": s.onMaster, "runner_async": s.onMaster, "wheel": s.onMaster, "wheel_async": s.onMaster,
	}
}

// envelope is the keys of a chunk that every client takes.
var envelope = []string{"client", "fun", "arg", "kwarg", "timeout", "full_return", "token", "eauth", "username", "password", "token_expire"}

func (s *server) clientOf(chunk *value.Dict) (client, error) {
	name := textOf(chunk, "client")
	switch run := s.clients()[name]; {
	case run == nil:
		return nil, badRequest("Invalid client specified: '%s'", name)
	case !slices.Contains(s.cfg.Strings("netapi_enable_clients"), name):
		return nil, badRequest("Client disabled: '%s'. Add to 'netapi_enable_clients' master config option to enable.", name)
	case !value.Truth(value.OrNone(chunk.Get("fun"))):
		return nil, badRequest("The client %s needs 'fun'", name)
	default:
		return run, nil
	}
}

// run does the chunks in order, and stops at the first that is refused.
func (s *server) run(x *exchange, chunks ...*value.Dict) (answers []value.Value, err error) {
	for _, chunk := range chunks {
		err := s.asSenderOf(x, chunk, func() error {
			run, err := s.clientOf(chunk)
			if err != nil {
				return err
			}
			more, err := run(x.request.Context(), chunk)
			answers = append(answers, more...)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return answers, nil
}

// isOn reads a flag, which in a form is text.
func isOn(chunk *value.Dict, name string) bool {
	return value.Truth(module.ParseArg(textOf(chunk, name)))
}

func number(chunk *value.Dict, name string, usual float64) (float64, error) {
	if textOf(chunk, name) == "" {
		return usual, nil
	}
	given, err := value.ToFloat(chunk.Get(name))
	if err != nil || !(given >= 0) {
		return 0, badRequest("'%s' must be a number that is not negative", name)
	}
	return given, nil
}

func argsOf(positional, keywords value.Value) (module.Args, error) {
	args := module.ParseValues(value.Listify(positional))
	named, isMapping := keywords.(*value.Dict)
	if !isMapping && !value.IsNone(keywords) {
		return args, badRequest("'kwarg' must be a mapping")
	}
	args.Keywords.Update(named)
	return args, nil
}

// callsOf reads one function, or a list of them with a list of arguments for each.
func callsOf(chunk *value.Dict) (calls []wire.Call, err error) {
	functions, isCompound := value.Sequence(chunk.Get("fun"))
	arguments := value.Listify(chunk.Get("arg"))
	if !isCompound {
		functions, arguments = []value.Value{chunk.Get("fun")}, []value.Value{chunk.Get("arg")}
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
	"tgt", "tgt_type", "expr_form", "delimiter", "gather_job_timeout", "ret", "ret_config", "ret_kwargs", "metadata",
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
	request.Delimiter, request.Patience = textOf(chunk, "delimiter"), max(module.Seconds(timeout+gathering), time.Second)
	request.Job.Returners = wire.NewReturners(textOf(chunk, "ret"), textOf(chunk, "ret_config"), chunk.Dict("ret_kwargs"))
	if chunk.Has("metadata") {
		request.Job.Metadata = wire.Pack(chunk.Get("metadata"))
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
	answers, inFull := value.NewDict(), isOn(chunk, "full_return")
	for _, id := range gathered.Minions() {
		answer, result := value.False, gathered.Returns[id]
		switch {
		case result.Missing != "":
		case inFull:
			full := value.DictOf("ret", result.Shown(), "retcode", result.Retcode, "jid", gathered.JobID)
			if answer = full; result.Outputter != "" {
				full.Set("out", value.Str(result.Outputter))
			}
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

// onMaster is the clients runner and wheel, and their asynchronous forms. A chunk's other keys are keywords.
func (s *server) onMaster(ctx context.Context, chunk *value.Dict) ([]value.Value, error) {
	kind, isDetached := strings.CutSuffix(textOf(chunk, "client"), "_async")
	args, argsErr := argsOf(chunk.Get("arg"), chunk.Get("kwarg"))
	timeout, timeoutErr := number(chunk, "timeout", 0)
	if err := cmp.Or(argsErr, timeoutErr); err != nil {
		return nil, err
	}
	for _, name := range keysBeyond(chunk) {
		args.Keywords.Set(name, chunk.Get(name))
	}
	call := module.RunnerCall{Wheel: kind == "wheel", Function: textOf(chunk, "fun"), Args: args}
	answer, err := s.askWithin(ctx, module.Seconds(timeout), control.Request{Action: control.RunRunner, Runner: new(wire.PackRunnerCall(call)), Detached: isDetached})
	if err != nil {
		return nil, err
	}
	tag := map[string]string{"runner": "salt/run/", "wheel": "salt/wheel/"}[kind] + string(answer.JobID)
	if isDetached {
		return []value.Value{value.DictOf("tag", tag, "jid", answer.JobID)}, nil
	}
	result, err := answer.Runner.Unpack()
	if err != nil || (!call.Wheel && !isOn(chunk, "full_return")) {
		return []value.Value{result.Shown()}, err
	}
	session, err := s.master.Identify(ctx)
	if err != nil {
		return nil, err
	}
	report := value.DictOf(
		"fun", call.Label(), "jid", answer.JobID, "user", session.User, "fun_args", funArgs(args),
		"_stamp", time.Now().UTC().Format("2006-01-02T15:04:05.000000"), "return", result.Shown(), "success", !result.Failed(),
	)
	if call.Wheel {
		report.Set("tag", value.Str(tag))
		report = value.DictOf("tag", tag, "data", report)
	}
	return []value.Value{report}, nil
}

func funArgs(args module.Args) []value.Value {
	if args.Keywords.Len() == 0 {
		return args.Positional
	}
	return append(slices.Clone(args.Positional), args.Keywords)
}

// askWithin waits for an answer as long as limit, if there is one. A client that stops waiting does not interrupt an orchestration.
func (s *server) askWithin(ctx context.Context, limit time.Duration, request control.Request) (control.Update, error) {
	var answer control.Update
	done := make(chan error, 1)
	go func() {
		var err error
		answer, err = s.master.Ask(context.WithoutCancel(ctx), request)
		done <- err
	}()
	var late <-chan time.Time
	if limit > 0 {
		late = time.After(limit)
	}
	select {
	case err := <-done:
		return answer, err
	case <-late:
		return control.Update{}, refuse(http.StatusGatewayTimeout, "%s is still running after %s", request.Runner.Function, limit)
	case <-ctx.Done():
		return control.Update{}, ctx.Err()
	}
}
