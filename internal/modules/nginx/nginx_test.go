package nginx

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/brine-cm/brine/internal/module/moduletest"
)

func TestFunctions(t *testing.T) {
	n := moduletest.New(t, Module())
	n.Program("nginx", `case $1 in
-v) echo 'nginx version: nginx/1.22.1' >&2 ;;
-V) printf "nginx version: 1\nconfigure arguments: --opt='-g -O2' --x\n" >&2 ;;
-t) echo 'unknown directive' >&2; exit 1 ;;
*) echo "$*" ;;
esac`)
	n.Expect("nginx.version", "'1.22.1'")
	n.Expect("nginx.configtest", "{'comment': 'Syntax Error', 'stderr': 'unknown directive', 'result': False}")
	n.Expect("nginx.build_info", `{'info': ['nginx version: 1'], 'build arguments': ["--opt='-g -O2'", '--x']}`)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "Active connections: 1 \nserver accepts handled requests\n 2 3 4 \nReading: 5 Writing: 6 Waiting: 7 \n")
	}))
	defer server.Close()
	n.Expect("nginx.status '"+server.URL+"'", "{'active connections': 1, 'accepted': 2, 'handled': 3, 'requests': 4, 'reading': 5, 'writing': 6, 'waiting': 7}")
	n.Expect("nginx.signal reload", "'-s reload'")
	n.Expect("nginx.signal dance", "error: no signal 'dance'")
}
