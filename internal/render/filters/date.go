package filters

import (
	"fmt"
	"math"
	"time"

	"github.com/brine-cm/brine/internal/jinja/object"
	"github.com/brine-cm/brine/internal/jinja/pytext"
	"github.com/brine-cm/brine/internal/moment"
	"github.com/brine-cm/brine/internal/value"
)

func strftimeFilter(c *object.Call) value.Value {
	at, err := timeOf(c.Value(0))
	if err != nil {
		return c.Fail("strftime(): %w", err)
	}
	return value.Str(pytext.Strftime(at, c.StrOr(1, "%Y-%m-%d"), false))
}

// timeOf reads None as the present and a number as a Unix time, both in the local zone. Words are in UTC, as in Salt.
func timeOf(written value.Value) (time.Time, error) {
	const lastSecond = 253402300799 // of the year 9999
	if value.IsNone(written) {
		return time.Now(), nil
	}
	seconds, err := value.ToFloat(written)
	if text, isText := object.AsText(written); isText && err != nil {
		return moment.Resolve(text, time.Now().UTC().Truncate(time.Second))
	}
	if err != nil || !(math.Abs(seconds) <= lastSecond) {
		return time.Time{}, fmt.Errorf("%s is not a time: give seconds since 1970, a date, or None for now", value.Repr(written))
	}
	return time.UnixMicro(int64(math.Round(seconds * 1e6))), nil
}
