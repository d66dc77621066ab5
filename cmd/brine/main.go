// Brine is a configuration manager that runs Salt's state trees unchanged.
// This binary holds every command; run under one of Salt's names, it is that program.
package main

import (
	"github.com/brine-cm/brine/internal/cli"
	"github.com/brine-cm/brine/internal/cli/call"
)

func main() { cli.Main(call.Command(), cli.Links()) }
