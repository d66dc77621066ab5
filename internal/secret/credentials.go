package secret

import (
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/value"
)

// IsCredential tells by its name whether a setting of a machine or a login holds a password or a key.
func IsCredential(name string) bool {
	name = strings.ToLower(name)
	hasEnding := func(ending string) bool { return strings.HasSuffix(name, ending) }
	return name == "key" || name == "userdata" ||
		slices.ContainsFunc([]string{"password", "passwd", "passphrase", "secret", "token", "priv_key", "secret_key", "access_key"}, hasEnding)
}

// Credentials returns the texts under each key of v, at any depth, that [IsCredential].
func Credentials(v value.Value) (texts []string) {
	var visit func(v value.Value, depth int)
	visit = func(v value.Value, depth int) {
		if depth >= value.MaxDepth {
			return
		}
		items, _ := value.Sequence(v)
		for _, item := range items {
			visit(item, depth+1)
		}
		mapping, _ := v.(*value.Dict)
		for key, item := range mapping.All() {
			if IsCredential(value.Text(key)) {
				texts = append(texts, Texts(item)...)
			} else {
				visit(item, depth+1)
			}
		}
	}
	visit(v, 0)
	return texts
}

// Texts returns each text and number in v.
func Texts(v value.Value) (texts []string) {
	eachText(v, 0, func(text string) { texts = append(texts, text) })
	return texts
}
