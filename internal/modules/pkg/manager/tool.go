package manager

import (
	"context"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// tool is what the managers share: running their programs.
type tool struct {
	env  *module.Env
	root string // empty for this machine
}

func (tool) Normalize(name string) string { return name }

// command builds a command from words and lists of words.
func command(o Options, parts ...[]string) host.Command {
	c := host.Cmd(slices.Concat(parts...)...)
	for name, v := range o.Env.Named() {
		c.Env = append(c.Env, name+"="+value.Text(v))
	}
	return c
}

func words(list ...string) []string { return list }

// when returns the flags if on is true.
func when(on bool, flags ...string) []string {
	if !on {
		return nil
	}
	return flags
}

// prefixed returns each item after prefix.
func prefixed(prefix string, items []string) []string {
	flags := make([]string, len(items))
	for i, item := range items {
		flags[i] = prefix + item
	}
	return flags
}

// query returns a command's output. Exit statuses in fine, such as the one for "no match", are no failure.
func (t tool) query(ctx context.Context, c host.Command, fine ...int) (string, error) {
	result, err := t.env.Host.Probe(ctx, c)
	if err != nil || slices.Contains(fine, result.Code) {
		return result.Stdout, err
	}
	return result.Stdout, result.Err()
}

// change runs a command that alters packages. Under systemd it gets a scope of its
// own, so that it survives when a package restarts the service that Brine runs in.
func (t tool) change(ctx context.Context, w *host.Writer, c host.Command, fine ...int) error {
	program := c.Args[0]
	if w.IsDir("/run/systemd/system") && w.IsRoot() && w.Which("systemd-run") != "" && t.env.Option("systemd.scope") != value.False {
		c.Args = append([]string{"systemd-run", "--quiet", "--scope", "--"}, c.Args...)
	}
	result, err := w.Run(ctx, c)
	result.Program = program
	if err != nil || slices.Contains(fine, result.Code) {
		return err
	}
	return result.Err()
}

// rows splits text into lines of fields, and keeps those with at least least.
func rows(text string, least int) [][]string {
	var table [][]string
	for line := range strings.Lines(text) {
		if fields := strings.Fields(line); len(fields) >= least {
			table = append(table, fields)
		}
	}
	return table
}

func lines(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
}

// add records a version once.
func (p Packages) add(name, version string) {
	if !slices.Contains(p[name], version) {
		p[name] = append(p[name], version)
	}
}

// pairs reads lines that hold a name and a version in these columns.
func pairs(text string, name, version int) Packages {
	packages := Packages{}
	for _, row := range rows(text, max(name, version)+1) {
		packages.add(row[name], row[version])
	}
	return packages
}

// specs writes each target as its file, or as its name, separator and version.
func specs(targets []Target, separator string) []string {
	written := make([]string, len(targets))
	for i, t := range targets {
		switch {
		case t.File != "":
			written[i] = t.File
		case t.Version != "" && separator != "":
			written[i] = t.Name + separator + t.Version
		default:
			written[i] = t.Name
		}
	}
	return written
}

func isFile(t Target) bool { return t.File != "" }

// newest returns the highest version of each package.
func newest(packages Packages, compare func(a, b string) int) map[string]string {
	highest := make(map[string]string, len(packages))
	for name, versions := range packages {
		highest[name] = slices.MaxFunc(versions, compare)
	}
	return highest
}

// Candidates returns the version that an install of each package would take. One
// that no repository offers is left out.
func Candidates(ctx context.Context, m Manager, names []string, o Options) (map[string]string, error) {
	if len(names) == 0 {
		return map[string]string{}, nil
	}
	if chooser, ok := m.(Chooser); ok {
		return chooser.Candidates(ctx, names, o)
	}
	available, err := m.Available(ctx, names, o)
	return newest(available, m.Compare), err
}
