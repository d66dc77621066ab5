// Package moment reads times as people write them: in a schedule, or in a template.
package moment

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Moment is a date, a weekday or a time of day. Without a date it comes
// again: each week if it has a weekday, and else each day.
type Moment struct {
	fixed   time.Time // if it has a date
	weekday *time.Weekday
	clock   time.Time // only its time of day counts
}

var (
	stampLayouts = []string{time.RFC3339, time.RFC1123Z, "2006-01-02T15:04:05", "2006-01-02T15:04", "2006-01-02 15:04:05Z07:00"}
	clockLayouts = []string{"15:04:05", "15:04", "3:04:05pm", "3:04pm", "3pm"}
	dateLayouts  = []string{"2006-1-2", "2006/1/2", "1/2/2006", "Jan 2 2006", "January 2 2006", "2 Jan 2006", "2 January 2006", "2006 Jan 2"}
)

// At returns the moment that is one fixed time.
func At(fixed time.Time) Moment { return Moment{fixed: fixed} }

// Fixed returns the time of a moment that has a date, and else the zero time.
func (m Moment) Fixed() time.Time { return m.fixed }

// Parse reads a moment. It is in zone, unless it has its own.
func Parse(text string, zone *time.Location) (Moment, error) {
	if at, ok := parseAny(stampLayouts, text, zone); ok {
		return At(at), nil
	}
	var m Moment
	tidy := strings.NewReplacer(",", " ", " am", "am", " pm", "pm", " at ", " ").Replace(strings.ToLower(text))
	words := slices.DeleteFunc(strings.Fields(tidy), func(word string) bool {
		if day, ok := parseWeekday(word); ok {
			m.weekday = &day
			return true
		}
		clock, ok := parseAny(clockLayouts, word, time.UTC)
		if ok {
			m.clock = clock
		}
		return ok
	})
	date, hasDate := parseAny(dateLayouts, strings.Join(words, " "), zone)
	if hasDate {
		m.fixed = m.onDay(date)
	} else if len(words) > 0 || strings.TrimSpace(text) == "" {
		return m, fmt.Errorf("'%s' is not a time such as '5:00pm', 'Monday 17:00' or '2030-01-31 17:00'", text)
	}
	return m, nil
}

func parseAny(layouts []string, text string, zone *time.Location) (time.Time, bool) {
	for _, layout := range layouts {
		if at, err := time.ParseInLocation(layout, text, zone); err == nil {
			return at, true
		}
	}
	return time.Time{}, false
}

func parseWeekday(word string) (time.Weekday, bool) {
	const shortest = len("mon")
	for day := time.Sunday; day <= time.Saturday; day++ {
		if len(word) >= shortest && strings.HasPrefix(strings.ToLower(day.String()), word) {
			return day, true
		}
	}
	return 0, false
}

func (m Moment) onDay(day time.Time) time.Time {
	return time.Date(day.Year(), day.Month(), day.Day(), m.clock.Hour(), m.clock.Minute(), m.clock.Second(), 0, day.Location())
}

const daysInWeek = 7

// AsOf returns the moment as it reads on the day of now: today's, or that of the coming weekday.
func (m Moment) AsOf(now time.Time) time.Time {
	switch {
	case !m.fixed.IsZero():
		return m.fixed
	case m.weekday != nil:
		return m.onDay(now.AddDate(0, 0, int(*m.weekday-now.Weekday()+daysInWeek)%daysInWeek))
	}
	return m.onDay(now)
}

// After returns the first time after now at which the moment comes, or the zero time.
func (m Moment) After(now time.Time) time.Time {
	for _, day := range []time.Time{now, now.AddDate(0, 0, 1)} {
		if at := m.AsOf(day); at.After(now) {
			return at
		}
	}
	return time.Time{}
}
