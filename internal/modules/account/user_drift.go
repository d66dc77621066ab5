package account

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/value"
)

// drift lists how an existing user differs from the state.
func (u *wantedUser) drift(ctx context.Context, user host.User) ([]drift, error) {
	drifts, gid, err := u.identityDrift(ctx, user)
	if err != nil {
		return nil, err
	}
	groups, err := u.groupDrift(ctx, user, gid)
	if err != nil {
		return nil, err
	}
	drifts = append(drifts, groups...)
	if u.Home != "" && u.Home != user.Home && strings.TrimRight(u.Home, "/") != user.Home { // usermod drops a last slash.
		drifts = append(drifts, u.setting(homeFolder, u.Home))
	}
	if home := u.missingHome(user); home != "" {
		drifts = append(drifts, drift{key: "homeDoesNotExist", shown: home})
	}
	if u.Shell != "" && u.Shell != user.Shell {
		drifts = append(drifts, u.setting(loginShell, u.Shell))
	}
	shadow, err := u.shadowDrift()
	drifts = append(drifts, shadow...)
	have := parseGecos(user.Gecos)
	want := u.over(have)
	for i, key := range gecosKeys {
		if want[i] != have[i] {
			drifts = append(drifts, drift{key, want[i], u.db.tools.setUser(u.Name, gecosField, want.String())})
		}
	}
	if u.Class != "" && u.db.kernel == freeBSD {
		if class, _ := u.db.loginClass(u.Name); class != u.Class {
			drifts = append(drifts, u.setting(loginClass, u.Class))
		}
	}
	return drifts, err
}

func (u *wantedUser) setting(what attribute, text string) drift {
	return drift{string(what), text, u.db.tools.setUser(u.Name, what, text)}
}

// identityDrift also returns the id that the primary group will have, or -1 if that group is missing.
func (u *wantedUser) identityDrift(ctx context.Context, user host.User) (drifts []drift, gid int, err error) {
	refuse := func(what string, from int, to string) {
		err = errors.Join(err, fmt.Errorf("Changing %s (%d -> %s) not permitted, set allow_%[1]s_change to True to force this change. "+
			"Note that this will not change file ownership.", what, from, to))
	}
	if u.UID != "" && number(u.UID) != user.UID {
		drifts = append(drifts, u.setting(userID, u.UID))
		if !u.AllowUIDChange {
			refuse("uid", user.UID, u.UID)
		}
	}
	primary := u.GID
	if u.UserGroup != nil && *u.UserGroup {
		if own, _ := u.db.group(ctx, u.Name); own != nil {
			primary = u.Name
		}
	}
	gid = number(cmp.Or(primary, strconv.Itoa(user.GID)))
	if primary != "" && !isID(primary) {
		if group, _ := u.db.group(ctx, primary); group != nil {
			gid = group.GID
		}
	}
	if gid != user.GID {
		change := u.setting(primaryGroup, primary)
		if gid >= 0 {
			change.cure = u.db.tools.setUser(u.Name, primaryGroup, strconv.Itoa(gid))
		}
		drifts = append(drifts, change)
		if !u.AllowGIDChange {
			refuse("gid", user.GID, primary)
		}
	}
	return drifts, gid, err
}

// groupDrift compares groups by id, since several names may share one. Primary groups do not count.
func (u *wantedUser) groupDrift(ctx context.Context, user host.User, gid int) ([]drift, error) {
	exact := u.RemoveGroups && (u.Groups != nil || len(u.groups) > 0)
	if !exact && len(u.groups) == 0 && gid == user.GID {
		return nil, nil
	}
	have, err := u.db.memberships(ctx, user)
	if err != nil {
		return nil, err
	}
	want := maps.Clone(u.groups)
	if !exact {
		maps.Copy(want, have)
	}
	maps.DeleteFunc(want, func(_ string, id int) bool { return id == gid && id >= 0 })
	maps.DeleteFunc(have, func(name string, id int) bool {
		_, wanted := want[name]
		return id == gid || id == user.GID || name == u.Name && !wanted
	})
	ids := func(groups map[string]int) []int { return slices.Compact(slices.Sorted(maps.Values(groups))) }
	if slices.Equal(ids(have), ids(want)) {
		return nil, nil
	}
	names := slices.Sorted(maps.Keys(want))
	return []drift{{"groups", showList(names), u.db.tools.setGroups(u.Name, slices.Sorted(maps.Keys(have)), names)}}, nil
}

// missingHome returns the home that must be created, if any.
func (u *wantedUser) missingHome(user host.User) string {
	if home := cmp.Or(u.Home, user.Home); u.CreateHome && !u.db.host.Exists(home) {
		return home
	}
	return ""
}

// makeHome gives the user only the home itself, and not the parents that it needed.
func makeHome(w *host.Writer, home string, user host.User) error {
	mode := new(host.Mode(0o755))
	if err := w.MkdirAll(filepath.Dir(filepath.Clean(home)), host.Attributes{Mode: mode}); err != nil {
		return err
	}
	if err := w.Mkdir(home, host.Attributes{Mode: mode}); err != nil {
		return err
	}
	return w.Lchown(home, host.Owner{UID: user.UID, GID: user.GID})
}

func (u *wantedUser) shadowDrift() (drifts []drift, err error) {
	ages := u.ages()
	if u.db.kernel == darwin || u.Password == "" && !u.EmptyPassword && u.PasswordLock == nil && len(ages) == 0 {
		return nil, nil
	}
	shadow, err := u.db.shadow(u.Name)
	if err != nil {
		return nil, err
	}
	unset, lockMark := u.db.hashMarks()
	hash := shadow.Text("passwd")
	bare, locked := strings.CutPrefix(hash, lockMark)
	if u.PasswordLock == nil {
		bare = hash
	}
	switch password := string(u.Password); {
	case u.EmptyPassword && bare != "":
		drifts = append(drifts, drift{"empty_password", "True", u.db.tools.setPassword(u.Name, "")})
		locked = false
	case !u.EmptyPassword && password != "" && password != bare && password != hash && (u.EnforcePassword || hash == unset):
		drifts = append(drifts, drift{"passwd", redacted, u.db.tools.setPassword(u.Name, u.Password)})
		locked = strings.HasPrefix(password, lockMark)
		shadow.Delete(string(lastChange)) // A new password moves that date.
	}
	for _, age := range ages {
		if !value.Equal(shadow.Get(string(age.attribute)), value.Int(age.count)) {
			drifts = append(drifts, drift{age.key, age.String(), u.db.tools.setUser(u.Name, age.attribute, age.String())})
		}
	}
	if lock := u.PasswordLock; lock != nil && *lock != locked {
		drifts = append(drifts, drift{"password_lock", value.Repr(value.Bool(*lock)), u.db.tools.lockPassword(u.Name, *lock)})
	}
	return drifts, nil
}

// days is an optional count of days, which may be written as a date.
type days struct {
	count int
	given bool
}

// BindValue implements module.Binder.
func (d *days) BindValue(v value.Value) (err error) {
	const secondsPerDay = 24 * 60 * 60
	text := value.Text(v)
	if date, notDate := time.Parse(time.DateOnly, text); notDate == nil {
		d.count = int(date.Unix() / secondsPerDay)
	} else if text != "" {
		d.count, err = value.ToInt(v)
	}
	d.given = text != ""
	return err
}

func (d days) String() string { return strconv.Itoa(d.count) }

// age is one argument of password ageing.
type age struct {
	key       string
	attribute attribute
	days
}

// ages returns those that were given. An expiry of 0 counts as none.
func (u *wantedUser) ages() []age {
	return slices.DeleteFunc([]age{
		{"date", lastChange, u.Date}, {"mindays", minimumAge, u.MinDays}, {"maxdays", maximumAge, u.MaxDays},
		{"inactdays", inactiveDays, u.InactDays}, {"warndays", warningDays, u.WarnDays}, {"expire", accountExpiry, u.Expire},
	}, func(a age) bool { return !a.given || a.attribute == accountExpiry && a.count == 0 })
}
