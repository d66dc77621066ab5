package http

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/pyre"
	"github.com/brine-cm/brine/internal/source"
	"github.com/brine-cm/brine/internal/value"
)

type stateArgs struct {
	Name       string      `arg:"name,required" doc:"The address."`
	Match      *string     `arg:"match" doc:"Text that the answer must hold."`
	MatchType  string      `arg:"match_type" default:"string" doc:"With pcre, match is a regular expression."`
	Status     value.Value `arg:"status" doc:"The status code that the answer must have."`
	StatusType string      `arg:"status_type" default:"string" doc:"With pcre, status is a regular expression; with list, a list of codes."`
	WaitFor    *float64    `arg:"wait_for" doc:"For how many seconds to try; for wait_for_successful_query, 300 by default."`
	intervalArg
	request
}

func planWait(ctx context.Context, env *module.Env, a stateArgs) (module.Plan, error) {
	if a.WaitFor == nil {
		a.WaitFor = new(300.0)
	}
	return planQuery(ctx, env, a)
}

// planQuery makes the request a step, since it may change something at the server.
func planQuery(_ context.Context, env *module.Env, a stateArgs) (module.Plan, error) {
	if a.Match == nil && value.IsNone(a.Status) {
		return module.Plan{}, errors.New("Either match text (match) or a status code (status) is required")
	}
	if a.WaitFor == nil {
		a.WaitFor = new(0.0)
	}
	a.wantStatus, a.Text = true, true
	plan := module.Plan{Name: value.Str(source.Redact(a.Name))}
	plan.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
		var passed bool
		err := a.repeat(ctx, *a.WaitFor, func(ctx context.Context) (bool, error) {
			answer, err := a.send(ctx, env, w, a.Name)
			if err == nil {
				passed, err = a.judge(answer, out)
			}
			return passed, err
		})
		if err == nil && !passed {
			err = errors.New(strings.TrimSpace(out.Comment + " " + out.Extra.Dict("data").Text("error")))
		}
		return err
	})
	plan.Preview = func(ctx context.Context, out *module.Outcome) error {
		answer, err := a.rehearse(ctx, env)
		if err == nil {
			_, err = a.judge(answer, out)
		}
		out.Comment += " (TEST MODE"
		if a.TestURL != "" {
			out.Comment += ", TEST URL WAS: " + source.Redact(a.TestURL)
		}
		out.Comment += ")"
		return err
	}
	return plan, nil
}

// finding is the outcome of one check of an answer.
type finding struct {
	sentence string
	passed   bool
}

func lookedFor(subject string, found bool) finding {
	if found {
		return finding{subject + " was found.", true}
	}
	return finding{subject + " was not found.", false}
}

// judge checks an answer, and puts what it found into out.
func (a stateArgs) judge(answer *value.Dict, out *module.Outcome) (passed bool, err error) {
	text, textErr := a.checkText(answer.Text("text"))
	status, statusErr := a.checkStatus(answer.Text("status"))
	out.Comment = strings.TrimSpace(text.sentence + " " + status.sentence)
	out.Extra = value.DictOf("data", answer)
	return text.passed && status.passed, errors.Join(textErr, statusErr)
}

func (a stateArgs) checkText(text string) (finding, error) {
	switch {
	case a.Match == nil:
		return finding{passed: true}, nil
	case a.MatchType == "pcre":
		found, err := search(*a.Match, text)
		return lookedFor(`Match pattern "`+*a.Match+`"`, found), err
	case a.MatchType == "string":
		return lookedFor(`Match text "`+*a.Match+`"`, strings.Contains(text, *a.Match)), nil
	}
	return finding{}, fmt.Errorf("match_type must be string or pcre, not %s", a.MatchType)
}

func (a stateArgs) checkStatus(status string) (finding, error) {
	switch {
	case value.IsNone(a.Status):
		return finding{passed: true}, nil
	case a.StatusType == "pcre":
		found, err := search(value.Text(a.Status), status)
		return lookedFor(`Status pattern "`+value.Text(a.Status)+`"`, found), err
	case slices.Contains(value.Strings(a.Status), status):
		return lookedFor("Status "+status, true), nil
	case a.StatusType == "list":
		return finding{sentence: "Statuses " + value.String(a.Status) + " were not found."}, nil
	}
	return lookedFor("Status "+value.String(a.Status), false), nil
}

func search(pattern, text string) (bool, error) {
	re, err := pyre.Compile(pattern, 0)
	if err != nil {
		return false, err
	}
	return re.MatchString(text)
}
