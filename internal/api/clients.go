package api

import (
	"context"
	"slices"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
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
