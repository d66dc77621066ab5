package pdbedit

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

type accountArgs struct {
	loginArg
	Password    module.Secret `arg:"password" doc:"The password, without which no account is created."`
	Hashed      bool          `arg:"password_hashed" doc:"The password is an NT hash."`
	Machine     bool          `arg:"machine_account" doc:"Create a machine's trust account."`
	Domain      *string       `arg:"domain" doc:"The domain."`
	Profile     *string       `arg:"profile" doc:"The profile's path."`
	Script      *string       `arg:"script" doc:"The logon script."`
	Drive       *string       `arg:"drive" doc:"The home folder's drive."`
	Home        *string       `arg:"homedir" doc:"The home folder."`
	FullName    *string       `arg:"fullname" doc:"The full name."`
	Description *string       `arg:"account_desc" doc:"The description."`
	Control     *string       `arg:"account_control" doc:"Flags, out of N, D, H, L and X."`
	MachineSID  string        `arg:"machine_sid" doc:"A machine's SID or RID."`
	UserSID     string        `arg:"user_sid" doc:"A user's SID or RID."`
	ResetHours  bool          `arg:"reset_login_hours" doc:"Allow logons at any hour."`
	ResetCount  bool          `arg:"reset_bad_password_count" doc:"Forget failed logons."`
}

const controlFlags = "DHLNX"

// flagsIn returns the flags that can be set, out of those in a text.
func flagsIn(text string) string {
	return strings.Map(func(flag rune) rune {
		if strings.ContainsRune(strings.ToUpper(text), flag) {
			return flag
		}
		return -1
	}, controlFlags)
}

func (a *accountArgs) check() error {
	if a.Control != nil && strings.Trim(strings.ToUpper(*a.Control), controlFlags+"[] ") != "" {
		return fmt.Errorf("account_control '%s' has flags other than N, D, H, L and X", *a.Control)
	}
	return sysfile.OneLine("a password", string(a.Password))
}

func (a *accountArgs) passwordDiffers(account *value.Dict) bool {
	hash := strings.ToUpper(string(a.Password))
	if !a.Hashed {
		hash = ntHash(a.Password)
	}
	return a.Password != "" && account.Text("nt hash") != hash
}

// options returns those that would make the account as wanted, but for a password in clear text.
func (a *accountArgs) options(account *value.Dict) (line tool.Line) {
	for _, setting := range []struct {
		label, option string
		wanted        *string
	}{
		{"domain", "--domain=", a.Domain}, {"profile path", "--profile=", a.Profile}, {"logon script", "--script=", a.Script},
		{"homedir drive", "--drive=", a.Drive}, {"home directory", "--homedir=", a.Home}, {"full name", "--fullname=", a.FullName},
		{"account desc", "--account-desc=", a.Description},
	} {
		if setting.wanted != nil && *setting.wanted != account.Text(setting.label) {
			line.Add(setting.option + *setting.wanted)
		}
	}
	if a.Control != nil && flagsIn(*a.Control) != flagsIn(account.Text("account flags")) {
		line.Add("--account-control=[" + flagsIn(*a.Control) + "]")
	}
	for _, sid := range [][2]string{{"-U", a.UserSID}, {"-M", a.MachineSID}} {
		if sid[1] != "" && !strings.HasSuffix("-"+account.Text("user sid"), "-"+sid[1]) {
			line.Add(sid[:]...)
		}
	}
	line.Flag("--logon-hours-reset", a.ResetHours && strings.Trim(account.Text("logon hours"), "F") != "")
	line.Flag("--bad-password-count-reset", a.ResetCount && account.Text("bad password count") != "0")
	line.Flag("--set-nt-hash="+string(a.Password), a.Hashed && a.passwordDiffers(account))
	return line
}

// setPassword hands it over on standard input, where ps cannot show it.
func (a *accountArgs) setPassword(ctx context.Context, w *host.Writer, exists bool) error {
	line := tool.Line{"pdbedit", "--create", "--password-from-stdin", "--user=" + a.Login}
	line.Flag("--machine", a.Machine && !exists)
	command := host.Cmd(line...)
	command.Stdin = strings.NewReader(strings.Repeat(string(a.Password)+"\n", 2))
	return w.Do(ctx, command)
}

func modify(ctx context.Context, env *module.Env, w *host.Writer, a accountArgs) (*value.Dict, error) {
	account, err := a.describe(ctx, env)
	exists, outcome := account.Len() > 0, "unchanged"
	if err = cmp.Or(a.check(), err); err != nil || (!exists && a.Password == "") {
		return value.DictOf(a.Login, "absent"), err
	}
	if !exists || (!a.Hashed && a.passwordDiffers(account)) {
		if err := a.setPassword(ctx, w, exists); err != nil {
			return nil, err
		}
		if account, err = a.describe(ctx, env); err != nil {
			return nil, err
		}
		outcome = "updated"
	}
	if options := a.options(account); len(options) > 0 {
		outcome = "updated"
		err = w.Do(ctx, host.Cmd(append([]string{"pdbedit", "--modify", "--user=" + a.Login}, options...)...))
	}
	if !exists {
		outcome = "created"
	}
	return value.DictOf(a.Login, outcome), err
}

func planManaged(ctx context.Context, env *module.Env, a accountArgs) (module.Plan, error) {
	before, err := a.describe(ctx, env)
	if err = cmp.Or(a.check(), err); err != nil {
		return module.Plan{}, err
	}
	var plan module.Plan
	switch {
	case before.Len() == 0 && a.Password == "":
		return plan, fmt.Errorf("account %s is absent, and cannot be created without a password", a.Login)
	case before.Len() == 0:
		plan.Pending = "account " + a.Login + " would be created"
		plan.Add(a.Login, "created", tool.Calls(env, modify, a))
	case a.passwordDiffers(before) || len(a.options(before)) > 0:
		plan.Pending = "account " + a.Login + " would be updated"
		plan.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
			_, modifyErr := modify(ctx, env, w, a)
			after, err := a.describe(ctx, env)
			for label := range after.Named() {
				switch was, now := before.Text(label), after.Text(label); {
				case was == now:
				case strings.HasSuffix(label, " hash"):
					out.Changes.Child(a.Login).Set(label, value.DictOf("old", module.Secret(""), "new", module.Secret("")))
				default:
					out.Changes.Child(a.Login).Set(label, value.DictOf("old", was, "new", now))
				}
			}
			return cmp.Or(modifyErr, err)
		})
	}
	return plan, nil
}
