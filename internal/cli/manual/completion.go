package manual

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/brine-cm/brine/internal/cli"
	"github.com/brine-cm/brine/internal/shell"
)

// CompletionCommand returns the command that prints a shell's completion.
func CompletionCommand() cli.Command {
	const summary = "Print the completion of commands and options for bash or zsh."
	return cli.Command{Name: "completion", Summary: summary, Run: func(ctx context.Context, in cli.Invocation) error {
		f := cli.NewFlags(in, "bash|zsh", summary)
		if done, err := f.Read(); done {
			return err
		}
		script := map[string]func([]cli.Description) string{"bash": bashScript, "zsh": zshScript}[f.Arg(0)]
		if script == nil || f.NArg() != 1 {
			return in.UsageError(errors.New("name either bash or zsh"))
		}
		commands, err := in.DescribeCommands(ctx)
		if err == nil {
			_, err = io.WriteString(in.Stdout, script(commands))
		}
		return err
	}}
}

// programs returns the names that are completed.
func programs(commands []cli.Description) string {
	names := "brine"
	for _, command := range commands {
		if command.SaltName != "" {
			names += " " + command.SaltName
		}
	}
	return names
}

// pattern matches either name of a command, in a shell's case statement.
func pattern(command cli.Description) string {
	return strings.TrimSuffix(command.Name+"|"+command.SaltName, "|")
}

const bashFrame = `_brine() {
  local command=${1##*/} word=$2 words
  if [[ $command == brine && $COMP_CWORD == 1 ]]; then
    words=%s
  elif [[ $word == -* ]]; then
    [[ $command != brine ]] || command=${COMP_WORDS[1]}
    case $command in
%s    esac
  fi
  COMPREPLY=($(compgen -W "$words" -- "$word"))
}
complete -o default -F _brine %s
`

func bashScript(commands []cli.Description) string {
	var names []string
	var cases strings.Builder
	for _, command := range commands {
		var options []string
		for _, option := range command.Options {
			options = append(options, spellings(option)...)
		}
		names = append(names, command.Name)
		fmt.Fprintf(&cases, "      %s) words=%s ;;\n", pattern(command), shell.Quote(strings.Join(options, " ")))
	}
	return fmt.Sprintf(bashFrame, shell.Quote(strings.Join(names, " ")), cases.String(), programs(commands))
}

const zshFrame = `#compdef %s
local command=$service
local -a choices
if [[ $command == brine && $CURRENT == 2 ]]; then
  choices=(%s)
  _describe command choices
elif [[ $PREFIX == -* ]]; then
  [[ $command != brine ]] || command=$words[2]
  case $command in
%s  esac
  _describe option choices
else
  _files
fi
`

func zshScript(commands []cli.Description) string {
	var names []string
	var cases strings.Builder
	for _, command := range commands {
		var options []string
		for _, option := range command.Options {
			for _, spelling := range spellings(option) {
				options = append(options, spelling+":"+option.Help)
			}
		}
		names = append(names, command.Name+":"+command.Summary)
		fmt.Fprintf(&cases, "    %s) choices=(%s) ;;\n", pattern(command), shell.Join(options...))
	}
	return fmt.Sprintf(zshFrame, programs(commands), shell.Join(names...), cases.String())
}
