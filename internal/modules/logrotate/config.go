package logrotate

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/modules/sysfile"
	"github.com/brine-cm/brine/internal/value"
)

// place is some lines of a file.
type place struct {
	file     *sysfile.File
	from, to int
}

// block is the global directives, or those of some logs.
type block struct {
	settings *value.Dict
	places   map[string]place
	end      place // where a new directive goes
	indent   string
}

func newBlock(indent string) *block {
	return &block{settings: value.NewDict(), places: map[string]place{}, indent: indent}
}

// config is a file with all that it includes. The global settings also hold those of each log.
type config struct {
	host   *host.Reader
	main   *sysfile.File
	global *block
	logs   map[string]*block
}

func readConfig(h *host.Reader, path string) (*config, error) {
	c := &config{host: h, global: newBlock(""), logs: map[string]*block{}}
	var err error
	if c.main, err = sysfile.Read(h, path); err == nil && !c.main.Exists {
		err = fmt.Errorf("%s does not exist", path)
	}
	if err == nil {
		c.global.end = place{file: c.main}
		_, err = c.parse(c.main, 0)
	}
	return c, err
}

// typed reads digits as a number, as Salt reports them.
func typed(v value.Value) value.Value {
	if number, err := strconv.Atoi(value.Text(v)); err == nil {
		return value.Int(number)
	}
	return v
}

// parse returns the keys that the file defines.
func (c *config) parse(file *sysfile.File, depth int) (keys []string, err error) {
	current := c.global
	var names []string
	for i := 0; i < len(file.Lines) && err == nil; i++ {
		line := strings.TrimSpace(file.Lines[i])
		heading, opens := strings.CutSuffix(line, "{")
		switch words := strings.Fields(heading); {
		case line == "" || line[0] == '#':
		case opens:
			current = newBlock("    ")
			for _, name := range append(names, words...) {
				c.logs[name], keys = current, append(keys, name)
				c.global.settings.Set(name, current.settings)
			}
			names = nil
		case line == "}":
			current.end, current = place{file, i, i}, c.global
		case current == c.global && strings.ContainsAny(line[:1], `/"'~`):
			names = append(names, words...)
		default:
			at := place{file, i, scriptEnd(file.Lines, i)}
			current.record(words, at)
			i = at.to - 1
			if current == c.global {
				keys = append(keys, words[0])
			}
			if words[0] == "include" && len(words) > 1 {
				err = c.include(words[1], depth+1)
			}
		}
	}
	return keys, err
}

// scriptEnd returns the line after the directive at start, which for a script is after its endscript.
func scriptEnd(lines []string, start int) int {
	if !slices.Contains(strings.Fields("prerotate postrotate firstaction lastaction preremove"), strings.TrimSpace(lines[start])) {
		return start + 1
	}
	length := slices.IndexFunc(lines[start:], func(line string) bool { return strings.TrimSpace(line) == "endscript" })
	return start + max(length, 0) + 1
}

func (b *block) record(words []string, at place) {
	setting := value.True
	if len(words) > 1 {
		setting = typed(value.Str(strings.Join(words[1:], " ")))
	}
	b.settings.Set(words[0], setting)
	b.places[words[0]] = at
}

func (c *config) include(path string, depth int) error {
	const deepest = 16
	if depth > deepest {
		return fmt.Errorf("%s is included more than %d levels deep", path, deepest)
	}
	paths := []string{path}
	if c.host.IsDir(path) {
		paths = slices.DeleteFunc(c.host.Glob(path+"/*"), func(file string) bool { return c.host.IsDir(file) || isLeftover(file) })
	}
	included := c.global.settings.Child("include files")
	for _, path := range paths {
		file, err := sysfile.Read(c.host, path)
		if err != nil {
			return err
		}
		keys, err := c.parse(file, depth)
		if err != nil {
			return err
		}
		included.Set(filepath.Base(path), value.Of(keys))
	}
	return nil
}

// isLeftover reports whether logrotate passes over a file of an included folder, as an editor's or a package manager's copy.
func isLeftover(file string) bool {
	const endings = ",v ~ .bak .cfsaved .disabled .dpkg-bak .dpkg-del .dpkg-dist .dpkg-new .dpkg-old .dpkg-tmp " +
		".rpmnew .rpmorig .rpmsave .swp .ucf-dist .ucf-new .ucf-old"
	return slices.ContainsFunc(strings.Fields(endings), func(ending string) bool { return strings.HasSuffix(file, ending) })
}

// get returns a directive's setting, or False.
func (b *block) get(name string) value.Value {
	if b == nil || !b.settings.Has(name) {
		return value.False
	}
	return b.settings.Get(name)
}

// set changes a directive in its file's lines, and returns that file. False removes it.
func (b *block) set(name string, setting value.Value) *sysfile.File {
	at, found := b.places[name]
	indent := b.indent
	if found {
		line := at.file.Lines[at.from]
		indent = line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	} else {
		at = b.end
	}
	var lines []string
	if setting == value.True {
		lines = []string{indent + name}
	} else if setting != value.False {
		lines = []string{indent + name + " " + value.Text(setting)}
	}
	at.file.Lines = slices.Replace(at.file.Lines, at.from, at.to, lines...)
	return at.file
}

// log returns the block of a log, which it adds if there is none.
func (c *config) log(name string) *block {
	if c.logs[name] == nil {
		c.main.Lines = append(c.main.Lines, name+" {", "}")
		c.logs[name] = newBlock("    ")
		c.logs[name].end = place{c.main, len(c.main.Lines) - 1, len(c.main.Lines) - 1}
	}
	return c.logs[name]
}
