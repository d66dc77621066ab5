package webutil

import (
	"testing"

	"github.com/brine-cm/brine/internal/module/moduletest"
)

func TestUserExists(t *testing.T) {
	n := moduletest.New(t, Module())
	n.Program("htpasswd", `echo "$1 $4 $(cat)" >&2`)
	n.Write("users", "axb:hash\r\n")
	const state = "webutil.user_exists htpasswd_file: $DIR/users, "
	n.ExpectState(state+"name: axb", "True | User already known | {}")
	n.ExpectState(state+"name: a.b, password: word, options: cB", "True | -iB a.b word | {'a.b': True}")
	n.ExpectState(state+"name: ann", "error: needs a password")
	n.Expect(`webutil.useradd $DIR/users, ann, "two\nlines"`, "error: line break")
}
