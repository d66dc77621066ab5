package grains

import (
	"context"
	"iter"
	"strings"
	"sync"

	"github.com/brine-cm/brine/internal/value"
)

// machine is where facts come from. A fact that cannot be had is empty: a
// missing file or program is normal here, and no reason to stop a run.
type machine interface {
	read(path string) string
	list(folder string) []string
	exists(path string) bool
	isChroot() bool
	which(program string) string
	// run returns a program's trimmed output, and whether it succeeded.
	run(argv ...string) (string, bool)
}

// collector fills a dict of grains. Its lazy functions may run on any
// goroutine, so they must not read that dict.
type collector struct {
	machine
	ctx     context.Context // Lazy grains outlive the call that made them.
	options *value.Dict     // The minion's configuration.
	grains  *value.Dict
}

// set stores names that alternate with their values.
func (c *collector) set(pairs ...any) { c.grains.Update(value.DictOf(pairs...)) }

func (c *collector) setIfKnown(name, text string) {
	if text != "" {
		c.grains.Set(name, value.Str(text))
	}
}

func (c *collector) lazy(name string, compute func() any) {
	c.grains.SetLazy(name, func() value.Value { return value.Of(compute()) })
}

// lazyGroup adds grains that one piece of work gives together.
func (c *collector) lazyGroup(compute func() *value.Dict, names ...string) {
	group := sync.OnceValue(compute)
	for _, name := range names {
		c.grains.SetLazy(name, func() value.Value { return value.OrNone(group().Get(name)) })
	}
}

func (c *collector) enabled(option string, byDefault bool) bool {
	if setting := c.options.Get(option); !value.IsNone(setting) {
		return value.Truth(setting)
	}
	return byDefault
}

// output returns what a program prints, or "" if it fails.
func (c *collector) output(argv ...string) string {
	if text, ok := c.run(argv...); ok {
		return text
	}
	return ""
}

// line reads a file of one line.
func (c *collector) line(path string) string { return strings.Trim(c.read(path), " \t\r\n\x00") }

// labelled yields the two sides of each "label: text" line.
func labelled(report string) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for line := range strings.Lines(report) {
			if label, text, ok := strings.Cut(line, ":"); ok && !yield(strings.TrimSpace(label), strings.TrimSpace(text)) {
				return
			}
		}
	}
}

// linesAfter returns the rest of each line that starts with prefix.
func linesAfter(text, prefix string) []string {
	var found []string
	for line := range strings.Lines(text) {
		if rest, ok := strings.CutPrefix(strings.TrimSpace(line), prefix); ok {
			found = append(found, rest)
		}
	}
	return found
}
