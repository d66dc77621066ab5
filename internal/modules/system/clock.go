package system

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
)

type offsetArg struct {
	Offset string `arg:"utc_offset" doc:"The zone, such as '+0500'. By default, the system's."`
}

func (a offsetArg) now() (time.Time, error) {
	if a.Offset == "" {
		return time.Now(), nil
	}
	signed := a.Offset
	if !strings.ContainsAny(signed[:1], "+-") {
		signed = "+" + signed
	}
	zone, err := time.Parse("-0700", signed)
	if err != nil {
		return zone, fmt.Errorf("Invalid UTC offset '%s'", a.Offset)
	}
	_, seconds := zone.Zone()
	return time.Now().In(time.FixedZone("", seconds)), nil
}

func clockReader(layout string) func(context.Context, *module.Env, offsetArg) (string, error) {
	return func(_ context.Context, _ *module.Env, a offsetArg) (string, error) {
		now, err := a.now()
		return now.Format(layout), err
	}
}

func hasHardwareClock(ctx context.Context, env *module.Env, _ module.NoArgs) (bool, error) {
	_, err := tool.Ask(ctx, env.Host, "hwclock", "--test", "--systohc")
	return err == nil, nil
}

type dateTimeArgs struct {
	Year   *int `arg:"years" doc:"The year."`
	Month  *int `arg:"months" doc:"The month, from 1."`
	Day    *int `arg:"days" doc:"The day of the month."`
	Hour   *int `arg:"hours" doc:"The hour."`
	Minute *int `arg:"minutes" doc:"The minute."`
	Second *int `arg:"seconds" doc:"The second."`
	offsetArg
}

func setDateTime(ctx context.Context, env *module.Env, w *host.Writer, a dateTimeArgs) (bool, error) {
	now, err := a.now()
	if err != nil {
		return false, err
	}
	or := func(given *int, current int) int {
		if given != nil {
			return *given
		}
		return current
	}
	text := fmt.Sprintf("%04d-%02d-%02d %02d:%02d:%02d", or(a.Year, now.Year()), or(a.Month, int(now.Month())), or(a.Day, now.Day()),
		or(a.Hour, now.Hour()), or(a.Minute, now.Minute()), or(a.Second, now.Second()))
	wanted, err := time.ParseInLocation(time.DateTime, text, now.Location())
	if err != nil {
		return false, err
	}
	layout := "010215042006.05"
	if env.Grains.Text("kernel") == "FreeBSD" {
		layout = "200601021504.05"
	}
	if err := w.Do(ctx, host.Cmd("date", "-u", wanted.UTC().Format(layout))); err != nil {
		return false, err
	}
	if settable, _ := hasHardwareClock(ctx, env, module.NoArgs{}); settable {
		return tool.Done(w.Do(ctx, host.Cmd("hwclock", "--systohc")))
	}
	return true, nil
}

func parseAny(text string, layouts ...string) (time.Time, error) {
	for _, layout := range layouts {
		if parsed, err := time.Parse(layout, text); err == nil {
			return parsed, nil
		}
	}
	return time.Time{}, fmt.Errorf("'%s' is not written like any of: %s", text, strings.Join(layouts, ", "))
}

type timeArgs struct {
	Time string `arg:"newtime,required" doc:"Such as 23:15, 23:15:30 or 11:15 PM."`
	offsetArg
}

func setTime(ctx context.Context, env *module.Env, w *host.Writer, a timeArgs) (bool, error) {
	t, err := parseAny(strings.ToUpper(a.Time), "3:04:05 PM", "3:04 PM", "15:04:05", "15:04")
	if err != nil {
		return false, err
	}
	return setDateTime(ctx, env, w, dateTimeArgs{Hour: new(t.Hour()), Minute: new(t.Minute()), Second: new(t.Second()), offsetArg: a.offsetArg})
}

type dateArgs struct {
	Date string `arg:"newdate,required" doc:"Such as 2030-12-31 or 12/31/2030."`
	offsetArg
}

func setDate(ctx context.Context, env *module.Env, w *host.Writer, a dateArgs) (bool, error) {
	t, err := parseAny(a.Date, "2006-1-2", "1-2-2006", "1-2-06", "1/2/2006", "1/2/06", "2006/1/2")
	if err != nil {
		return false, err
	}
	return setDateTime(ctx, env, w, dateTimeArgs{Year: new(t.Year()), Month: new(int(t.Month())), Day: new(t.Day()), offsetArg: a.offsetArg})
}
