package account

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/render/digest"
	"github.com/brine-cm/brine/internal/value"
)

func shadowFunctions() []*module.Function {
	return []*module.Function{
		module.Query("shadow.info", "Return a user's password hash and its ageing.", shadowInfo),
		module.Query("shadow.list_users", "List the users that the shadow file has.", shadowUsers),
		module.Query("shadow.default_hash", "Return the hash of an account whose password was never set.", defaultHash),
		module.Query("shadow.gen_password", "Hash a password.", generateHash),
		module.Action("shadow.set_password", "Set a user's password hash, or on macOS the password.", setPassword),
		module.Action("shadow.del_password", "Give a user the empty password.", deletePassword),
		module.Action("shadow.lock_password", "Lock a user's password.", passwordLocker(true)),
		module.Action("shadow.unlock_password", "Unlock a user's password.", passwordLocker(false)),
		module.Action("shadow.set_date", "Set the day of a password's last change.", ageSetter(lastChange)),
		module.Action("shadow.set_mindays", "Set the least days between changes of a password.", ageSetter(minimumAge)),
		module.Action("shadow.set_maxdays", "Set the most days between changes of a password.", ageSetter(maximumAge)),
		module.Action("shadow.set_warndays", "Set the days of warning before a password expires.", ageSetter(warningDays)),
		module.Action("shadow.set_inactdays", "Set the days for which an expired password still works.", ageSetter(inactiveDays)),
		module.Action("shadow.set_expire", "Set when an account expires.", ageSetter(accountExpiry)),
		module.Action("shadow.set_change", "Set when a password expires (FreeBSD).", ageSetter(passwordExpiry)),
	}
}

// shadowFile names the file of hashes, and the columns that shadow.info reports after the first two.
func (db database) shadowFile() (string, []attribute) {
	if db.kernel == freeBSD {
		return "master.passwd", []attribute{"", "", "", passwordExpiry, accountExpiry}
	}
	return "shadow", []attribute{lastChange, minimumAge, maximumAge, warningDays, inactiveDays, accountExpiry}
}

// shadow returns what shadow.info reports. Every field of an unknown user is empty.
func (db database) shadow(name string) (*value.Dict, error) {
	file, columns := db.shadowFile()
	rows, err := db.rows(file, 2+len(columns))
	row := first(rows, func(row []string) bool { return row[0] == name })
	info := value.DictOf("name", "", "passwd", "")
	if row != nil {
		info = value.DictOf("name", name, "passwd", (*row)[1])
	}
	for i, column := range columns {
		switch {
		case column == "":
		case row == nil:
			info.Set(string(column), value.Str(""))
		default:
			info.Set(string(column), value.Int(number((*row)[2+i])))
		}
	}
	return info, err
}

// readableShadow is shadow, with empty fields for a process that may not read it.
func (db database) readableShadow(name string) (*value.Dict, error) {
	info, err := db.shadow(name)
	if errors.Is(err, fs.ErrPermission) {
		return info, nil
	}
	return info, err
}

// hashMarks returns the hash of an unset password, and what begins a locked one.
func (db database) hashMarks() (unset, locked string) {
	if db.kernel == freeBSD {
		return "*", "*LOCKED*"
	}
	return "!", "!"
}

func shadowInfo(_ context.Context, env *module.Env, a accountArgs) (*value.Dict, error) {
	return open(env, a.Root, false).shadow(a.Name)
}

func shadowUsers(_ context.Context, env *module.Env, a rootArg) ([]string, error) {
	db := open(env, a.Root, false)
	file, _ := db.shadowFile()
	rows, err := db.rows(file, 1)
	var names []string
	for _, row := range rows {
		names = append(names, row[0])
	}
	slices.Sort(names)
	return names, err
}

func defaultHash(_ context.Context, env *module.Env, _ module.NoArgs) (string, error) {
	unset, _ := open(env, "", false).hashMarks()
	return unset, nil
}

type hashArgs struct {
	Password  module.Secret `arg:"password,required" doc:"The password."`
	Salt      string        `arg:"crypt_salt" doc:"The salt; a random one if not given."`
	Algorithm string        `arg:"algorithm" default:"sha512" doc:"One of md5, sha256 and sha512."`
}

func generateHash(_ context.Context, _ *module.Env, a hashArgs) (string, error) {
	return digest.Crypt(a.Algorithm, string(a.Password), a.Salt)
}

// rehash hashes a password as the current hash was made, so that the same password gives the same hash.
func rehash(password module.Secret, current string) (module.Secret, error) {
	algorithm, salt := "sha512", ""
	if parts := strings.Split(current, "$"); len(parts) >= 4 {
		if known := map[string]string{"1": "md5", "5": "sha256", "6": "sha512"}[parts[1]]; known != "" {
			algorithm = known
			salt = strings.Join(parts[2:len(parts)-1], "$")
		}
	}
	hash, err := digest.Crypt(algorithm, string(password), salt)
	return module.Secret(hash), err
}

// changeUser runs commands for a user, and returns False if there is none.
func (db database) changeUser(ctx context.Context, w *host.Writer, name string, commands script) (bool, error) {
	if user, err := db.user(ctx, name); user == nil {
		return false, err
	}
	return db.change(ctx, w, commands)
}

type passwordArgs struct {
	nameArg
	Password module.Secret `arg:"password,required" doc:"The hash."`
	_        struct{}      `arg:"use_usermod,inert"`
	rootArg
}

func setPassword(ctx context.Context, env *module.Env, w *host.Writer, a passwordArgs) (bool, error) {
	db := open(env, a.Root, false)
	return db.changeUser(ctx, w, a.Name, db.tools.setPassword(a.Name, a.Password))
}

func deletePassword(ctx context.Context, env *module.Env, w *host.Writer, a accountArgs) (bool, error) {
	return setPassword(ctx, env, w, passwordArgs{nameArg: a.nameArg, rootArg: a.rootArg})
}

// action is the body of a function that reports whether it succeeded.
type action[A any] = func(context.Context, *module.Env, *host.Writer, A) (bool, error)

func passwordLocker(lock bool) action[accountArgs] {
	return func(ctx context.Context, env *module.Env, w *host.Writer, a accountArgs) (bool, error) {
		db := open(env, a.Root, false)
		info, err := db.shadow(a.Name)
		if err != nil || info.Text("name") == "" {
			return false, err
		}
		if _, mark := db.hashMarks(); strings.HasPrefix(info.Text("passwd"), mark) == lock {
			return true, nil
		}
		if err := db.run(ctx, w, db.tools.lockPassword(a.Name, lock)); err != nil {
			return false, fmt.Errorf("the password of %s: %w", a.Name, err)
		}
		return true, nil
	}
}

type ageArgs struct {
	nameArg
	Days string `arg:"days,required,alias=date,alias=mindays,alias=maxdays,alias=warndays,alias=inactdays,alias=expire,alias=change" doc:"A number of days, or a date as days since 1970 or YYYY-MM-DD. -1 is none."`
	rootArg
}

func ageSetter(what attribute) action[ageArgs] {
	return func(ctx context.Context, env *module.Env, w *host.Writer, a ageArgs) (bool, error) {
		db := open(env, a.Root, false)
		return db.changeUser(ctx, w, a.Name, db.tools.setUser(a.Name, what, a.Days))
	}
}
