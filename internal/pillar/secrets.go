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

// NoteSecrets makes secrets of the values that are [Marked].
func NoteSecrets(cfg *config.Config, pillar *value.Dict) { secret.Note(value.Of(Marked(cfg, pillar))) }

// Marked returns the texts under the keys that the settings, or the pillar itself, mark as secret.
func Marked(cfg *config.Config, pillar *value.Dict) (texts []string) {
	patterns := slices.Concat(cfg.Strings(secretKeys), value.Strings(pillar.Get(secretKeys)))
	if len(patterns) == 0 {
		return nil
	}
	for key, item := range pillar.Named() {
		if key != secretKeys {
			texts = append(texts, matches(patterns, key, item, 0)...)
		}
	}
	return texts
}

// matches looks through lists, which add nothing to a key's path.
func matches(patterns []string, path string, v value.Value, depth int) (texts []string) {
	if depth >= value.MaxDepth || slices.ContainsFunc(patterns, func(pattern string) bool { return match.Glob(pattern, path) }) {
		return secret.Texts(v)
	}
	items, _ := value.Sequence(v)
	for _, item := range items {
		texts = append(texts, matches(patterns, path, item, depth+1)...)
	}
	mapping, _ := v.(*value.Dict)
	for key, item := range mapping.All() {
		texts = append(texts, matches(patterns, path+":"+value.String(key), item, depth+1)...)
	}
	return texts
}
