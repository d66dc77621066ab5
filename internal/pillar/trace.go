package pillar

import (
	"context"
	"slices"

	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/render"
	"github.com/brine-cm/brine/internal/value"
)

// Layer is one file's or source's part of a pillar.
type Layer struct {
	Source string      // such as "SLS base:web" or "ext_pillar git"
	Data   *value.Dict // as it was merged

	document *render.Document // nil for an external source
	nesting  int              // how many keys an include put above the file's own
}

// Locate finds a path of keys in the layer's file. It is nowhere for an external source.
func (l Layer) Locate(path ...value.Value) diag.Span {
	if l.document == nil {
		return diag.Span{}
	}
	return l.document.Locate(path[min(l.nesting, len(path)):]...)
}

type traceKey struct{}

// WithTrace returns a context in which [Compile] appends to layers what it merges. A later one wins.
func WithTrace(ctx context.Context, layers *[]Layer) context.Context {
	return context.WithValue(ctx, traceKey{}, layers)
}

// trace records a layer, whose data lies under the given keys, outermost first.
func trace(ctx context.Context, layer Layer, under []string) {
	layers, _ := ctx.Value(traceKey{}).(*[]Layer)
	if layers == nil || layer.Data.Len() == 0 {
		return
	}
	layer.Data = value.DeepCopy(layer.Data)
	layer.nesting = len(under)
	for _, key := range slices.Backward(under) {
		layer.Data = value.DictOf(key, layer.Data)
	}
	*layers = append(*layers, layer)
}

func (l *loader) trace(ctx context.Context, sls string) {
	trace(ctx, Layer{Source: "SLS " + l.saltenv + ":" + sls, Data: l.rendered[sls], document: l.documents[sls]}, l.under)
}
