package apache

import (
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
	n.Expect("apache.a2enmod '--force'", "error: cannot begin with a dash")
	n.ExpectDryRun("apache_module.enabled name: typo", "None | Apache module typo is set to be enabled. | {'old': None, 'new': 'typo'}")
}
