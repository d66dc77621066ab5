package cmd

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/pyjson"
	"github.com/brine-cm/brine/internal/shell"
	"github.com/brine-cm/brine/internal/value"
)

// stateful is the argument of that name: True, or a list that holds test_name.
type stateful struct {
	on       bool
	testLine string
}

// BindValue implements [module.Binder].
func (s *stateful) BindValue(v value.Value) error {
	s.on = value.Truth(v)
	for _, item := range value.Listify(v) {
		settings, _ := item.(*value.Dict)
		s.testLine = cmp.Or(s.testLine, settings.Text("test_name"))
	}
	return nil
}

// reinterpret replaces the outcome's changes and comment by those that the command reports.
func reinterpret(r result, out *module.Outcome) error {
	if r.Stdout == "" {
		out.Changes, out.Comment = value.NewDict(), r.Stderr
		return nil
	}
	report, rest, err := parseReport(r.Stdout)
	if err != nil {
		return err
	}
	out.Comment = value.Text(report.Delete("comment"))
	switch changed := strings.ToLower(report.Text("changed")); changed {
	case "true", "yes", "1":
		for key, v := range out.Changes.Named() {
			if !report.Has(key) {
				report.Set(key, v)
			}
		}
		report.Set("stdout", value.Str(rest))
		out.Changes = report
	case "false", "no", "0", "":
		out.Changes = value.NewDict()
	default:
		return fmt.Errorf("The command reported changed=%s, which is neither yes nor no", changed)
	}
	return nil
}

// parseReport reads output that is a JSON object, or whose last line is name=value pairs.
// rest is the output before that line.
func parseReport(stdout string) (report *value.Dict, rest string, err error) {
	if data, err := pyjson.LoadString(stdout); err == nil {
		report, ok := data.(*value.Dict)
		if !ok {
			return nil, "", errors.New("script JSON output must be a JSON object (e.g., {})!")
		}
		return report, "", nil
	}
	last := stdout
	if end := strings.LastIndexByte(strings.TrimRight(stdout, " \t\r\n"), '\n'); end >= 0 {
		rest, last = stdout[:end], stdout[end+1:]
	}
	words, err := shell.Split(last)
	report = value.NewDict()
	for _, word := range words {
		if name, text, ok := strings.Cut(word, "="); ok {
			report.Set(name, value.Str(text))
		}
	}
	if err != nil || report.Len() != len(words) {
		return nil, "", errors.New("Failed parsing script output! Stdout must be JSON or a line of name=value pairs.")
	}
	return report, rest, nil
}
