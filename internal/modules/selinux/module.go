// Package selinux holds the selinux.* functions and states.
package selinux

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/sysfile"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

// Module returns the selinux module.
func Module() module.Module {
	return module.Module{
		Available: module.NeedsProgram("semanage"),
		Functions: []*module.Function{
			module.Query("selinux.selinux_fs_path", "Return where selinuxfs is mounted, or None.", fileSystemPath),
			module.Query("selinux.getenforce", "Return the mode in force.", runningMode),
			module.Query("selinux.getconfig", "Return the mode for the next boot, or None.", configuredMode),
			module.Action("selinux.setenforce", "Set the mode, now and for later boots.", setMode),
			module.Query("selinux.list_sebool", "Describe every boolean.", listBooleans),
			module.Query("selinux.getsebool", "Describe a boolean.", getBoolean),
			module.Action("selinux.setsebool", "Set a boolean.", setBoolean),
			module.Action("selinux.setsebools", "Set several booleans.", setBooleans),
			module.Query("selinux.list_semod", "Describe every policy module.", listModules),
			module.Query("selinux.getsemod", "Describe a policy module.", getModule),
			module.Action("selinux.setsemod", "Enable or disable a policy module.", switchModule),
			module.Action("selinux.install_semod", "Install a policy module.", installModule),
			module.Action("selinux.remove_semod", "Remove a policy module.", removeModule),
			module.Query("selinux.filetype_id_to_string", "Return the words for a file type's letter.", fileTypeName),
			module.Query("selinux.fcontext_get_policy", "Return the context that a pattern of paths gets, or None.", getContext),
			module.Action("selinux.fcontext_add_policy", "Set the context that a pattern of paths gets.", addContext),
			module.Action("selinux.fcontext_delete_policy", "Remove the context of a pattern of paths.", deleteContext),
			module.Query("selinux.fcontext_policy_is_applied", "Return what restorecon would change.", pendingLabels),
			module.Action("selinux.fcontext_apply_policy", "Give files the contexts of the policy.", applyLabels),
			module.Query("selinux.port_get_policy", "Return a port's type, or None.", getPort),
			module.Action("selinux.port_add_policy", "Give a port a type.", portChanger("--add")),
			module.Action("selinux.port_modify_policy", "Change a port's type.", portChanger("--modify")),
			module.Action("selinux.port_delete_policy", "Remove a port's type.", deletePort),
		},
		States: []*module.State{
			module.DefineState("selinux.mode", "Keep SELinux enforcing, permissive or disabled.", planMode),
			module.DefineState("selinux.boolean", "Keep a boolean set.", planBoolean),
			module.DefineState("selinux.module", "Keep a policy module enabled or disabled.", planModule),
			module.DefineState("selinux.module_install", "Install a policy module.", planInstall),
			module.DefineState("selinux.module_remove", "Remove a policy module.", planRemove),
			module.DefineState("selinux.fcontext_policy_present", "Keep the context of a pattern of paths.", planContext),
			module.DefineState("selinux.fcontext_policy_absent", "Remove the context of a pattern of paths.", planNoContext),
			module.DefineState("selinux.fcontext_policy_applied", "Keep files labelled as the policy says.", planLabels),
			module.DefineState("selinux.port_policy_present", "Keep the type of a port.", planPort),
			module.DefineState("selinux.port_policy_absent", "Remove the type of a port.", planNoPort),
		},
	}
}

const (
	configPath = "/etc/selinux/config"

	enforcing, permissive, disabled = "Enforcing", "Permissive", "Disabled"
)

func fileSystemPath(_ context.Context, env *module.Env, _ module.NoArgs) (any, error) {
	for _, path := range []string{"/sys/fs/selinux", "/selinux"} {
		if env.Host.IsFile(path + "/enforce") {
			return path, nil
		}
	}
	return nil, nil
}

func runningMode(ctx context.Context, env *module.Env, _ module.NoArgs) (string, error) {
	return tool.Ask(ctx, env.Host, "getenforce")
}

func configuredMode(_ context.Context, env *module.Env, _ module.NoArgs) (value.Value, error) {
	file, err := sysfile.Read(env.Host, configPath)
	text, _ := file.Variable("SELINUX")
	if mode, unknown := (modeArg{text}).canonical(); unknown == nil {
		return value.Str(mode), err
	}
	return value.None, err
}

type modeArg struct {
	Mode string `arg:"name,required,alias=mode" doc:"enforcing, permissive or disabled."`
}

func (a modeArg) canonical() (string, error) {
	switch mode := strings.ToLower(a.Mode); {
	case strings.HasPrefix(mode, "e"), onOrOff(mode) == "on":
		return enforcing, nil
	case strings.HasPrefix(mode, "p"), onOrOff(mode) == "off":
		return permissive, nil
	case strings.HasPrefix(mode, "d"):
		return disabled, nil
	}
	return "", fmt.Errorf("%s is not an accepted mode", a.Mode)
}

func setMode(ctx context.Context, env *module.Env, w *host.Writer, a modeArg) (string, error) {
	mode, err := a.canonical()
	running, runErr := runningMode(ctx, env, module.NoArgs{})
	file, readErr := sysfile.Read(env.Host, configPath)
	if err = cmp.Or(err, runErr, readErr); err == nil && running != disabled {
		err = w.Do(ctx, host.Cmd("setenforce", strings.Replace(mode, disabled, permissive, 1)))
	}
	if err != nil {
		return "", err
	}
	file.SetVariable("SELINUX", strings.ToLower(mode))
	if err := file.Save(w); err != nil {
		return "", err
	}
	return runningMode(ctx, env, module.NoArgs{})
}

func planMode(ctx context.Context, env *module.Env, a modeArg) (module.Plan, error) {
	want, err := a.canonical()
	have, runErr := runningMode(ctx, env, module.NoArgs{})
	configured, readErr := configuredMode(ctx, env, module.NoArgs{})
	if have == want || want == disabled && have == permissive { // Only a boot can go further.
		have = value.Text(configured)
	}
	if err = cmp.Or(err, runErr, readErr); err != nil || have == want {
		return module.Unchanged("SELinux is already in %s mode", want), err
	}
	plan := module.Plan{
		Pending: "SELinux mode is set to be changed to " + want, Comment: "SELinux has been set to " + want + " mode",
		Changes: value.DictOf("old", have, "new", want),
	}
	plan.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
		now, err := setMode(ctx, env, w, a)
		if err == nil && now != want && want != disabled {
			return fmt.Errorf("Failed to set SELinux to %s mode: it stays %s until the next boot", want, now)
		} else if err == nil {
			out.Changes = value.DictOf("old", have, "new", now)
		}
		return err
	})
	return plan, nil
}

// onOrOff returns "" for a word that is neither.
func onOrOff(word string) string {
	switch strings.ToLower(word) {
	case "1", "on", "yes", "true", "enabled":
		return "on"
	case "0", "off", "no", "false", "disabled":
		return "off"
	}
	return ""
}
