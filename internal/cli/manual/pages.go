// Package manual holds the commands that turn every command's flags into man pages and shell completion.
package manual

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/brine-cm/brine/internal/cli"
	"github.com/brine-cm/brine/internal/version"
)

// PagesCommand returns the command that writes the man pages.
func PagesCommand() cli.Command {
	const summary = "Write a man page for each command into a folder."
	return cli.Command{Name: "man", Summary: summary, Run: func(ctx context.Context, in cli.Invocation) error {
		f := cli.NewFlags(in, "DIR", summary)
		if done, err := f.Read(); done {
			return err
		}
		if f.NArg() != 1 {
			return in.UsageError(errors.New("name one folder"))
		}
		commands, err := in.DescribeCommands(ctx)
		if err != nil {
			return err
		}
		write := func(name, page string) error {
			return os.WriteFile(filepath.Join(f.Arg(0), name+".1"), []byte(page), 0o644)
		}
		err = cmp.Or(os.MkdirAll(f.Arg(0), 0o755), write("brine", indexPage(commands)))
		for _, command := range commands {
			err = cmp.Or(err, write(pageName(command), commandPage(command)))
		}
		return err
	}}
}

func pageName(command cli.Description) string { return cmp.Or(command.SaltName, "brine-"+command.Name) }

// roff keeps text from being read as requests or escapes.
func roff(text string) string {
	return `\&` + strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "`", `\(ga`, "\n", "\n.br\n\\&").Replace(text)
}

func heading(name, summary string) string {
	return fmt.Sprintf(".TH %s 1 \"\" \"Brine %s\" \"Brine\"\n.SH NAME\n%s \\- %s\n.SH SYNOPSIS\n", strings.ToUpper(name), version.Brine, name, roff(summary))
}

func indexPage(commands []cli.Description) string {
	var page strings.Builder
	page.WriteString(heading("brine", "Run Salt's state trees unchanged.") + ".B brine\nCOMMAND [ARGUMENT...]\n.SH COMMANDS\n")
	for _, command := range commands {
		fmt.Fprintf(&page, ".TP\n.B %s\n%s\nSee\n.BR %s (1).\n", roff(command.Name), roff(command.Summary), roff(pageName(command)))
	}
	return page.String()
}

func commandPage(command cli.Description) string {
	var page strings.Builder
	page.WriteString(heading(pageName(command), strings.Replace(command.Summary, " ("+command.SaltName+")", "", 1)))
	if command.SaltName != "" {
		fmt.Fprintf(&page, ".B %s\n%s\n.br\n", roff(command.SaltName), roff(command.Usage))
	}
	fmt.Fprintf(&page, ".B brine %s\n%s\n.SH DESCRIPTION\n%s\n.SH OPTIONS\n", roff(command.Name), roff(command.Usage), roff(command.Details))
	for _, option := range command.Options {
		fmt.Fprintf(&page, ".TP\n\\fB%s\\fR \\fI%s\\fR\n%s\n", roff(strings.Join(spellings(option), ", ")), roff(option.Argument), roff(option.Help))
	}
	return page.String() + ".SH SEE ALSO\n.BR brine (1)\n"
}

// spellings returns an option as it can be typed.
func spellings(option cli.Option) []string {
	if option.Letter == "" {
		return []string{"--" + option.Name}
	}
	return []string{"-" + option.Letter, "--" + option.Name}
}
