package network

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/sysfile"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

func hostname(context.Context, *module.Env, module.NoArgs) (string, error) { return os.Hostname() }

// The grains are computed afresh, since the name may have changed in this run. Only those that are read cost anything.
func qualifiedName(ctx context.Context, env *module.Env, _ module.NoArgs) (string, error) {
	grains, err := env.LoadGrains(ctx)
	return grains.Text("fqdn"), err
}

func reverseNames(ctx context.Context, env *module.Env, _ module.NoArgs) (*value.Dict, error) {
	grains, err := env.LoadGrains(ctx)
	return value.DictOf("fqdns", grains.Get("fqdns")), err
}

type hostnameArg struct {
	Name string `arg:"hostname,required" doc:"The new name."`
}

func setHostname(ctx context.Context, env *module.Env, w *host.Writer, a hostnameArg) (bool, error) {
	if err := checkHost(a.Name); err != nil {
		return false, err
	}
	old, err := os.Hostname()
	if err != nil {
		return false, err
	}
	command := host.Cmd("hostname", a.Name)
	if tool.RunsSystemd(env.Host) && w.Which("hostnamectl") != "" {
		command = host.Cmd("hostnamectl", "set-hostname", a.Name)
	}
	if err := w.Do(ctx, command); err != nil {
		return false, err
	}
	edits := map[string]func(*sysfile.File){
		"/etc/hosts":    func(f *sysfile.File) { renameHost(f, old, a.Name) },
		"/etc/hostname": func(f *sysfile.File) { f.Lines = []string{a.Name} },
		"/etc/sysconfig/network": func(f *sysfile.File) {
			if _, set := f.Variable("HOSTNAME"); set {
				f.SetVariable("HOSTNAME", a.Name)
			}
		},
	}
	for path, edit := range edits {
		file, err := sysfile.Read(env.Host, path)
		if err == nil && file.Exists && w.IsFile(path) {
			edit(file)
			err = file.Save(w)
		}
		if err != nil {
			return false, err
		}
	}
	return true, nil
}

func renameHost(hosts *sysfile.File, from, to string) {
	word := regexp.MustCompile(`\S+`)
	for i, line := range hosts.Lines {
		entry, _, _ := strings.Cut(line, "#")
		hosts.Lines[i] = word.ReplaceAllStringFunc(entry, func(name string) string {
			if name == from && name != "localhost" {
				return to
			}
			return name
		}) + line[len(entry):]
	}
}

// checkHost refuses what is neither a name nor an address.
func checkHost(name string) error {
	const allowed = "abcdefghijklmnopqrstuvwxyz0123456789.-_:%"
	if name == "" || name[0] == '-' || strings.Trim(strings.ToLower(name), allowed) != "" {
		return fmt.Errorf("'%s' is not a host name or an address", name)
	}
	return nil
}
