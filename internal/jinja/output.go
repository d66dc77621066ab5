package jinja

import (
	"errors"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/jinja/object"
	"github.com/brine-cm/brine/internal/jinja/pytext"
	"github.com/brine-cm/brine/internal/value"
)

// maxMarks bounds the memory of a source map. Output past the last mark has no origin.
const maxMarks = 2 << 20

// Output is the text that a template made.
type Output struct {
	Text     string
	marks    []mark
	cutShort bool // the marks reached their limit
}

// mark says that the output from offset on was written by origin.
type mark struct {
	offset int
	origin place
}

// Origin returns the place in a template that wrote the given line and column of
// the output, both counted from 1. It is the zero Span if that is not known.
func (o *Output) Origin(line, column int) diag.Span {
	rest := o.Text
	for range line - 1 {
		_, rest, _ = strings.Cut(rest, "\n")
	}
	text, _, _ := strings.Cut(rest, "\n")
	offset := len(o.Text) - len(rest) + pytext.Offset(text, column-1)
	after := sort.Search(len(o.marks), func(i int) bool { return o.marks[i].offset > offset })
	if after == 0 || after == len(o.marks) && o.cutShort {
		return diag.Span{}
	}
	written := o.marks[after-1]
	if !written.origin.literal {
		return written.origin.Span()
	}
	return written.origin.source.SpanAt(min(written.origin.Start+offset-written.offset, written.origin.End-1), 0)
}

// buffer collects the output of a rendering. Text that is captured, such as a
// macro's result, is written at its end and then cut off again.
type buffer struct {
	out     []byte
	marks   []mark
	mapping bool // what is written now goes into the source map
}

// grow makes room for size bytes. Its steps are large, and the last goes
// straight to the limit, so a runaway template needs little more than that.
func (b *buffer) grow(size, limit int) {
	room := max(4*size, 4096)
	if room > limit/4 {
		room = limit
	}
	b.out = append(make([]byte, 0, room), b.out...)
}

// cut removes all that was written from start on. It returns that text, unless writing it failed.
func (b *buffer) cut(start int, failure error) (text string, err error) {
	if failure == nil {
		text = string(b.out[start:])
	}
	b.out = b.out[:start]
	return text, failure
}

// capture returns what write writes, in place of leaving it in the output.
func (b *buffer) capture(write func() error) (string, error) {
	start, mapping := len(b.out), b.mapping
	b.mapping = false
	err := write()
	b.mapping = mapping
	return b.cut(start, err)
}

// record is capture with a source map of its own.
func (b *buffer) record(mapping bool, write func() error) (*Output, error) {
	start, firstMark, outerMapping := len(b.out), len(b.marks), b.mapping
	b.mapping = mapping
	text, err := b.cut(start, write())
	marks := b.marks[firstMark:]
	b.marks, b.mapping = b.marks[:firstMark], outerMapping
	if err != nil {
		return nil, err
	}
	for i := range marks {
		marks[i].offset -= start
	}
	return &Output{Text: text, marks: slices.Clone(marks), cutShort: firstMark+len(marks) == maxMarks}, nil
}

func (f *frame) mark(origin *site) {
	if f.mapping && len(f.marks) < maxMarks {
		f.marks = append(f.marks, mark{len(f.out), f.place(origin)})
	}
}

func (r *run) checkOutput(size int) error { return r.Limits.Output.Check(size, "bytes of output") }

func (f *frame) write(origin *site, text string) error {
	r := f.run
	if size := len(r.out) + len(text); size > min(cap(r.out), r.Limits.Output.Max) {
		if err := r.checkOutput(size); err != nil {
			return f.place(origin).blame(err)
		}
		r.grow(size, r.Limits.Output.Max)
	}
	f.mark(origin)
	r.out = append(r.out, text...)
	return nil
}

func (f *frame) print(origin *site, v value.Value) error {
	switch v := v.(type) {
	case value.Str:
		return f.write(origin, string(v))
	case value.Int:
		var digits [20]byte
		return f.write(origin, string(strconv.AppendInt(digits[:0], int64(v), 10)))
	}
	if err := f.CheckPrintable(v); err != nil {
		return f.place(origin).blame(err)
	}
	return f.write(origin, value.String(v))
}

// captured returns text that a template wrote as a value: markup, if escaping is on.
func (r *run) captured(text string) value.Value {
	if r.Autoescape {
		return object.Markup(text)
	}
	return value.Str(text)
}

// Trace takes an error whose place is in the output, as a parser of that text
// reports it, and moves it to the template. Where the line changed on the way,
// a note shows what it became.
func (o *Output) Trace(err error) error {
	found, ok := errors.AsType[*diag.Diagnostic](err)
	if !ok || found.Span.Source == nil || found.Span.Line == 0 {
		return err
	}
	traced, rendered := *found, found.Span
	traced.Notes = nil
	if origin := o.Origin(rendered.Line, rendered.Column); origin.Source != nil {
		traced.Span = origin
		before, _ := origin.Source.Line(origin.Line)
		if after, _ := rendered.Source.Line(rendered.Line); after != before {
			rendered.Source = &diag.Source{Name: "output", Text: rendered.Source.Text}
			traced.Notes = []diag.Note{{Text: "which became", Span: rendered, Excerpt: true}}
		} else {
			traced.Span.Width = rendered.Width
		}
	}
	for _, note := range found.Notes {
		if origin := o.Origin(note.Span.Line, note.Span.Column); origin.Source != nil && note.Span.Source == found.Span.Source {
			note.Span = origin
		}
		traced.Notes = append(traced.Notes, note)
	}
	return &traced
}
