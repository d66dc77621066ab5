// Package yaml reads and writes YAML 1.1 as Salt's Python libraries do.
//
// The reader builds [value.Value]s straight from the text, with no tokens or
// tree between, and its strings share memory with that text. It builds plain
// data only: an unknown tag is an error. The writer makes the same bytes as
// PyYAML on libyaml, because those bytes end up in managed files.
package yaml

import (
	"encoding/binary"
	"strings"
	"unicode/utf8"

	"github.com/brine-cm/brine/internal/charset"
	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/value"
)

// The limits on one document. Both count what aliases expand to.
const (
	MaxDepth = 1000
	MaxNodes = 10_000_000
)

// Dialect is a set of rules for turning YAML into data. In all of them a date stays text.
type Dialect int

const (
	// Salt is the dialect of configuration files and arguments: a leading zero
	// does not mean octal, and a repeated key is an error.
	Salt Dialect = iota
	// SLS is [Salt] as the yaml renderer reads it: its dicts are Ordered.
	SLS
	// Imported is [Salt] as a template loads it: an alias is a copy, not shared with its anchor.
	Imported
	// Standard is PyYAML's safe_load: 010 is eight, and the last of a repeated key wins.
	Standard
	// Extended is Salt's yamlex: the tags !aggregate and !reset are known, and
	// the values of a repeated key combine as [Aggregate] says.
	Extended
)

// Load reads the one document of src in the [Salt] dialect. An empty text gives
// None. An error is a [*diag.Diagnostic].
func Load(src *diag.Source) (value.Value, error) { return Salt.Load(src) }

// LoadString is [Load] for a text that comes from no file.
func LoadString(text string) (value.Value, error) {
	return Load(&diag.Source{Name: "<yaml>", Text: text})
}

// Load reads the one document of src in this dialect.
func (d Dialect) Load(src *diag.Source) (value.Value, error) {
	p := parser{source: src, dialect: d}
	v, err := p.run()
	if err == nil && d == Imported && p.expanded > 0 {
		v = unshared(v)
	}
	return v, err
}

func (d Dialect) refusesRepeats() bool { return d != Standard && d != Extended }

// failure carries a diagnostic from the depths of the parser up to run.
type failure struct{ diagnostic *diag.Diagnostic }

func (p *parser) run() (v value.Value, err error) {
	defer func() {
		switch problem := recover().(type) {
		case nil:
		case failure:
			v, err = nil, problem.diagnostic
		default:
			panic(problem)
		}
	}()
	p.prepare()
	return p.document(), nil
}

// prepare sets p.text to the source with no byte order mark and one kind of
// line ending. It refuses control characters, so a zero byte can mean the end.
func (p *parser) prepare() {
	text := p.source.Text
	if wide := charset.DetectWide(text); wide != "" {
		p.source = &diag.Source{Name: p.source.Name} // an excerpt would be garbage
		p.fail(0, "the text is encoded as "+wide, "save the file as UTF-8")
	}
	text = strings.TrimPrefix(text, "\ufeff")
	if strings.Contains(text, "\r") || strings.Contains(text, "\u0085") {
		text = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u0085", "\n").Replace(text)
	}
	p.text = text
	p.pending = make([]entry, 0, min(len(text)/8, usualPending))
	for i := 0; i < len(text); {
		switch c := text[i]; {
		case i+8 <= len(text) && arePrintable(text[i:i+8]):
			i += 8
		case c >= ' ' && c <= '~' || c == '\n' || c == '\t':
			i++
		default:
			i += p.checkCharacter(i)
		}
	}
}

// arePrintable reports whether eight bytes are all printable ASCII.
func arePrintable(eight string) bool {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	word := binary.LittleEndian.Uint64([]byte(eight))
	return (word|(word-ones*' ')|(word+ones))&tops == 0 // a top bit is set by a byte below a space or past '~'
}

// checkCharacter returns the size of the character at offset, which is not printable ASCII.
func (p *parser) checkCharacter(offset int) int {
	r, size := utf8.DecodeRuneInString(p.text[offset:])
	switch {
	case r == utf8.RuneError && size == 1:
		p.failf(offset, "save the file as UTF-8", "the text is not valid UTF-8: found the byte 0x%02X", p.text[offset])
	case r == 0:
		p.fail(offset, "found a NUL character", "if the file is UTF-16, save it as UTF-8")
	case r < 0xA0 || r == 0xFFFE || r == 0xFFFF:
		p.failf(offset, "write it as an escape, in double quotes", "the control character %U is not allowed", r)
	}
	return size
}

// document reads the directives, the markers and the root node.
func (p *parser) document() value.Value {
	p.keyAllowed = true
	hasDirectives := false
	for p.skip(); p.peek() == '%' && p.column() == 0; p.skip() {
		p.directive()
		hasDirectives = true
	}
	if !p.acceptMarker("---") && hasDirectives {
		p.fail(p.pos, `expected "---" after the directives`, "")
	}
	root := p.blockNode(-1, false)
	ended := false
	for p.skip(); p.acceptMarker("..."); p.skip() {
		ended = true
	}
	switch {
	case p.pos == len(p.text):
	case ended || p.atMarker():
		p.fail(p.pos, "expected a single document, but found another", `remove the "---" or "..." line`)
	default:
		p.failUnexpected("the end of the document")
	}
	return root
}

func (p *parser) directive() {
	start := p.pos
	p.skipLine()
	line, _, _ := strings.Cut(p.text[start:p.pos], " #")
	switch words := strings.Fields(line); {
	case len(words) == 2 && words[0] == "%YAML" && (words[1] == "1.1" || words[1] == "1.2"):
	case len(words) == 3 && words[0] == "%TAG":
		if p.tagPrefixes == nil {
			p.tagPrefixes = map[string]string{}
		}
		p.tagPrefixes[words[1]] = words[2]
	default:
		p.fail(start, "found an unknown directive", `put text that starts with "%" in quotes`)
	}
}
