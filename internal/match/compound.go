package match

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/value"
)

const maxNesting = 1000

// wordsOf splits a compound target. One that is a list is split already.
func wordsOf(target value.Value) []string {
	if _, isList := value.Sequence(target); isList {
		return value.Strings(target)
	}
	return strings.Fields(value.Text(target))
}

// expression evaluates a compound target as it parses it. It evaluates every
// term, so that a mistake shows on every minion alike.
type expression struct {
	subject Subject
	words   []string
	groups  []string // the nodegroups being expanded
	depth   int
}

func (s Subject) evaluate(words, groups []string) (bool, error) {
	e := expression{subject: s, words: words, groups: groups}
	matched, err := e.anyOf()
	if err == nil && len(e.words) > 0 {
		return false, fmt.Errorf(`expected "and" or "or" before %q`, e.words[0])
	}
	return matched, err
}

func (e *expression) at(word string) bool { return len(e.words) > 0 && e.words[0] == word }

func (e *expression) accept(word string) bool {
	found := e.at(word)
	if found {
		e.words = e.words[1:]
	}
	return found
}

func (e *expression) anyOf() (bool, error) {
	matched, err := e.allOf()
	for err == nil && e.accept("or") {
		var next bool
		next, err = e.allOf()
		matched = matched || next
	}
	return matched, err
}

func (e *expression) allOf() (bool, error) {
	matched, err := e.operand()
	for err == nil && (e.accept("and") || e.at("not")) { // "a not b" is "a and not b"
		var next bool
		next, err = e.operand()
		matched = matched && next
	}
	return matched, err
}

func (e *expression) operand() (bool, error) {
	e.depth++
	defer func() { e.depth-- }()
	switch {
	case e.depth > maxNesting:
		return false, fmt.Errorf("nested past the limit of %d levels", maxNesting)
	case len(e.words) == 0:
		return false, errors.New("expected a target at the end")
	case e.accept("not"):
		matched, err := e.operand()
		return !matched, err
	case e.accept("("):
		matched, err := e.anyOf()
		if err == nil && !e.accept(")") {
			err = errors.New(`expected ")", with a space on each side`)
		}
		return matched, err
	case isOperator(e.words[0]):
		return false, fmt.Errorf("expected a target before %q", e.words[0])
	}
	word := e.words[0]
	e.words = e.words[1:]
	return e.term(word)
}

func isOperator(word string) bool {
	return word == "and" || word == "or" || word == "not" || word == "(" || word == ")"
}

var kindOfLetter = [...]string{
	'E': "pcre", 'G': "grain", 'I': "pillar", 'J': "pillar_pcre", 'L': "list",
	'N': "nodegroup", 'P': "grain_pcre", 'R': "range", 'S': "ipcidr",
}

// term matches one word: a glob, "G@target", or "G;@target" with a delimiter of its own.
func (e *expression) term(word string) (bool, error) {
	subject, kind, target := e.subject, "glob", word
	subject.Delimiter = ""
	switch {
	case len(word) > 3 && word[2] == '@' && strings.IndexByte("GPIJ", word[0]) >= 0:
		kind, subject.Delimiter, target = kindOfLetter[word[0]], word[1:2], word[3:]
	case len(word) > 2 && word[1] == '@' && strings.IndexByte("EGIJLNPRS", word[0]) >= 0:
		kind, target = kindOfLetter[word[0]], word[2:]
	}
	if kind == "nodegroup" {
		return subject.inNodegroup(target, e.groups)
	}
	return subject.match(kind, value.Str(target))
}

func (s Subject) inNodegroup(name string, outer []string) (bool, error) {
	definition := s.Nodegroups.Get(name)
	if definition == nil {
		return false, fmt.Errorf("the nodegroup %q is not defined", name)
	}
	if slices.Contains(outer, name) {
		return false, fmt.Errorf("the nodegroup %q includes itself", name)
	}
	words := wordsOf(definition)
	if !slices.ContainsFunc(words, isCompoundSyntax) {
		joined := strings.Join(words, ",")
		if strings.ContainsAny(joined, `()[]{}\?`) {
			return matchRegexp(joined, s.ID)
		}
		return slices.Contains(strings.Split(joined, ","), s.ID), nil
	}
	return s.evaluate(words, append(slices.Clip(outer), name))
}

// isCompoundSyntax tells a nodegroup that is an expression from one that lists ids.
func isCompoundSyntax(word string) bool {
	return isOperator(word) || strings.Contains(word, "*") || len(word) > 1 && word[1] == '@'
}
