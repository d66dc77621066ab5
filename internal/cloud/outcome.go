package cloud

import (
	"strings"

	"github.com/brine-cm/brine/internal/modules/cloud/cloudcall"
	"github.com/brine-cm/brine/internal/secret"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// existence is whether a machine is there, after all that was done to it.
type existence int

const (
	absent existence = iota
	present
	uncertain // the provider did not say
)

// outcome is what became of one machine.
type outcome struct {
	name      string
	existence existence
	isChanged bool
	answer    value.Value // if it succeeded
	err       error
}

// shown is the machine's entry in the result. Scripts know a failure by the key Error.
func (o outcome) shown() value.Value {
	if o.err != nil {
		return value.DictOf("Error", secret.Mask(o.err.Error()))
	}
	return value.OrNone(o.answer)
}

// tally gathers the result of a request.
type tally struct {
	answer   *value.Dict // nil for None
	outcomes []outcome
	problems []string
}

func newTally() *tally { return &tally{answer: value.NewDict()} }

// failedTally is the result of a request that Salt answers with only an Error.
func failedTally(err error) *tally {
	return &tally{answer: value.DictOf("Error", err.Error()), problems: []string{err.Error()}}
}

// at returns the part of the answer that is about a provider.
func (t *tally) at(p *provider) *value.Dict { return t.answer.Child(p.alias).Child(p.driver) }

// add puts an outcome into a part of the answer.
func (t *tally) add(part *value.Dict, o outcome) {
	part.Set(o.name, o.shown())
	t.outcomes = append(t.outcomes, o)
	if o.err == nil {
		return
	}
	problem := secret.Mask(o.err.Error())
	if !strings.HasPrefix(problem, o.name+" ") {
		problem = o.name + ": " + problem
	}
	t.problems = append(t.problems, problem)
}

// blame records a provider that could not answer.
func (t *tally) blame(p *provider, err error) {
	reason := secret.Mask(err.Error())
	t.at(p).Set("Error", value.Str(reason))
	t.problems = append(t.problems, p.String()+": "+reason)
}

func (t *tally) report() cloudcall.Report {
	report := cloudcall.Report{Problems: t.problems}
	if t.answer != nil {
		report.Value = wire.Pack(t.answer)
	}
	names := map[existence][]string{}
	for _, o := range t.outcomes {
		names[o.existence] = append(names[o.existence], o.name)
		report.Changed = report.Changed || o.isChanged
	}
	var sentences []string
	for e, words := range []string{absent: "These do not exist", present: "These exist now", uncertain: "These may or may not exist"} {
		if list := names[existence(e)]; len(list) > 0 {
			sentences = append(sentences, words+": "+strings.Join(list, ", ")+".")
		}
	}
	if len(t.problems) > 0 && len(sentences) > 0 {
		report.Problems = append(report.Problems, strings.Join(sentences, " "))
	}
	return report
}
