// Package explain tells where a pillar key or a state comes from.
package explain

import (
	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/inspect"
)

func where(span diag.Span) string {
	span.Column = 0
	return inspect.Relative(span).String()
}
