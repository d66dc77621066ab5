package wire

import "github.com/brine-cm/brine/internal/value"

// sharedSettings are those with which the master decides how its tree is read.
var sharedSettings = []string{
	"default_top", "env_order", "failhard", "jinja_env", "jinja_lstrip_blocks", "jinja_sls_env", "jinja_trim_blocks", "nodegroups",
	"renderer", "state_aggregate", "state_auto_order", "state_events", "state_top", "state_top_saltenv", "top_file_merging_strategy",
}

// SharedSettings picks from a master's settings its answer to [Settings].
func SharedSettings(all *value.Dict) Data {
	settings := value.NewDict()
	for _, key := range sharedSettings {
		if setting := all.Get(key); !value.IsNone(setting) {
			settings.Set(key, setting)
		}
	}
	for saltenv := range all.Dict("file_roots").Named() { // top files loop over the names; the folders are the master's affair
		settings.Child("file_roots").Set(saltenv, value.NewList())
	}
	return Pack(settings)
}
