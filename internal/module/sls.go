package module

import (
	"context"
	"slices"
	"strings"
)

// SLSNames lists the SLS files of an environment, sorted.
func SLSNames(ctx context.Context, files Files, saltenv string) ([]string, error) {
	listing, err := files.List(ctx, saltenv, "")
	var names []string
	for _, path := range listing.Files {
		if name, ok := strings.CutSuffix(path, ".sls"); ok {
			names = append(names, strings.ReplaceAll(strings.TrimSuffix(name, "/init"), "/", "."))
		}
	}
	slices.Sort(names)
	return slices.Compact(names), err
}
