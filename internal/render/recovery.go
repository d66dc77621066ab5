package render

import (
	"context"

	"github.com/brine-cm/brine/internal/jinja"
)

type recoveryKey struct{}

// WithRecovery returns a context in which each Jinja template is rendered with the recovery that choose gives it.
func WithRecovery(ctx context.Context, choose func(Template) jinja.Recovery) context.Context {
	return context.WithValue(ctx, recoveryKey{}, choose)
}

func recoveryFor(ctx context.Context, t Template) jinja.Recovery {
	if choose, ok := ctx.Value(recoveryKey{}).(func(Template) jinja.Recovery); ok {
		return choose(t)
	}
	return nil
}
