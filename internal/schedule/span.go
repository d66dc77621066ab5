package schedule

import (
	"time"

	"github.com/brine-cm/brine/internal/moment"
)

// span is the time from one moment to another.
type span struct {
	start, end moment.Moment
	invert     bool
}

// holds also takes a span of clock times that runs over midnight.
func (s span) holds(now time.Time) bool {
	start, end := s.start.AsOf(now), s.end.AsOf(now)
	isInside := !now.Before(start) && !now.After(end)
	if end.Before(start) {
		isInside = !now.Before(start) || !now.After(end)
	}
	return isInside != s.invert
}
