package test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

type pillarCheckArgs struct {
	nameArgs
	Present    []string `arg:"present" doc:"Keys that must exist."`
	Boolean    []string `arg:"boolean" doc:"Keys that must be True or False."`
	Integer    []string `arg:"integer" doc:"Keys that must be whole numbers."`
	String     []string `arg:"string" doc:"Keys that must be text."`
	Listing    []string `arg:"listing" doc:"Keys that must be lists."`
	Dictionary []string `arg:"dictionary" doc:"Keys that must be mappings."`
	Verbose    bool     `arg:"verbose" doc:"Also list the keys that pass."`
}

// pillarCheck is what one key must be.
type pillarCheck struct {
	key      string
	typeName string // Empty for any type.
	shown    string // The type as Salt's comment names it.
}

// checks returns one check a key: the last that names it, in the place of the first.
func (a pillarCheckArgs) checks() (checks []pillarCheck) {
	add := func(keys []string, typeName, shown string) {
		for _, key := range keys {
			check := pillarCheck{key, typeName, shown}
			if i := slices.IndexFunc(checks, func(earlier pillarCheck) bool { return earlier.key == key }); i >= 0 {
				checks[i] = check
			} else {
				checks = append(checks, check)
			}
		}
	}
	add(a.Present, "", "None")
	add(a.Boolean, "bool", "<class 'bool'>")
	add(a.Integer, "int", "<class 'int'>")
	add(a.String, "str", "(<class 'str'>,)")
	add(a.Listing, "list", "<class 'list'>")
	add(a.Dictionary, "dict", "<class 'dict'>")
	return checks
}

func (c pillarCheck) admits(v value.Value) bool {
	return c.typeName == "" || c.typeName == v.TypeName() || c.typeName == "int" && v.TypeName() == "bool"
}

func planPillarCheck(_ context.Context, env *module.Env, a pillarCheckArgs) (module.Plan, error) {
	var failed, passed strings.Builder
	for _, check := range a.checks() {
		switch found := value.Traverse(env.Pillar, check.key, ":"); {
		case value.IsNone(found):
			fmt.Fprintf(&failed, "Pillar key \"%s\" is missing.\n", check.key)
		case !check.admits(found):
			fmt.Fprintf(&failed, "Pillar key \"%s\" is not %s.\n", check.key, check.shown)
		default:
			fmt.Fprintf(&passed, "- %s (%s)\n", check.key, check.shown)
		}
	}
	if failed.Len()+passed.Len() == 0 {
		return module.Plan{}, errors.New("test.check_pillar was given no key to check")
	}
	var listing string
	if a.Verbose && passed.Len() > 0 {
		listing = "Those keys passed the check:\n" + passed.String()
	}
	if failed.Len() > 0 {
		return module.Plan{}, errors.New(failed.String() + listing)
	}
	return module.Plan{Comment: listing}, nil
}
