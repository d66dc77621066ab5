package syntax

import "fmt"

// Range is a run of bytes in a template.
type Range struct{ Start, End int }

// Extent returns r. It makes every node that embeds a Range a [Node].
func (r Range) Extent() Range { return r }

type tokenKind uint8

const (
	tokenEOF tokenKind = iota
	tokenText
	tokenBlockStart
	tokenBlockEnd
	tokenVariableStart
	tokenVariableEnd
	tokenName
	tokenString
	tokenInteger
	tokenFloat
	tokenOperator
)

type token struct {
	Range
	kind tokenKind
	text string // for a string, what its escapes stand for
}

// describe names the token for an error message.
func (t token) describe() string {
	switch t.kind {
	case tokenEOF:
		return "the end of the template"
	case tokenBlockEnd:
		return "the end of the tag"
	case tokenVariableEnd:
		return "the end of the expression"
	case tokenText:
		return "template text"
	case tokenString:
		return "a string"
	default:
		return fmt.Sprintf("'%s'", t.text)
	}
}
