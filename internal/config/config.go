// Package config reads Salt's configuration files.
//
// The settings stay a dict rather than a struct, because trees read them as
// `opts` and keep keys of their own there.
package config

import (
	"path/filepath"

	"github.com/brine-cm/brine/internal/value"
)

// Config is the settings of one node.
type Config struct {
	// Opts is Salt's `opts`: the defaults, the files and the flags, in that
	// order. Folders such as cachedir already begin with root_dir.
	Opts *value.Dict
}

// Get returns a setting, or nil.
func (c *Config) Get(key string) value.Value { return c.Opts.Get(key) }

// Text returns a setting as text; unset and None give "".
func (c *Config) Text(key string) string { return c.Opts.Text(key) }

// Bool returns whether a setting is true, as Python sees it.
func (c *Config) Bool(key string) bool { return value.Truth(c.Opts.Get(key)) }

// Int returns a setting as a number, or 0 if it is not one.
func (c *Config) Int(key string) int {
	n, _ := value.ToInt(c.Opts.Get(key))
	return n
}

// Strings returns a setting that is one string or a list of them.
func (c *Config) Strings(key string) []string { return value.Strings(c.Opts.Get(key)) }

// Dict returns a setting that is a mapping, or nil.
func (c *Config) Dict(key string) *value.Dict { return c.Opts.Dict(key) }

// ID returns the minion's id.
func (c *Config) ID() string { return c.Text("id") }

// Dir returns the folder of the configuration file, such as /etc/salt.
func (c *Config) Dir() string { return filepath.Dir(c.Text("conf_file")) }

// CachePath returns a path within cachedir.
func (c *Config) CachePath(parts ...string) string {
	return filepath.Join(append([]string{c.Text("cachedir")}, parts...)...)
}

// With returns a copy in which the given settings are replaced.
func (c *Config) With(settings *value.Dict) *Config {
	opts := c.Opts.Copy()
	opts.Update(settings)
	return &Config{Opts: opts}
}
