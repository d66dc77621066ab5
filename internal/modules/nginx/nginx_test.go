package nginx

import (
	"testing"

	"github.com/brine-cm/brine/internal/module/moduletest"
)

func TestFunctions(t *testing.T) {
	n := moduletest.New(t, Module())
	n.Program("nginx", `case $1 in
-v) echo 'nginx version: nginx/1.22.1' >&2 ;;
-t) echo 'unknown directive' >&2; exit 1 ;;
*) echo "$*" ;;
esac`)
	n.Expect("nginx.version", "'1.22.1'")
	n.Expect("nginx.configtest", "{'comment': 'Syntax Error', 'stderr': 'unknown directive', 'result': False}")
	n.Expect("nginx.signal reload", "'-s reload'")
	n.Expect("nginx.signal dance", "error: no signal 'dance'")
}
