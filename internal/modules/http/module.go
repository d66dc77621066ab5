// Package http holds http.query, and the states that check what a web server answers.
package http

import (
	"context"
	"time"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// Module returns the http module.
func Module() module.Module {
	return module.Module{
		Functions: []*module.Function{
			module.Action("http.query", "Send an HTTP request, and return the answer.", query),
			module.Action("http.wait_for_successful_query", "Repeat an HTTP request until it succeeds.", waitForQuery),
		},
		States: []*module.State{
			module.DefineState("http.query", "Send an HTTP request, and check the answer's status or text.", planQuery),
			module.DefineState("http.wait_for_successful_query", "Repeat an HTTP request until its answer passes a check.", planWait),
		},
	}
}

type urlArg struct {
	URL string `arg:"url,required" doc:"The address."`
}

type functionOptions struct {
	request
	Status bool `arg:"status" doc:"Return the status code too."`
	Test   bool `arg:"test" doc:"Send nothing, or send to test_url."`
}

func (o functionOptions) send(ctx context.Context, env *module.Env, w *host.Writer, address string) (*value.Dict, error) {
	o.wantStatus = o.Status
	if o.Test {
		return o.rehearse(ctx, env)
	}
	return o.request.send(ctx, env, w, address)
}

type queryArgs struct {
	urlArg
	functionOptions
}

func query(ctx context.Context, env *module.Env, w *host.Writer, a queryArgs) (*value.Dict, error) {
	return a.send(ctx, env, w, a.URL)
}

type intervalArg struct {
	Interval float64 `arg:"request_interval" doc:"Seconds between tries."`
}

// repeat calls try until it reports success, fails or the seconds are up.
func (a intervalArg) repeat(ctx context.Context, seconds float64, try func(context.Context) (bool, error)) error {
	const shortestPause = 0.1 // Without one, the loop would flood the server.
	deadline := time.Now().Add(module.Seconds(seconds))
	for {
		if done, err := try(ctx); done || err != nil || !time.Now().Before(deadline) {
			return err
		}
		if err := module.Sleep(ctx, module.Seconds(max(a.Interval, shortestPause))); err != nil {
			return err
		}
	}
}

type waitArgs struct {
	urlArg
	WaitFor float64 `arg:"wait_for" default:"300" doc:"For how many seconds to try."`
	intervalArg
	functionOptions
}

func waitForQuery(ctx context.Context, env *module.Env, w *host.Writer, a waitArgs) (answer *value.Dict, err error) {
	err = a.repeat(ctx, a.WaitFor, func(ctx context.Context) (_ bool, err error) {
		answer, err = a.send(ctx, env, w, a.URL)
		return !answer.Has("error"), err
	})
	return answer, err
}
