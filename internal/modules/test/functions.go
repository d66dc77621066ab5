package test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/big"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/source"
	"github.com/brine-cm/brine/internal/value"
)

func constant(answer bool) func(context.Context, *module.Env, module.NoArgs) (bool, error) {
	return func(context.Context, *module.Env, module.NoArgs) (bool, error) { return answer, nil }
}

type echoTextArgs struct {
	Text value.Value `arg:"text,required" doc:"What to return."`
}

func echo(_ context.Context, _ *module.Env, a echoTextArgs) (value.Value, error) { return a.Text, nil }

type echoDataArgs struct {
	Data value.Value `arg:"data,required" doc:"What to return."`
}

func echoData(_ context.Context, _ *module.Env, a echoDataArgs) (value.Value, error) {
	return a.Data, nil
}

type keywordArgs struct {
	Keywords *value.Dict `arg:"**kwargs" doc:"Any keyword arguments."`
}

type anyArgs struct {
	Positional []value.Value `arg:"*args" doc:"Any arguments."`
	keywordArgs
}

func echoKeywords(_ context.Context, _ *module.Env, a keywordArgs) (*value.Dict, error) {
	return a.Keywords, nil
}

func echoArgs(_ context.Context, _ *module.Env, a anyArgs) (*value.Dict, error) {
	return value.DictOf("args", value.Tuple(a.Positional), "kwargs", a.Keywords), nil
}

func echoRepr(_ context.Context, _ *module.Env, a anyArgs) (*value.Dict, error) {
	return value.DictOf("args", value.Repr(value.Tuple(a.Positional)), "kwargs", value.Repr(a.Keywords)), nil
}

func className(typeName string) value.Str { return value.Str("<class '" + typeName + "'>") }

func echoTypes(_ context.Context, _ *module.Env, a anyArgs) (*value.Dict, error) {
	positional, keywords := value.NewList(), value.NewDict()
	for _, arg := range a.Positional {
		positional.Append(className(arg.TypeName()))
	}
	for name, arg := range a.Keywords.All() {
		keywords.Put(name, className(arg.TypeName()))
	}
	return value.DictOf("args", positional, "kwargs", keywords), nil
}

type sleepArgs struct {
	Seconds float64 `arg:"length,required" doc:"Seconds to wait."`
}

func sleep(ctx context.Context, _ *module.Env, a sleepArgs) (bool, error) {
	return true, module.Sleep(ctx, module.Seconds(a.Seconds))
}

type randomSleepArgs struct {
	Most float64 `arg:"max" default:"60" doc:"The most seconds to wait."`
}

func randomSleep(ctx context.Context, _ *module.Env, a randomSleepArgs) (bool, error) {
	return true, module.Sleep(ctx, module.Seconds(rand.Float64()*a.Most))
}

type fibonacciArgs struct {
	Index int `arg:"num,required" doc:"Which number of the sequence."`
}

func fibonacci(ctx context.Context, _ *module.Env, a fibonacciArgs) (value.Tuple, error) {
	if a.Index < 0 {
		return nil, errors.New("Negative number is not allowed!")
	}
	start := time.Now()
	current := big.NewInt(0)
	next := big.NewInt(1)
	for i := 0; i < a.Index && ctx.Err() == nil; i++ {
		current, next = next, current.Add(current, next)
	}
	return value.Tuple{value.FromBig(current), value.Float(time.Since(start).Seconds())}, ctx.Err()
}

type collatzArgs struct {
	Start int `arg:"start,required" doc:"The first number."`
}

func collatz(_ context.Context, _ *module.Env, a collatzArgs) (value.Tuple, error) {
	const largest = 1 << 40 // far below where a sequence overflows
	if a.Start < 1 || a.Start > largest {
		return nil, fmt.Errorf("start must be from 1 to %d", largest)
	}
	start, steps := time.Now(), value.NewList()
	for n, halved := a.Start, false; n != 1; {
		steps.Append(value.Int(n))
		if halved {
			steps.Items[steps.Len()-1] = value.Float(n) // Salt divides with "/"
		}
		if n%2 == 0 {
			n, halved = n/2, true
		} else {
			n = 3*n + 1
		}
	}
	return value.Tuple{steps, value.Float(time.Since(start).Seconds())}, nil
}

type randomHashArgs struct {
	Size     int64  `arg:"size" default:"9999999999" doc:"The largest number."`
	HashType string `arg:"hash_type" doc:"The hash; by default the hash_type setting."`
}

func randomHash(_ context.Context, env *module.Env, a randomHashArgs) (string, error) {
	number := strconv.FormatInt(rand.Int64N(max(a.Size, 1)), 10)
	sum, err := source.Sum(strings.NewReader(number), cmp.Or(a.HashType, env.Config.Text("hash_type")))
	return sum.Hex, err
}

type retcodeArgs struct {
	Code int `arg:"code" default:"42" doc:"The status."`
}

func retcode(_ context.Context, env *module.Env, a retcodeArgs) (bool, error) {
	env.Job.SetRetcode(a.Code)
	return true, nil
}

type failArgs struct {
	Message string `arg:"message" default:"Test Exception" doc:"The error's text."`
}

func fail(_ context.Context, _ *module.Env, a failArgs) (value.Value, error) {
	return nil, errors.New(a.Message)
}

type raiseArgs struct {
	Name string `arg:"name,required" doc:"The exception's name."`
	anyArgs
}

func raise(_ context.Context, _ *module.Env, a raiseArgs) (value.Value, error) {
	return nil, fmt.Errorf("%s: %s", a.Name, strings.Join(value.Strings(value.Tuple(a.Positional)), ", "))
}

type assertArgs struct {
	Assertion bool `arg:"assertion,required" doc:"What must be true."`
}

func assert(_ context.Context, _ *module.Env, a assertArgs) (value.Value, error) {
	if !a.Assertion {
		return nil, errors.New("AssertionError")
	}
	return value.None, nil
}

type crossCallArgs struct {
	Function string        `arg:"func,required" doc:"The function."`
	Args     []value.Value `arg:"args" doc:"Its arguments."`
}

func crossCall(ctx context.Context, env *module.Env, w *host.Writer, a crossCallArgs) (value.Value, error) {
	return env.Act(ctx, w, a.Function, module.Args{Positional: a.Args})
}

type tryArgs struct {
	Function    string `arg:"module,required" doc:"The function."`
	ReturnError bool   `arg:"return_try_exception" doc:"Return the error's text in place of None."`
	keywordArgs
}

func try(ctx context.Context, env *module.Env, w *host.Writer, a tryArgs) (value.Value, error) {
	result, err := env.Act(ctx, w, a.Function, module.Args{Keywords: a.Keywords})
	if err != nil && a.ReturnError {
		result = value.Str(err.Error())
	}
	return result, nil
}
