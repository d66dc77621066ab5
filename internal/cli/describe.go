package cli

import (
	"context"
	"fmt"

	"github.com/spf13/pflag"
)

// Description is what a command's --help says, as data.
type Description struct {
	Command
	Usage, Details string
	Options        []Option
}

// Option is one flag of a command.
type Option struct {
	Name, Letter string
	Argument     string // such as FILE; "" if it needs none
	Help         string
}

// DescribeCommands describes the commands that the binary offers to users. Each is run as far as [Flags.Read].
func (in Invocation) DescribeCommands(ctx context.Context) ([]Description, error) {
	var descriptions []Description
	for _, command := range in.commands {
		if command.Summary == "" {
			continue
		}
		before := len(descriptions)
		in.Args = []string{"--help"}
		in.describe = func(f *Flags) {
			descriptions = append(descriptions, Description{Command: command, Usage: f.usage, Details: f.summary, Options: f.options()})
		}
		if err := command.Run(ctx, in); err != nil {
			return nil, err
		} else if len(descriptions) == before {
			return nil, fmt.Errorf("the command %s does not declare its flags", command.Name)
		}
	}
	return descriptions, nil
}

func (f *Flags) options() (options []Option) {
	f.VisitAll(func(flag *pflag.Flag) {
		argument, help := pflag.UnquoteUsage(flag)
		if flag.NoOptDefVal != "" {
			argument = ""
		}
		if !flag.Hidden {
			options = append(options, Option{Name: flag.Name, Letter: flag.Shorthand, Argument: argument, Help: help})
		}
	})
	return options
}
