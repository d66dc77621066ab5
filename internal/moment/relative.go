package moment

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// Resolve reads the common forms of PHP's strtotime, whose library Salt uses: a [Moment],
// words such as "tomorrow" and "next friday", and steps such as "+1 week" and "2 days ago".
func Resolve(text string, now time.Time) (time.Time, error) {
	r := reading{words: strings.Fields(text), now: now}
	for len(r.words) > 0 {
		r.readWord()
	}
	base := now
	if rest := cmp.Or(strings.Join(r.others, " "), r.clock); rest != "" || strings.TrimSpace(text) == "" {
		m, err := Parse(rest, now.Location())
		if err != nil {
			return time.Time{}, fmt.Errorf("'%s' is not a time such as '2030-01-31 17:00', 'tomorrow' or '2 days ago'", text)
		}
		base = m.AsOf(now)
	}
	return base.AddDate(0, r.offset.months, r.offset.days).Add(time.Duration(r.offset.seconds) * time.Second), nil
}

// step is a distance in the calendar.
type step struct{ months, days, seconds int }

func (s step) plus(count int, unit step) step {
	return step{s.months + count*unit.months, s.days + count*unit.days, s.seconds + count*unit.seconds}
}

func unitOf(word string) (unit step, ok bool) {
	switch strings.TrimSuffix(strings.ToLower(word), "s") {
	case "sec", "second":
		unit.seconds = 1
	case "min", "minute":
		unit.seconds = 60
	case "hour":
		unit.seconds = 60 * 60
	case "day":
		unit.days = 1
	case "week":
		unit.days = daysInWeek
	case "fortnight":
		unit.days = 2 * daysInWeek
	case "month":
		unit.months = 1
	case "year":
		unit.months = 12
	}
	return unit, unit != step{}
}

// reading takes the relative parts out of a text.
type reading struct {
	words  []string // yet to be read
	now    time.Time
	offset step
	clock  string   // the time of day that the words imply, unless others has one
	others []string // the words of a Moment
}

func (r *reading) readWord() {
	const midnight, noon = "0:00", "12:00"
	word := r.words[0]
	r.words = r.words[1:]
	switch lower := strings.ToLower(word); lower {
	case "now", "utc", "gmt":
	case "today":
		r.clock = midnight
	case "tomorrow":
		r.clock = midnight
		r.offset.days++
	case "yesterday":
		r.clock = midnight
		r.offset.days--
	case "midnight":
		r.others = append(r.others, midnight)
	case "noon":
		r.others = append(r.others, noon)
	case "ago":
		r.offset = step{}.plus(-1, r.offset)
	default:
		if !r.readStep(lower) {
			r.others = append(r.others, word)
		}
	}
}

// readStep reads a count and its unit, which may be parts of one word, or a count such as "next" and a weekday.
func (r *reading) readStep(word string) bool {
	if (word == "+" || word == "-") && len(r.words) > 0 {
		r.words[0] = word + r.words[0]
		return true
	}
	count, isNamed := map[string]int{"last": -1, "previous": -1, "this": 0, "next": 1}[word]
	name, rest := "", r.words
	if !isNamed {
		const countBits = 22 // so that as many hours fit a time.Duration
		digits := strings.TrimRightFunc(word, unicode.IsLetter)
		number, err := strconv.ParseInt(digits, 10, countBits)
		if err != nil {
			return false
		}
		count, name = int(number), word[len(digits):]
	}
	if name == "" && len(rest) > 0 {
		name, rest = rest[0], rest[1:]
	}
	if unit, ok := unitOf(name); ok {
		r.offset, r.words = r.offset.plus(count, unit), rest
		return true
	}
	// The weekday stays to be read, as the coming one or today.
	day, isWeekday := parseWeekday(strings.ToLower(name))
	if isNamed && isWeekday && (count < 0 || day == r.now.Weekday()) {
		r.offset.days += count * daysInWeek
	}
	return isNamed && isWeekday
}
