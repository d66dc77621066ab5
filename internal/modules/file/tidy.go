package file

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/file/manage"
	"github.com/brine-cm/brine/internal/pyre"
	"github.com/brine-cm/brine/internal/value"
)

const day = 24 * time.Hour

// byteSize is a number of bytes, or text such as "5M", "5MiB" or (in powers of 1000) "5MB".
type byteSize int64

// BindValue reads an argument.
func (s *byteSize) BindValue(v value.Value) error {
	text := strings.ToLower(strings.TrimSpace(value.Text(v)))
	unit := strings.TrimLeft(text, "0123456789. ")
	number, err := strconv.ParseFloat(strings.TrimSpace(strings.TrimSuffix(text, unit)), 64)
	unit = cmp.Or(unit, "b")
	power := strings.IndexByte("bkmgtp", unit[0])
	base := map[string]float64{"": 1024, "ib": 1024, "b": 1000}[unit[1:]]
	if err != nil || power < 0 || base == 0 {
		return fmt.Errorf("%q is not a size such as 500, 5M or 5GB", value.Text(v))
	}
	*s = byteSize(number * math.Pow(base, float64(power)))
	return nil
}

type tidiedArgs struct {
	module.Lenient
	Name        string   `arg:"name,required" doc:"The folder's absolute path."`
	Age         float64  `arg:"age" doc:"Remove what is at least this many days old."`
	Matches     []string `arg:"matches" doc:"Remove only names that one of these regular expressions matches."`
	Folders     bool     `arg:"rmdirs" doc:"Remove folders too, with all that they hold."`
	Size        byteSize `arg:"size" doc:"Remove what is at least this large."`
	Exclude     []string `arg:"exclude" doc:"Keep names that one of these regular expressions matches."`
	FullPath    bool     `arg:"full_path_match" doc:"Match whole paths rather than names."`
	FollowLinks bool     `arg:"followlinks" doc:"Go into links to folders."`
	Time        string   `arg:"time_comparison" default:"atime" doc:"The time that gives the age: atime, ctime or mtime."`
	Operator    string   `arg:"age_size_logical_operator" default:"OR" doc:"With AND, both age and size must be reached."`
	Only        word     `arg:"age_size_only" doc:"With age or size, look at that alone."`
	Links       bool     `arg:"rmlinks" default:"true" doc:"Remove links."`
}

func planTidied(ctx context.Context, env *module.Env, a tidiedArgs) (module.Plan, error) {
	folder, err := absolute(ctx, env, a.Name)
	if err = cmp.Or(err, a.normalize()); err != nil {
		return module.Plan{}, err
	}
	if !env.Host.IsDir(folder) {
		return manage.Await(env, folder, fmt.Errorf("%s does not exist or is not a directory", folder))
	}
	doomed, err := a.collect(env.Host, folder, map[string]bool{})
	if err != nil || len(doomed) == 0 {
		return module.Unchanged("Nothing to remove from directory %s", folder), err
	}
	return module.Plan{
		Comment: fmt.Sprintf("Removed %d files or directories from directory %s", len(doomed), folder),
		Pending: folder + " is set for tidy", Changes: value.DictOf("removed", doomed),
		Steps: []module.Step{litter{topmost: doomed}.remove},
	}, nil
}

// normalize refuses a misspelt choice, since a guess would remove the wrong files.
func (a *tidiedArgs) normalize() error {
	a.Time, a.Operator, a.Only = strings.ToLower(a.Time), strings.ToUpper(a.Operator), word(strings.ToLower(string(a.Only)))
	switch {
	case !slices.Contains([]string{"atime", "ctime", "mtime"}, a.Time):
		return fmt.Errorf("time_comparison must be atime, ctime or mtime, not %s", a.Time)
	case a.Operator != "AND" && a.Operator != "OR":
		return fmt.Errorf("age_size_logical_operator must be AND or OR, not %s", a.Operator)
	case a.Only != "" && a.Only != "age" && a.Only != "size":
		return fmt.Errorf("age_size_only must be age or size, not %s", a.Only)
	}
	return nil
}

// collect lists what is to go, deepest first.
func (a *tidiedArgs) collect(h *host.Reader, folder string, entered map[string]bool) ([]string, error) {
	actual := h.RealPath(folder)
	if entered[actual] {
		return nil, nil
	}
	entered[actual] = true
	var deeper, here []string
	err := manage.Walk(h, folder, 1, func(path string, entry fs.DirEntry) error {
		info, err := entry.Info()
		if err != nil {
			return err
		}
		if entry.IsDir() || a.FollowLinks && h.IsDir(path) {
			inside, err := a.collect(h, path, entered)
			deeper = append(deeper, inside...)
			if err != nil {
				return err
			}
		}
		doomed, err := a.condemns(path, info)
		if doomed {
			here = append(here, path)
		}
		return err
	})
	return append(deeper, here...), err
}

func (a *tidiedArgs) condemns(path string, info fs.FileInfo) (bool, error) {
	if info.IsDir() && !a.Folders || info.Mode()&fs.ModeSymlink != 0 && !a.Links || !a.isOldOrLarge(info) {
		return false, nil
	}
	if !a.FullPath {
		path = filepath.Base(path)
	}
	wanted, err := startsWithAny(a.Matches, path)
	excluded, excludeErr := startsWithAny(a.Exclude, path)
	return (wanted || a.Matches == nil) && !excluded, errors.Join(err, excludeErr)
}

// isOldOrLarge looks only at the limits that were given.
func (a *tidiedArgs) isOldOrLarge(info fs.FileInfo) bool {
	stamp := map[string]time.Time{"atime": statusOf(info).accessed, "ctime": statusOf(info).changed, "mtime": info.ModTime()}[a.Time]
	date := func(t time.Time) time.Time { return time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, time.UTC) }
	isOld := float64(date(time.Now()).Sub(date(stamp)).Abs()/day) >= a.Age
	isLarge := a.Size == 0 || info.Mode().IsRegular() && info.Size() >= int64(a.Size)
	switch {
	case a.Only == "age":
		return isOld
	case a.Only == "size":
		return isLarge
	case a.Operator == "AND" || a.Age == 0 || a.Size == 0:
		return isOld && isLarge
	}
	return isOld || isLarge
}

func startsWithAny(patterns []string, text string) (bool, error) {
	for _, pattern := range patterns {
		re, err := pyre.Compile(pattern, 0)
		if err != nil {
			return false, fmt.Errorf("%s: %w", pattern, err)
		}
		if match, err := re.Match(text); match != nil || err != nil {
			return err == nil, err
		}
	}
	return false, nil
}
