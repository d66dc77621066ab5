package filters

import (
	"slices"

	"github.com/brine-cm/brine/internal/jinja/object"
	"github.com/brine-cm/brine/internal/match"
	"github.com/brine-cm/brine/internal/pyre"
	"github.com/brine-cm/brine/internal/value"
)

func addRegexFilters(filters object.Library) {
	filters.Add("regex_escape(value)", func(c *object.Call) value.Value { return value.Str(pyre.Escape(c.Str(0))) })
	filters.Add("regex_search(txt, rgx, ignorecase?, multiline?)", func(c *object.Call) value.Value { return groups(findMatch(c, false)) })
	filters.Add("regex_match(txt, rgx, ignorecase?, multiline?)", func(c *object.Call) value.Value { return groups(findMatch(c, true)) })
	filters.Add("regex_replace(txt, rgx, val, ignorecase?, multiline?)", func(c *object.Call) value.Value {
		text := c.Str(0)
		replacement := c.Str(2)
		pattern := compilePattern(c, 3)
		if c.Failed() {
			return nil
		}
		replaced, _, err := pattern.Sub(text, replacement, 0)
		c.Check(err)
		return c.TextResult(replaced, c.CheckText(len(replaced)))
	})
	filters.Add("check_whitelist_blacklist(value, whitelist?, blacklist?)", func(c *object.Call) value.Value {
		return value.Bool(!isListed(c, 2) && (!c.Bool(1) || isListed(c, 1)))
	})
}

// compilePattern compiles argument 1. The arguments from flagsAt on are ignorecase and multiline.
func compilePattern(c *object.Call, flagsAt int) *pyre.Regexp {
	var flags pyre.Flags
	if c.Bool(flagsAt) {
		flags |= pyre.IgnoreCase
	}
	if c.Bool(flagsAt + 1) {
		flags |= pyre.Multiline
	}
	pattern, err := pyre.Compile(c.Str(1), flags)
	if err != nil {
		c.Fail("%s is not a valid regular expression: %w", value.Repr(c.Raw(1)), err)
	}
	return pattern
}

func findMatch(c *object.Call, atStart bool) *pyre.Match {
	text, pattern := c.Str(0), compilePattern(c, 2)
	if c.Failed() {
		return nil
	}
	find := pattern.Search
	if atStart {
		find = pattern.Match
	}
	found, err := find(text)
	c.Check(err)
	return found
}

func groups(found *pyre.Match) value.Value {
	if found == nil {
		return value.None
	}
	texts := value.Tuple{}
	for _, group := range found.Groups() {
		if group.Matched {
			texts = append(texts, value.Str(group.Text))
		} else {
			texts = append(texts, value.None)
		}
	}
	return texts
}

// isListed reports whether one of the globs or regular expressions in argument i matches the first argument.
func isListed(c *object.Call, i int) bool {
	text := c.Text(0)
	return c.Bool(i) && slices.ContainsFunc(value.Strings(c.Raw(i)), func(expression string) bool {
		if match.Glob(expression, text) {
			return true
		}
		pattern, notRegex := pyre.Compile(`\A`+expression+`\Z`, 0)
		if notRegex != nil {
			return false
		}
		found, err := pattern.Match(text)
		return c.Check(err) && found != nil
	})
}
