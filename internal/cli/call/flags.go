package call

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/brine-cm/brine/internal/cli"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

type flags struct {
	*cli.Flags
	fileRoots, pillarRoots, moduleDirs, stateDirs, verbatim []string
}

func newFlags(in cli.Invocation) *flags {
	f := &flags{Flags: cli.NewFlags(in, "[options] <function> [arguments]", "Run a function on this machine.")}
	f.AddSaltFlags(saltName)
	f.Bool("local", false, "Use this machine's file and pillar roots, and no master.")
	f.StringArrayVar(&f.fileRoots, "file-root", nil, "Use this `DIR` as the base file root. May be repeated.")
	f.StringArrayVar(&f.pillarRoots, "pillar-root", nil, "Use this `DIR` as the base pillar root. May be repeated.")
	f.Setting("id", "", "id", "Use this minion `ID`.")
	f.Setting("master", "", "master", "Use this `HOST` as the master.")
	f.NumberSetting("timeout", "t", "auth_timeout", "Wait this many `SECONDS` for the master.")
	f.Setting("cachedir", "", "cachedir", "Keep caches in this `DIR`.")
	f.BoolP("grains", "g", false, "Show the grains.")
	f.BoolP("doc", "d", false, "Show the documentation of the functions whose names begin so.")
	f.Alias("doc", "documentation")
	f.Bool("retcode-passthrough", false, "Exit with the function's own status.")
	f.Bool("metadata", false, "Show the job's id, status and arguments beside its return.")
	f.String("set-metadata", "", "Attach this `YAML` to the job.")
	f.Bool("skip-grains", false, "Load no grains.")
	f.StringSliceVar(&f.verbatim, "no-parse", nil, "Keep the values of these keyword `NAMES` as text.")
	f.Bool("args-stdin", false, "Read further options and arguments from standard input, one a line.")
	f.Bool("output-diff", false, "Show only the states that changed or failed.")
	f.AddOutputFlags()
	f.AddProfilingFlags()
	f.Bool("refresh-grains-cache", false, "Accepted for Salt's sake: grains are never cached.")
	f.Bool("no-return-event", false, "Do not tell the master of the job.")
	f.StringSliceVarP(&f.moduleDirs, "module-dirs", "m", nil, "Look for Python modules in this `DIR` too.")
	f.StringArrayVar(&f.stateDirs, "states-dir", nil, "Look for Python states in this `DIR` too.")
	f.AddReturnerFlags()
	f.Refuse("proxy minions", "proxyid")
	f.Refuse("executors", "module-executors", "executor-opts")
	return f
}

// arguments returns those of the function, which may change them.
func (f *flags) arguments() module.Args { return module.ParseArgs(f.Args()[1:], f.verbatim) }

// settings returns what the command line overrides in the configuration.
func (f *flags) settings() (*value.Dict, error) {
	settings := f.Settings()
	settings.Set("fun", value.Str(f.Arg(0)))
	if f.IsOn("local") {
		settings.Set("local", value.True)
		settings.Set("file_client", value.Str("local"))
	}
	if f.IsOn("output-diff") {
		settings.Set("state_output_diff", value.True)
	}
	if len(f.fileRoots) > 0 {
		settings.Set("file_roots", value.DictOf("base", f.fileRoots))
	}
	if len(f.pillarRoots) > 0 {
		settings.Set("pillar_roots", value.DictOf("base", f.pillarRoots))
	}
	for setting, folders := range map[string][]string{"module_dirs": f.moduleDirs, "states_dirs": f.stateDirs} {
		if len(folders) > 0 {
			settings.Set(setting, value.Of(folders))
		}
	}
	var failure error
	for _, key := range []string{"log_file", "cachedir"} {
		if settings.Has(key) && !strings.Contains(settings.Text(key), "://") {
			path, err := filepath.Abs(settings.Text(key))
			settings.Set(key, value.Str(path))
			failure = cmp.Or(failure, err)
		}
	}
	return settings, failure
}
