package render

import (
	"context"
	"sync"

	"github.com/brine-cm/brine/internal/module"
)

type textsKey struct{}

// WithStillFiles returns a context in which each template is read once, for a tool that renders one tree for many minions.
func WithStillFiles(ctx context.Context) context.Context {
	return context.WithValue(ctx, textsKey{}, new(sync.Map))
}

// ReadTemplate returns a file's content.
func ReadTemplate(ctx context.Context, env *module.Env, path string) (string, error) {
	texts, isStill := ctx.Value(textsKey{}).(*sync.Map)
	if !isStill {
		return env.Host.ReadString(path)
	}
	known, _ := texts.Load(path)
	if text, isKnown := known.(string); isKnown {
		return text, nil
	}
	text, err := env.Host.ReadString(path)
	if err == nil {
		texts.Store(path, text)
	}
	return text, err
}
