package publish

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/brine-cm/brine/internal/cli"
	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/value"
)

// report prints returns, as they come or together, and counts them.
type report struct {
	printer             *cli.Printer
	static, hideMissing bool

	targeted, returned int
	worst              int // of the retcodes
	missing, failed    []string
	gathered           *value.Dict
	outputter          string
}

func (r *report) add(update control.Update) (err error) {
	doing := ""
	if p := update.Progress; p != nil {
		doing = fmt.Sprintf("; %s [%d/%d] %s", update.Minion, p.Done, p.Total, p.State)
	} else if update.Return != nil {
		err = r.addReturn(update)
	}
	r.printer.Status.Show("%d of %d minions done%s", r.returned+len(r.missing), r.targeted, doing)
	return err
}

func (r *report) addReturn(update control.Update) error {
	id, result := string(update.Minion), update.Return
	if result.Missing != "" {
		r.missing = append(r.missing, id)
	} else if r.returned++; result.Failed() {
		r.failed, r.worst = append(r.failed, id), max(r.worst, result.Retcode)
	}
	switch {
	case result.Missing != "" && r.hideMissing:
		return nil
	case r.static:
		r.gathered.Set(id, result.Shown())
		r.outputter = cmp.Or(r.outputter, result.Outputter)
		return nil
	case result.Missing != "":
		return r.printer.Print(value.DictOf(id, result.Shown()), "no_return", 1)
	}
	return r.printer.Print(value.DictOf(id, result.Shown()), result.Outputter, result.Retcode)
}

func (r *report) hasFailure() bool { return len(r.missing)+len(r.failed) > 0 }

func (r *report) flush() error {
	r.printer.Status.Clear()
	if !r.static {
		return nil
	}
	return r.printer.Print(r.gathered, r.outputter, 0)
}

func (r *report) summarize(out io.Writer, verbose bool) {
	const rule = "-------------------------------------------"
	fmt.Fprintf(out, "\n\n%s\nSummary\n%[1]s\n", rule)
	fmt.Fprintf(out, "# of minions targeted: %d\n# of minions returned: %d\n", r.targeted, r.returned)
	fmt.Fprintf(out, "# of minions that did not return: %d\n# of minions with errors: %d\n", r.targeted-r.returned, len(r.failed))
	if verbose && len(r.missing) > 0 {
		fmt.Fprintln(out, "Minions not responding:", strings.Join(r.missing, " "))
	}
	if verbose && len(r.failed) > 0 {
		fmt.Fprintln(out, "Minions with failures:", strings.Join(r.failed, " "))
	}
	fmt.Fprintln(out, rule)
}
