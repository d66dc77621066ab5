package config

import (
	"sync"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// jobDefaults is one job's own copy, since a template may change what it is given.
type jobDefaults struct {
	once     sync.Once
	settings *value.Dict
}

// moduleDefaults are the settings that a look-up finds when no other place has them.
func moduleDefaults(env *module.Env) *value.Dict {
	defaults := module.Shared[jobDefaults](env.Job)
	defaults.once.Do(func() { defaults.settings = newDefaults() })
	return defaults.settings
}

func newDefaults() *value.Dict {
	return value.DictOf(
		"aliases.file", "/etc/aliases",
		"hosts.file", "/etc/hosts",
		"ca.cert_base_path", "/etc/pki",
		"test.foo", "unconfigured",
		"docker.exec_driver", "docker-exec",
		"docker.compare_container_networks", value.DictOf(
			"static", []string{"Aliases", "Links", "IPAMConfig"},
			"automatic", []string{"IPAddress", "Gateway", "GlobalIPv6Address", "IPv6Gateway"},
		),
		"ldap.uri", "", "ldap.server", "localhost", "ldap.port", "389", "ldap.tls", false, "ldap.no_verify", false,
		"ldap.anonymous", true, "ldap.scope", 2, "ldap.attrs", nil, "ldap.binddn", "", "ldap.bindpw", "",
		"mongo.db", "salt", "mongo.password", "", "mongo.port", 27017, "mongo.user", "",
		"poudriere.config", "/usr/local/etc/poudriere.conf", "poudriere.config_dir", "/usr/local/etc/poudriere.d",
		"redis.db", "0", "redis.host", "salt", "redis.port", 6379,
		"solr.cores", []string{}, "solr.host", "localhost", "solr.port", "8983", "solr.baseurl", "/solr",
		"solr.type", "master", "solr.request_timeout", nil, "solr.init_script", "/etc/rc.d/solr",
		"solr.dih.import_options", value.DictOf("clean", false, "optimize", true, "commit", true, "verbose", false),
		"solr.backup_path", nil, "solr.num_backups", 1,
		"virt", value.DictOf("tunnel", false, "images", "/srv/salt-images"),
	)
}
