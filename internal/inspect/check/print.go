package check

import (
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/inspect"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/version"
)

// Text is the report for people.
func (r *Report) Text() string {
	var out strings.Builder
	for _, found := range r.Findings {
		shown := *found.Diagnostic
		shown.Span = inspect.Relative(shown.Span)
		shown.Severity = diag.Error
		shown.Summary = fmt.Sprintf("%s: %s [%s]", found.Level, found.Summary, found.Rule)
		shown.Notes = slices.Clone(shown.Notes)
		for i := range shown.Notes {
			shown.Notes[i].Span = inspect.Relative(shown.Notes[i].Span)
		}
		if found.Level == Note {
			fmt.Fprintln(&out, shown.Brief())
		} else {
			fmt.Fprintln(&out, shown.Error())
		}
		if len(found.Minions) > 0 && len(found.Minions) < r.Minions {
			fmt.Fprintln(&out, "  for", inspect.Some(found.Minions))
		}
	}
	fmt.Fprintf(&out, "Checked %s for %s: %s, %s.\n", inspect.Count(r.States, "state"), inspect.Count(r.Minions, "minion"),
		inspect.Count(r.Count(Error), "error"), inspect.Count(r.Count(Warning), "warning"))
	lacking := r.lacking()
	if len(lacking) == 0 {
		return out.String() + "Verdict: Brine supports all that was checked, in the tree and in the configuration.\n"
	}
	return out.String() + "Verdict: Brine does not support all that this tree and configuration use:\n  " + strings.Join(lacking, "\n  ") + "\n"
}

func (r *Report) lacking() []string {
	summaries := []string{}
	for _, found := range r.Findings {
		if found.Level == Unsupported {
			summaries = append(summaries, found.Summary)
		}
	}
	slices.Sort(summaries)
	return slices.Compact(summaries)
}

// Value is the report for scripts.
func (r *Report) Value() value.Value {
	findings := value.NewList()
	for _, found := range r.Findings {
		at := inspect.Relative(found.Span)
		findings.Append(value.DictOf(
			"level", string(found.Level), "rule", found.Rule, "file", fileOf(at), "line", at.Line, "column", at.Column,
			"message", found.Summary, "hint", found.Advice(), "minions", found.Minions,
		))
	}
	return value.DictOf(
		"minions", r.Minions, "states", r.States, "errors", r.Count(Error), "warnings", r.Count(Warning), "findings", findings,
		"verdict", value.DictOf("supported", r.Count(Unsupported) == 0, "unsupported", r.lacking()),
	)
}

// SARIF is the report in SARIF 2.1.0, which code hosts show beside the lines.
func (r *Report) SARIF() value.Value {
	results, rules := value.NewList(), value.NewDict()
	for _, found := range r.Findings {
		level := found.Level
		if level == Unsupported {
			level = Warning
		}
		message := strings.TrimSuffix(found.Summary+"; "+found.Advice(), "; ")
		result := value.DictOf("ruleId", found.Rule, "level", string(level), "message", value.DictOf("text", message))
		if found.Span.Source != nil {
			result.Set("locations", value.NewList(value.DictOf("physicalLocation", physicalLocation(inspect.Relative(found.Span)))))
		}
		rules.Set(found.Rule, value.DictOf("id", found.Rule))
		results.Append(result)
	}
	driver := value.DictOf("name", "brine check", "version", version.Brine, "rules", value.NewList(rules.Values()...))
	run := value.DictOf("tool", value.DictOf("driver", driver), "columnKind", "unicodeCodePoints", "results", results)
	return value.DictOf("$schema", "https://json.schemastore.org/sarif-2.1.0.json", "version", "2.1.0", "runs", value.NewList(run))
}

func physicalLocation(at diag.Span) *value.Dict {
	address := url.URL{Path: at.Source.Name}
	if filepath.IsAbs(address.Path) {
		address.Scheme = "file"
	}
	location := value.DictOf("artifactLocation", value.DictOf("uri", address.String()))
	if at.Line > 0 {
		location.Set("region", value.DictOf("startLine", at.Line, "startColumn", max(at.Column, 1)))
	}
	return location
}
