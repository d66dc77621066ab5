package file

import (
	"context"
	"fmt"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/file/manage"
	"github.com/brine-cm/brine/internal/value"
)

func lsattr(ctx context.Context, env *module.Env, a pathArg) (any, error) {
	if env.Host.Which("lsattr") == "" {
		return value.None, nil
	}
	if !env.Host.Exists(a.Path) {
		return nil, fmt.Errorf("File or directory does not exist: %s", a.Path)
	}
	// It fails on some of a folder's entries, such as links, and lists the rest.
	result, err := env.Host.Probe(ctx, host.Cmd("lsattr", "--", a.Path))
	attrs := map[string][]string{}
	for line := range strings.Lines(result.Stdout) {
		letters, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		attrs[name] = strings.Split(manage.SettableAttrs(letters), "")
	}
	return attrs, err
}

type chattrArgs struct {
	Files      []string `arg:"*files" doc:"The files."`
	Operator   string   `arg:"operator,required" doc:"Either add or remove."`
	Attributes string   `arg:"attributes,required" doc:"The letters of the attributes."`
	Flags      string   `arg:"flags" doc:"The letters of chattr's options, such as R."`
	Version    string   `arg:"version" doc:"The version number to set."`
}

func chattr(ctx context.Context, _ *module.Env, w *host.Writer, a chattrArgs) (bool, error) {
	sign := map[string]string{"add": "+", "remove": "-"}[a.Operator]
	if sign == "" {
		return false, fmt.Errorf("the operator must be add or remove, not %s", a.Operator)
	}
	words := []string{"chattr", sign + a.Attributes}
	if a.Flags != "" {
		words = append(words, "-"+a.Flags)
	}
	if a.Version != "" {
		words = append(words, "-v", a.Version)
	}
	return true, w.Do(ctx, host.Cmd(append(append(words, "--"), a.Files...)...))
}

type restoreconArgs struct {
	pathArg
	Recursive bool `arg:"recursive" doc:"Do the same to all that a folder holds."`
}

func restorecon(ctx context.Context, _ *module.Env, w *host.Writer, a restoreconArgs) (bool, error) {
	options := "-F"
	if a.Recursive {
		options += "R"
	}
	return true, w.Do(ctx, host.Cmd("restorecon", options, "--", a.Path))
}

func getSELinuxContext(ctx context.Context, env *module.Env, a pathArg) (string, error) {
	if label, err := manage.ReadContext(ctx, env.Host, a.Path); err == nil {
		return label.String(), nil
	}
	return "No selinux context information is available for " + a.Path, nil
}

type setContextArgs struct {
	pathArg
	User    string `arg:"user" doc:"The SELinux user."`
	Role    string `arg:"role" doc:"The role."`
	Type    string `arg:"type" doc:"The type."`
	Range   string `arg:"range" doc:"The range."`
	Persist bool   `arg:"persist" doc:"Add the context to the policy too."`
}

func setSELinuxContext(ctx context.Context, env *module.Env, w *host.Writer, a setContextArgs) (any, error) {
	label := manage.Context{User: a.User, Role: a.Role, Type: a.Type, Range: a.Range}
	if label == (manage.Context{}) {
		return false, nil
	}
	if err := label.Set(ctx, env, w, a.Path, a.Persist); err != nil {
		return nil, err
	}
	return getSELinuxContext(ctx, env, a.pathArg)
}
