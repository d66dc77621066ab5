package schedule

import (
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/yaml"
)

func TestMain(m *testing.M) {
	time.Local = time.UTC // the fake clock starts at midnight UTC on Saturday, 1 January 2000
	m.Run()
}

func load(t *testing.T, text string) *value.Dict {
	t.Helper()
	data, err := yaml.LoadString(text)
	if err != nil {
		t.Fatal(err)
	}
	return data.(*value.Dict)
}

// recorder notes when jobs start. Each takes as long as its argument says.
type recorder struct {
	*Scheduler
	mu     sync.Mutex
	starts []string
}

func record(t *testing.T, schedule string) *recorder {
	r := &recorder{}
	r.Scheduler = New(slog.New(slog.DiscardHandler), func(entry Entry, done func()) {
		defer done()
		r.mu.Lock()
		r.starts = append(r.starts, strings.TrimSuffix(time.Now().Format("Mon 15:04:05 ")+entry.Function, " f"))
		r.mu.Unlock()
		if len(entry.Args) > 0 {
			takes, _ := time.ParseDuration(value.Text(entry.Args[0]))
			select {
			case <-time.After(takes):
			case <-t.Context().Done():
			}
		}
	})
	r.Set(load(t, schedule), load(t, "{tea: 4pm}"))
	go r.Run(t.Context())
	return r
}

func (r *recorder) after(d time.Duration) []string {
	time.Sleep(d)
	synctest.Wait()
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.starts)
}

func TestJobsStartAtTheirTimes(t *testing.T) {
	const day = 24 * time.Hour
	for _, c := range []struct {
		entry string
		over  time.Duration
		want  string
	}{
		{"minutes: 1, seconds: 30", 4 * time.Minute, "Sat 00:01:30, Sat 00:03:00"},
		{"hours: 1, run_on_start: true", time.Hour, "Sat 00:00:00, Sat 01:00:00"},
		{"hours: 1, run_on_start: true, enabled: false", day, ""},
		{"when: '5:00pm'", 2 * day, "Sat 17:00:00, Sun 17:00:00"},
		{"when: [Monday 5 PM, 'tue 08:15', tea]", 3*day + 9*time.Hour, "Sat 16:00:00, Sun 16:00:00, Mon 16:00:00, Mon 17:00:00, Tue 08:15:00"},
		{"when: 'Jan 3, 2000 1:30am'", 14 * day, "Mon 01:30:00"},
		{"cron: '15 */12 * * 7'", 3 * day, "Sun 00:15:00, Sun 12:15:00"},
		{"cron: '* * * * * 30'", 2 * time.Minute, "Sat 00:00:30, Sat 00:01:30"},
		{"once: 2000-01-02T03:04:05", 14 * day, "Sun 03:04:05"},
		{"once: '02.01.2000 7h', once_fmt: '%d.%m.%Y %Hh'", 14 * day, "Sun 07:00:00"},
		{"once: 1999-01-01T00:00:00", day, ""},
		{"hours: 5, range: {start: 8am, end: '5:00pm'}", day, "Sat 10:00:00, Sat 15:00:00"},
		{"hours: 5, range: {start: 8am, end: '5:00pm', invert: true}", day, "Sat 05:00:00, Sat 20:00:00"},
		{"hours: 5, range: {start: '19:00', end: '6:00'}", day, "Sat 05:00:00, Sat 20:00:00"},
		{"hours: 8, skip_during_range: {start: 7am, end: 9am}, run_after_skip_range: true", 20 * time.Hour, "Sat 09:00:01, Sat 16:00:00"},
		{"hours: 6, after: '2000-01-01 07:00', until: '2000-01-01 19:00'", 2 * day, "Sat 12:00:00, Sat 18:00:00"},
		{"when: 1am, skip_explicit: [{time: '2000-01-01T01:00:00'}], run_explicit: [{time: '2000-01-01T02:00:00'}]", 2 * day, "Sat 02:00:00, Sun 01:00:00"},
		{"minutes: 1, args: [150s]", 5 * time.Minute, "Sat 00:01:00, Sat 00:04:00"},
		{"minutes: 1, args: [150s], maxrunning: 2", 4 * time.Minute, "Sat 00:01:00, Sat 00:02:00, Sat 00:04:00"},
		{"minutes: 1, splay: {start: 20, end: 20}", 3 * time.Minute, "Sat 00:01:20, Sat 00:02:40"},
	} {
		synctest.Test(t, func(t *testing.T) {
			if got := strings.Join(record(t, "job: {function: f, "+c.entry+"}").after(c.over), ", "); got != c.want {
				t.Errorf("%s: ran at %q, want %q", c.entry, got, c.want)
			}
		})
	}
}

func TestSplaySpreadsRuns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		starts := record(t, "{splay: 50, job: {function: f, cron: '0 * * * *'}}").after(20*time.Hour + time.Minute)
		seconds := map[string]bool{}
		for _, start := range starts {
			seconds[start[10:]] = true
			if start[7:9] != "00" || start[10:] > "50" {
				t.Errorf("a run began at %s", start)
			}
		}
		if len(starts) != 20 || len(seconds) < 2 {
			t.Errorf("the runs began at %q", starts)
		}
	})
}

func TestAnEditKeepsTheTimesOfTheRest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const job = "job: {function: f, hours: 1, run_on_start: true}"
		r := record(t, job)
		r.after(30 * time.Minute)
		r.Set(load(t, "{"+job+", other: {function: g, minutes: 45}, skip_function: h, late: {function: f, minutes: 40, range: {start: 9am, end: 10am}}}"), nil)
		if got, want := r.after(45*time.Minute), []string{"Sat 00:00:00", "Sat 01:00:00", "Sat 01:10:00 h", "Sat 01:15:00 g"}; !slices.Equal(got, want) {
			t.Errorf("ran at %q, want %q", got, want)
		}
		if next := r.Status("job").Text("_next_fire_time"); next != "2000-01-01T02:00:00Z" {
			t.Errorf("the next run is at %s", next)
		}
	})
}

func TestMalformedEntriesNameTheirFault(t *testing.T) {
	for entry, want := range map[string]string{
		"{seconds: 5}": "no function",
		"{function: f, seconds: 5, cron: '@daily'}": "only one of",
		"{function: f, cron: '61 * * * *'}":         "61",
		"{function: f, cron: 'TZ=UTC'}":             "TZ=UTC",
		"{function: f, when: teatime}":              "teatime",
		"{function: f, secnods: 5}":                 "secnods",
		"{function: f, splay: {start: 9, end: 1}}":  "splay",
		"{function: f, range: {start: 9am}}":        "range",
	} {
		if _, err := Parse("job", load(t, entry), nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want a word of %q", entry, err, want)
		}
	}
}
