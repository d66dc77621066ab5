package api

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/value"
)

// readSettings returns rest_cherrypy over its defaults, and the keys in it that mean nothing to Brine.
func readSettings(cfg *config.Config) (_ *config.Config, unknown []string, err error) {
	settings := value.DictOf(
		"host", "0.0.0.0", "port", 8000, "disable_ssl", false, "ssl_crt", "", "ssl_key", "", "ssl_chain", "",
		"root_prefix", "/", "max_request_body_size", 16<<20, "enable_sessions", true, "authorized_ips", nil, "api_acl", nil,
		"webhook_url", "/hook", "webhook_disable_auth", false, "stats_disable_auth", false,
		"app", "", "app_path", "/app", "static", "", "static_path", "/static", "favicon", "", "dashboard", true,
		"log_access_file", "", "log_error_file", "",
	)
	tuning := []string{"debug", "thread_pool", "queue_size", "socket_queue_size", "expire_responses", "collect_stats"} // of CherryPy's own server
	written := cfg.Dict("rest_cherrypy")
	for name, setting := range written.Named() {
		if !settings.Has(name) && !slices.Contains(tuning, name) {
			unknown = append(unknown, name)
		}
		settings.Set(name, setting)
	}
	read := &config.Config{Opts: settings}
	switch {
	case written.Len() == 0:
		return nil, nil, errors.New("the master's configuration has no rest_cherrypy, so there is nothing to serve")
	case !read.Bool("disable_ssl") && (read.Text("ssl_crt") == "" || read.Text("ssl_key") == ""):
		return nil, nil, errors.New("rest_cherrypy needs ssl_crt and ssl_key, or disable_ssl: True")
	}
	for _, name := range []string{"port", "max_request_body_size"} {
		number, err := value.ToInt(settings.Get(name))
		if err != nil || number < 0 {
			return nil, nil, fmt.Errorf("%s in rest_cherrypy must be a number, not %s", name, value.Repr(settings.Get(name)))
		}
		settings.Set(name, value.Int(number))
	}
	return read, unknown, cleanPaths(settings)
}

// cleanPaths gives each path a slash at its start and none at its end, and refuses one that another route has.
func cleanPaths(settings *value.Dict) error {
	taken := []string{"", "index", "login", "logout", "token", "run", "minions", "jobs", "keys", "events", "ws", "stats", "ui", "favicon.ico"}
	for _, name := range []string{"root_prefix", "webhook_url", "app_path", "static_path"} {
		clean := strings.Trim(path.Clean("/"+settings.Text(name)), "/")
		first, _, _ := strings.Cut(clean, "/")
		if strings.ContainsAny(clean, "{} \t") || (name != "root_prefix" && slices.Contains(taken, first)) {
			return fmt.Errorf("%s in rest_cherrypy cannot be '%s'", name, settings.Text(name))
		}
		if name != "root_prefix" {
			taken = append(taken, first)
		}
		settings.Set(name, value.Str(strings.TrimSuffix("/"+clean, "/")))
	}
	return nil
}
