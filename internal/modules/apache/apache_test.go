package apache

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/brine-cm/brine/internal/module/moduletest"
)

func TestFunctions(t *testing.T) {
	n := moduletest.New(t, append(Parts(), Module())...)
	n.Program("apache2ctl", `case $1 in
-v) printf 'Server version: Apache/2.4.62 (Debian)\nServer built:   2024-10-04T15:21:08\n' ;;
-M) printf 'Loaded Modules:\n core_module (static)\n dir_module (shared)\n' ;;
configtest) echo 'Syntax error on line 3' >&2; exit 1 ;;
esac`)
	n.Program("a2enmod", `[ "$1" = ssl ] || { echo "ERROR: Module $1 does not exist!" >&2; exit 1; }`)
	n.Expect("apache.version", "'Apache/2.4.62 (Debian)'")
	n.Expect("apache.modules", "{'static': ['core_module'], 'shared': ['dir_module']}")
	n.Expect("apache.signal graceful", `'Command: "apache2ctl -k graceful" completed successfully!'`)
	n.Expect("apache.signal configtest", "error: Syntax error on line 3")
	n.Expect("apache.signal dance", "error: no signal 'dance'")
	n.Expect("apache.a2enmod ssl", "{'Name': 'Apache2 Enable Mod', 'Mod': 'ssl', 'Status': 'Mod ssl enabled'}")
	n.Expect("apache.a2enmod typo", "error: Module typo does not exist")
	n.Expect("apache.a2enmod '--force'", "error: begins with a dash")
	n.ExpectDryRun("apache_module.enabled name: typo", "None | Apache module typo is set to be enabled. | {'old': None, 'new': 'typo'}")
}

func TestDescriptions(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "localhost\nBusyWorkers: 1\nScoreboard: __W.\n")
	}))
	defer server.Close()
	n := moduletest.New(t, Module())
	n.Fill(n.Pillar, "apache.server-status: {default: {url: '"+server.URL+"'}}")
	n.Program("apache2ctl", `case $1 in
-V) printf 'Server MPM:     event\nServer compiled with....\n -D APR_HAS_MMAP\n' ;;
-l) printf 'Compiled in modules:\n  core.c\n' ;;
-L) printf 'Timeout (core.c)\n\tTimeout duration\n\tOnly outside\n' ;;
-S) printf '*:80 is a NameVirtualHost\n default server a.test (/a.conf:1)\n port 80 namevhost a.test (/a.conf:1)\n' ;;
esac`)
	n.Expect("apache.fullversion", "{'compiled_with': ['APR_HAS_MMAP'], 'server_mpm': 'event'}")
	n.Expect("apache.servermods", "['core.c']")
	n.Expect("apache.directives", `{'Timeout (core.c)': 'Timeout duration\nOnly outside'}`)
	n.Expect("apache.vhosts", "{'*:80': {'default': {'vhost': 'a.test', 'conf': '/a.conf:1'}, 'a.test': {'vhost': 'a.test', 'conf': '/a.conf:1', 'port': '80'}}}")
	n.Expect("apache.server_status",
		"{'BusyWorkers': 1, 'Scoreboard': {'_': 2, 'S': 0, 'R': 0, 'W': 1, 'K': 0, 'D': 0, 'C': 0, 'L': 0, 'G': 0, 'I': 0, '.': 1}}")
}
