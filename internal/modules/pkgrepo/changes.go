package pkgrepo

import (
	"context"
	"path/filepath"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// differences gives the old and new value of each key that differs, except the file's path.
func differences(before, after *value.Dict) *value.Dict {
	keys, changes := after.Copy(), value.NewDict()
	keys.Update(before)
	shown := func(v value.Value) value.Value {
		if text, ok := v.(value.Str); ok {
			return value.Str(redact(string(text)))
		}
		return v
	}
	for key := range keys.Named() {
		switch old, now := before.Get(key), after.Get(key); {
		case key == "file" || value.Equal(old, now):
		case key == "password" || key == "proxy_password":
			changes.Set(key, value.DictOf("new", module.Secret(""), "old", module.Secret("")))
		default:
			changes.Set(key, value.DictOf("new", shown(now), "old", shown(old)))
		}
	}
	return changes
}

// planWrite adds a step that makes several changes at once.
func planWrite(plan *module.Plan, changes *value.Dict, write func(*host.Writer) error) {
	for key, change := range changes.Named() {
		plan.Predict(key, change)
	}
	plan.Do(func(_ context.Context, w *host.Writer, out *module.Outcome) error {
		err := write(w)
		if err == nil {
			out.Changes.Update(changes)
		}
		return err
	})
}

// writePublic makes a new file readable by all whatever the umask, since apt fetches as the user _apt.
func writePublic(w *host.Writer, path, text string) error {
	var attrs host.Attributes
	if !w.Exists(path) {
		attrs.Mode = new(host.Mode(0o644))
	}
	if err := w.MkdirAll(filepath.Dir(path), host.Attributes{Mode: new(host.Mode(0o755))}); err != nil {
		return err
	}
	return w.WriteText(path, text, attrs)
}
