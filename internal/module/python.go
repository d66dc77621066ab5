package module

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// ErrPython is wrapped by the error for a tree's own Python.
var ErrPython = errors.New("Brine does not support Python plug-ins")

// RefusePython returns an error if an environment has Python plug-ins of a kind, such as "grains".
func RefusePython(ctx context.Context, files Files, saltenv, kind string) error {
	listing, err := files.List(ctx, saltenv, "_"+kind)
	if i := slices.IndexFunc(listing.Files, func(name string) bool { return strings.HasSuffix(name, ".py") }); i >= 0 {
		return fmt.Errorf("%w, so salt://%s is not loaded", ErrPython, listing.Files[i])
	}
	return err
}
