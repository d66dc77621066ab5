package pytext_test

import (
	"strings"
	"testing"
	"time"

	"github.com/brine-cm/brine/internal/jinja/pytext"
	"github.com/brine-cm/brine/internal/value"
)

// Formats are tested at length through the cases of package jinja.

func TestAsPythonWritesIt(t *testing.T) {
	moment := time.Date(2024, time.January, 5, 15, 4, 5, 0, time.FixedZone("CET", 3600))
	grouped, _ := pytext.Format(value.Float(-1234.5), "012,.2f")
	named, _ := pytext.Percent("%(a)-3s|%(b)#x", nil, value.DictOf("a", "é", "b", 255))
	wrapped := pytext.Wrapper{Width: 7, BreakLongWords: true, BreakOnHyphens: true}.Wrap("a well-known abcdefghij")
	for want, got := range map[string]string{
		"-0,001,234.50":              grouped,
		"é  |0xff":                   named,
		"a well-|known a|bcdefgh|ij": strings.Join(wrapped, "|"),
		"Fri  5 03PM 005 +0100 %Q":   pytext.Strftime(moment, "%a %e %I%p %j %z %Q", true),
		"STRASSE οδος \xff":          pytext.Upper("Straße") + pytext.Lower(" ΟΔΟΣ \xff"),
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
