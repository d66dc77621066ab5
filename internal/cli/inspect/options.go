// Package inspect holds the commands that look at a tree or a fleet and change neither: check, diff, explain, graph and drift.
package inspect

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/cli"
	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/inspect"
	"github.com/brine-cm/brine/internal/pyjson"
	"github.com/brine-cm/brine/internal/secret"
	"github.com/brine-cm/brine/internal/value"
)

// exitFound is the status of a command that worked, and found a difference or something that Brine lacks.
const exitFound = 2

// command is one use of a command.
type command struct {
	*cli.Flags
	in      cli.Invocation
	formats []string

	grainFiles, pillarRoots, sls []string
	master, minion               *config.Config
	unsupported                  []*diag.Diagnostic // settings
}

// newCommand adds the flags that all take. The first format is the usual one.
func newCommand(in cli.Invocation, usage, summary string, formats ...string) *command {
	c := &command{Flags: cli.NewFlags(in, usage, summary), in: in, formats: formats}
	c.StringP("config-dir", "c", "", "Read the configuration from this `DIR` (default "+config.DefaultDir+").")
	c.String("out", formats[0], "Print in this `FORMAT`: "+strings.Join(formats, ", ")+".")
	c.Alias("out", "format", "output")
	return c
}

// addMinionFlags adds the flags that say for whom to compile.
func (c *command) addMinionFlags() {
	c.StringP("minions", "m", "", "Compile for the minions of this compound `TARGET`, with the grains that the master has cached.")
	c.StringArrayVar(&c.grainFiles, "grains", nil, "Compile for the grains in this YAML or JSON `FILE`. It may be given several times.")
	c.String("id", "", "The minion's `ID`, in place of the one in the grains.")
	c.Bool("python", false, "Run the tree's own Python, which can do anything.")
}

// addTreeFlags adds the flags that say what to compile.
func (c *command) addTreeFlags() {
	c.addMinionFlags()
	c.StringSliceVar(&c.sls, "sls", nil, "Compile these SLS `NAMES`, in place of those that the top file chooses.")
	c.StringArrayVar(&c.pillarRoots, "pillar-root", nil, "Compile the pillar from this `DIR`. It may be given several times.")
	c.String("pillar", "", "Take the pillar from this YAML or JSON `FILE`.")
	c.Bool("cached-pillar", false, "With --minions, take the pillar that the master has cached.")
}

// read parses the command line, which must have from least to most arguments, and loads the configuration.
func (c *command) read(ctx context.Context, least, most int) (done bool, err error) {
	if done, err := c.Read(); done {
		return true, err
	}
	switch {
	case !slices.Contains(c.formats, c.Text("out")):
		return true, c.in.UsageError(fmt.Errorf("--out must be one of %s", strings.Join(c.formats, ", ")))
	case c.NArg() < least || c.NArg() > most:
		return true, c.in.UsageError(fmt.Errorf("it cannot take %s", inspect.Count(c.NArg(), "argument")))
	}
	var ofMaster, ofMinion []string
	if c.master, ofMaster, err = c.LoadMaster(); err != nil {
		return true, err
	}
	settings := value.NewDict()
	if _, err := os.Stat(filepath.Join(config.DefaultDir, "minion_id")); err != nil { // or loading would write it
		settings.Set("minion_id_caching", value.False)
	}
	if c.minion, ofMinion, err = config.LoadMinion(ctx, c.Text("config-dir"), settings); err != nil {
		return true, fmt.Errorf("Error in the configuration: %w", err)
	}
	c.unsupported = slices.Concat(placeSettings(c.master, ofMaster), placeSettings(c.minion, ofMinion))
	return false, nil
}

// placeSettings finds the setting that each warning names.
func placeSettings(cfg *config.Config, warnings []string) (placed []*diag.Diagnostic) {
	included, _ := filepath.Glob(cfg.Text("conf_file") + ".d/*.conf") // without them a warning has no place
	for _, warning := range warnings {
		problem := &diag.Diagnostic{Summary: warning}
		_, name, _ := strings.Cut(warning, "'")
		name, _, _ = strings.Cut(name, "'")
		for _, path := range append(included, cfg.Text("conf_file")) {
			text, _ := os.ReadFile(path)
			if at := strings.Index("\n"+string(text), "\n"+name+":"); at >= 0 {
				problem.Span = (&diag.Source{Name: path, Text: string(text)}).SpanAt(at, len(name))
			}
		}
		placed = append(placed, problem)
	}
	return placed
}

// server returns the settings that serve the tree: the master's if this machine has any, unless its minion does without one.
func (c *command) server() *config.Config {
	_, err := os.Stat(c.master.Text("conf_file"))
	included, _ := filepath.Glob(c.master.Text("conf_file") + ".d/*.conf")
	if c.Changed("minions") || ((err == nil || len(included) > 0) && c.minion.Text("file_client") != "local") {
		return c.master
	}
	return c.minion
}

func folders(paths []string) (absolute []string, err error) {
	for _, path := range paths {
		if _, err = os.ReadDir(path); err == nil {
			path, err = filepath.Abs(path)
		}
		if err != nil {
			return nil, err
		}
		absolute = append(absolute, path)
	}
	return absolute, nil
}

// withTree opens the states in some folders or, without any, those of the configuration.
func (c *command) withTree(ctx context.Context, paths []string, use func(*inspect.Tree) error) error {
	states, statesErr := folders(paths)
	pillar, pillarErr := folders(c.pillarRoots)
	if err := errors.Join(statesErr, pillarErr); err != nil {
		return err
	}
	cfg := inspect.WithFolders(c.server(), states)
	if len(pillar) > 0 {
		cfg = cfg.With(value.DictOf("pillar_roots", value.DictOf("base", pillar)))
	}
	tree, err := inspect.Open(ctx, cfg, c.IsOn("python"))
	if err != nil {
		return err
	}
	return errors.Join(use(tree), tree.Close())
}

func (c *command) print(text string) error {
	_, err := fmt.Fprint(c.in.Stdout, secret.Mask(text))
	return err
}

func (c *command) printValue(v value.Value) error {
	masked, _ := secret.MaskValue(v)
	return pyjson.WriteLine(c.in.Stdout, masked, pyjson.Options{Indent: "  ", Default: value.String})
}

func (c *command) printJSON(data any) error {
	encoder := json.NewEncoder(c.in.Stdout)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(data)
}
