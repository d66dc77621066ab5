// Package cloudcall is what the command line, the runner and the cloud module ask of salt-cloud, and its answers.
// It knows no provider, so the agent can link it.
package cloudcall

import (
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/secret"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// Command is the argument with which brine reads a [Request] from its input, and prints a [Report].
const Command = "cloud-call"

// Operation is what a request asks for.
type Operation string

// The operations.
const (
	Create        Operation = "create" // Names, from Profile or else Provider
	RunMap        Operation = "map"
	Destroy       Operation = "destroy"  // Names, or the map's machines
	Act           Operation = "action"   // Function on Names, or on the map's machines
	Call          Operation = "function" // Function of Provider
	Query         Operation = "query"    // Function, such as list_nodes, of every provider
	List          Operation = "list"     // Function, such as avail_images, of those that Provider matches
	Find          Operation = "find"     // the details of the one of Names, or None
	ListProviders Operation = "providers"
	ListProfiles  Operation = "profiles"
)

// Request is one use of salt-cloud.
type Request struct {
	Operation Operation `json:"operation"`
	Names     []string  `json:"names,omitempty"`
	Profile   string    `json:"profile,omitempty"`
	Provider  string    `json:"provider,omitempty"`
	Function  string    `json:"function,omitempty"`
	// Arguments are the function's, or what overrides a profile.
	Arguments wire.Data `json:"arguments,omitempty"`
	DryRun    bool      `json:"dry_run,omitempty"`

	ConfigDir string `json:"config_dir"`
	// Options lie over the cloud file. They may name a map, as map, map_data or map_pillar.
	Options wire.Data `json:"options,omitempty"`
	// Pillar has further providers, profiles and maps.
	Pillar wire.Data `json:"pillar,omitempty"`
}

// Report is what came of a request.
type Report struct {
	Value wire.Data `json:"value"`
	// Problems has a sentence for each failure. If there is one, a last one tells which machines exist now.
	Problems []string `json:"problems,omitempty"`
	// Changed is set if anything was made or removed, also amid failures.
	Changed bool `json:"changed,omitempty"`
}

// Redacted returns a copy of settings, at any depth, that is fit to show.
func Redacted(settings value.Value) value.Value {
	switch settings := settings.(type) {
	case *value.Dict:
		shown := value.NewDict()
		for name, setting := range settings.All() {
			if secret.IsCredential(value.String(name)) && !value.IsNone(setting) {
				setting = module.Secret("").Value()
			}
			shown.Put(name, Redacted(setting))
		}
		return shown
	case *value.List:
		shown := value.NewList()
		for _, item := range settings.Items {
			shown.Append(Redacted(item))
		}
		return shown
	}
	return settings
}
