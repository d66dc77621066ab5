// Package secret keeps values that came from gpg, sdb or marked pillar keys out of what Brine reports.
//
// A process has one set of secrets, since a log line or an error may quote any that it has seen.
package secret

import (
	"cmp"
	"encoding/base64"
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/brine-cm/brine/internal/pyjson"
	"github.com/brine-cm/brine/internal/value"
)

// Mark stands in a secret's place.
const Mark = "**********"

// shortest is the length under which a secret is not masked: it would turn up all over innocent text.
const shortest = 4

var known struct {
	sync.Mutex
	texts    map[string]bool
	replacer *strings.Replacer // nil while it is out of date
}

// Note makes a secret of each text and number in v.
func Note(v value.Value) {
	known.Lock()
	defer known.Unlock()
	eachText(v, 0, func(text string) {
		if text = strings.TrimSpace(text); len(text) < shortest {
			return
		}
		if known.texts == nil {
			known.texts = map[string]bool{}
		}
		if !known.texts[text] {
			known.texts[text], known.replacer = true, nil
		}
	})
}

// All returns the secrets of this process, for another that works on its behalf.
func All() []string {
	known.Lock()
	defer known.Unlock()
	return slices.Sorted(maps.Keys(known.texts))
}

// Scope returns a function that forgets what is noted from now on, for a process that serves one minion after another.
func Scope() (end func()) {
	known.Lock()
	defer known.Unlock()
	before := maps.Clone(known.texts)
	return func() {
		known.Lock()
		defer known.Unlock()
		known.texts, known.replacer = before, nil
	}
}

func eachText(v value.Value, depth int, visit func(string)) {
	switch v := value.Unwrap(v).(type) {
	case value.Str, value.Bytes:
		visit(value.Text(v))
	case value.Int, *value.BigInt:
		visit(value.String(v))
	case *value.Dict:
		eachText(value.Tuple(v.Values()), depth, visit)
	default:
		items, _ := value.Sequence(v)
		for i := 0; i < len(items) && depth < value.MaxDepth; i++ {
			eachText(items[i], depth+1, visit)
		}
	}
}

// replacer returns nil if there are no secrets.
func replacer() *strings.Replacer {
	known.Lock()
	defer known.Unlock()
	if known.replacer != nil || len(known.texts) == 0 {
		return known.replacer
	}
	var forms, pairs []string
	for text := range known.texts {
		forms = append(forms, formsOf(text)...)
	}
	// The longest goes first, or one that begins with another would keep its end.
	slices.SortFunc(forms, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	for _, form := range slices.Compact(forms) {
		if len(form) >= shortest {
			pairs = append(pairs, form, Mark)
		}
	}
	known.replacer = strings.NewReplacer(pairs...)
	return known.replacer
}

// formsOf returns the ways in which templates and messages write a text.
func formsOf(text string) []string {
	forms := []string{
		text, url.QueryEscape(text), strings.ReplaceAll(url.QueryEscape(text), "+", "%20"), base64.StdEncoding.EncodeToString([]byte(text)),
		strings.ReplaceAll(text, "'", "''"), strings.ReplaceAll(text, "'", `'"'"'`),
	}
	asJSON, _ := pyjson.Dump(value.Str(text), pyjson.Options{}) // any text has a form in JSON
	asASCII, _ := pyjson.Dump(value.Str(text), pyjson.Options{ASCII: true})
	forHTML := strings.NewReplacer("<", `\u003c`, ">", `\u003e`, "&", `\u0026`, "'", `\u0027`).Replace(asASCII) // as tojson writes it
	for _, quoted := range []string{asJSON, asASCII, forHTML, value.Repr(value.Str(text))} {
		forms = append(forms, quoted[1:len(quoted)-1])
	}
	for line := range strings.Lines(text) { // a diff or an indent comes between the lines
		forms = append(forms, strings.TrimSpace(line))
	}
	return forms
}

// Within returns the secrets that v holds, whole or as part of a text.
func Within(v value.Value) []string {
	secrets := All()
	if len(secrets) == 0 {
		return nil
	}
	var all strings.Builder
	eachText(v, 0, func(text string) { all.WriteString(text + "\x00") })
	return slices.DeleteFunc(secrets, func(text string) bool { return !strings.Contains(all.String(), text) })
}
