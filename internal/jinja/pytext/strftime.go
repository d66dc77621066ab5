package pytext

import (
	"strconv"
	"strings"
	"time"
)

// Strftime is Python's strftime on Linux, in the C locale. Without zoned, %z
// and %Z give nothing, as they do for a naive datetime.
func Strftime(moment time.Time, format string, zoned bool) string {
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(format, "%")
		out.WriteString(before)
		if !found {
			return out.String()
		}
		c := cursor{rest}
		flag := c.accept("-_0^")
		c.accept("EO")
		text, known := "", false
		if c.rest != "" {
			text, known = timeField(moment, c.rest[0], flag, zoned)
		}
		if known {
			format = c.rest[1:]
		} else {
			text, format = "%", rest
		}
		if flag == '^' {
			text = strings.ToUpper(text)
		}
		out.WriteString(text)
	}
}

func timeField(moment time.Time, code, flag byte, zoned bool) (text string, known bool) {
	if number, digits, fill := timeNumber(moment, code); digits > 0 {
		switch flag {
		case '-':
			digits = 0
		case '_':
			fill = " "
		case '0':
			fill = "0"
		}
		return spec{fill: fill, width: digits}.pad("", strconv.Itoa(number)), true
	}
	layouts := map[byte]string{
		'a': "Mon", 'A': "Monday", 'b': "Jan", 'h': "Jan", 'B': "January", 'p': "PM", 'P': "pm",
		'c': time.ANSIC, 'D': "01/02/06", 'x': "01/02/06", 'F': time.DateOnly,
		'T': time.TimeOnly, 'X': time.TimeOnly, 'R': "15:04", 'r': "03:04:05 PM",
		'z': "-0700", 'Z': "MST", 'n': "\n", 't': "\t", '%': "%",
	}
	layout, known := layouts[code]
	if !zoned && (code == 'z' || code == 'Z') {
		return "", true
	}
	return moment.Format(layout), known
}

// timeNumber returns a numeric field with its usual width and filling. The width is 0 for any other code.
func timeNumber(moment time.Time, code byte) (number, digits int, fill string) {
	isoYear, isoWeek := moment.ISOWeek()
	sunday0 := int(moment.Weekday())
	monday0 := (int(moment.Weekday()) + 6) % 7
	hour12 := (moment.Hour()+11)%12 + 1
	field := map[byte][2]int{
		'Y': {moment.Year(), 1}, 'y': {moment.Year() % 100, 2}, 'C': {moment.Year() / 100, 2},
		'G': {isoYear, 1}, 'g': {isoYear % 100, 2}, 'V': {isoWeek, 2},
		'm': {int(moment.Month()), 2}, 'd': {moment.Day(), 2}, 'e': {moment.Day(), 2}, 'j': {moment.YearDay(), 3},
		'H': {moment.Hour(), 2}, 'k': {moment.Hour(), 2}, 'I': {hour12, 2}, 'l': {hour12, 2},
		'M': {moment.Minute(), 2}, 'S': {moment.Second(), 2}, 'f': {moment.Nanosecond() / 1000, 6},
		's': {int(moment.Unix()), 1}, 'w': {sunday0, 1}, 'u': {monday0 + 1, 1},
		'U': {(moment.YearDay() + 6 - sunday0) / 7, 2}, 'W': {(moment.YearDay() + 6 - monday0) / 7, 2},
	}[code]
	if code == 'e' || code == 'k' || code == 'l' {
		return field[0], field[1], " "
	}
	return field[0], field[1], "0"
}
