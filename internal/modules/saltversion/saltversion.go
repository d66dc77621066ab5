// Package saltversion holds the salt_version.* functions, with which a tree asks for a release by its code name.
package saltversion

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// codeNames are the elements, in order. The first few releases are numbered by date, and the rest from 3000.
const codeNames = `hydrogen helium lithium beryllium boron carbon nitrogen oxygen fluorine neon sodium magnesium aluminium silicon
	phosphorus sulfur chlorine argon potassium calcium scandium titanium vanadium chromium manganese iron cobalt nickel
	copper zinc gallium germanium arsenic selenium bromine krypton rubidium strontium yttrium zirconium niobium molybdenum
	technetium ruthenium rhodium palladium silver cadmium indium tin antimony tellurium iodine xenon cesium barium
	lanthanum cerium praseodymium neodymium promethium samarium europium gadolinium terbium dysprosium holmium erbium
	thulium ytterbium lutetium hafnium tantalum tungsten rhenium osmium iridium platinum gold mercury thallium lead bismuth
	polonium astatine radon francium radium actinium thorium protactinium uranium neptunium plutonium americium curium
	berkelium californium einsteinium fermium mendelevium nobelium lawrencium rutherfordium dubnium seaborgium bohrium
	hassium meitnerium darmstadtium roentgenium copernicium nihonium flerovium moscovium livermorium tennessine oganesson`

const (
	datedReleases = "2014.1 2014.7 2015.5 2015.8 2016.3 2016.11 2017.7 2018.3 2019.2"
	firstNumbered = 3000
	followed      = "chlorine" // 3007
)

// Module returns the salt_version module.
func Module() module.Module {
	return module.Module{Functions: []*module.Function{
		module.Query("salt_version.get_release_number", "Return the number of a release, or None.", releaseNumber),
		module.Query("salt_version.equal", "Tell whether Brine follows that release.", compares(0)),
		module.Query("salt_version.greater_than", "Tell whether Brine follows a later release.", compares(1)),
		module.Query("salt_version.less_than", "Tell whether Brine follows an earlier release.", compares(-1)),
	}}
}

type nameArg struct {
	Name string `arg:"name,required" doc:"A code name, such as Sulfur."`
}

func place(name string) int { return slices.Index(strings.Fields(codeNames), strings.ToLower(name)) }

func releaseNumber(_ context.Context, _ *module.Env, a nameArg) (value.Value, error) {
	dated := strings.Fields(datedReleases)
	switch i := place(a.Name); {
	case i < 0:
		return value.None, nil
	case i < len(dated):
		return value.Str(dated[i]), nil
	default:
		return value.Str(strconv.Itoa(firstNumbered + i - len(dated))), nil
	}
}

func compares(order int) func(context.Context, *module.Env, nameArg) (bool, error) {
	return func(_ context.Context, _ *module.Env, a nameArg) (bool, error) {
		return place(a.Name) >= 0 && cmp.Compare(place(followed), place(a.Name)) == order, nil
	}
}
