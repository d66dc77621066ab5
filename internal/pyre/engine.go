package pyre

import (
	"regexp"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/dlclark/regexp2/v2"
)

// The limits of one search by the backtracking engine.
const (
	maxMatchTime  = 10 * time.Second
	maxStackSlots = 32 << 20
)

// linearEngine runs patterns on the standard library's engine.
type linearEngine struct {
	programs       [advancing]func() *regexp.Regexp // Nil if the pattern needs backtracking.
	hasLastLineEnd bool
}

func (e *linearEngine) init(t *tree) {
	if t.root.contains(needsBacktracking) {
		return
	}
	e.hasLastLineEnd = t.root.contains(func(n *node) bool { return n.kind == kindLastLineEnd })
	for where := range advancing {
		e.programs[where] = sync.OnceValue(func() *regexp.Regexp {
			// A pattern past the library's size limits is left to the other engine.
			program, _ := regexp.Compile(emit(t, where, true))
			return program
		})
	}
}

// needsBacktracking reports whether the standard library lacks a node, or (for
// a loop that can match nothing) ends it at another point than Python does.
func needsBacktracking(n *node) bool {
	return n.kind == kindLook || n.kind == kindReference || n.kind == kindCondition ||
		n.kind == kindRepeat && n.children[0].minWidth == 0
}

// program returns the compiled pattern if it gives Python's answer for text, or else nil.
func (e *linearEngine) program(text string, where anchoring) *regexp.Regexp {
	if e.programs[where] == nil || text == "" || e.hasLastLineEnd && strings.HasSuffix(text, "\n") || !isASCII(text) {
		return nil
	}
	return e.programs[where]()
}

func isASCII(text string) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// generalEngine runs any pattern, by backtracking.
type generalEngine struct {
	programs [anchorings]func() (*regexp2.Regexp, error)
	groups   int
}

func (e *generalEngine) init(t *tree) {
	e.groups = len(t.names)
	for where := range anchorings {
		e.programs[where] = sync.OnceValues(func() (*regexp2.Regexp, error) {
			program, err := regexp2.Compile(emit(t, where, false), regexp2.OptionMaxBacktrackingStackSize(maxStackSlots))
			if err == nil {
				program.MatchTimeout = maxMatchTime
			}
			return program, err
		})
	}
}

// find returns the byte spans of the first match from a character position on, or nil.
// It leaves the subject's cursor at the end of the match.
func (e *generalEngine) find(text *subject, from int, where anchoring) ([]int, error) {
	program, err := e.programs[where]()
	if err != nil {
		return nil, err
	}
	var spans []int
	err = program.FindRunesMatches(text.chars, from, func(view regexp2.MatchView) bool {
		spans = make([]int, 2*e.groups)
		for group := e.groups - 1; group >= 0; group-- {
			spans[2*group], spans[2*group+1] = -1, -1
			if start, length, ok := view.GroupRange(group); ok {
				spans[2*group], spans[2*group+1] = text.seek(start), text.seek(start+length)
			}
		}
		return false
	})
	return spans, err
}

func (e *generalEngine) each(text *subject, limit int, yield func([]int) bool) error {
	for where := anywhere; limit != 0; limit-- {
		spans, err := e.find(text, text.position, where)
		if err != nil || spans == nil || !yield(spans) {
			return err
		}
		// After an empty match Python tries for a longer one at the same place.
		where = anywhere
		if spans[0] == spans[1] {
			where = advancing
		}
	}
	return nil
}

// surrogateBase plus a byte stands for a byte that is not UTF-8, as in Python's surrogateescape.
const surrogateBase = 0xdc00

// subject is a text as characters, with a cursor that finds their byte offsets.
type subject struct {
	chars            []rune
	oneByteEach      bool
	position, offset int
}

func newSubject(text string, flags Flags) *subject {
	chars := make([]rune, 0, len(text))
	for i := 0; i < len(text); {
		char, size := rune(text[i]), 1
		if char >= utf8.RuneSelf && !flags.has(Bytes) {
			if char, size = utf8.DecodeRuneInString(text[i:]); size == 1 {
				char = surrogateBase + rune(text[i])
			}
		}
		chars = append(chars, char)
		i += size
	}
	return &subject{chars: chars, oneByteEach: len(chars) == len(text)}
}

// seek moves the cursor to a character and returns its byte offset.
func (s *subject) seek(position int) int {
	if s.oneByteEach {
		s.position, s.offset = position, position
	}
	for ; s.position < position; s.position++ {
		s.offset += max(1, utf8.RuneLen(s.chars[s.position]))
	}
	for ; s.position > position; s.position-- {
		s.offset -= max(1, utf8.RuneLen(s.chars[s.position-1]))
	}
	return s.offset
}
