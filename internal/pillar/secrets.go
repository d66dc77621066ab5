package pillar

import (
	"slices"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/match"
	"github.com/brine-cm/brine/internal/secret"
	"github.com/brine-cm/brine/internal/value"
)

// secretKeys is the setting, and the pillar key, that lists globs of the keys whose values are secret.
const secretKeys = "secret_pillar_keys"

// NoteSecrets makes secrets of the values under the keys that the settings, or the pillar itself, mark.
func NoteSecrets(cfg *config.Config, pillar *value.Dict) {
	patterns := slices.Concat(cfg.Strings(secretKeys), value.Strings(pillar.Get(secretKeys)))
	if len(patterns) == 0 {
		return
	}
	for key, item := range pillar.Named() {
		if key != secretKeys {
			noteMatches(patterns, key, item, 0)
		}
	}
}

// noteMatches looks through lists, which add nothing to a key's path.
func noteMatches(patterns []string, path string, v value.Value, depth int) {
	if depth >= value.MaxDepth || slices.ContainsFunc(patterns, func(pattern string) bool { return match.Glob(pattern, path) }) {
		secret.Note(v)
		return
	}
	items, _ := value.Sequence(v)
	for _, item := range items {
		noteMatches(patterns, path, item, depth+1)
	}
	mapping, _ := v.(*value.Dict)
	for key, item := range mapping.All() {
		noteMatches(patterns, path+":"+value.String(key), item, depth+1)
	}
}
