package pkg

import (
	"slices"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// aggregate adds to a state the packages of later ones that ask for the same thing in the same way.
func aggregate(current *module.Chunk, later []*module.Chunk) (folded []*module.Chunk) {
	if !slices.Contains([]string{"installed", "latest", "removed", "purged"}, current.Function) {
		return nil
	}
	key, entries := entriesOf(current)
	for _, chunk := range later {
		if otherKey, more := entriesOf(chunk); chunk.Function == current.Function && otherKey == key && value.Equal(optionsOf(chunk), optionsOf(current)) {
			entries = append(slices.Clip(entries), more...)
			folded = append(folded, chunk)
		}
	}
	if len(folded) > 0 {
		current.Data.Set(key, value.NewList(entries...))
	}
	return folded
}

// entriesOf returns a state's packages as a list, and the argument that takes such a list.
func entriesOf(chunk *module.Chunk) (key string, entries []value.Value) {
	switch data := chunk.Data; {
	case value.Truth(data.Get("sources")):
		return "sources", value.Listify(data.Get("sources"))
	case !value.IsNone(data.Get("pkgs")):
		return "pkgs", value.Listify(data.Get("pkgs"))
	default:
		return "pkgs", []value.Value{value.DictOf(chunk.Name(), data.Get("version"))}
	}
}

// optionsOf returns the arguments that apply to all of a state's packages.
func optionsOf(chunk *module.Chunk) *value.Dict {
	options := value.DictOf("saltenv", chunk.Saltenv)
	for name, v := range chunk.Data.Named() {
		if !module.IsEngineKeyword(name) && !slices.Contains([]string{"pkgs", "sources", "version", "refresh"}, name) {
			options.Set(name, v)
		}
	}
	return options
}
