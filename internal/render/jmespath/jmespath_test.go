package jmespath_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/brine-cm/brine/internal/pyjson"
	"github.com/brine-cm/brine/internal/render/jmespath"
	"github.com/brine-cm/brine/internal/value"
)

func search(query string) string {
	data, _ := pyjson.LoadString(`{"z": {"n": 1}, "a": {"n": 2}, "l": [{"n": 3, "t": ["x"]}, {"n": 1.5, "t": ["y", "z"]}, 0]}`)
	result, err := jmespath.Search(query, data)
	if err != nil {
		return err.Error()
	}
	return value.Repr(result)
}

func TestSearch(t *testing.T) {
	for query, want := range map[string]string{
		"*.n":                    "[1, 2]",
		"l[].t[]":                "['x', 'y', 'z']",
		"l[*].t[0] | [-1]":       "'y'",
		"l[?n < `2`].{k: t}":     "[{'k': ['y', 'z']}]",
		"l[2] && 'zero is true'": "'zero is true'",
		"sort_by(l[:2], &n)[].n": "[1.5, 3]",
		"missing.deeper[0]":      "None",
		"l[":                     "not a valid JMESPath query",
		"nope(@)":                "no function nope()",
		"length(z.n)":            "must be string|array|object, not number",
		"sort_by(l, &n)":         "all numbers or all strings",
	} {
		if got := search(query); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", query, got, want)
		}
	}
}

func TestAnyQueryGivesAResultOrAnError(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := strings.Fields("l n . * [ ] [] [? { } : , ( ) | || && ! < == & @ 0 -1 `1` ' \" map( max_by( values(")
	for range 20000 {
		var query string
		for range 1 + random.IntN(7) {
			query += pieces[random.IntN(len(pieces))]
		}
		if search(query) == "" {
			t.Errorf("%s gave nothing", query)
		}
	}
}
