package rabbitmq

import (
	"testing"

	"github.com/brine-cm/brine/internal/module/moduletest"
)

func TestUserPresent(t *testing.T) {
	n := moduletest.New(t, Module())
	n.Program("rabbitmqctl", `case $1 in
list_queues) printf 'mail\t3\n' ;;
list_users) echo '[{"user":"ann","tags":["b","a"]}]' ;;
list_user_permissions) echo '[{"vhost":"/","configure":"","write":"","read":".*"}]' ;;
authenticate_user) [ "$(cat)" = right ] ;;
esac`)
	const state = "rabbitmq_user.present name: ann, "
	n.Expect("rabbitmq.list_queues", "{'mail': ['3']}")
	n.ExpectState(state+"password: right, tags: a b, perms: [{/: ['', '', '.*']}]", "True | 'ann' is already in the desired state. | {}")
	n.ExpectState(state+"password: other", "True | 'ann' was configured. | {'password': {'old': '', 'new': 'Set password.'}}")
	n.ExpectDryRun(state+"tags: []", "None | Configuration for 'ann' will change. | {'tags': {'old': ['b', 'a'], 'new': []}}")
	n.ExpectState(state+"perms: [{/: ['.*']}]", "error: three patterns")
	n.ExpectState(state+"password: ' padded'", "error: white space")
}
