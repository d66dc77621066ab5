package jmespath

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/brine-cm/brine/internal/pyjson"
	"github.com/brine-cm/brine/internal/value"
)

// The kinds of token that are not punctuation. Punctuation is its own kind.
const (
	endToken     = "the end"
	nameToken    = "a name"
	quotedToken  = "a quoted name"
	literalToken = "a literal"
	numberToken  = "a number"
)

type token struct {
	kind  string
	value value.Value
}

const (
	digits  = "0123456789"
	letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"
)

func tokenize(query string) ([]token, error) {
	var tokens []token
	for {
		if query = strings.TrimLeft(query, " \t\r\n"); query == "" {
			return append(tokens, token{kind: endToken}), nil
		}
		next, rest, err := scan(query)
		if err != nil {
			return nil, err
		}
		tokens, query = append(tokens, next), rest
	}
}

func scan(query string) (next token, rest string, err error) {
	for mark := range strings.FieldsSeq("[] [? || && == != <= >= . * , : ( ) [ ] { } @ | & ! < >") {
		if rest, ok := strings.CutPrefix(query, mark); ok {
			return token{kind: mark}, rest, nil
		}
	}
	switch first := rune(query[0]); {
	case strings.ContainsRune(letters, first):
		rest = strings.TrimLeft(query, letters+digits)
		return token{nameToken, value.Str(query[:len(query)-len(rest)])}, rest, nil
	case strings.ContainsRune(digits+"-", first):
		rest = strings.TrimLeft(query[1:], digits)
		number, err := strconv.Atoi(query[:len(query)-len(rest)])
		return token{numberToken, value.Int(number)}, rest, err
	case strings.ContainsRune("\"'`", first):
		return scanQuoted(query)
	}
	return token{}, "", fmt.Errorf("unexpected character %q", []rune(query)[0])
}

func scanQuoted(query string) (next token, rest string, err error) {
	quote, end := query[:1], 1
	for ; end < len(query) && query[end] != quote[0]; end++ {
		if query[end] == '\\' {
			end++
		}
	}
	if end >= len(query) {
		return token{}, "", errors.New("a " + quote + " is never closed")
	}
	text := strings.ReplaceAll(query[1:end], `\`+quote, quote)
	rest = query[end+1:]
	switch quote {
	case "'":
		return token{literalToken, value.Str(text)}, rest, nil
	case `"`:
		name, err := pyjson.LoadString(query[:end+1])
		return token{quotedToken, name}, rest, err
	}
	literal, err := pyjson.LoadString(text)
	if err != nil {
		// The first version of the language let a string in backticks go without quotes.
		literal, err = pyjson.LoadString(`"` + strings.TrimLeft(text, " ") + `"`)
	}
	return token{literalToken, literal}, rest, err
}
