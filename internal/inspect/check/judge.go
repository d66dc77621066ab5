package check

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/inspect"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/module/saltnames"
)

// ruleOf names the rule of an error of the renderer or the compiler.
func ruleOf(summary string) string {
	for _, known := range [][2]string{
		{"conflicting IDs", "conflicting-id"}, {"recursive requisite", "cycle"}, {"Cannot extend", "missing-id"},
		{"No matching sls", "missing-sls"}, {"Specified SLS", "missing-sls"}, {"is undefined", "undefined"}, {"has no attribute", "undefined"},
		{"the renderer", "renderer"}, {"template engine", "renderer"}, {"is not available", "unknown-function"},
		{"has no argument", "unknown-argument"}, {"required argument", "missing-argument"}, {"does not exist", "missing-data"},
	} {
		if strings.Contains(summary, known[0]) {
			return known[1]
		}
	}
	return "invalid"
}

// quoted returns the first word of a message that is in quotes.
func quoted(summary string) string {
	_, rest, _ := strings.Cut(summary, "'")
	word, _, _ := strings.Cut(rest, "'")
	return word
}

func isSalts(names map[string][]string, fullName string) bool {
	subject, name, _ := strings.Cut(fullName, ".")
	return slices.Contains(names[subject], name)
}

// addError judges an error of the renderer or the compiler.
func (c *checker) addError(problem *diag.Diagnostic) {
	const saltRenderers = "aws_kms cheetah dson genshi hjson json5 mako msgpack nacl pass pydsl stateconf tomlmod wempy"
	switch rule, name := ruleOf(problem.Summary), quoted(problem.Summary); {
	case name == "accumulator": // only a run fills it
	case rule == "unknown-function" && isSalts(saltnames.Functions(), name):
		c.add(Unsupported, "unsupported-function", problem)
	case rule == "renderer" && slices.Contains(strings.Fields(saltRenderers), name):
		c.add(Unsupported, "unsupported-renderer", problem)
	case rule == "missing-id" && c.mayBeDeclared("id", name), rule != "missing-id" && c.mayFollowFromUnknown(rule, problem):
		c.addDoubtful(rule, problem)
	default:
		c.add(Error, rule, problem)
	}
}

func (c *checker) addDoubtful(rule string, problem *diag.Diagnostic) {
	doubtful := *problem
	doubtful.Summary += " (perhaps only because of what was not run or not rendered)"
	c.add(Warning, rule, &doubtful)
}

// addOmission reports an argument that is not given, which may be in a branch that a call's result would have chosen.
func (c *checker) addOmission(rule string, problem *diag.Diagnostic) {
	if strings.Contains(c.Doubtful[fileOf(problem.Span)], "endif") {
		c.addDoubtful(rule, problem)
	} else {
		c.add(Error, rule, problem)
	}
}

// mayFollowFromUnknown reports whether an error may come from a call that was not made, or from missing pillar.
func (c *checker) mayFollowFromUnknown(rule string, problem *diag.Diagnostic) bool {
	if problem.Span.Source == nil {
		return false
	}
	line, _ := problem.Span.Source.Line(problem.Span.Line)
	isVariable := strings.Contains(problem.Summary, "is undefined")
	if !c.HasWholePillar && !isVariable && (rule == "undefined" || rule == "missing-data") {
		return true
	}
	isDoubtful := func(span diag.Span) bool { return c.Doubtful[fileOf(span)] != "" }
	switch {
	case !isDoubtful(problem.Span) && !slices.ContainsFunc(problem.Notes, func(note diag.Note) bool { return isDoubtful(note.Span) }):
		return false
	case isVariable:
		return strings.Contains(problem.Span.Source.Text, "set "+quoted(problem.Summary))
	case rule == "undefined":
		return !strings.Contains(line, "pillar") && !strings.Contains(line, "grains")
	}
	// What is wrong with a line of plain text does not depend on any result, unless it opens a list that a loop fills.
	return rule == "invalid" && (strings.Contains(line, "{") || strings.HasSuffix(strings.TrimSpace(line), ":"))
}

// mayBeDeclared reports whether what was not rendered could give an ID, a name or an SLS. kind is a state module, "id" or "sls".
func (c *checker) mayBeDeclared(kind, name string) bool {
	mayBeAny := func(chunk *module.Chunk) bool {
		return (chunk.Module == kind && inspect.IsUnknown(chunk.Name())) || (kind == "id" && inspect.IsUnknown(chunk.ID))
	}
	if _, isUnrendered := c.Unrendered[name]; isUnrendered || slices.ContainsFunc(c.Chunks, mayBeAny) {
		return true
	}
	fits := func(text string) bool {
		return strings.HasPrefix(text, "#!py") || ((kind == "id" || kind == "sls" || strings.Contains(text, kind)) && mayDeclare(text, name))
	}
	branches := func(text string) bool { return strings.Contains(text, "endif") || strings.Contains(text, "endfor") }
	return slices.ContainsFunc(slices.Collect(maps.Values(c.Unrendered)), fits) ||
		slices.ContainsFunc(slices.Collect(maps.Values(c.Doubtful)), func(text string) bool { return branches(text) && fits(text) })
}

var (
	// declaringLine captures, in one of its groups, what a line of a template may give as an ID, a name or an SLS.
	declaringLine = sync.OnceValue(func() *regexp.Regexp {
		const (
			id         = `([^\s#].*?):(?: +\w+\.\w+)?`
			name       = ` +- name: +(.*?)`
			include    = ` {0,2}- +\.*(\S+)`
			expression = `(\{\{.*\}\})`
		)
		return regexp.MustCompile(`(?m)^(?:` + id + `|` + name + `|` + include + `|` + expression + `)\s*$`)
	})
	// quotedExpression matches "{{ ... }}" as [regexp.QuoteMeta] writes it.
	quotedExpression = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\\\{\\\{.*?\\\}\\\}`) })
)

// mayDeclare takes each expression of the template to give any text.
func mayDeclare(template, name string) bool {
	for _, found := range declaringLine().FindAllStringSubmatch(template, -1) {
		written := strings.Trim(strings.Join(found[1:], ""), `"'`)
		pattern := quotedExpression().ReplaceAllString(regexp.QuoteMeta(written), ".*")
		if fits, _ := regexp.MatchString(`(^|\.)`+pattern+"$", name); fits {
			return true
		}
	}
	return false
}

// placeInPillar finds the line that names a pillar file that is missing, or the file that is at fault.
func (c *checker) placeInPillar(problem *diag.Diagnostic) {
	name := quoted(problem.Summary)
	if problem.Span.Source != nil || name == "" {
		return
	}
	item := regexp.MustCompile(`(?m)[-\[,] *\.?["']?(` + regexp.QuoteMeta(name) + `)["']? *(?:[\],:#\r]|$)`)
	for _, folder := range c.tree.PillarFolders() {
		_ = filepath.WalkDir(folder, func(path string, _ fs.DirEntry, _ error) error { // a search that fails finds no place
			if filepath.Ext(path) != ".sls" || problem.Span.Source != nil {
				return nil
			}
			text, _ := os.ReadFile(path)
			if at := item.FindSubmatchIndex(text); at != nil {
				problem.Span = (&diag.Source{Name: path, Text: string(text)}).SpanAt(at[2], len(name))
			}
			return nil
		})
	}
}
