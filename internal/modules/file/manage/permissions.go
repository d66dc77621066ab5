package manage

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strconv"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/value"
)

// Account is a user or a group, by name or by number. It is an argument type,
// and the zero Account means "leave it as it is".
type Account struct{ given value.Value }

// Named returns the account with that name, or none for "".
func Named(name string) Account {
	if name == "" {
		return Account{}
	}
	return Account{value.Str(name)}
}

// BindValue reads an argument.
func (a *Account) BindValue(v value.Value) error {
	switch v := v.(type) {
	case value.Int:
		a.given = v
	case value.Str:
		*a = Named(string(v))
	default:
		if value.Truth(v) {
			return fmt.Errorf("want a name or a number, not a %s", v.TypeName())
		}
	}
	return nil
}

// IsSet reports whether an account was given.
func (a Account) IsSet() bool { return a.given != nil }

// Value returns the account as it was given, which is how changes report it.
func (a Account) Value() value.Value { return value.OrNone(a.given) }

// String returns the name or the digits.
func (a Account) String() string { return value.Text(a.given) }

// unknownID is the id of an account that does not exist, and so owns nothing.
const unknownID = -2

// id asks find for the id of a name. A number needs no entry in the system's databases.
func (a Account) id(noun string, find func(name string) (int, error)) (int, error) {
	if !a.IsSet() {
		return host.Keep, nil
	}
	if number, err := strconv.ParseUint(a.String(), 10, 32); err == nil {
		return int(number), nil
	}
	id, err := find(a.String())
	if errors.Is(err, host.ErrNoAccount) {
		err = fmt.Errorf("%s %s is not available: it %w", noun, a, host.ErrNoAccount)
	}
	if err != nil {
		return unknownID, err
	}
	return id, nil
}

// Permissions are the owner and mode that something should have. What is not set is left alone.
type Permissions struct {
	User, Group Account
	Mode        *host.Mode
}

// Access is Permissions with its accounts looked up.
type Access struct {
	Permissions
	Owner host.Owner
	// Err is why the owner cannot be set. It is for a step to return, not a
	// planner: in a dry run, a package may be yet to create the account.
	Err error
}

// Resolve looks up the accounts.
func (p Permissions) Resolve(ctx context.Context, h *host.Reader) Access {
	uid, userErr := p.User.id("User", func(name string) (int, error) {
		user, err := h.User(ctx, name)
		return user.UID, err
	})
	gid, groupErr := p.Group.id("Group", func(name string) (int, error) {
		group, err := h.Group(ctx, name)
		return group.GID, err
	})
	return Access{p, host.Owner{UID: uid, GID: gid}, errors.Join(userErr, groupErr)}
}

// WithMode returns the same owner with another mode, which may be nil.
func (a Access) WithMode(mode *host.Mode) Access {
	a.Mode = mode
	return a
}

// Attributes returns what to create something with.
func (a Access) Attributes() host.Attributes {
	if !a.User.IsSet() && !a.Group.IsSet() {
		return host.Attributes{Mode: a.Mode}
	}
	return host.Attributes{Mode: a.Mode, Owner: &a.Owner}
}

// Drift returns the changes that a file needs, or nil. A link has no mode to set.
func (a Access) Drift(info fs.FileInfo) *value.Dict {
	if info.Mode()&fs.ModeSymlink != 0 {
		a.Mode = nil
	}
	return a.DriftFrom(host.OwnerOf(info), host.ModeOf(info))
}

// DriftFrom is Drift for a file of that owner and mode.
func (a Access) DriftFrom(owner host.Owner, mode host.Mode) *value.Dict {
	var pairs []any
	if a.User.IsSet() && a.Owner.UID != owner.UID {
		pairs = append(pairs, "user", a.User.given)
	}
	if a.Group.IsSet() && a.Owner.GID != owner.GID {
		pairs = append(pairs, "group", a.Group.given)
	}
	if a.Mode != nil && *a.Mode != mode {
		pairs = append(pairs, "mode", a.Mode.String())
	}
	if pairs == nil {
		return nil
	}
	return value.DictOf(pairs...)
}

// Fix sets the owner and mode of path, which info describes. If that is a link, it is not followed.
func (a Access) Fix(w *host.Writer, path string, info fs.FileInfo) error {
	if a.Err != nil {
		return a.Err
	}
	if info.Mode()&fs.ModeSymlink != 0 {
		return w.Lchown(path, a.Owner)
	}
	attrs := a.Attributes()
	if drift := a.Drift(info); !drift.Has("user") && !drift.Has("group") {
		attrs.Owner = nil
	} else if attrs.Mode == nil {
		attrs.Mode = new(host.ModeOf(info)) // A change of owner would clear setuid.
	}
	return w.SetAttributes(path, attrs)
}

// MakeParents creates the missing folders above path, with this owner and mode.
func (a Access) MakeParents(w *host.Writer, path string) error {
	if a.Err != nil {
		return a.Err
	}
	return w.MkdirAll(filepath.Dir(path), a.Attributes())
}

// FolderMode returns the mode for the parents of a file: whoever may do anything
// with the file may enter them. It is nil for nil.
func FolderMode(file *host.Mode) *host.Mode {
	if file == nil {
		return nil
	}
	mode := *file & 0o777
	for shift := 0; shift < 9; shift += 3 {
		if mode>>shift&7 != 0 {
			mode |= 1 << shift
		}
	}
	return &mode
}
