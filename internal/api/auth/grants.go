package auth

import (
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/match"
	"github.com/brine-cm/brine/internal/value"
)

// grantsOf gathers the entries for a user's name and groups. The entry '*' is for those whom no name matches, unless permissive_acl is set.
func grantsOf(cfg *config.Config, backendName, username string, found account) (grants []value.Value) {
	entries := cfg.Dict("external_auth").Dict(backendName)
	isNamed := false
	for key, listed := range entries.All() {
		pattern := value.String(key)
		switch group, isGroup := strings.CutSuffix(pattern, "%"); {
		case pattern == "*" || strings.HasPrefix(pattern, "^"): // the second is a setting of the backend
		case isGroup && slices.Contains(found.Groups, group):
			grants = append(grants, value.Listify(listed)...)
		case !isGroup && match.Name(pattern, username):
			grants, isNamed = append(grants, value.Listify(listed)...), true
		}
	}
	if !isNamed || cfg.Bool("permissive_acl") {
		grants = append(grants, value.Listify(entries.Get("*"))...)
	}
	return withUnits(grants, found.Units)
}

// withUnits puts a list of minions in the place of each target of the form ldap(DN).
func withUnits(grants []value.Value, units map[string][]string) []value.Value {
	for i, grant := range grants {
		byTarget, _ := grant.(*value.Dict)
		if len(units) == 0 || byTarget == nil {
			continue
		}
		expanded := value.NewDict()
		for target, rules := range byTarget.All() {
			if minions := units[value.Text(target)]; len(minions) > 0 {
				target = value.Str("L@" + strings.Join(minions, ","))
			}
			expanded.Put(target, value.NewList(slices.Concat(value.Listify(expanded.Get(value.Text(target))), value.Listify(rules))...))
		}
		grants[i] = expanded
	}
	return grants
}
