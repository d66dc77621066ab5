package publish

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/brine-cm/brine/internal/cli"
	"github.com/brine-cm/brine/internal/control"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// report prints returns, as they come or together, and counts them.
type report struct {
	printer             *cli.Printer
	static, hideMissing bool

	targeted, returned int
	worst              int      // of the retcodes
	down, silent       []string // the missing that were not connected, and the others
	failed             []string
	docs               *value.Dict // for sys.doc, what any minion says of each function; otherwise nil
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
	r.printer.Status.Show("%d of %d minions done%s", r.returned+r.missing(), r.targeted, doing)
	return err
}

func (r *report) addReturn(update control.Update) error {
	id, result := string(update.Minion), update.Return
	if strings.HasPrefix(result.Missing, wire.NotConnected) {
		r.down = append(r.down, id)
	} else if result.Missing != "" {
		r.silent = append(r.silent, id)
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
	shown := result.Shown()
	if docs, ok := shown.(*value.Dict); ok && r.docs != nil {
		r.docs.Update(docs)
		return nil
	}
	return r.printer.Print(value.DictOf(id, shown), result.Outputter, result.Retcode)
}

func (r *report) missing() int { return len(r.down) + len(r.silent) }

func (r *report) hasFailure() bool { return r.missing()+len(r.failed) > 0 }

func (r *report) flush() error {
	r.printer.Status.Clear()
	for function, doc := range r.docs.Named() {
		if err := r.printer.Print(value.DictOf(function, doc), "", 0); err != nil {
			return err
		}
	}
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
	list := func(heading string, ids []string) {
		if verbose && len(ids) > 0 {
			fmt.Fprintln(out, heading, strings.Join(ids, " "))
		}
	}
	list("Minions not connected:", r.down)
	list("Minions not responding:", r.silent)
	list("Minions with failures:", r.failed)
	fmt.Fprintln(out, rule)
}
