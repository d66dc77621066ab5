package file

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/file/manage"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/strptime"
	"github.com/brine-cm/brine/internal/value"
)

type retentionArgs struct {
	Name   string      `arg:"name,required" doc:"The absolute path of a folder of backups."`
	Retain *value.Dict `arg:"retain,required" doc:"How many to keep, or all, of: most_recent and first_of_hour, _day, _week, _month and _year."`
	Format string      `arg:"strptime_format" doc:"Take each file's time from its name, in this format, rather than from the file system."`
	Zone   string      `arg:"timezone" doc:"The time zone in which days begin; by default the machine's."`
}

// dated is a backup and when it was made.
type dated struct {
	name string
	time time.Time
}

func planRetention(ctx context.Context, env *module.Env, a retentionArgs) (module.Plan, error) {
	folder, err := existingFolder(ctx, env, a.Name)
	if err != nil {
		return manage.Await(env, folder, err)
	}
	backups, ignored, err := a.list(env.Host, folder)
	if err != nil {
		return module.Plan{}, err
	}
	keep, err := retained(backups, a.Retain)
	if err != nil {
		return module.Plan{}, err
	}
	var kept, deleted []string
	for _, backup := range backups {
		if keep[backup.name] {
			kept = append(kept, backup.name)
		} else {
			deleted = append(deleted, backup.name)
		}
	}
	plan := tool.Settled(fmt.Sprintf("%d backups were removed from %s.\n", len(deleted), folder),
		fmt.Sprintf("%d backups would have been removed from %s.\n", len(deleted), folder))
	if len(deleted) == 0 {
		return plan, nil
	}
	plan.Changes = value.DictOf("retained", descending(kept), "deleted", descending(deleted), "ignored", descending(ignored))
	plan.Do(func(_ context.Context, w *host.Writer, out *module.Outcome) error {
		for i, name := range deleted {
			if err := w.RemoveAll(filepath.Join(folder, name)); err != nil {
				out.Changes.Set("deleted", value.Of(deleted[:i]))
				return err
			}
		}
		out.Changes.Update(plan.Changes)
		return nil
	})
	return plan, nil
}

func descending(names []string) []string {
	slices.Sort(names)
	slices.Reverse(names)
	return names
}

// list returns the backups, oldest first, and the names that have no time.
func (a retentionArgs) list(h *host.Reader, folder string) (backups []dated, ignored []string, err error) {
	zone := time.Local
	if a.Zone != "" {
		if zone, err = time.LoadLocation(a.Zone); err != nil {
			return nil, nil, err
		}
	}
	format, err := strptime.Compile(a.Format)
	if err != nil {
		return nil, nil, err
	}
	entries, err := h.ReadDir(folder)
	ignored = []string{".", ".."}
	for _, entry := range entries {
		var made time.Time
		if a.Format == "" {
			if info, err := entry.Info(); err == nil {
				made = info.ModTime().In(zone)
			}
		} else {
			made, _ = format.Parse(entry.Name(), time.UTC)
		}
		if made.IsZero() {
			ignored = append(ignored, entry.Name())
		} else {
			backups = append(backups, dated{entry.Name(), made})
		}
	}
	slices.SortStableFunc(backups, func(a, b dated) int { return a.time.Compare(b.time) })
	return backups, ignored, err
}

// retained applies the rules: each keeps the first backup of its latest periods.
func retained(backups []dated, rules *value.Dict) (map[string]bool, error) {
	keep := map[string]bool{}
	for rule, amount := range rules.Named() {
		count, err := value.ToInt(amount)
		if value.Text(amount) == "all" {
			count, err = len(backups), nil
		}
		period := periodOf(rule)
		if err != nil || period == nil {
			return nil, fmt.Errorf("retain has the invalid rule %s: %s", rule, value.String(amount))
		}
		if rule == "first_of_week" {
			count++ // Salt keeps one more, for the week that spans two years.
		}
		for i := len(backups) - 1; i >= 0 && count > 0; i-- {
			if i == 0 || period(backups[i].time) != period(backups[i-1].time) {
				keep[backups[i].name] = true
				count--
			}
		}
	}
	return keep, nil
}

// periodOf returns a function that names the period in which a time lies, or nil.
func periodOf(rule string) func(time.Time) string {
	if rule == "first_of_week" {
		return func(t time.Time) string {
			_, week := t.ISOWeek()
			return fmt.Sprint(t.Year(), week)
		}
	}
	layout := map[string]string{
		"most_recent": time.RFC3339Nano, "first_of_hour": "2006-01-02 15", "first_of_day": time.DateOnly,
		"first_of_month": "2006-01", "first_of_year": "2006",
	}[rule]
	if layout == "" {
		return nil
	}
	return func(t time.Time) string { return t.Format(layout) }
}
