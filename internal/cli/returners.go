package cli

import (
	"errors"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// AddReturnerFlags adds the flags that [Flags.Returners] reads.
func (f *Flags) AddReturnerFlags() {
	f.String("return", "", "Also send the return to these `RETURNERS`, joined by commas.")
	f.String("return-config", "", "Take their settings from those that begin with this `PREFIX`.")
	f.Alias("return-config", "return_config")
	f.Func("return-kwargs", "Give them these options, as a `YAML` mapping.", func(text string) error {
		var isMapping bool
		if f.returnerOptions, isMapping = module.ParseArg(text).(*value.Dict); !isMapping {
			return errors.New("it must be a mapping, such as '{filename: /tmp/returns}'")
		}
		return nil
	})
	f.Alias("return-kwargs", "return_kwargs")
}

// Returners returns the returners that the flags chose.
func (f *Flags) Returners() wire.Returners {
	return wire.NewReturners(f.Text("return"), f.Text("return-config"), f.returnerOptions)
}
