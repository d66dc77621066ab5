package wire

import "github.com/brine-cm/brine/internal/value"

// sharedSettings are those with which the master decides how its tree is read.
var sharedSettings = []string{
	"default_top", "env_order", "failhard", "jinja_env", "jinja_lstrip_blocks", "jinja_sls_env", "jinja_trim_blocks", "nodegroups",
	"renderer", "state_aggregate", "state_auto_order", "state_events", "state_top", "state_top_saltenv", "top_file_merging_strategy",
}

// SharedSettings picks from a master's settings its answer to [Settings]. served names environments
// that it has besides those of file_roots.
func SharedSettings(all *value.Dict, served ...string) Data {
	settings := value.NewDict()
	for _, key := range sharedSettings {
		if setting := all.Get(key); !value.IsNone(setting) {
			settings.Set(key, setting)
		}
	}
	// Top files loop over the names. The folders are the master's affair.
	for _, saltenv := range append(value.Strings(value.NewList(all.Dict("file_roots").Keys()...)), served...) {
		settings.Child("file_roots").Set(saltenv, value.NewList())
	}
	return Pack(settings)
}
