package main

import (
	"strings"
	"testing"
	"time"

	"github.com/brine-cm/brine/test/sandbox"
)

func TestMain(m *testing.M) { sandbox.Main(m) }

// It keeps the measurements working, and with them that no return is lost. The times are not judged.
func TestASmallFleet(t *testing.T) {
	for want, o := range map[string]options{"30 returns of the job under way were kept": {minions: 30, pillars: 10}, "after 100 jobs": {soak: 100}} {
		var report strings.Builder
		o.bin, o.limit = sandbox.Bin(t), 3*time.Minute
		if err := run(t.Context(), o, &report); err != nil || !strings.Contains(report.String(), want) {
			t.Errorf("%v:\n%s", err, &report)
		}
	}
}
