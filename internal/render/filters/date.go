package filters

import (
	"math"
	"time"

	"github.com/brine-cm/brine/internal/jinja/object"
	"github.com/brine-cm/brine/internal/jinja/pytext"
	"github.com/brine-cm/brine/internal/value"
)

// strftimeFilter writes a Unix time, or with None the present, in the local zone.
func strftimeFilter(c *object.Call) value.Value {
	const lastSecond = 253402300799 // of the year 9999
	moment := time.Now()
	if c.Given(0) {
		seconds, err := value.ToFloat(c.Value(0))
		if err != nil || !(math.Abs(seconds) <= lastSecond) {
			return c.Fail("strftime(): %s is not a time: give seconds since 1970, or None for now", value.Repr(c.Raw(0)))
		}
		moment = time.UnixMicro(int64(math.Round(seconds * 1e6)))
	}
	return value.Str(pytext.Strftime(moment, c.StrOr(1, "%Y-%m-%d"), false))
}
