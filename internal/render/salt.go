package render

import (
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// Functions returns what a template knows as "salt", for a [Template.Context] that gives it another name.
func Functions(env *module.Env) value.Value { return &functions{env: env} }
