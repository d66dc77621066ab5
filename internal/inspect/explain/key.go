package explain

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/pillar"
	"github.com/brine-cm/brine/internal/secret"
	"github.com/brine-cm/brine/internal/value"
)

// Key is the history of a pillar key.
type Key struct {
	key      string
	final    value.Value // nil if it is not set
	settings []setting   // the last comes first
}

type setting struct {
	role, source string
	at           diag.Span
	value        value.Value
}

// PillarKey explains a key, such as "nginx:port", of a pillar that was merged from the given layers. It returns nil if none sets it.
func PillarKey(key string, whole *value.Dict, layers []pillar.Layer) *Key {
	k := &Key{key: key}
	merged := value.Traverse(whole, key, ":")
	final, isSecret := secret.MaskValue(merged)
	k.final = final
	isOverridden := final == nil
	for _, layer := range slices.Backward(layers) {
		own := value.Traverse(layer.Data, key, ":")
		if own == nil {
			continue
		}
		s := setting{role: "set", source: layer.Source, at: layer.Locate(pathOf(layer.Data, key)...)}
		hasLater := len(k.settings) > 0
		isOverridden = isOverridden || (hasLater && !isPartOf(own, merged))
		if isOverridden {
			s.role = "overridden"
		} else if hasLater {
			s.role = "merged"
		}
		s.value, _ = secret.MaskValue(own)
		if isSecret { // what a secret overrode is likely one too
			s.value = value.Str(secret.Mark)
		}
		k.settings = append(k.settings, s)
	}
	if len(k.settings) == 0 && final == nil {
		return nil
	}
	return k
}

// isPartOf reports whether an earlier value was merged with later ones, and not replaced.
func isPartOf(earlier, final value.Value) bool {
	switch final := final.(type) {
	case *value.Dict:
		mapping, isMapping := earlier.(*value.Dict)
		return isMapping && !slices.ContainsFunc(mapping.Keys(), func(key value.Value) bool {
			_, survives := final.Lookup(key)
			return !survives
		})
	case *value.List:
		items, _ := value.Sequence(earlier)
		return len(items) > 0 && len(items) < len(final.Items) && value.Equal(value.NewList(final.Items[:len(items)]...), earlier)
	}
	return false
}

// pathOf turns a key into steps, of which a number is one where the data has no such text.
func pathOf(data value.Value, key string) (path []value.Value) {
	for name := range strings.SplitSeq(key, ":") {
		mapping, _ := data.(*value.Dict)
		if number, err := strconv.Atoi(name); err == nil && !mapping.Has(name) {
			path = append(path, value.Int(number))
		} else {
			path = append(path, value.Str(name))
		}
		data = value.Traverse(data, name, ":")
	}
	return path
}

// Text is the explanation for people.
func (k *Key) Text() string {
	var out strings.Builder
	if k.final == nil {
		fmt.Fprintf(&out, "pillar %s is not set: a later value replaced a key above it\n", k.key)
	} else {
		fmt.Fprintf(&out, "pillar %s = %s\n", k.key, value.Repr(k.final))
	}
	for _, s := range k.settings {
		fmt.Fprintf(&out, "  %-11s %s: %s\n", s.role, strings.TrimSpace(where(s.at)+" ("+s.source+")"), value.Repr(s.value))
	}
	return out.String()
}

// Value is the explanation for scripts.
func (k *Key) Value() value.Value {
	settings := value.NewList()
	for _, s := range k.settings {
		settings.Append(value.DictOf("role", s.role, "source", s.source, "at", where(s.at), "value", s.value))
	}
	return value.DictOf("key", k.key, "is_set", k.final != nil, "value", value.OrNone(k.final), "settings", settings)
}
