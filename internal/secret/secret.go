// Package secret keeps values that came from gpg, sdb or marked pillar keys out of what Brine reports.
//
// A process has one set of secrets, since a log line or an error may quote any that it has seen.
// One that serves many machines keeps theirs apart, each in a [Set].
package secret

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/brine-cm/brine/internal/value"
)

// Mark stands in a secret's place.
const Mark = "**********"

// Set is some secrets. The zero value is empty. It is safe for concurrent use.
type Set struct {
	mu     sync.Mutex
	texts  map[string]bool
	finder *finder // nil while it is out of date
}

var known Set

// Note makes a secret of each text and number in v.
func Note(v value.Value) { known.Note(v) }

// Note adds each text and number in v.
func (s *Set) Note(v value.Value) {
	s.mu.Lock()
	defer s.mu.Unlock()
	eachText(v, 0, func(text string) {
		if text = strings.TrimSpace(text); text == "" || s.texts[text] {
			return
		}
		if s.texts == nil {
			s.texts = map[string]bool{}
		}
		s.texts[text] = true
		s.finder = nil
	})
}

// currentFinder returns nil if there are no secrets.
func (s *Set) currentFinder() *finder {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.finder == nil && len(s.texts) > 0 {
		s.finder = newFinder(slices.Sorted(maps.Keys(s.texts)))
	}
	return s.finder
}

// All returns the secrets of this process, for another that works on its behalf.
func All() []string {
	known.mu.Lock()
	defer known.mu.Unlock()
	return slices.Sorted(maps.Keys(known.texts))
}

// Scope returns a function that forgets what is noted from now on, for a process that serves one minion after another.
func Scope() (end func()) {
	known.mu.Lock()
	defer known.mu.Unlock()
	before := maps.Clone(known.texts)
	return func() {
		known.mu.Lock()
		defer known.mu.Unlock()
		known.texts, known.finder = before, nil
	}
}

// Within returns the secrets that v holds, as it spells them. It tells of no more than v does.
func Within(v value.Value) []string {
	f := known.currentFinder()
	if f == nil {
		return nil
	}
	return f.within(strings.Join(Texts(v), "\x00"))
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
