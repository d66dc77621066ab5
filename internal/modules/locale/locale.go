// Package locale holds the locale.* functions and states.
package locale

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/sysfile"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

// Module returns the locale module.
func Module() module.Module {
	return module.Module{
		Functions: []*module.Function{
			module.Query("locale.list_avail", "List the locales that can be used.", listAvailable),
			module.Query("locale.avail", "Tell whether a locale can be used.", isAvailable),
			module.Query("locale.get_locale", "Return the system's locale.", getLocale),
			module.Action("locale.set_locale", "Set the system's locale.", setLocale),
			module.Action("locale.gen_locale", "Generate a locale.", generate),
		},
		States: []*module.State{
			module.DefineState("locale.present", "Keep a locale generated.", planPresent),
			module.DefineState("locale.system", "Keep the system's locale set.", planSystem),
		},
	}
}

// locale is a name of the form "language_TERRITORY.codeset@modifier charmap".
type locale struct{ name, place, codeset, modifier, charmap string }

func parse(text string) (l locale) {
	l.name, l.charmap, _ = strings.Cut(strings.Join(strings.Fields(text), " "), " ")
	l.place, l.modifier, _ = strings.Cut(l.name, "@")
	l.place, l.codeset, _ = strings.Cut(l.place, ".")
	return l
}

// key is the same for every spelling of a locale.
func (l locale) key() string {
	return strings.ToLower(l.place + "." + strings.ReplaceAll(l.codeset, "-", "") + "@" + l.modifier)
}

type localeArg struct {
	Name string `arg:"name,required,alias=locale" doc:"The locale, such as en_US.UTF-8."`
}

func (a localeArg) check() error {
	if a.Name == "" || strings.ContainsAny(a.Name, "\"'`$\\/\r\n") || a.Name[0] == '-' {
		return fmt.Errorf("'%s' is not the name of a locale", a.Name)
	}
	return nil
}

func listAvailable(ctx context.Context, env *module.Env, _ module.NoArgs) ([]string, error) {
	out, err := tool.Ask(ctx, env.Host, "locale", "-a")
	return tool.Lines(out), err
}

func isAvailable(ctx context.Context, env *module.Env, a localeArg) (bool, error) {
	names, err := listAvailable(ctx, env, module.NoArgs{})
	return slices.ContainsFunc(names, func(name string) bool { return parse(name).key() == parse(a.Name).key() }), err
}

// settings returns the file and the variable that hold the system's locale.
func settings(env *module.Env) (*sysfile.File, string, error) {
	path, variable := "/etc/locale.conf", "LANG"
	switch family := env.Grains.Text("os_family"); {
	case !tool.IsLinux(env):
		return &sysfile.File{}, "", fmt.Errorf("%s has no system locale that Brine can manage", env.Grains.Text("os"))
	case family == "Debian":
		path = "/etc/default/locale"
	case env.Host.Exists(path):
	case family == "Suse" && env.Host.Exists("/etc/sysconfig/language"):
		path, variable = "/etc/sysconfig/language", "RC_LANG"
	case env.Host.Exists("/etc/sysconfig/i18n"):
		path = "/etc/sysconfig/i18n"
	}
	file, err := sysfile.Read(env.Host, path)
	return file, variable, err
}

func getLocale(_ context.Context, env *module.Env, _ module.NoArgs) (string, error) {
	file, variable, err := settings(env)
	name, _ := file.Variable(variable)
	return name, err
}

// setLocale writes the file itself, which localed reads again when it changes.
func setLocale(_ context.Context, env *module.Env, w *host.Writer, a localeArg) (bool, error) {
	file, variable, err := settings(env)
	if err = cmp.Or(err, a.check()); err != nil {
		return false, err
	}
	file.SetVariable(variable, `"`+a.Name+`"`)
	return tool.Done(file.Save(w))
}

type generateArgs struct {
	localeArg
	Verbose bool `arg:"verbose" doc:"Return what the generator said."`
}

func generate(ctx context.Context, env *module.Env, w *host.Writer, a generateArgs) (any, error) {
	if err := a.check(); err != nil {
		return nil, err
	}
	l := parse(a.Name)
	source := strings.TrimSuffix(l.place+"@"+l.modifier, "@")
	command := host.Cmd("localedef", "--force", "-i", source, "-f", cmp.Or(l.charmap, l.codeset, "UTF-8"), l.name)
	if w.Which("locale-gen") != "" {
		var err error
		if l, err = enable(env, w, l); err != nil {
			return nil, err
		}
		command = host.Cmd("locale-gen")
		if env.Grains.Text("os") == "Ubuntu" {
			command.Args = append(command.Args, l.name)
		}
	}
	result, err := w.Run(ctx, command)
	if a.Verbose {
		return tool.ReportOf(result), err
	}
	if err = cmp.Or(err, result.Err()); err != nil {
		return nil, err
	}
	if present, err := isAvailable(ctx, env, a.localeArg); !present { // locale-gen succeeds although it could not make one.
		return nil, cmp.Or(err, fmt.Errorf("'locale -a' still does not list %s", a.Name))
	}
	return true, nil
}

// enable lists a locale in /etc/locale.gen, spelt as the C library has it.
func enable(env *module.Env, w *host.Writer, l locale) (locale, error) {
	const supportedList = "/usr/share/i18n/SUPPORTED"
	supported, err := sysfile.Read(env.Host, supportedList)
	if at := slices.IndexFunc(supported.Lines, func(line string) bool { return parse(line).key() == l.key() }); at >= 0 {
		l = parse(supported.Lines[at])
	} else if supported.Exists {
		return l, fmt.Errorf(`Locale "%s" is not in %s`, l.name, supportedList)
	}
	file, readErr := sysfile.Read(env.Host, "/etc/locale.gen")
	if err = cmp.Or(err, readErr); err != nil || !file.Exists {
		return l, err
	}
	wanted := []string{l.name, cmp.Or(l.charmap, l.codeset)}
	file.Set(strings.Join(wanted, " "), func(line string) bool {
		return !strings.HasPrefix(line, "#  ") && slices.Equal(strings.Fields(strings.TrimLeft(line, "# ")), wanted) // Deeper ones are examples.
	})
	return l, file.Save(w)
}

func planPresent(ctx context.Context, env *module.Env, a localeArg) (module.Plan, error) {
	if present, err := isAvailable(ctx, env, a); err != nil || present {
		return module.Unchanged("Locale %s is already present", a.Name), err
	}
	return tool.OneStep("Locale "+a.Name+" needs to be generated", "Generated locale "+a.Name, value.DictOf("locale", a.Name),
		func(ctx context.Context, w *host.Writer) error {
			if _, err := generate(ctx, env, w, generateArgs{localeArg: a}); err != nil {
				return fmt.Errorf("Failed to generate locale %s: %w", a.Name, err)
			}
			return nil
		}), nil
}

func planSystem(ctx context.Context, env *module.Env, a localeArg) (module.Plan, error) {
	if current, err := getLocale(ctx, env, module.NoArgs{}); err != nil || current == a.Name {
		return module.Unchanged("System locale %s already set", a.Name), err
	}
	return tool.OneStep("System locale "+a.Name+" needs to be set", "Set system locale "+a.Name, value.DictOf("locale", a.Name),
		tool.Calls(env, setLocale, a)), a.check()
}
