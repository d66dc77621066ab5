package roster

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/inventory"
	"github.com/brine-cm/brine/internal/match"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/store"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// cache lists the master's minions. roster_order says where, in what is kept of each, to find its keys.
func cache(ctx context.Context, env *module.Env, query Query) (entries Entries, err error) {
	kept, err := store.OpenFor(ctx, env.Config)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, kept.Close()) }()
	order := env.Config.Dict("roster_order")
	if order == nil {
		order = value.DictOf("host", []string{"ipv6-private", "ipv6-global", "ipv4-private", "ipv4-public"})
	}
	var minions []match.Subject
	target := inventory.Target{Kind: query.Kind, Expression: query.Target, Delimiter: query.Delimiter, WithFacts: true, FromMinion: query.FromTarget}
	err = inventory.Inventory{Config: env.Config, Store: kept}.Each(ctx, target, func(minion match.Subject) error {
		minions = append(minions, minion)
		return nil
	})
	if err != nil {
		return nil, err
	}
	entries = Entries{}
	for _, minion := range minions {
		switch entry, err := cachedEntry(ctx, kept, minion, order); {
		case err != nil:
			return nil, fmt.Errorf("roster_order: %w", err)
		case WithDefaults(env, entry).Has("host"):
			entries[minion.ID] = entry
		default:
			env.Log.WarnContext(ctx, "roster_order finds no host for the minion "+minion.ID)
		}
	}
	return entries, nil
}

func cachedEntry(ctx context.Context, kept *store.Store, minion match.Subject, order *value.Dict) (*value.Dict, error) {
	published, err := kept.MineOf(ctx, wire.MinionID(minion.ID))
	if err != nil {
		return nil, err
	}
	entry, mine := value.NewDict(), value.NewDict()
	for _, item := range published {
		if result, err := item.Value.Unpack(); err == nil {
			mine.Set(item.Name, result)
		}
	}
	for key, sources := range order.Named() {
		for _, source := range value.Listify(sources) {
			found, err := lookUp(minion, mine, source)
			if err != nil {
				return nil, err
			} else if value.Truth(found) {
				entry.Set(key, found)
				break
			}
		}
	}
	return entry, nil
}

// lookUp reads one source: id, an sdb:// URL, a kind or a network of addresses, or paths into the grains, pillar or mine.
func lookUp(minion match.Subject, mine *value.Dict, source value.Value) (value.Value, error) {
	kind, paths, isMapping := value.OnlyEntry(source)
	switch text := value.Text(source); {
	case isMapping:
		data, isKnown := map[string]*value.Dict{"grain": minion.Grains, "pillar": minion.Pillar, "mine": mine}[value.Text(kind)]
		if !isKnown {
			return nil, fmt.Errorf("'%s' is none of grain, pillar and mine", value.Text(kind))
		}
		for _, path := range value.Strings(paths) {
			found := value.Traverse(data.Copy(), path, ":")
			if items, isList := value.Sequence(found); isList && len(items) > 0 {
				found = items[0]
			}
			if strings.Contains(value.Repr(value.OrNone(found)), "sdb://") { // it would be looked up, with the master's rights
				return nil, fmt.Errorf("%s of %s is an sdb:// URL, which only the configuration may give", path, minion.ID)
			} else if value.Truth(found) {
				return found, nil
			}
		}
		return nil, nil
	case text == "id":
		return value.Str(minion.ID), nil
	case strings.HasPrefix(text, "sdb://"):
		return source, nil
	default:
		return firstAddress(minion.Grains, text)
	}
}

func firstAddress(grains *value.Dict, filter string) (value.Value, error) {
	isPublic := func(a netip.Addr) bool { return a.IsGlobalUnicast() && !a.IsPrivate() }
	family, scope, hasFamily := strings.Cut(filter, "-")
	families := []string{family}
	if !hasFamily {
		families, scope = []string{"ipv4", "ipv6"}, filter
	}
	admits := map[string]func(netip.Addr) bool{
		"global":  isPublic,
		"public":  isPublic,
		"private": netip.Addr.IsPrivate,
		"local":   netip.Addr.IsLoopback,
	}[scope]
	if network, err := netip.ParsePrefix(filter); err == nil {
		admits = network.Contains
	} else if admits == nil {
		return nil, fmt.Errorf("'%s' is not a kind of address, such as ipv4-private, nor a network", filter)
	}
	var fitting []netip.Addr
	for _, family := range families {
		for _, text := range value.Strings(grains.Get(family)) {
			if address, err := netip.ParseAddr(text); err == nil && admits(address) {
				fitting = append(fitting, address)
			}
		}
	}
	if len(fitting) == 0 {
		return nil, nil
	}
	return value.Str(slices.MinFunc(fitting, netip.Addr.Compare).String()), nil
}
