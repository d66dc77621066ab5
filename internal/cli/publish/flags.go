package publish

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/cli"
	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

var targetFlags = []struct{ name, short, usage string }{
	{"pcre", "E", "Match minion ids with a regular expression."},
	{"list", "L", "The target is a list of ids, joined by commas."},
	{"grain", "G", "Match a grain, as key:glob."},
	{"grain-pcre", "P", "Match a grain, as key:regex."},
	{"pillar", "I", "Match pillar, as key:glob."},
	{"pillar-pcre", "J", "Match pillar, as key:regex."},
	{"ipcidr", "S", "Match an address or a subnet."},
	{"nodegroup", "N", "The target is a node group."},
	{"range", "R", "The target is an expression for the range_server."},
	{"compound", "C", "The target combines others, with and, or and not."},
}

// newFlags returns what salt and salt-cp both take.
func newFlags(in cli.Invocation, saltName, usage, summary string) *cli.Flags {
	f := cli.NewFlags(in, usage, summary)
	f.AddSaltFlags(saltName)
	for _, kind := range targetFlags {
		if kind.name == "compound" && saltName == copyName { // there, -C is --chunked
			kind.short = ""
		}
		f.BoolP(kind.name, kind.short, false, kind.usage)
	}
	f.String("delimiter", ":", "Put this `TEXT` between the keys of a grain or pillar target.")
	f.NumberSetting("timeout", "t", "timeout", "Give minions this many `SECONDS`, and gather_job_timeout, to take the job.")
	f.AddOutputFlags()
	return f
}

// newRequest reads the target, which is the first argument.
func newRequest(f *cli.Flags, cfg *config.Config, calls ...wire.Call) (control.Request, error) {
	kind, target := "glob", value.Value(value.Str(f.Arg(0)))
	for _, flag := range targetFlags {
		if f.IsOn(flag.name) && kind != "glob" {
			return control.Request{}, errors.New("choose one kind of target")
		} else if f.IsOn(flag.name) {
			kind = strings.ReplaceAll(flag.name, "-", "_")
		}
	}
	if kind == "list" {
		target = value.Of(strings.Fields(strings.ReplaceAll(f.Arg(0), ",", " ")))
	}
	request := control.NewRequest(cfg, kind, target, calls...)
	request.Delimiter = f.Text("delimiter")
	return request, nil
}

// parseCalls reads "function[,function…] [argument…]". With several functions, separator parts their arguments.
func parseCalls(words []string, separator string, verbatim []string) ([]wire.Call, error) {
	functions := strings.Split(words[0], ",")
	groups := [][]string{words[1:]}
	if len(functions) > 1 {
		groups = splitArguments(words[1:], separator)
	}
	if len(words) == 1 {
		groups = make([][]string, len(functions))
	}
	if len(groups) != len(functions) {
		return nil, fmt.Errorf("there are %d functions, but arguments for %d; part them with '%s'", len(functions), len(groups), separator)
	}
	calls := make([]wire.Call, len(functions))
	for i, function := range functions {
		calls[i] = wire.NewCall(function, module.ParseArgs(groups[i], verbatim))
	}
	return calls, nil
}

// splitArguments takes separators that stand alone or, if none does, those within words.
func splitArguments(words []string, separator string) [][]string {
	groups := [][]string{nil}
	standsAlone := slices.Contains(words, separator)
	for _, word := range words {
		parts := []string{word}
		if !standsAlone || word == separator {
			parts = strings.Split(word, separator)
		}
		for i, part := range parts {
			if i > 0 {
				groups = append(groups, nil)
			}
			if last := len(groups) - 1; part != "" || len(parts) == 1 {
				groups[last] = append(groups[last], part)
			}
		}
	}
	return groups
}
