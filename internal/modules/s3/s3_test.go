package s3

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/brine-cm/brine/internal/module/moduletest"
)

// A real server judges the signatures, in the case file/source-s3-server.
func TestListingsAndRefusals(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet {
			http.Error(w, "<Error><Code>AccessDenied</Code><Message>No.</Message></Error>", http.StatusForbidden)
			return
		}
		fmt.Fprint(w, "<All><Name>n</Name><Buckets><Bucket>a</Bucket><Bucket>b</Bucket><Bucket>c</Bucket></Buckets></All>")
	}))
	defer server.Close()
	n := moduletest.New(t, Module())
	n.Fill(n.Pillar, "s3: {keyid: ID, key: secret, path_style: true, https_enable: false, service_url: '"+server.Listener.Addr().String()+"'}")
	n.Expect("s3.get", "[{'Name': 'n'}, {'Bucket': ['a', 'b', 'c']}]")
	n.Expect("s3.delete bucket, file", "error: DELETE of s3://bucket/file failed: HTTP 403 Forbidden: AccessDenied")
	n.Expect("s3.put bucket, file", "error: needs both path and local_file")
}
