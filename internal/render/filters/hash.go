package filters

import (
	"crypto/rand"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"math/big"
	"strings"

	"github.com/brine-cm/brine/internal/jinja/object"
	"github.com/brine-cm/brine/internal/render/digest"
	"github.com/brine-cm/brine/internal/source"
	"github.com/brine-cm/brine/internal/value"
)

func addHashFilters(filters object.Library) {
	for _, algorithm := range []string{"md5", "sha1", "sha256", "sha512"} {
		filters.Add(algorithm+"(instr)", func(c *object.Call) value.Value { return c.TextResult(digest.Hex(algorithm, c.Data(0))) })
	}
	filters.Add("base64_encode(instr)", func(c *object.Call) value.Value {
		return value.Str(base64.StdEncoding.EncodeToString([]byte(c.Data(0))))
	})
	filters.Add("base64_decode(instr)", func(c *object.Call) value.Value { return c.Result(digest.DecodeBase64(c.Data(0))) })
	filters.Add("hmac(string, shared_secret, challenge_hmac)", func(c *object.Call) value.Value {
		return value.Bool(digest.IsSigned(c.Data(0), c.Data(1), c.Data(2)))
	})
	filters.Add("hmac_compute(string, shared_secret)", func(c *object.Call) value.Value {
		return value.Str(hex.EncodeToString(digest.Sign(c.Data(0), c.Data(1))))
	})
	filters.Add("uuid(val)", nameBasedUUID)
	filters.Add("random_hash(size?, hash_type?)", func(c *object.Call) value.Value {
		highest := big.NewInt(int64(max(c.IntOr(0, 9999999999), 0)))
		chosen, err := rand.Int(rand.Reader, highest.Add(highest, big.NewInt(1)))
		c.Check(err)
		return c.TextResult(digest.Hex(c.StrOr(1, "md5"), chosen.String()))
	}, "rand_str")
	filters.Add("random_str(size?)", func(c *object.Call) value.Value {
		noise := randomBytes(max(c.Size(0, 32), 0))
		return value.Str(base64.StdEncoding.EncodeToString(noise)[:len(noise)])
	})
	filters.Add("file_hashsum(path, form?, chunk_size?)", func(c *object.Call) value.Value {
		sum, err := source.SumFile(c.Str(0), c.StrOr(1, "sha256"))
		return c.TextResult(sum.Hex, err)
	})
}

func randomBytes(count int) []byte {
	noise := make([]byte, count)
	_, _ = rand.Read(noise) // documented never to fail
	return noise
}

// nameBasedUUID makes a UUID of version 5 in the namespace that Salt uses.
func nameBasedUUID(c *object.Call) value.Value {
	const namespace = "\x91\x63\x3e\xbf\x1c\x86\x5e\x33\x93\x5a\x28\x06\x1f\x4b\x48\x0e"
	sum, err := digest.Hex("sha1", namespace+c.Data(0))
	if !c.Check(err) {
		return nil
	}
	variant := "89ab"[strings.IndexByte("0123456789abcdef", sum[16])%4]
	return value.Str(fmt.Sprintf("%s-%s-5%s-%c%s-%s", sum[:8], sum[8:12], sum[13:16], variant, sum[17:20], sum[20:32]))
}
