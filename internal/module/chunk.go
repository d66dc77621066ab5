package module

import (
	"strings"

	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/value"
)

// Chunk is one compiled state: one function with one name.
type Chunk struct {
	ID       string
	Module   string // such as "file"
	Function string // such as "managed"
	SLS      string // empty for a state that no file declares
	Saltenv  string

	// Data is the arguments and requisites, as state.show_lowstate prints them.
	Data *value.Dict

	// Locate finds an argument in the source, or the declaration for "". It may be
	// slow, and is nil for a state that no file declares.
	Locate func(argument string) diag.Span
}

// Name returns the name argument as text.
func (c *Chunk) Name() string { return value.String(c.Data.Get("name")) }

// Value implements [value.Valuer].
func (c *Chunk) Value() value.Value { return c.Data }

// FullName returns the state function, such as "file.managed".
func (c *Chunk) FullName() string { return c.Module + "." + c.Function }

// Tag returns the chunk's key in the results.
func (c *Chunk) Tag() string {
	return c.Module + "_|-" + c.ID + "_|-" + c.Name() + "_|-" + c.Function
}

// Turn is what a state may know of the run in which it plans.
type Turn struct {
	Chunk *Chunk   // the state's own
	All   []*Chunk // every chunk of the run, in order

	// Requisites returns the chunks that this one names under a requisite such as "require".
	Requisites func(kind string) []*Chunk
	// Triggers are the watched chunks whose changes led to this mod_watch.
	Triggers []*Chunk
	// Foreseen reports whether an earlier state of a dry run would have created
	// the thing. In a real run it never has.
	Foreseen func(Thing) bool
}

// IsEngineKeyword reports whether a key of a chunk is for the compiler or the
// engine, and so is allowed on every state.
func IsEngineKeyword(key string) bool {
	switch key {
	case "state", "fun", "name", "names", "order", "saltenv", "sfun",
		"require", "require_any", "require_in", "watch", "watch_any", "watch_in",
		"onchanges", "onchanges_any", "onchanges_in", "onfail", "onfail_any", "onfail_all", "onfail_in", "onfail_stop",
		"prereq", "prereq_in", "prerequired", "use", "use_in", "listen", "listen_in",
		"onlyif", "unless", "creates", "check_cmd", "retry", "failhard", "parallel", "aggregate", "fire_event",
		"reload_modules", "reload_grains", "reload_pillar", "runas", "runas_password", "umask", "cmd_opts_exclude":
		return true
	}
	return strings.HasPrefix(key, "__")
}
