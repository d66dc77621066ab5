package api

import (
	"cmp"
	"context"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// onMaster is the clients runner and wheel, and their asynchronous forms. A chunk's other keys are keywords.
func (s *server) onMaster(ctx context.Context, chunk *value.Dict) ([]value.Value, error) {
	kind, isDetached := strings.CutSuffix(textOf(chunk, "client"), "_async")
	args, argsErr := argsOf(chunk.Get("arg"), chunk.Get("kwarg"))
	timeout, timeoutErr := number(chunk, "timeout", 0)
	if err := cmp.Or(argsErr, timeoutErr); err != nil {
		return nil, err
	}
	for i, arg := range args.Positional {
		if text, isText := arg.(value.Str); isText {
			args.Positional[i] = module.ParseArg(string(text))
		}
	}
	for _, name := range keysBeyond(chunk) {
		args.Keywords.Set(name, chunk.Get(name))
	}
	call := module.RunnerCall{Wheel: kind == "wheel", Function: textOf(chunk, "fun"), Args: args}
	answer, err := s.askWithin(ctx, module.Seconds(timeout), control.Request{
		Action:   control.RunRunner,
		Runner:   new(wire.PackRunnerCall(call)),
		Detached: isDetached,
	})
	if err != nil {
		return nil, err
	}
	tag := map[string]string{"runner": "salt/run/", "wheel": "salt/wheel/"}[kind] + string(answer.JobID)
	if isDetached {
		return []value.Value{value.DictOf("tag", tag, "jid", answer.JobID)}, nil
	}
	result, err := answer.Runner.Unpack()
	if !call.Wheel && result.Value == nil && strings.HasPrefix(value.Text(result.Shown()), "'"+call.Function+"' is not available") {
		return nil, badRequest("%s", value.Text(result.Shown()))
	}
	if err != nil || (!call.Wheel && !isOn(chunk, "full_return")) {
		return []value.Value{result.Shown()}, err
	}
	report, err := s.reportInFull(ctx, call, tag, result)
	return []value.Value{report}, err
}

// reportInFull has the form of the event that tells of the same result.
func (s *server) reportInFull(ctx context.Context, call module.RunnerCall, tag string, result module.RunnerResult) (*value.Dict, error) {
	session, err := s.master.Identify(ctx)
	if err != nil {
		return nil, err
	}
	report := value.DictOf(
		"fun", call.Label(), "jid", path.Base(tag), "user", session.User,
		"_stamp", time.Now().UTC().Format("2006-01-02T15:04:05.000000"), "return", result.Shown(), "success", !result.Failed(),
	)
	if call.Wheel {
		report.Set("tag", value.Str(tag))
		return value.DictOf("tag", tag, "data", report), nil
	}
	report.Set("fun_args", value.Of(funArgs(call.Args)))
	return value.DictOf("tag", tag+"/ret", "data", report), nil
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
