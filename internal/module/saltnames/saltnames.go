// Package saltnames lists the functions and states of Salt 3007.8, so that Brine
// can tell one that it lacks from one that is misspelt.
package saltnames

import (
	_ "embed"
	"strings"
	"sync"
)

// Each line of these files is a module, and then its functions on any platform.
var (
	//go:embed functions.txt
	functions string
	//go:embed states.txt
	states string
)

// Functions and States map each module to its names. Do not change the result.
var (
	Functions = sync.OnceValue(func() map[string][]string { return parse(functions) })
	States    = sync.OnceValue(func() map[string][]string { return parse(states) })
)

func parse(text string) map[string][]string {
	modules := map[string][]string{}
	for line := range strings.Lines(text) {
		words := strings.Fields(line)
		modules[words[0]] = words[1:]
	}
	return modules
}
