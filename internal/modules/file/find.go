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
	"github.com/brine-cm/brine/internal/match"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/file/edit"
	"github.com/brine-cm/brine/internal/modules/file/manage"
	"github.com/brine-cm/brine/internal/pyre"
	"github.com/brine-cm/brine/internal/shell"
	"github.com/brine-cm/brine/internal/source"
	"github.com/brine-cm/brine/internal/value"
)

type findArgs struct {
	pathArg
	Actions  []string `arg:"*args" doc:"The word delete, which stands for delete=f."`
	Name     string   `arg:"name" doc:"A glob for the name."`
	IName    string   `arg:"iname" doc:"The same, without regard to case."`
	Regex    string   `arg:"regex" doc:"A regular expression for the start of the name."`
	IRegex   string   `arg:"iregex" doc:"The same, without regard to case."`
	Type     string   `arg:"type" doc:"Letters of the types to find: b, c, d, p, f, l and s."`
	Owner    string   `arg:"owner" doc:"Users, separated by commas."`
	Group    string   `arg:"group" doc:"Groups, separated by commas."`
	Size     string   `arg:"size" doc:"A size such as 5k; +5k is at least that, and -5k at most."`
	Age      string   `arg:"mtime" doc:"Changed at least this long ago, such as 1w3d6h; with a minus, at most."`
	Grep     string   `arg:"grep" doc:"A regular expression for the content."`
	MinDepth int      `arg:"mindepth" doc:"Pass over what is fewer levels down."`
	MaxDepth *int     `arg:"maxdepth" doc:"How many levels to go down."`
	Print    string   `arg:"print" doc:"What to return of each: path, name, size, type, mode, mtime, user, group, md5."`
	Delete   string   `arg:"delete" doc:"Remove what is found and has one of these type letters; a is all."`
	Exec     string   `arg:"exec" doc:"A command to run for each, with {} for its path."`
	Test     bool     `arg:"test" doc:"Remove and run nothing."`
}

// criterion tells whether a file is wanted.
type criterion func(path string, info fs.FileInfo) (bool, error)

func find(ctx context.Context, env *module.Env, w *host.Writer, a findArgs) ([]value.Value, error) {
	if slices.Contains(a.Actions, "delete") {
		a.Delete = "f"
	}
	criteria, err := a.criteria(ctx, env)
	if err != nil {
		return nil, err
	}
	var results []value.Value
	for _, top := range w.ShellGlob(expandHome(ctx, env, a.Path)) {
		paths, err := a.candidates(env.Host, top)
		if err != nil {
			return nil, err
		}
		for _, path := range paths {
			result, err := a.visit(ctx, w, path, criteria)
			if err != nil {
				return nil, err
			}
			results = append(results, result...)
		}
	}
	_ = value.Sort(results) // Results of mixed types have no order.
	return results, nil
}

func (a findArgs) candidates(h *host.Reader, top string) (paths []string, err error) {
	depth := manage.Unlimited
	if a.MaxDepth != nil {
		depth = *a.MaxDepth
	}
	if a.MinDepth == 0 {
		paths = []string{top}
	}
	err = manage.Walk(h, top, depth, func(path string, _ fs.DirEntry) error {
		if relative, _ := filepath.Rel(top, path); strings.Count(relative, "/")+1 >= a.MinDepth {
			paths = append(paths, path)
		}
		return nil
	})
	return paths, err
}

func (a findArgs) visit(ctx context.Context, w *host.Writer, path string, criteria []criterion) (results []value.Value, err error) {
	info, err := describe(&w.Reader, path, true)
	if manage.IsAbsent(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	for _, wanted := range criteria {
		if ok, err := wanted(path, info); !ok || err != nil {
			return nil, err
		}
	}
	if a.Print != "" || a.Delete+a.Exec == "" {
		printed, err := a.printed(ctx, &w.Reader, path, info)
		results = append(results, printed)
		if err != nil {
			return nil, err
		}
	}
	if a.Exec != "" && !a.Test {
		said, err := execute(ctx, w, a.Exec, path)
		results = append(results, value.Str(said))
		if err != nil {
			return nil, err
		}
	}
	if a.Delete != "" {
		results = append(results, value.Str(path))
		if !a.Test {
			err = w.RemoveAll(path)
		}
	}
	return results, err
}

// execute puts the path into the command after splitting it, so that the path stays one word.
func execute(ctx context.Context, w *host.Writer, command, path string) (string, error) {
	words, err := shell.Split(command)
	if err != nil {
		return "", err
	}
	for i, word := range words {
		words[i] = strings.ReplaceAll(word, "{}", path)
	}
	result, err := w.Run(ctx, host.Cmd(words...))
	return strings.ReplaceAll(command, "{}", path) + ":\n" + result.Stdout + "\n", err
}

func commaWords(text string) []string { return strings.Fields(strings.ReplaceAll(text, ",", " ")) }

func typeLetter(info fs.FileInfo) string { return typeName(info.Mode())[:1] }

func (a findArgs) printed(ctx context.Context, h *host.Reader, path string, info fs.FileInfo) (value.Value, error) {
	facts := map[string]func() any{
		"path": func() any { return path }, "name": func() any { return filepath.Base(path) },
		"size": func() any { return info.Size() }, "type": func() any { return typeLetter(info) },
		"mode": func() any { return int(info.Mode().Perm()) }, "mtime": func() any { return info.ModTime().Unix() },
		"user":  func() any { return nameOrNumber(h.UserName(ctx, host.OwnerOf(info).UID)) },
		"group": func() any { return nameOrNumber(h.GroupName(ctx, host.OwnerOf(info).GID)) },
		"md5": func() any {
			if !info.Mode().IsRegular() {
				return ""
			}
			sum, _ := source.SumFile(path, "md5")
			return sum.Hex
		},
	}
	fields := value.NewList()
	for _, name := range commaWords(cmp.Or(a.Print, "path")) {
		if facts[name] == nil {
			return nil, fmt.Errorf("print has the unknown field %s", name)
		}
		fields.Append(value.Of(facts[name]()))
	}
	if fields.Len() == 1 {
		return fields.Items[0], nil
	}
	return fields, nil
}

// criteria returns the tests that were asked for, the cheap ones first.
func (a findArgs) criteria(ctx context.Context, env *module.Env) (criteria []criterion, err error) {
	add := func(argument string, build func(string) (criterion, error)) {
		if argument != "" {
			test, buildErr := build(argument)
			criteria = append(criteria, test)
			err = errors.Join(err, buildErr)
		}
	}
	add(a.Name, byGlob(func(name string) string { return name }))
	add(a.IName, byGlob(strings.ToLower))
	add(a.Regex, byRegexp(0))
	add(a.IRegex, byRegexp(pyre.IgnoreCase))
	add(a.Type, byType)
	add(a.Delete, byType)
	add(a.Owner, byAccount(ctx, env, func(user manage.Account) manage.Permissions { return manage.Permissions{User: user} }))
	add(a.Group, byAccount(ctx, env, func(group manage.Account) manage.Permissions { return manage.Permissions{Group: group} }))
	add(a.Size, bySize)
	add(a.Age, byAge)
	add(a.Grep, func(pattern string) (criterion, error) {
		return func(path string, info fs.FileInfo) (bool, error) {
			if !info.Mode().IsRegular() {
				return false, nil
			}
			return holds(ctx, env, path, func(text string) (bool, error) { return edit.Search(text, pattern, 0) })
		}, nil
	})
	return criteria, err
}

func byGlob(fold func(string) string) func(string) (criterion, error) {
	return func(pattern string) (criterion, error) {
		return func(path string, _ fs.FileInfo) (bool, error) {
			return match.Glob(fold(pattern), fold(filepath.Base(path))), nil
		}, nil
	}
}

func byRegexp(flags pyre.Flags) func(string) (criterion, error) {
	return func(pattern string) (criterion, error) {
		re, err := pyre.Compile(pattern, flags)
		return func(path string, _ fs.FileInfo) (bool, error) {
			found, err := re.Match(filepath.Base(path))
			return found != nil, err
		}, err
	}
}

func byType(letters string) (criterion, error) {
	if strings.Trim(letters, "abcdpfls, ") != "" {
		return nil, fmt.Errorf("invalid file type %q", letters)
	}
	return func(_ string, info fs.FileInfo) (bool, error) {
		return strings.ContainsAny(letters, "a"+typeLetter(info)), nil
	}, nil
}

func byAccount(ctx context.Context, env *module.Env, as func(manage.Account) manage.Permissions) func(string) (criterion, error) {
	return func(names string) (criterion, error) {
		var owners []manage.Access
		var err error
		for _, name := range commaWords(names) {
			access := as(manage.Named(name)).Resolve(ctx, env.Host)
			owners = append(owners, access)
			err = errors.Join(err, access.Err)
		}
		return func(_ string, info fs.FileInfo) (bool, error) {
			return slices.ContainsFunc(owners, func(owner manage.Access) bool { return owner.Drift(info) == nil }), nil
		}, err
	}
}

func bySize(text string) (criterion, error) {
	digits := strings.TrimLeft(strings.ToLower(text), "+-")
	unit := 1.0
	if power := strings.IndexAny("bkmgt", digits[max(0, len(digits)-1):]); power >= 0 {
		digits = digits[:len(digits)-1]
		unit = math.Pow(1024, float64(power))
	}
	number, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	if err != nil {
		return nil, fmt.Errorf("invalid size: %q", text)
	}
	least, most := number*unit, number*unit+unit-1
	switch text[0] {
	case '+':
		most = math.Inf(1)
	case '-':
		least, most = 0, least
	}
	return func(_ string, info fs.FileInfo) (bool, error) {
		return least <= float64(info.Size()) && float64(info.Size()) <= most, nil
	}, nil
}

func byAge(text string) (criterion, error) {
	units := map[string]time.Duration{"w": 7 * day, "d": day, "": day, "h": time.Hour, "m": time.Minute, "s": time.Second}
	var age time.Duration
	for rest := strings.TrimLeft(strings.ToLower(strings.ReplaceAll(text, " ", "")), "+-"); rest != ""; {
		after := strings.TrimLeft(rest, "0123456789.")
		unit := after[:min(1, len(after))]
		number, err := strconv.ParseFloat(strings.TrimSuffix(rest, after), 64)
		if err != nil || units[unit] == 0 {
			return nil, fmt.Errorf("invalid time interval: %q", text)
		}
		age += time.Duration(number * float64(units[unit]))
		rest = after[len(unit):]
	}
	return func(_ string, info fs.FileInfo) (bool, error) {
		return time.Since(info.ModTime()) >= age != (text[0] == '-'), nil
	}, nil
}
