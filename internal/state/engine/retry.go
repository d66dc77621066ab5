package engine

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

type retryPolicy struct {
	until                     value.Value
	attempts, interval, splay int // the last two in seconds
}

// retryPolicy reads the retry argument. What is malformed keeps its default, with a warning.
func (t *turn) retryPolicy(ctx context.Context, written value.Value) retryPolicy {
	policy := retryPolicy{until: value.True, attempts: 2, interval: 30}
	numbers := map[string]*int{"attempts": &policy.attempts, "interval": &policy.interval, "splay": &policy.splay}
	warn := func(what string) {
		t.env.Log.WarnContext(ctx, t.errorAt("retry", "retry: "+what+" is not valid, so the default is used", "").Brief())
	}
	settings, isMapping := written.(*value.Dict)
	if !isMapping && written != value.True {
		warn(value.Repr(written))
	}
	for name, v := range settings.Named() {
		n, isInt := value.AsInt(v)
		switch {
		case name == "until" && (v == value.True || v == value.False):
			policy.until = v
		case numbers[name] != nil && isInt && n >= 0:
			*numbers[name] = n
		default:
			warn(name + ": " + value.Repr(v))
		}
	}
	return policy
}

// withRetries repeats attempt as the state's retry argument says.
func (t *turn) withRetries(ctx context.Context, attempt func() module.Outcome) module.Outcome {
	out := attempt()
	written := t.chunk.Data.Get("retry")
	if value.IsNone(written) || written == value.False {
		return out
	}
	policy := t.retryPolicy(ctx, written)
	if t.dry {
		out.Comment += fmt.Sprintf("  The state would be retried every %d seconds (with a splay of up to %d seconds) "+
			"a maximum of %d times or until a result of %s is returned", policy.interval, policy.splay, policy.attempts, value.String(policy.until))
		return out
	}
	var history strings.Builder
	for n := 1; n < policy.attempts && out.Result.Value() != policy.until; n++ {
		if module.Sleep(ctx, time.Duration(policy.interval+rand.IntN(policy.splay+1))*time.Second) != nil {
			break
		}
		fmt.Fprintf(&history, "Attempt %d: Returned a result of \"%s\", with the following comment: \"%s\"\n", n, value.String(out.Result.Value()), out.Comment)
		out = attempt()
	}
	out.Comment = history.String() + out.Comment
	return out
}
