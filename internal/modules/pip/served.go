package pip

import (
	"context"
	"fmt"
	"path"
	"strings"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/source"
)

const maxRequirementsDepth = 10

// servedRequirements reads a requirements file from the file server. It takes in
// the files that it includes by a relative path, which pip could not reach.
func servedRequirements(ctx context.Context, env *module.Env, location source.Location, depth int) (string, error) {
	if depth > maxRequirementsDepth {
		return "", fmt.Errorf("%s is included through more than %d other files", location, maxRequirementsDepth)
	}
	text, err := source.ReadText(ctx, env, location, source.Options{})
	if err != nil {
		return "", err
	}
	var whole strings.Builder
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		words := strings.Fields(strings.Replace(line, "--requirement=", "-r ", 1))
		includes := len(words) > 1 && (words[0] == "-r" || words[0] == "--requirement")
		if includes && !path.IsAbs(words[1]) && !strings.Contains(words[1], "://") {
			included := location.In(path.Join(path.Dir(location.Path), words[1]))
			if line, err = servedRequirements(ctx, env, included, depth+1); err != nil {
				return "", err
			}
		}
		whole.WriteString(line)
	}
	return whole.String() + "\n", nil
}
