package control

import "context"

type readyKey struct{}

// OnReady returns a context in which [AnnounceReady] calls tell.
func OnReady(ctx context.Context, tell func()) context.Context {
	return context.WithValue(ctx, readyKey{}, tell)
}

// AnnounceReady tells whoever started a daemon that it now takes commands.
func AnnounceReady(ctx context.Context) {
	if tell, ok := ctx.Value(readyKey{}).(func()); ok {
		tell()
	}
}
