package account

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

const redacted = "XXX-REDACTED-XXX"

type userArgs struct {
	identityArgs
	UserGroup       *bool         `arg:"usergroup" doc:"Whether the user has a primary group of the same name. By default the system decides."`
	Groups          *[]string     `arg:"groups" doc:"The user's further groups, which must exist. If not given, they are left alone."`
	OptionalGroups  []string      `arg:"optional_groups" doc:"Further groups, each used only if it exists."`
	RemoveGroups    bool          `arg:"remove_groups" default:"true" doc:"Take the user out of the groups that are not listed."`
	Home            string        `arg:"home" doc:"The home folder. Changing it moves no files."`
	CreateHome      bool          `arg:"createhome" default:"true" doc:"Create the home folder if it is missing."`
	Password        module.Secret `arg:"password" doc:"The password's hash, or on macOS the password."`
	HashPassword    bool          `arg:"hash_password" doc:"The password is plain text, to be hashed."`
	EnforcePassword bool          `arg:"enforce_password" default:"true" doc:"Set the password even if the user has another."`
	EmptyPassword   bool          `arg:"empty_password" doc:"Allow logins with no password."`
	kindArgs
	Class          string   `arg:"loginclass" doc:"The login class (FreeBSD)."`
	Date           days     `arg:"date" doc:"The password's last change, in days since 1970."`
	MinDays        days     `arg:"mindays" doc:"The least days between changes of the password."`
	MaxDays        days     `arg:"maxdays" doc:"The most days between changes of the password."`
	InactDays      days     `arg:"inactdays" doc:"The days for which an expired password still works."`
	WarnDays       days     `arg:"warndays" doc:"The days of warning before the password expires."`
	Expire         days     `arg:"expire" doc:"When the account expires, in days since 1970 (seconds on FreeBSD). -1 is never."`
	_              struct{} `arg:"win_homedrive,inert"`
	_              struct{} `arg:"win_profile,inert"`
	_              struct{} `arg:"win_logonscript,inert"`
	_              struct{} `arg:"win_description,inert"`
	NoLogInit      bool     `arg:"nologinit" doc:"Leave a new user out of lastlog and faillog."`
	AllowUIDChange bool     `arg:"allow_uid_change" doc:"Change the id of a user who has another."`
	AllowGIDChange bool     `arg:"allow_gid_change" doc:"Change the primary group of a user who has another."`
	PasswordLock   *bool    `arg:"password_lock" doc:"Whether the password is locked. If not given, that is left alone."`
	localArg
}

// wantedUser is a user.present state, with what it names looked up.
type wantedUser struct {
	userArgs
	db     database
	groups map[string]int // the ids of the groups to be in; -1 for one that is yet to come
	listed []string       // their names, as written
}

func planUser(ctx context.Context, env *module.Env, a userArgs) (module.Plan, error) {
	want := wantedUser{userArgs: a, db: open(env, "", a.Local), groups: map[string]int{}}
	if err := errors.Join(a.over(gecos{}).check(), want.findGroups(ctx, env), want.hashPassword()); err != nil {
		return module.Plan{}, err
	}
	user, err := want.db.user(ctx, a.Name)
	if err != nil {
		return module.Plan{}, err
	}
	if user == nil {
		return want.planCreation(), nil
	}
	drifts, err := want.drift(ctx, *user)
	if err != nil || len(drifts) == 0 {
		return module.Unchanged("User %s is present and up to date", a.Name), err
	}
	plan := module.Plan{Comment: "Updated user " + a.Name, Pending: listDrift("user", drifts)}
	if home := want.missingHome(*user); home != "" {
		plan.Creates = []module.Thing{{Kind: module.FolderThing, Name: home}}
	}
	plan.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
		return want.update(ctx, w, drifts, out.Changes)
	})
	return plan, nil
}

func (u *wantedUser) findGroups(ctx context.Context, env *module.Env) error {
	var required, missing []string
	if u.Groups != nil {
		required = *u.Groups
	}
	system := open(env, "", false)
	for i, name := range slices.Concat(required, u.OptionalGroups) {
		group, err := system.group(ctx, name)
		switch {
		case err != nil:
			return err
		case group != nil:
			u.groups[name], u.listed = group.GID, append(u.listed, name)
		case env.Foreseen(module.GroupThing, name):
			u.groups[name], u.listed = -1, append(u.listed, name)
		case i < len(required):
			missing = append(missing, name)
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("The following group(s) are not present: %s", strings.Join(missing, ","))
	}
	return nil
}

func (u *wantedUser) hashPassword() error {
	if u.Password == "" || !u.HashPassword || u.db.kernel == darwin {
		return nil
	}
	shadow, err := u.db.shadow(u.Name)
	if err == nil {
		u.Password, err = rehash(u.Password, shadow.Text("passwd"))
	}
	return err
}

func (u *wantedUser) planCreation() module.Plan {
	plan := module.Plan{
		Comment: fmt.Sprintf("New user %s created", u.Name),
		Pending: fmt.Sprintf("User %s set to be added", u.Name),
		Creates: []module.Thing{{Kind: module.UserThing, Name: u.Name}},
	}
	if u.GID == "" && (u.UserGroup == nil || *u.UserGroup) {
		plan.Creates = append(plan.Creates, module.Thing{Kind: module.GroupThing, Name: u.Name})
	}
	if home := u.Home; u.CreateHome {
		if home == "" {
			home = "/home/" + u.Name
		}
		plan.Creates = append(plan.Creates, module.Thing{Kind: module.FolderThing, Name: home})
	}
	plan.Do(u.create)
	return plan
}

func (u *wantedUser) create(ctx context.Context, w *host.Writer, out *module.Outcome) error {
	err := u.db.addUser(ctx, w, addUserArgs{
		identityArgs: u.identityArgs, Groups: u.listed, Home: u.Home, kindArgs: u.kindArgs,
		CreateHome: u.CreateHome, Class: u.Class, NoLogInit: u.NoLogInit, UserGroup: u.UserGroup,
	})
	var readErr error
	out.Changes, readErr = u.db.info(ctx, u.Name)
	if err = errors.Join(err, readErr); err != nil {
		return fmt.Errorf("Failed to create new user %s: %w", u.Name, err)
	}
	if !u.CreateHome {
		out.Changes.Set("home", value.Str(""))
	}
	for _, setting := range u.firstSettings() {
		if err := u.db.run(ctx, w, setting.cure); err != nil {
			return fmt.Errorf("User %s created but failed to set %s: %w", u.Name, setting.key, err)
		}
		if setting.reported != nil {
			out.Changes.Set(setting.key, setting.reported)
		}
	}
	return nil
}

// firstSetting is what a new account gets once it exists.
type firstSetting struct {
	key      string
	reported value.Value // nil if Salt's changes leave it out
	cure     script
}

func (u *wantedUser) firstSettings() (settings []firstSetting) {
	tools := u.db.tools
	switch {
	case u.EmptyPassword:
		settings = append(settings, firstSetting{"password", value.Str(""), tools.setPassword(u.Name, "")})
	case u.Password != "":
		settings = append(settings, firstSetting{"password", value.Str(redacted), tools.setPassword(u.Name, u.Password)})
	}
	if len(settings) > 0 && u.PasswordLock != nil && *u.PasswordLock {
		settings = append(settings, firstSetting{"password_lock", nil, tools.lockPassword(u.Name, true)})
	}
	for _, age := range u.ages() {
		setting := firstSetting{age.key, nil, tools.setUser(u.Name, age.attribute, age.String())}
		if age.count != 0 || age.attribute == lastChange {
			setting.reported = value.Int(age.count)
		}
		settings = append(settings, setting)
	}
	return settings
}

// snapshot returns all that a state reports the changes of.
func (u *wantedUser) snapshot(ctx context.Context) (*value.Dict, error) {
	info, err := u.db.info(ctx, u.Name)
	shadow, shadowErr := u.db.readableShadow(u.Name)
	info.Update(shadow)
	if u.db.kernel == freeBSD {
		class, _ := u.db.loginClass(u.Name) // The same file gave shadowErr.
		info.Set("loginclass", value.Str(class))
	}
	return info, errors.Join(err, shadowErr)
}

// update cures the drifts, and records how the account differs afterwards.
func (u *wantedUser) update(ctx context.Context, w *host.Writer, drifts []drift, changes *value.Dict) error {
	before, err := u.snapshot(ctx)
	if err != nil {
		return err
	}
	err = u.cure(ctx, w, drifts, changes)
	after, readErr := u.snapshot(ctx)
	for key, now := range after.Named() {
		if !value.Equal(now, before.Get(key)) {
			changes.Set(key, now)
		}
	}
	if changes.Has("passwd") {
		changes.Set("passwd", value.Str(redacted))
	}
	return errors.Join(err, readErr)
}

func (u *wantedUser) cure(ctx context.Context, w *host.Writer, drifts []drift, changes *value.Dict) error {
	for _, d := range drifts {
		if err := u.db.run(ctx, w, d.cure); err != nil {
			return fmt.Errorf("Failed to change %s of user %s: %w", d.key, u.Name, err)
		}
	}
	user, err := u.db.mustFind(ctx, u.Name)
	if err != nil {
		return err
	}
	if home := u.missingHome(user); home != "" {
		if err := makeHome(w, home, user); err != nil {
			return err
		}
		changes.Set("home", value.Str(home))
	}
	left, err := u.drift(ctx, user)
	if len(left) > 0 {
		unchanged := value.NewDict()
		for _, d := range left {
			unchanged.Set(d.key, value.Str(d.shown))
		}
		return fmt.Errorf("These values could not be changed: %s", value.Repr(unchanged))
	}
	return err
}

type noUserArgs struct {
	nameArg
	Purge bool `arg:"purge" doc:"Remove the home folder and mail too."`
	Force bool `arg:"force" doc:"Remove the user even if logged in."`
	localArg
}

func planNoUser(ctx context.Context, env *module.Env, a noUserArgs) (module.Plan, error) {
	db := open(env, "", a.Local)
	info, err := db.info(ctx, a.Name)
	if info.Len() == 0 || err != nil {
		return module.Unchanged("User %s is not present", a.Name), err
	}
	plan := module.Plan{Comment: "Removed user " + a.Name, Pending: fmt.Sprintf("User %s set for removal", a.Name)}
	plan.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
		_, err := deleteUser(ctx, env, w, deleteUserArgs{nameArg: a.nameArg, Remove: a.Purge, Force: a.Force, localArg: a.localArg})
		for _, name := range value.Strings(info.Get("groups")) {
			if group, err := db.group(ctx, name); group == nil && err == nil {
				out.Changes.Set(name+" group", value.Str("removed"))
			}
		}
		if user, err := db.user(ctx, a.Name); user == nil && err == nil {
			out.Changes.Set(a.Name, value.Str("removed"))
		}
		if err != nil {
			return fmt.Errorf("Failed to remove user %s: %w", a.Name, err)
		}
		return nil
	})
	return plan, nil
}
