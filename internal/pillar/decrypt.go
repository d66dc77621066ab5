package pillar

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/render"
	"github.com/brine-cm/brine/internal/value"
)

// Decrypt returns data with its messages decrypted by a renderer that decrypt_pillar_renderers allows.
func Decrypt(ctx context.Context, env *module.Env, renderer string, data value.Value) (value.Value, error) {
	if allowed := env.Config.Get("decrypt_pillar_renderers"); allowed != nil && !slices.Contains(value.Strings(allowed), renderer) {
		return nil, fmt.Errorf("'%s' is not among the decrypt_pillar_renderers", renderer)
	}
	return render.Decrypt(ctx, env, renderer, data)
}

// decryptListed decrypts what lies under the keys of decrypt_pillar. That is a
// dict from key to renderer, or a list of keys and such dicts.
func (c *compiler) decryptListed(ctx context.Context, pillar *value.Dict) {
	for _, item := range value.Listify(c.env.Config.Get("decrypt_pillar")) {
		renderers, isDict := item.(*value.Dict)
		if !isDict && value.Truth(item) {
			renderers = value.DictOf(value.Text(item), nil)
		}
		for path, renderer := range renderers.Named() {
			name := cmp.Or(value.Text(renderer), c.env.Config.Text("decrypt_pillar_default"), "gpg")
			if err := c.decryptAt(ctx, pillar, path, name); err != nil {
				c.failf("Failed to decrypt pillar key '%s': %w", path, err)
			}
		}
	}
}

func (c *compiler) decryptAt(ctx context.Context, parent *value.Dict, path, renderer string) error {
	keys := strings.Split(path, cmp.Or(c.env.Config.Text("decrypt_pillar_delimiter"), ":"))
	last := keys[len(keys)-1]
	for _, key := range keys[:len(keys)-1] {
		parent = parent.Dict(key)
	}
	if value.IsNone(parent.Get(last)) {
		return nil // the setting covers all minions, and this one does not get the key
	}
	plain, err := Decrypt(ctx, c.env, renderer, parent.Get(last))
	if err == nil {
		parent.Set(last, plain)
	}
	return err
}
