package dns

import (
	"testing"

	"github.com/brine-cm/brine/internal/module/moduletest"
)

func TestParsing(t *testing.T) {
	n := moduletest.New(t, Util())
	n.Write("zone", "$ORIGIN a.\nwww 60 IN A 10.0.0.1 ; web\n@ IN MX (10\n mail)\n")
	n.Expect("dnsutil.parse_zone $DIR/zone", "{'ORIGIN': 'a.', 'A': {'www.a.': {'TARGET': '10.0.0.1', 'TTL': '60'}}, 'MX': [{'priority': '10', 'host': 'mail'}]}")
	n.Write("hosts", "10.0.0.1 a b # c\r\n")
	n.Expect("dnsutil.hosts_remove $DIR/hosts, a", "None")
	n.Expect("dnsutil.parse_hosts $DIR/hosts", "{'10.0.0.1': ['b']}")
	n.Expect("dnsutil.check_ip 10.0.0.0/33", "False")
}
