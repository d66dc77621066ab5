package minion

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/python"
	"github.com/brine-cm/brine/internal/secret"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// RunCalls runs one call, or several into a mapping by function.
func RunCalls(ctx context.Context, env *module.Env, job wire.Job) wire.Return {
	return runCalls(ctx, env, job, runCall)
}

func runCalls(ctx context.Context, env *module.Env, job wire.Job, run func(context.Context, *module.Env, wire.Job, wire.Call) (value.Value, int, string)) wire.Return {
	var lastFailure int
	results := value.NewDict()
	for _, call := range job.Calls {
		result, retcode, outputter := run(ctx, env, job, call)
		if len(job.Calls) == 1 {
			return wire.NewReturn(result, retcode, outputter)
		}
		results.Set(call.Function, result)
		if retcode != 0 {
			lastFailure = retcode
		}
	}
	return wire.NewReturn(results, lastFailure, "")
}

// runCall returns a failure as text, as Salt does.
func runCall(ctx context.Context, env *module.Env, job wire.Job, call wire.Call) (result value.Value, retcode int, outputter string) {
	function, err := env.Table.Function(env, call.Function)
	if err != nil {
		return value.Str(err.Error()), 1, "nested"
	}
	call.Secrets.Note()
	args, err := call.Args()
	if err = errors.Join(err, checkBlackout(env, call.Function)); err == nil {
		env.Job.User = job.User
		target, _ := job.Target.Unpack() // a scheduled job has none
		python.OriginOf(env.Job).Publish(call.Function, args,
			value.DictOf("jid", job.ID, "tgt", value.OrNone(target), "tgt_type", job.TargetType, "user", job.User, "ret", job.Returners.Names))
		result, retcode, err = env.RunJob(ctx, call.Function, args)
	}
	if _, ok := errors.AsType[*module.ArgumentError](err); ok {
		return value.Str(fmt.Sprintf("Passed invalid arguments to %s: %s\n\n%s", call.Function, secret.Mask(err.Error()), function.Help())), 1, ""
	} else if err != nil {
		return value.Str("ERROR: " + secret.Mask(err.Error())), 1, ""
	}
	return result, retcode, function.Outputter
}

// checkBlackout refuses a function while the pillar or the grains set minion_blackout.
func checkBlackout(env *module.Env, function string) error {
	for _, facts := range []*value.Dict{env.Pillar, env.Grains} {
		allowed := append(value.Strings(facts.Get("minion_blackout_whitelist")), "saltutil.refresh_pillar")
		if value.Truth(facts.Get("minion_blackout")) && !slices.Contains(allowed, function) {
			return errors.New("Minion in blackout mode. Set 'minion_blackout' to False in pillar or grains to resume operations. Only saltutil.refresh_pillar allowed in blackout mode.")
		}
	}
	return nil
}
