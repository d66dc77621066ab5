package filters

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/jinja/object"
	"github.com/brine-cm/brine/internal/value"
)

func addMachineFilters(filters object.Library) {
	filters.Add("which(exe)", func(c *object.Call) value.Value {
		if found := Env(c).Host.Which(c.StrOr(0, "")); found != "" {
			return value.Str(found)
		}
		return value.None
	})
	filters.Add("is_empty(filename)", func(c *object.Call) value.Value {
		info, err := Env(c).Host.Stat(c.Str(0))
		return value.Bool(err == nil && info.Size() == 0)
	})
	filters.Add("is_text_file(fp_, blocksize?)", func(c *object.Call) value.Value {
		start, readable := fileStart(c, c.Size(1, 512))
		return value.Bool(readable && !strings.Contains(start, "\x00") && (utf8.ValidString(start) || isMostlyASCII(start)))
	})
	filters.Add("is_bin_file(path)", func(c *object.Call) value.Value {
		start, readable := fileStart(c, 2048)
		return value.Bool(readable && (strings.Contains(start, "\x00") || !utf8.ValidString(start) || !isMostlyASCII(start)))
	})
	filters.Add("list_files(directory)", func(c *object.Call) value.Value {
		paths := value.NewList()
		listTree(c, paths, c.Str(0), nil)
		return paths
	})
	filters.Add("get_uid(user?)", userID)
	filters.Add("http_query(url, *, **)", func(c *object.Call) value.Value { return delegate(c, "http.query") })
}

// fileStart reads the first bytes of the regular file that the first argument names.
func fileStart(c *object.Call, length int) (start string, readable bool) {
	file, err := Env(c).Host.Open(c.Str(0))
	if err != nil {
		return "", false
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, int64(length)))
	return string(data), err == nil
}

// isMostlyASCII reports whether at least 70% of the characters are printable ASCII or common controls.
func isMostlyASCII(text string) bool {
	others, all := 0, 0
	for _, r := range text {
		all++
		if (r < ' ' || r > '~') && !strings.ContainsRune("\n\r\t\f\b", r) {
			others++
		}
	}
	return others*10 <= all*3
}

// listTree adds path and all under it. It follows links, except those back into a folder that it is in.
func listTree(c *object.Call, paths *value.List, path string, within []fs.FileInfo) {
	c.Extend(paths, value.Str(path))
	info, err := Env(c).Host.Stat(path)
	if err != nil || !info.IsDir() || c.Failed() || slices.ContainsFunc(within, func(outer fs.FileInfo) bool { return os.SameFile(outer, info) }) {
		return
	}
	entries, err := Env(c).Host.ReadDir(path)
	if !errors.Is(err, fs.ErrPermission) {
		c.Check(err)
	}
	for _, entry := range entries {
		listTree(c, paths, filepath.Join(path, entry.Name()), append(within, info))
	}
}

func userID(c *object.Call) value.Value {
	if !c.Given(0) {
		return value.Int(os.Geteuid())
	}
	user, err := Env(c).Host.User(c.Context, c.Str(0))
	if errors.Is(err, host.ErrNoAccount) {
		return value.None
	}
	return c.Result(value.Int(user.UID), err)
}
