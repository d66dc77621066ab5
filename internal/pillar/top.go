package pillar

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/match"
	"github.com/brine-cm/brine/internal/render"
	"github.com/brine-cm/brine/internal/value"
)

// top is all top files as one: each environment's targets, and the items under each.
// A target that two files have keeps its first place and its last items.
type top struct {
	sections *value.Dict
	included map[[2]string]bool
}

func (c *compiler) readTop(ctx context.Context) *value.Dict {
	t := top{value.NewDict(), map[[2]string]bool{}}
	path := strings.TrimPrefix(strings.TrimPrefix(cmp.Or(c.env.Config.Text("state_top"), "top.sls"), "salt://"), "/")
	for _, saltenv := range c.environments() {
		if c.request.Pillarenv != "" && saltenv != c.request.Pillarenv || c.strategy == "none" && saltenv != c.activeEnv() {
			continue
		}
		if template, err := c.files.Read(ctx, saltenv, path); !errors.Is(err, fs.ErrNotExist) {
			c.addTop(ctx, t, template, err)
		}
	}
	return t.sections
}

// addTop adds one top file and those that it includes. readErr is why it could not be read.
func (c *compiler) addTop(ctx context.Context, t top, template render.Template, readErr error) {
	what := fmt.Sprintf("Rendering the pillar top file '%s'", cmp.Or(template.Name, template.SLS))
	if readErr != nil {
		c.failf("%s failed: %w", what, readErr)
		return
	}
	file, _ := c.renderDict(ctx, what, template)
	includes := value.Strings(file.Delete("include"))
	for saltenv, section := range file.Named() {
		targets, isDict := section.(*value.Dict)
		if !isDict {
			c.failf("%s failed: the environment '%s' must hold a mapping of targets", what, saltenv)
		}
		for target, items := range targets.All() {
			if _, isList := items.(*value.List); !isList {
				c.failf("%s failed: the target '%s' must hold a list of SLS names", what, value.String(target))
				continue
			}
			t.sections.Child(saltenv).Put(target, items)
		}
	}
	for _, sls := range includes {
		if key := [2]string{template.Saltenv, sls}; !t.included[key] {
			t.included[key] = true
			included, err := c.files.ReadSLS(ctx, template.Saltenv, sls)
			c.addTop(ctx, t, included, err)
		}
	}
}

// target is an expression of a top file, and what it assigns.
type target struct {
	expression    value.Value
	kind          string
	order         int
	ignoreMissing bool
	names         []string
}

func parseTarget(expression value.Value, items []value.Value) target {
	t := target{expression: expression, kind: match.KindOf(items)}
	for _, item := range items {
		options, isDict := item.(*value.Dict)
		if !isDict && !value.IsNone(item) {
			t.names = append(t.names, value.Text(item))
		}
		if options.Has("order") {
			t.order, _ = value.ToInt(options.Get("order")) // what is no number is 0
		}
		t.ignoreMissing = t.ignoreMissing || value.Truth(options.Get("ignore_missing"))
	}
	return t
}

// choose returns the SLS names and globs that a section assigns to this minion,
// and those that may be missing.
func (c *compiler) choose(ctx context.Context, section *value.Dict) (names, optional []string) {
	var targets []target
	for expression, items := range section.All() {
		targets = append(targets, parseTarget(expression, value.Listify(items)))
	}
	slices.SortStableFunc(targets, func(a, b target) int { return cmp.Compare(a.order, b.order) })
	minion := match.NodeOf(ctx, c.env)
	for _, t := range targets {
		if t.ignoreMissing {
			optional = append(optional, t.names...)
		}
		matched, err := minion.Matches(t.kind, t.expression)
		switch {
		case errors.Is(err, match.ErrUnknownKind):
			c.failf("In the pillar top file, %w", err)
		case err != nil: // one bad line must not stop every minion that reads this file
			c.env.Log.ErrorContext(ctx, "In the pillar top file, "+err.Error())
		case matched:
			names = append(names, t.names...)
		}
	}
	return withoutRepeats(names), optional
}

func withoutRepeats(names []string) []string {
	seen := make(map[string]bool, len(names))
	return slices.DeleteFunc(names, func(name string) bool {
		repeated := seen[name]
		seen[name] = true
		return repeated
	})
}
