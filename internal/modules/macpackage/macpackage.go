// Package macpackage holds the macpackage.* functions and state, for macOS's packages, applications and disk images.
package macpackage

import (
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

// Module returns the macpackage module.
func Module() module.Module {
	return module.Module{
		Available: module.NeedsProgram("pkgutil"),
		Functions: []*module.Function{
			module.Query("macpackage.installed_pkgs", "List the ids of the installed packages.", installed),
			module.Query("macpackage.get_pkg_id", "List the ids in a package.", packageIDs),
			module.Query("macpackage.get_mpkg_ids", "List the ids of the packages beside and within a metapackage.", metapackageIDs),
			module.Action("macpackage.install", "Install a package.", install),
			module.Action("macpackage.install_app", "Copy an application into place.", installApp),
			module.Action("macpackage.uninstall_app", "Remove an application.", uninstallApp),
			module.Action("macpackage.mount", "Mount a disk image, and return hdiutil's output and the folder.", mount),
			module.Action("macpackage.unmount", "Unmount a disk image.", unmount),
		},
		States: []*module.State{module.DefineState("macpackage.installed", "Keep a package or an application installed.", planInstalled)},
	}
}

func installed(ctx context.Context, env *module.Env, _ module.NoArgs) ([]string, error) {
	out, err := tool.Ask(ctx, env.Host, "pkgutil", "--pkgs")
	return tool.Lines(out), err
}

type packageArg struct {
	Path string `arg:"pkg,required,alias=mpkg" doc:"The package's path, which may be a pattern."`
}

// file returns the first path that the pattern matches.
func (a packageArg) file(h *host.Reader) (string, error) {
	if h.Exists(a.Path) {
		return filepath.Abs(a.Path)
	}
	if matches := h.ShellGlob(a.Path); len(matches) > 0 {
		return filepath.Abs(matches[0])
	}
	return "", fmt.Errorf("%s: %w", a.Path, fs.ErrNotExist)
}

func packageIDs(ctx context.Context, env *module.Env, a packageArg) (ids []string, err error) {
	file, err := a.file(env.Host)
	if err != nil {
		return nil, err
	}
	if env.Host.IsDir(file) {
		id, err := tool.Ask(ctx, env.Host, "/usr/libexec/PlistBuddy", "-c", "print :CFBundleIdentifier", file+"/Contents/Info.plist")
		return []string{id}, err
	}
	listing, err := tool.Ask(ctx, env.Host, "xar", "-t", "-f", file)
	members := slices.DeleteFunc(tool.Lines(listing), func(name string) bool { return filepath.Base(name) != "PackageInfo" || !filepath.IsLocal(name) })
	if len(members) == 0 {
		return nil, err
	}
	scratch, remove, err := env.Host.TempDir()
	if err != nil {
		return nil, err
	}
	defer remove()
	if _, err := env.Host.Output(ctx, host.Command{Args: append([]string{"xar", "-x", "-f", file, "--"}, members...), Dir: scratch}); err != nil {
		return nil, err
	}
	for _, member := range members {
		var described struct {
			ID string `xml:"identifier,attr"`
		}
		text, err := env.Host.ReadFile(filepath.Join(scratch, member))
		if err = cmp.Or(err, xml.Unmarshal(text, &described)); err != nil {
			return nil, fmt.Errorf("cannot read %s of %s: %w", member, file, err)
		}
		ids = append(ids, described.ID)
	}
	return ids, nil
}

func metapackageIDs(ctx context.Context, env *module.Env, a packageArg) (ids []string, err error) {
	err = filepath.WalkDir(filepath.Dir(a.Path), func(file string, _ fs.DirEntry, err error) error {
		if filepath.Ext(file) != ".pkg" {
			return nil // A disk image has folders that no one may read.
		}
		found, idErr := packageIDs(ctx, env, packageArg{file})
		ids = append(ids, found...)
		return cmp.Or(err, idErr)
	})
	return ids, err
}

type installOptions struct {
	Target    string `arg:"target" default:"LocalSystem" doc:"The volume, or for an application the folder."`
	Store     bool   `arg:"store" doc:"Install it as the App Store would."`
	Untrusted bool   `arg:"allow_untrusted" doc:"Accept a package whose certificate is not trusted."`
}

type installArgs struct {
	packageArg
	installOptions
}

func (a installArgs) run(ctx context.Context, w *host.Writer) (host.Result, error) {
	file, err := a.file(&w.Reader)
	if err != nil {
		return host.Result{}, err
	}
	line := tool.Line{"installer", "-pkg", file, "-target", a.Target}
	line.Flag("-store", a.Store)
	line.Flag("-allowUntrusted", a.Untrusted)
	return w.Run(ctx, host.Cmd(line...))
}

func install(ctx context.Context, _ *module.Env, w *host.Writer, a installArgs) (tool.Report, error) {
	result, err := a.run(ctx, w)
	return tool.ReportOf(result), err
}

type appArg struct {
	App string `arg:"app,required" doc:"The application's path."`
}

type appArgs struct {
	appArg
	Target string `arg:"target" default:"/Applications/" doc:"The folder to put it in, or its new path."`
}

func (a appArgs) destination() string {
	if filepath.Ext(a.Target) == ".app" {
		return a.Target
	}
	return filepath.Join(a.Target, filepath.Base(a.App))
}

func installApp(ctx context.Context, _ *module.Env, w *host.Writer, a appArgs) (string, error) {
	if a.App == "" {
		return "", errors.New("app cannot be empty")
	}
	return tool.Tell(ctx, w, "rsync", "-a", "--delete", "--", filepath.Clean(a.App)+"/", a.destination())
}

func uninstallApp(_ context.Context, _ *module.Env, w *host.Writer, a appArg) (bool, error) {
	if !filepath.IsAbs(a.App) {
		return false, errors.New("File path must be absolute.")
	}
	existed := w.Exists(a.App)
	return existed, w.RemoveAll(a.App)
}

type imageArg struct {
	Image string `arg:"dmg,required" doc:"The disk image."`
}

// attach mounts an image for reading, hidden from the Finder. A dry run may do that too.
func attach(ctx context.Context, h *host.Reader, image string) (said, folder string, remove func(), err error) {
	if err := tool.CheckOperands(image); err != nil {
		return "", "", nil, err
	}
	if folder, remove, err = h.TempDir(); err != nil {
		return "", "", nil, err
	}
	if said, err = tool.Ask(ctx, h, "hdiutil", "attach", "-readonly", "-nobrowse", "-mountpoint", folder, image); err != nil {
		remove()
		return "", "", nil, fmt.Errorf("Unable to mount %s: %w", image, err)
	}
	return said, folder, remove, nil
}

func mount(ctx context.Context, env *module.Env, _ *host.Writer, a imageArg) (value.Tuple, error) {
	said, folder, _, err := attach(ctx, env.Host, a.Image)
	return value.Tuple{value.Str(said), value.Str(folder)}, err
}

type mountArg struct {
	Folder string `arg:"mountpoint,required" doc:"Where it is mounted."`
}

func unmount(ctx context.Context, _ *module.Env, w *host.Writer, a mountArg) (string, error) {
	if err := tool.CheckOperands(a.Folder); err != nil {
		return "", err
	}
	return tool.Tell(ctx, w, "hdiutil", "detach", a.Folder)
}
