package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/version"
)

// Flags reads a command line as Salt's programs do: options may stand anywhere,
// be cut short while that is not ambiguous, and come from a Saltfile.
type Flags struct {
	*pflag.FlagSet

	in             Invocation
	usage, summary string
	aliases        map[string]string
	settings       map[string]string // the setting that each such flag overrides
	saltName       string            // its section of a Saltfile

	returnerOptions *value.Dict
}

// NewFlags returns the flags of a command, with --help.
func NewFlags(in Invocation, usage, summary string) *Flags {
	f := &Flags{
		FlagSet: pflag.NewFlagSet(in.Program, pflag.ContinueOnError),
		in:      in, usage: usage, summary: summary, aliases: map[string]string{}, settings: map[string]string{},
	}
	f.SortFlags = false
	f.SetOutput(io.Discard)
	f.BoolP("help", "h", false, "Show this help.")
	return f
}

// AddSaltFlags adds what every one of Salt's programs takes.
func (f *Flags) AddSaltFlags(saltName string) {
	f.saltName = saltName
	f.Bool("version", false, "Show the version.")
	f.BoolP("versions-report", "V", false, "Show the versions of Brine and its libraries.")
	f.String("saltfile", "", "Take default options from this `FILE`, in place of ./Saltfile.")
	f.StringP("config-dir", "c", "", "Read the configuration from this `DIR` (default "+config.DefaultDir+").")
	levelLetter := "l"
	if saltName == "salt-key" { // there, -l lists
		levelLetter = ""
	}
	f.Setting("log-level", levelLetter, "log_level", "Log to the console from this `LEVEL` up: debug, info, warning, error, critical or quiet.")
	f.Setting("log-file", "", "log_file", "Log to this `FILE`.")
	f.Setting("log-file-level", "", "log_level_logfile", "Log to the file from this `LEVEL` up.")
}

// Setting adds a flag that overrides a setting of the configuration.
func (f *Flags) Setting(name, short, setting, usage string) {
	f.StringP(name, short, "", usage)
	f.settings[name] = setting
	f.Alias(name, strings.ReplaceAll(setting, "_", "-"))
}

// NumberSetting is [Flags.Setting] for one that is a number.
func (f *Flags) NumberSetting(name, short, setting, usage string) {
	f.Setting(name, short, setting, usage)
	f.Lookup(name).Value = new(numberText)
}

// numberText is a flag's text that must spell a number.
type numberText string

func (n *numberText) Type() string   { return "number" }
func (n *numberText) String() string { return string(*n) }

func (n *numberText) Set(text string) error {
	if !value.IsNumber(module.ParseArg(text)) {
		return errors.New("it must be a number")
	}
	*n = numberText(text)
	return nil
}

// Alias gives a flag further names.
func (f *Flags) Alias(name string, aliases ...string) {
	for _, alias := range aliases {
		f.aliases[alias] = name
	}
}

// Refuse adds flags of Salt's, each "name" or "name,letter", that ask for a feature that Brine lacks.
func (f *Flags) Refuse(feature string, flags ...string) {
	for _, flag := range flags {
		name, short, _ := strings.Cut(flag, ",")
		f.FuncP(name, short, "", func(string) error { return errors.New("Brine does not support " + feature) })
		f.Lookup(name).Hidden = true
	}
}

// LoadMaster reads the master's configuration, under what the flags override.
func (f *Flags) LoadMaster() (cfg *config.Config, warnings []string, err error) {
	if cfg, warnings, err = config.LoadMaster(f.Text("config-dir"), f.Settings()); err != nil {
		return nil, nil, fmt.Errorf("Error in the configuration: %w", err)
	}
	return cfg, warnings, nil
}

// Text returns the value of a flag.
func (f *Flags) Text(name string) string { return f.Lookup(name).Value.String() }

// IsOn returns the value of a flag that takes no argument.
func (f *Flags) IsOn(name string) bool { return f.Lookup(name) != nil && f.Text(name) == "true" }

// Settings returns what the flags override in the configuration, and the command's name, which formulas read.
func (f *Flags) Settings() *value.Dict {
	settings := value.DictOf("__cli", f.saltName)
	f.Visit(func(flag *pflag.Flag) {
		if setting := f.settings[flag.Name]; setting == "id" {
			settings.Set(setting, value.Str(flag.Value.String()))
		} else if setting != "" {
			settings.Set(setting, module.ParseArg(flag.Value.String()))
		}
	})
	return settings
}

// Read parses the command line. If done, the command must return err without doing more.
func (f *Flags) Read() (done bool, err error) {
	if f.in.describe != nil {
		f.in.describe(f)
		return true, nil
	}
	var names []string
	f.VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
	f.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		return pflag.NormalizedName(f.fullName(name, names))
	})
	if err := f.Parse(f.in.Args); err != nil {
		return true, f.in.UsageError(err)
	}
	if f.IsOn("args-stdin") {
		if err := f.readStdin(); err != nil {
			return true, f.in.UsageError(err)
		}
	}
	var text string
	switch {
	case f.IsOn("help"):
		text = fmt.Sprintf("Usage: %s %s\n\n%s\n\nOptions:\n%s", f.in.Program, f.usage, f.summary, strings.TrimRight(f.FlagUsagesWrapped(110), "\n"))
	case f.IsOn("version"):
		text = fmt.Sprintf("%s %s (Brine %s)", f.saltName, version.Salt, version.Brine)
	case f.IsOn("versions-report"):
		text = version.Report()
	default:
		err := f.readSaltfile()
		return err != nil, err
	}
	_, err = fmt.Fprintln(f.in.Stdout, text)
	return true, err
}

// fullName resolves an alias or an abbreviation.
func (f *Flags) fullName(written string, names []string) string {
	name := strings.ReplaceAll(written, "_", "-")
	if name = cmp.Or(f.aliases[name], name); slices.Contains(names, name) {
		return name
	}
	if longer := slices.DeleteFunc(slices.Clone(names), func(full string) bool { return !strings.HasPrefix(full, name) }); len(longer) == 1 {
		return longer[0]
	}
	return written
}

func (f *Flags) readStdin() error {
	text, err := io.ReadAll(f.in.Stdin)
	if err != nil {
		return err
	}
	args := slices.Clone(f.in.Args)
	for line := range strings.Lines(string(text)) {
		args = append(args, strings.TrimRight(line, "\r\n"))
	}
	return f.Parse(args)
}
