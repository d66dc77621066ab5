package reactor

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/match"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/yaml"
)

// rule names the files to render for the events whose tags match a glob.
type rule struct {
	pattern string
	files   []string
}

type rules []rule

// readRules reads the setting "reactor": a list of rules, or the path of a file that holds one.
func readRules(cfg *config.Config) (all rules, err error) {
	setting := cfg.Get("reactor")
	if path, ok := setting.(value.Str); ok {
		text, err := os.ReadFile(string(path))
		if err != nil {
			return nil, fmt.Errorf("the setting 'reactor': %w", err)
		}
		if setting, err = yaml.Load(&diag.Source{Name: string(path), Text: string(text)}); err != nil {
			return nil, err
		}
	}
	for _, item := range value.Listify(setting) {
		byPattern, ok := item.(*value.Dict)
		if !ok {
			err = errors.Join(err, fmt.Errorf("the setting 'reactor' has %s where a tag with its files belongs", value.Repr(item)))
		}
		for pattern, files := range byPattern.Named() {
			all = append(all, rule{pattern: pattern, files: value.Strings(files)})
		}
	}
	return all, err
}

// filesFor keeps the reactor's own reports from catch-all rules, since a reaction that fails on them would never end.
func (all rules) filesFor(tag string) (files []string) {
	for _, r := range all {
		if match.Glob(r.pattern, tag) && (tag != FailureTag || strings.HasPrefix(r.pattern, "salt/reactor")) {
			files = append(files, r.files...)
		}
	}
	return files
}

// Rules returns the rules in force, in the form of the setting.
func (r *Reactor) Rules() *value.List {
	listing := value.NewList()
	for _, rule := range *r.rules.Load() {
		listing.Append(value.DictOf(rule.pattern, rule.files))
	}
	return listing
}

// SetRule replaces the files for a pattern until the daemon stops. Without files it removes the rule.
func (r *Reactor) SetRule(pattern string, files []string) {
	for {
		before := r.rules.Load()
		after := slices.DeleteFunc(slices.Clone(*before), func(r rule) bool { return r.pattern == pattern })
		if len(files) > 0 {
			after = append(after, rule{pattern: pattern, files: files})
		}
		if r.rules.CompareAndSwap(before, &after) {
			return
		}
	}
}
