package inspect

import (
	"context"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/file/manage"
	"github.com/brine-cm/brine/internal/source"
	"github.com/brine-cm/brine/internal/source/rendered"
	"github.com/brine-cm/brine/internal/value"
)

// Source is an argument that names files of the tree.
type Source struct {
	Argument  string
	Addresses []string // the first that exists counts
}

// Sources returns the salt:// addresses that a state would fetch. A list with an alternative from elsewhere is left out.
func Sources(chunk *module.Chunk) (sources []Source) {
	for _, argument := range []string{"source", "sources", "name", "key_url", "requirements", "source_hash", "signature"} {
		given := chunk.Data.Get(argument)
		if given == nil || (argument == "name" && !isNamedForItsSource(chunk)) {
			continue
		}
		items := value.Listify(given)
		var alternatives []string
		for _, item := range items {
			switch address := addressOf(item, argument); {
			case !strings.HasPrefix(address, "salt://") || IsUnknown(address):
			case argument == "source":
				alternatives = append(alternatives, address)
			default:
				sources = append(sources, Source{Argument: argument, Addresses: []string{address}})
			}
		}
		if len(alternatives) > 0 && len(alternatives) == len(items) {
			sources = append(sources, Source{Argument: argument, Addresses: alternatives})
		}
	}
	return sources
}

// isNamedForItsSource reports whether a state's name may be the address of its script or its crontab.
func isNamedForItsSource(chunk *module.Chunk) bool {
	return (chunk.Module == "cmd" || chunk.Module == "cron") && !value.Truth(chunk.Data.Get("source"))
}

// addressOf reads an item, which may also be "ADDRESS: HASH", or "PACKAGE: ADDRESS" in sources.
func addressOf(item value.Value, argument string) string {
	key, inner, isPair := value.OnlyEntry(item)
	switch {
	case isPair && argument == "sources":
		item = inner
	case isPair:
		item = key
	case argument == "name": // a script and its arguments
		address, _, _ := strings.Cut(value.Text(item), " ")
		return address
	}
	return value.Text(item)
}

// Find returns the local path of the first address that exists. That of a folder is "".
func (r *Run) Find(ctx context.Context, chunk *module.Chunk, s Source) (local string, exists bool) {
	for _, address := range s.Addresses {
		location, err := source.Parse(address, Saltenv(chunk))
		if err != nil {
			continue
		}
		if chunk.Function == "recurse" {
			if listing, _ := r.Env.Upstream.List(ctx, location.Saltenv, strings.TrimPrefix(location.Path+"/", "./")); len(listing.Folders) > 0 {
				return "", true
			}
		} else if served, err := r.Env.Upstream.Fetch(ctx, location.Saltenv, location.Path); err == nil {
			return served.Local, true
		}
	}
	return "", false
}

// IsLate reports whether a value is known only in a run.
func IsLate(v value.Value) bool {
	text := value.Repr(v)
	return strings.Contains(text, "__slot__:") || IsUnknown(text)
}

// IsGuarded reports whether a state may well never come to need its source.
func IsGuarded(chunk *module.Chunk) bool {
	return slices.ContainsFunc([]string{"onlyif", "unless", "creates"}, chunk.Data.Has) ||
		chunk.Data.Get("replace") == value.False || chunk.Data.Get("create") == value.False
}

// Read returns a source of a state other than those of [WritesFiles]. A template that needs more than its context stays as it is.
func (r *Run) Read(ctx context.Context, chunk *module.Chunk, address, local string) *manage.Content {
	location, err := source.Parse(address, Saltenv(chunk))
	if engine := chunk.Data.Text("template"); engine == "jinja" && err == nil {
		variables := chunk.Data.Dict("defaults").Copy()
		variables.Update(chunk.Data.Dict("context"))
		if file, err := rendered.Source(ctx, r.Env, engine, location, local, variables); err == nil {
			return manage.Text(file.Text)
		}
	}
	return manage.CopyOf(local)
}
