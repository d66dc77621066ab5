package log_test

import (
	"log/slog"
	"strings"
	"testing"

	"github.com/brine-cm/brine/internal/module/moduletest"
	"github.com/brine-cm/brine/internal/modules/log"
)

func TestMessagesKeepTheirLevel(t *testing.T) {
	var logged strings.Builder
	n := moduletest.New(t, log.Module())
	n.Log = slog.New(slog.NewTextHandler(&logged, nil))
	n.Expect("log.debug hidden", "True")
	n.Expect("log.warning [1]", "True")
	if got := logged.String(); strings.Contains(got, "hidden") || !strings.Contains(got, "level=WARN msg=[1]") {
		t.Errorf("the log has %q", got)
	}
}
