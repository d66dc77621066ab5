// Package strptime reads times in the formats of Python's datetime.strptime.
package strptime

import (
	"fmt"
	"strings"
	"time"

	"github.com/brine-cm/brine/internal/pyre"
)

// Format is a pattern that picks out a time's fields, and Go's layout for those.
type Format struct {
	written, layout string
	pattern         *pyre.Regexp
}

// Compile reads a format such as "%Y-%m-%d".
func Compile(format string) (f Format, err error) {
	const number, name = `(\d\d?)`, `([A-Za-z]+)`
	directives := map[byte][2]string{
		'Y': {`(\d{4})`, "2006"}, 'y': {`(\d\d)`, "06"}, 'm': {number, "1"}, 'd': {number, "2"}, 'j': {`(\d{3})`, "002"},
		'H': {number, "15"}, 'I': {number, "3"}, 'M': {number, "4"}, 'S': {number, "5"}, 'p': {`([AP]M)`, "PM"},
		'b': {name, "Jan"}, 'B': {name, "January"}, 'a': {name, "Mon"}, 'A': {name, "Monday"}, 'z': {`([-+]\d{4})`, "-0700"},
		'f': {`\d{1,6}`}, 'Z': {`[A-Z]+`}, '%': {`%`},
	}
	var expression string
	for f.written = format; format != ""; {
		literal, rest, found := strings.Cut(format, "%")
		expression += pyre.Escape(literal)
		if !found {
			break
		}
		if rest == "" || directives[rest[0]][0] == "" {
			return f, fmt.Errorf("the format '%s' has the unsupported directive %%%.1s", f.written, rest)
		}
		directive := directives[rest[0]]
		expression, format = expression+directive[0], rest[1:]
		if directive[1] != "" {
			f.layout += directive[1] + "|"
		}
	}
	f.pattern, err = pyre.Compile(expression, 0)
	return f, err
}

// Parse reads a time. It is in zone, unless it has its own.
func (f Format) Parse(text string, zone *time.Location) (time.Time, error) {
	if match, _ := f.pattern.FullMatch(text); match != nil {
		var fields string
		for _, group := range match.Groups() {
			fields += group.Text + "|"
		}
		if at, err := time.ParseInLocation(f.layout, fields, zone); err == nil {
			return at, nil
		}
	}
	return time.Time{}, fmt.Errorf("'%s' is not a time in the format '%s'", text, f.written)
}

// Parse is [Compile] and [Format.Parse] in one.
func Parse(format, text string, zone *time.Location) (time.Time, error) {
	f, err := Compile(format)
	if err != nil {
		return time.Time{}, err
	}
	return f.Parse(text, zone)
}
