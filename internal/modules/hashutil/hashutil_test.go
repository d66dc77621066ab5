package hashutil_test

import (
	"testing"

	"github.com/brine-cm/brine/internal/module/moduletest"
	"github.com/brine-cm/brine/internal/modules/hashutil"
)

func TestDigestsAndSignatures(t *testing.T) {
	const signature = "b60090e3052297aeb5a080889ce2fc4bca957e756faeb4df7d31800ca1e771ec"
	n := moduletest.New(t, hashutil.Module())
	n.Expect("hashutil.digest abc", "'900150983cd24fb0d6963f7d28e17f72'")
	n.Expect("hashutil.digest abc, crc", "error: crc")
	n.Expect("hashutil.hmac_compute m, k", "'"+signature+"'")
	n.Expect("hashutil.hmac_signature m, k, AAAA", "False")
	n.Expect("hashutil.github_signature m, k, sha256="+signature, "True")
	n.Expect("hashutil.github_signature other, k, sha256="+signature, "False")
	n.Expect("hashutil.github_signature m, k, "+signature, "error: must start with")
}

func TestFiles(t *testing.T) {
	n := moduletest.New(t, hashutil.Module())
	n.Expect("hashutil.base64_decodefile YWJj, $DIR/out", "True")
	n.Expect("hashutil.base64_decodefile Y, $DIR/out", "error: not base64")
	n.Expect("hashutil.base64_encodefile $DIR/out", `'YWJj\n'`)
	n.Expect("hashutil.digest_file $DIR/out", "'900150983cd24fb0d6963f7d28e17f72'")
	n.Expect("hashutil.digest_file $DIR/absent", "error: was not found")
}
