// Package syntax turns the text of a Jinja template into a tree.
//
// It follows the grammar of Jinja 3.1, with the "do" and loop-control
// extensions switched on. Every node records the bytes it came from. Those
// offsets refer to the text that [Normalize] returns.
package syntax

import (
	"cmp"
	"strings"
)

// MaxDepth is how deeply tags and expressions may nest.
const MaxDepth = 1000

// Options are the settings that change how a template is read. The zero value
// gives Jinja's defaults.
type Options struct {
	BlockStart, BlockEnd       string // {% and %}
	VariableStart, VariableEnd string // {{ and }}
	CommentStart, CommentEnd   string // {# and #}
	LineStatementPrefix        string
	LineCommentPrefix          string
	NewlineSequence            string // what a line break of the template is written as
	TrimBlocks                 bool   // drop the line break that follows a block tag
	LstripBlocks               bool   // drop the indentation before a block tag
	KeepTrailingNewline        bool
}

func (o Options) withDefaults() Options {
	o.BlockStart = cmp.Or(o.BlockStart, "{%")
	o.BlockEnd = cmp.Or(o.BlockEnd, "%}")
	o.VariableStart = cmp.Or(o.VariableStart, "{{")
	o.VariableEnd = cmp.Or(o.VariableEnd, "}}")
	o.CommentStart = cmp.Or(o.CommentStart, "{#")
	o.CommentEnd = cmp.Or(o.CommentEnd, "#}")
	o.NewlineSequence = cmp.Or(o.NewlineSequence, "\n")
	return o
}

// Normalize returns text with every line break written as "\n".
func Normalize(text string) string {
	if !strings.Contains(text, "\r") {
		return text
	}
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

// Error is a mistake in the text of a template.
type Error struct {
	Range
	Message string
	// Word is the unknown word, if that is the mistake, and Known is what would
	// have been understood in its place.
	Word  string
	Known []string
}

func (e *Error) Error() string { return e.Message }
