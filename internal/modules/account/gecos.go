package account

import (
	"context"
	"fmt"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
)

var gecosKeys = [...]string{"fullname", "roomnumber", "workphone", "homephone", "other"}

// gecos is the parts of an account's comment, in the order of gecosKeys.
type gecos [len(gecosKeys)]string

func parseGecos(text string) (parts gecos) {
	copy(parts[:], strings.SplitN(text, ",", len(parts)))
	return parts
}

func (g gecos) String() string { return strings.TrimRight(strings.Join(g[:], ","), ",") }

type gecosArgs struct {
	FullName   *string `arg:"fullname" doc:"The user's full name."`
	RoomNumber *string `arg:"roomnumber" doc:"The user's room."`
	WorkPhone  *string `arg:"workphone" doc:"The user's number at work."`
	HomePhone  *string `arg:"homephone" doc:"The user's number at home."`
	Other      *string `arg:"other" doc:"The last part of the account's comment."`
}

// over returns the current parts, with those that were given in their place.
func (a gecosArgs) over(current gecos) gecos {
	for i, given := range []*string{a.FullName, a.RoomNumber, a.WorkPhone, a.HomePhone, a.Other} {
		if given != nil {
			current[i] = *given
		}
	}
	return current
}

func gecosSetter(part int) action[settingArgs] {
	return func(ctx context.Context, env *module.Env, w *host.Writer, a settingArgs) (bool, error) {
		db := open(env, a.Root, false)
		user, err := db.mustFind(ctx, a.Name)
		if err != nil {
			return false, err
		}
		parts := parseGecos(user.Gecos)
		parts[part] = a.Value
		if err := parts.check(); err != nil {
			return false, err
		}
		return db.change(ctx, w, db.tools.setUser(a.Name, gecosField, parts.String()))
	}
}

// check refuses a comma, which would move the later parts along.
func (g gecos) check() error {
	for _, part := range g[:len(g)-1] {
		if strings.Contains(part, ",") {
			return fmt.Errorf("Unsupported char ',' in %s", part)
		}
	}
	return nil
}
