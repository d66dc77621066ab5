package supervisord

import (
	"testing"

	"github.com/brine-cm/brine/internal/module/moduletest"
)

func TestGroups(t *testing.T) {
	n := moduletest.New(t, Module())
	n.Program("supervisorctl", `case $1 in
status) printf 'web:a   STOPPED   Not started\nweb:b   RUNNING   pid 7, uptime 0:00:01\njob   FATAL   Exited too quickly\n'; exit 3 ;;
start) echo "$2: ERROR (spawn error)" ;;
esac`)
	n.ExpectDryRun("supervisord.running name: 'web:*'", "None | The following services will be started: web:a | {}")
	n.ExpectState("supervisord.running name: job", "False | job: ERROR (spawn error) | {}")
	n.ExpectState("supervisord.dead name: 'web:'", "True | Stopping service: web: | {'web:': 'Stopping service: web:'}")
	n.Expect("supervisord.status_bool job, FATAL", "True")
	n.Expect("supervisord.custom start job", "error: job: ERROR")
	n.ExpectState("supervisord.dead name: other", "True | Service other doesn't exist | {}")
	n.ExpectState("supervisord.mod_watch name: job, sfun: dead", "True | Service job is not running | {}")
}
