package macpackage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/shell"
	"github.com/brine-cm/brine/internal/value"
)

type installedArgs struct {
	Name string `arg:"name,required" doc:"The package, application or disk image."`
	installOptions
	Image        bool   `arg:"dmg" doc:"It is a disk image, which holds what to install."`
	App          bool   `arg:"app" doc:"Install an application."`
	Metapackage  bool   `arg:"mpkg" doc:"Install a metapackage."`
	Force        bool   `arg:"force" doc:"Install it on every run."`
	VersionCheck string `arg:"version_check" doc:"COMMAND=PATTERN: do nothing if the command's output begins with the pattern."`
}

func planInstalled(ctx context.Context, env *module.Env, a installedArgs) (plan module.Plan, err error) {
	var current bool
	if plan.Comment, current, err = a.checkVersion(ctx, env); err != nil || current {
		return plan, err
	}
	if a.App && a.Target == "LocalSystem" {
		a.Target = "/Applications/"
	}
	var missing []string
	plan.Pending = plan.Comment + a.Name + " would be installed"
	if err = a.open(ctx, env.Host, func(pattern string) (err error) {
		missing, err = a.missing(ctx, env, pattern)
		return err
	}); err != nil {
		return tool.Doubtful(plan.Pending, err), nil // An earlier state may download it.
	}
	if len(missing) > 0 {
		plan.Predict("installed", missing)
		plan.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
			return a.open(ctx, env.Host, func(pattern string) error { return a.install(ctx, env, w, pattern, missing, out) })
		})
	}
	return plan, nil
}

func (a *installedArgs) checkVersion(ctx context.Context, env *module.Env) (comment string, current bool, err error) {
	if a.VersionCheck == "" {
		return "", false, nil
	}
	command, wanted, found := strings.Cut(a.VersionCheck, "=")
	words, splitErr := shell.Split(command)
	pattern, patternErr := regexp.Compile(`^(?:` + wanted + `)`)
	if err := cmp.Or(splitErr, patternErr); err != nil || !found || len(words) == 0 {
		return "", false, errors.Join(errors.New("version_check must be COMMAND=PATTERN"), err)
	}
	result, _ := env.Host.Probe(ctx, host.Command{Args: words, MergeStderr: true}) // The program is missing until it is installed.
	version := strings.TrimSpace(result.Stdout)
	if pattern.MatchString(version) {
		return "Version already matches " + wanted, true, nil
	}
	return "Version " + version + " doesn't match " + wanted + ". ", false, nil
}

// open gives use a pattern for what is to be installed, with the disk image mounted if it is in one.
func (a *installedArgs) open(ctx context.Context, h *host.Reader, use func(pattern string) error) error {
	if !a.Image {
		return use(a.Name)
	}
	_, folder, remove, err := attach(ctx, h, a.Name)
	if err != nil {
		return err
	}
	switch {
	case a.App:
		err = use(folder + "/*.app")
	case a.Metapackage:
		err = use(folder + "/*.mpkg")
	default:
		err = use(folder + "/*.pkg")
	}
	if _, detachErr := tool.Ask(context.WithoutCancel(ctx), h, "hdiutil", "detach", folder); detachErr != nil {
		return errors.Join(err, detachErr)
	}
	remove()
	return err
}

// missing lists the names of the applications, or the ids of the packages, that are to be installed.
func (a *installedArgs) missing(ctx context.Context, env *module.Env, pattern string) (names []string, err error) {
	if a.App {
		apps := env.Host.ShellGlob(pattern)
		if len(apps) == 0 {
			return nil, fmt.Errorf("Unable to find .app in %s", a.Name)
		}
		for _, app := range apps {
			if a.Force || a.VersionCheck != "" || !env.Host.Exists(appArgs{appArg{app}, a.Target}.destination()) {
				names = append(names, filepath.Base(app))
			}
		}
		return names, nil
	}
	identify := packageIDs
	if a.Metapackage {
		identify = metapackageIDs
	}
	ids, err := identify(ctx, env, packageArg{pattern})
	if len(ids) == 0 || err != nil {
		return []string{filepath.Base(a.Name)}, err
	}
	present, err := installed(ctx, env, module.NoArgs{})
	return slices.DeleteFunc(ids, func(id string) bool { return !a.Force && slices.Contains(present, id) }), err
}

func (a *installedArgs) install(ctx context.Context, env *module.Env, w *host.Writer, pattern string, missing []string, out *module.Outcome) error {
	if !a.App {
		result, err := installArgs{packageArg{pattern}, a.installOptions}.run(ctx, w)
		if err = cmp.Or(err, result.Err()); err != nil {
			return fmt.Errorf("%s failed to install: %w", a.Name, err)
		}
		out.Comment += a.Name + " installed"
		out.Changes.Set("installed", value.Of(missing))
		return nil
	}
	for i, app := range missing {
		if _, err := installApp(ctx, env, w, appArgs{appArg{filepath.Join(filepath.Dir(filepath.Clean(pattern)), app)}, a.Target}); err != nil {
			return fmt.Errorf("%s failed to install: %w", a.Name, err)
		}
		out.Comment += app + " installed"
		out.Changes.Set("installed", value.Of(missing[:i+1]))
	}
	return nil
}
