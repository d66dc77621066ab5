package module

import (
	"context"
	"fmt"
)

// maxNesting stops a template that renders itself through a function, such as
// state.show_sls, before the stack overflows and takes the process with it.
const maxNesting = 50

var errNestedTooDeep = fmt.Errorf("functions call one another deeper than the limit of %d levels", maxNesting)

type nestingKey struct{}

// nested returns the context for a function that is called in ctx.
func nested(ctx context.Context) (context.Context, error) {
	depth, _ := ctx.Value(nestingKey{}).(int)
	if depth >= maxNesting {
		return ctx, errNestedTooDeep
	}
	return context.WithValue(ctx, nestingKey{}, depth+1), nil
}
