// Package pyre implements Python 3.10's regular expressions on Go strings.
//
// A pattern is parsed once, with Python's grammar and error messages, and then
// written out for one of two engines. The standard library's runs it where
// pattern and input make its answer the same as Python's. A backtracking engine
// runs the rest, under a time limit.
//
// Bytes that are not UTF-8 match as single characters and come out unchanged.
// All offsets are byte offsets.
package pyre

import (
	"errors"
	"fmt"
	"iter"
	"strings"
	"sync"
)

// ErrLimit is wrapped by the error of a match that ran out of time or memory.
var ErrLimit = errors.New("regular expression limit exceeded")

// maxGrowth is how many bytes replacements may add to a text, beyond doubling it.
const maxGrowth = 64 << 20

var errGrowth = fmt.Errorf("the replacements add more than %d bytes", maxGrowth)

// Error describes a malformed pattern or replacement template.
type Error struct {
	Msg     string // What is wrong, in Python's words.
	Pattern string // The pattern or template.
	Pos     int    // The position of the mistake, in characters.
}

// Error returns the message that Python gives.
func (e *Error) Error() string { return fmt.Sprintf("%s at position %d", e.Msg, e.Pos) }

// Regexp is a compiled pattern. It is safe for concurrent use.
type Regexp struct {
	pattern string
	flags   Flags
	tree    *tree
	literal literal
	linear  linearEngine
	general generalEngine
}

type cacheKey struct {
	pattern string
	flags   Flags
}

// maxCached bounds the cache, since patterns may be built from data.
const maxCached = 2048

var cache struct {
	sync.RWMutex
	compiled map[cacheKey]*Regexp
}

// Compile parses a pattern. Results are cached, so callers need not keep them.
func Compile(pattern string, flags Flags) (*Regexp, error) {
	key := cacheKey{pattern, flags}
	cache.RLock()
	re := cache.compiled[key]
	cache.RUnlock()
	if re != nil {
		return re, nil
	}
	parsed, err := parse(pattern, flags)
	if err != nil {
		return nil, err
	}
	re = &Regexp{pattern: pattern, flags: parsed.flags, tree: parsed, literal: literalOf(parsed)}
	re.linear.init(parsed)
	re.general.init(parsed)

	cache.Lock()
	defer cache.Unlock()
	if cache.compiled == nil || len(cache.compiled) >= maxCached {
		cache.compiled = map[cacheKey]*Regexp{}
	}
	cache.compiled[key] = re
	return re, nil
}

// String returns the pattern.
func (re *Regexp) String() string { return re.pattern }

// Flags returns the flags in force, with those that the pattern sets.
func (re *Regexp) Flags() Flags { return re.flags }

// NumGroups returns the number of capturing groups.
func (re *Regexp) NumGroups() int { return len(re.tree.names) - 1 }

// GroupNames returns the name of each group by number, "" where it has none.
// The caller must not change the slice.
func (re *Regexp) GroupNames() []string { return re.tree.names }

// GroupIndex returns the number of a named group, or -1.
func (re *Regexp) GroupIndex(name string) int { return re.tree.groupIndex(name) }

// Search returns the first match anywhere in text, or nil.
func (re *Regexp) Search(text string) (*Match, error) { return re.find(text, anywhere) }

// Match returns the match at the start of text, or nil.
func (re *Regexp) Match(text string) (*Match, error) { return re.find(text, atStart) }

// FullMatch returns the match that covers all of text, or nil.
func (re *Regexp) FullMatch(text string) (*Match, error) { return re.find(text, whole) }

// MatchString reports whether the pattern occurs anywhere in text.
func (re *Regexp) MatchString(text string) (bool, error) {
	if program := re.linear.program(text, anywhere); program != nil {
		return program.MatchString(text), nil
	}
	match, err := re.Search(text)
	return match != nil, err
}

func (re *Regexp) find(text string, where anchoring) (*Match, error) {
	var spans []int
	if program := re.linear.program(text, where); program != nil {
		spans = program.FindStringSubmatchIndex(text)
	} else {
		var err error
		if spans, err = re.general.find(newSubject(text, re.flags), 0, where); err != nil {
			return nil, re.limitError(err)
		}
	}
	if spans == nil {
		return nil, nil
	}
	return &Match{re: re, text: text, spans: spans}, nil
}

// each calls yield with the spans of up to limit matches (all, if limit is not positive).
func (re *Regexp) each(text string, limit int, yield func(spans []int) bool) error {
	if limit <= 0 {
		limit = -1
	}
	// The engines disagree on what may follow an empty match.
	if re.tree.root.minWidth > 0 {
		if program := re.linear.program(text, anywhere); program != nil {
			for _, spans := range program.FindAllStringSubmatchIndex(text, limit) {
				if !yield(spans) {
					break
				}
			}
			return nil
		}
	}
	return re.limitError(re.general.each(newSubject(text, re.flags), limit, yield))
}

func (re *Regexp) limitError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %q: %w", ErrLimit, re.pattern, err)
}

// All yields the matches in text that do not overlap, as re.finditer does.
// An error is the last thing yielded.
func (re *Regexp) All(text string) iter.Seq2[*Match, error] {
	return func(yield func(*Match, error) bool) {
		err := re.each(text, 0, func(spans []int) bool {
			return yield(&Match{re: re, text: text, spans: spans}, nil)
		})
		if err != nil {
			yield(nil, err)
		}
	}
}

// FindAll returns the matches that All yields.
func (re *Regexp) FindAll(text string) ([]*Match, error) {
	var matches []*Match
	err := re.each(text, 0, func(spans []int) bool {
		matches = append(matches, &Match{re: re, text: text, spans: spans})
		return true
	})
	return matches, err
}

// Split cuts text at up to maxSplit matches (all, if it is 0). As in Python,
// the groups of each match come between the pieces.
func (re *Regexp) Split(text string, maxSplit int) ([]Group, error) {
	if maxSplit < 0 {
		return []Group{{text, true}}, nil
	}
	var pieces []Group
	last := 0
	err := re.each(text, maxSplit, func(spans []int) bool {
		match := Match{re: re, text: text, spans: spans}
		pieces = append(pieces, Group{text[last:spans[0]], true})
		pieces = append(pieces, match.Groups()...)
		last = spans[1]
		return true
	})
	return append(pieces, Group{text[last:], true}), err
}

// Sub replaces up to count matches (all, if it is 0) with a template, in which
// \1 and \g<name> stand for groups. It also returns the number of replacements.
func (re *Regexp) Sub(text, template string, count int) (string, int, error) {
	if re.literal.text != "" && count == 0 && !strings.Contains(template, `\`) && len(text)*len(template) <= maxGrowth {
		result, replaced := re.literal.replaceAll(text, template)
		return result, replaced, nil
	}
	parts, err := re.parseTemplate(template)
	if err != nil {
		return "", 0, err
	}
	return re.replace(text, count, func(out *strings.Builder, spans []int) error {
		expand(out, parts, text, spans)
		return nil
	})
}

// SubFunc is Sub with a function that gives each replacement.
func (re *Regexp) SubFunc(text string, replacement func(*Match) (string, error), count int) (string, int, error) {
	return re.replace(text, count, func(out *strings.Builder, spans []int) error {
		piece, err := replacement(&Match{re: re, text: text, spans: spans})
		out.WriteString(piece)
		return err
	})
}

func (re *Regexp) replace(text string, count int, write func(*strings.Builder, []int) error) (string, int, error) {
	if count < 0 {
		return text, 0, nil
	}
	var out strings.Builder
	var writeErr error
	last, replaced := 0, 0
	err := re.each(text, count, func(spans []int) bool {
		if replaced == 0 {
			out.Grow(len(text))
		}
		out.WriteString(text[last:spans[0]])
		writeErr = write(&out, spans)
		last = spans[1]
		if out.Len() > 2*len(text)+maxGrowth {
			writeErr = re.limitError(errGrowth)
		}
		replaced++
		return writeErr == nil
	})
	if err = errors.Join(err, writeErr); err != nil {
		return "", 0, err
	}
	if replaced == 0 {
		return text, 0, nil
	}
	out.WriteString(text[last:])
	return out.String(), replaced, nil
}

// Escape puts a backslash before each character that a pattern treats specially.
func Escape(text string) string {
	const special = "()[]{}?*+-|^$\\.&~# \t\n\r\v\f"
	var out strings.Builder
	for i := range len(text) {
		if strings.IndexByte(special, text[i]) >= 0 {
			out.WriteByte('\\')
		}
		out.WriteByte(text[i])
	}
	return out.String()
}
