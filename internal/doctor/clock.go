package doctor

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"time"
)

const (
	// mostSkew is more than any clock that is kept in step is off by.
	mostSkew   = 5 * time.Second
	keepInStep = "Keep the clock in step, as with `timedatectl set-ntp true`. Schedules, logs and certificates go by it."
)

func (e *examination) checkClock() {
	for _, address := range slices.Sorted(maps.Keys(e.masterLeads)) {
		lead, side := e.masterLeads[address], "behind"
		if lead < 0 {
			side = "ahead of"
		}
		if lead.Abs() > mostSkew {
			e.report(Warning, fmt.Sprintf("This clock is %s %s that of %s.", lead.Abs().Round(time.Second), side, address), keepInStep)
		} else {
			e.report(OK, fmt.Sprintf("This clock is within %s of that of %s.", mostSkew, address), "")
		}
	}
	for _, path := range []string{e.cfg.Text("conf_file"), e.cfg.Text("pki_dir"), e.cfg.Text("cachedir"), e.cfg.Text("log_file")} {
		if info, err := os.Stat(path); err == nil && time.Until(info.ModTime()) > mostSkew {
			e.report(Warning, fmt.Sprintf("%s was changed %s from now, so the clock has gone back.", path, time.Until(info.ModTime()).Round(time.Second)), keepInStep)
			return
		}
	}
}
