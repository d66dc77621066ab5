package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/output"
	"github.com/brine-cm/brine/internal/value"
)

// AddOutputFlags adds the flags that [Flags.NewPrinter] reads.
func (f *Flags) AddOutputFlags() {
	f.Setting("out", "", "output", "Print with this `OUTPUTTER`: "+strings.Join(output.Names(), ", ")+".")
	f.Setting("out-indent", "", "output_indent", "Indent by `N` spaces; a negative number gives one line.")
	f.Setting("out-file", "", "output_file", "Write the output to this `FILE`.")
	f.Bool("out-file-append", false, "Append to that file.")
	f.Bool("no-color", false, "Never use colour.")
	f.Bool("force-color", false, "Use colour even when the output is not a terminal.")
	f.Setting("state-output", "", "state_output", "Show states in this `MODE`: full, terse, mixed, changes or filter.")
	f.Setting("state-verbose", "", "state_verbose", "If this `BOOL` is False, leave out the states that changed nothing.")
	f.Bool("hard-crash", false, "Accepted for Salt's sake: errors are always reported with their cause.")
	f.Alias("out-file-append", "output-file-append")
	f.Alias("no-color", "no-colour")
	f.Alias("force-color", "force-colour")
}

// Printer shows returns as the flags and the configuration ask.
type Printer struct {
	// Status is where to show how far the work has come.
	Status *StatusLine

	cfg   *config.Config
	out   io.Writer
	file  *os.File // the --out-file, if any
	color bool
}

// NewPrinter checks the choice of output, so that a mistake in it shows before
// a job runs and not after. The caller must close the printer.
func (f *Flags) NewPrinter(cfg *config.Config) (*Printer, error) {
	if name := cfg.Text("output"); name != "" && !output.Known(name) {
		return nil, f.in.UsageError(fmt.Errorf("no such outputter: %s", name))
	}
	p := &Printer{Status: newStatusLine(f.in), cfg: cfg, out: f.in.Stdout}
	if path := cfg.Text("output_file"); path != "" {
		mode := os.O_TRUNC
		if f.IsOn("out-file-append") || cfg.Bool("output_file_append") {
			mode = os.O_APPEND
		}
		var err error
		if p.file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|mode, 0o600); err != nil {
			return nil, err
		}
		p.out = p.file
	}
	wanted := cfg.Get("color") != value.False && os.Getenv("NO_COLOR") == "" && isTerminal(p.out)
	p.color = !f.IsOn("no-color") && (wanted || f.IsOn("force-color") || cfg.Bool("force_color"))
	return p, nil
}

func isTerminal(out io.Writer) bool {
	file, ok := out.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Print shows data, which maps minions to their returns. usual is the outputter
// for when the user chose none.
func (p *Printer) Print(data value.Value, usual string, retcode int) error {
	p.Status.Clear()
	name := cmp.Or(p.cfg.Text("output"), usual, "nested")
	if err := output.Write(p.out, name, data, output.Options{Color: p.color, Retcode: retcode, Config: p.cfg.Opts}); err != nil {
		return fmt.Errorf("print the result: %w", err)
	}
	return nil
}

// Close ends the output, and adds its own error to err.
func (p *Printer) Close(err error) error {
	p.Status.Clear()
	if p.file == nil {
		return err
	}
	if closeErr := p.file.Close(); closeErr != nil {
		return &ExitError{ExitFailure, errors.Join(closeErr, err)}
	}
	return err
}

// PrintDocs describes the functions whose names begin with prefix.
func PrintDocs(out io.Writer, env *module.Env, prefix string) error {
	var docs strings.Builder
	for _, function := range env.Documented() {
		if strings.HasPrefix(function.Name, prefix) {
			fmt.Fprintf(&docs, "%s:\n\n%s\n\n", function.Name, function.Help())
		}
	}
	if docs.Len() == 0 {
		return fmt.Errorf("No function's name begins with '%s'", prefix)
	}
	_, err := fmt.Fprint(out, docs.String())
	return err
}
