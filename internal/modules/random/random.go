// Package random has the functions for random numbers, strings and password hashes.
package random

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"math/big"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/render/digest"
	"github.com/brine-cm/brine/internal/render/pyrand"
	"github.com/brine-cm/brine/internal/value"
)

// Module returns the random functions.
func Module() module.Module {
	return module.Module{Functions: []*module.Function{
		module.Query("random.hash", "Return the digest of a string.", hashValue),
		module.Query("random.str_encode", "Encode a string as base64.", encode),
		module.Query("random.get_str", "Return a random string that is fit for a password.", randomText),
		module.Query("random.shadow_hash", "Hash a password for /etc/shadow.", shadowHash),
		module.Query("random.rand_int", "Return a number between two bounds, both included.", between),
		module.Query("random.seed", "Return a number below a bound that is always the same for this minion.", seeded),
		module.Query("random.sample", "Return some items of a list, in random order.", sample),
		module.Query("random.shuffle", "Return the items of a list in random order.", shuffle),
	}}
}

type valueArg struct {
	Value value.Value `arg:"value,required" doc:"A string or bytes."`
}

type hashArgs struct {
	valueArg
	Algorithm string `arg:"algorithm" default:"sha512" doc:"Such as md5, sha256 or sha512."`
}

func hashValue(_ context.Context, _ *module.Env, a hashArgs) (string, error) {
	return digest.Hex(a.Algorithm, value.Text(a.Value))
}

type encodeArgs struct {
	valueArg
	Encoder string `arg:"encoder" default:"base64" doc:"Only base64."`
}

func encode(_ context.Context, _ *module.Env, a encodeArgs) (string, error) {
	if a.Encoder != "base64" {
		return "", fmt.Errorf("the encoder must be base64, not '%s'", a.Encoder)
	}
	return base64.StdEncoding.EncodeToString([]byte(value.Text(a.Value))), nil
}

type textArgs struct {
	Length      int    `arg:"length" default:"20" doc:"How many characters."`
	Chars       string `arg:"chars" doc:"The characters to choose from, in place of the classes below."`
	Lowercase   bool   `arg:"lowercase" default:"true" doc:"Use a to z."`
	Uppercase   bool   `arg:"uppercase" default:"true" doc:"Use A to Z."`
	Digits      bool   `arg:"digits" default:"true" doc:"Use 0 to 9."`
	Punctuation bool   `arg:"punctuation" default:"true" doc:"Use ASCII's punctuation."`
	Whitespace  bool   `arg:"whitespace" doc:"Use white space."`
	Printable   bool   `arg:"printable" doc:"Use every class, whatever the other arguments say."`
}

func (a textArgs) alphabet() (letters []rune) {
	if a.Chars != "" && !a.Printable {
		return []rune(a.Chars)
	}
	add := func(wanted bool, class string) {
		if wanted || a.Printable {
			letters = append(letters, []rune(class)...)
		}
	}
	add(a.Lowercase, "abcdefghijklmnopqrstuvwxyz")
	add(a.Uppercase, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")
	add(a.Digits, "0123456789")
	add(a.Punctuation, "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~")
	add(a.Whitespace, " \t\n\r\v\f")
	return letters
}

func randomText(_ context.Context, _ *module.Env, a textArgs) (string, error) {
	const maxLength = 1_000_000
	alphabet := a.alphabet()
	if len(alphabet) == 0 {
		return "", errors.New("there are no characters to choose from")
	}
	if a.Length > maxLength {
		return "", fmt.Errorf("length is over the limit of %d", maxLength)
	}
	return Text(alphabet, max(a.Length, 0))
}

// Text draws a secret from an alphabet, which must not be empty.
func Text(alphabet []rune, length int) (string, error) {
	text := make([]rune, length)
	for i := range text {
		chosen, err := rand.Int(rand.Reader, big.NewInt(int64(len(alphabet))))
		if err != nil {
			return "", err
		}
		text[i] = alphabet[chosen.Int64()]
	}
	return string(text), nil
}

type shadowArgs struct {
	Salt      string         `arg:"crypt_salt" doc:"The salt; a random one if not given."`
	Password  *module.Secret `arg:"password" doc:"The password; a random one if not given."`
	Algorithm string         `arg:"algorithm" default:"sha512" doc:"One of md5, sha256 and sha512."`
}

func shadowHash(_ context.Context, _ *module.Env, a shadowArgs) (string, error) {
	if a.Password == nil {
		return digest.Crypt(a.Algorithm, rand.Text(), a.Salt)
	}
	return digest.Crypt(a.Algorithm, string(*a.Password), a.Salt)
}

type seedArg struct {
	Seed value.Value `arg:"seed" doc:"A string or a number. The same seed gives the same result."`
}

type betweenArgs struct {
	Start int `arg:"start" default:"1" doc:"The lowest result."`
	End   int `arg:"end" default:"10" doc:"The highest result."`
	seedArg
}

func between(_ context.Context, _ *module.Env, a betweenArgs) (int, error) {
	count := a.End - a.Start + 1
	if a.End < a.Start || count <= 0 {
		return 0, fmt.Errorf("the range from %d to %d is empty, or too wide", a.Start, a.End)
	}
	numbers, err := pyrand.New(a.Seed)
	if err != nil {
		return 0, err
	}
	return a.Start + numbers.Below(count), nil
}

type seededArgs struct {
	Range int         `arg:"range" default:"10" doc:"One more than the highest result."`
	Hash  value.Value `arg:"hash" doc:"The seed; the minion's id if not given."`
}

func seeded(ctx context.Context, env *module.Env, a seededArgs) (int, error) {
	if value.IsNone(a.Hash) {
		a.Hash = value.Str(env.Config.ID())
	}
	return between(ctx, env, betweenArgs{End: a.Range - 1, seedArg: seedArg{a.Hash}})
}

type itemsArg struct {
	Items value.Value `arg:"value,required" doc:"A list, or a string of characters."`
}

func (a itemsArg) sample(size func(count int) int, seed value.Value) (value.Value, error) {
	items, ok := value.Items(a.Items)
	if !ok {
		return nil, fmt.Errorf("value must be a list, not %s", value.TypeName(a.Items))
	}
	return pyrand.Sample(items, size(len(items)), seed)
}

type sampleArgs struct {
	itemsArg
	Size int `arg:"size,required" doc:"How many items to take."`
	seedArg
}

func sample(_ context.Context, _ *module.Env, a sampleArgs) (value.Value, error) {
	return a.sample(func(int) int { return a.Size }, a.Seed)
}

type shuffleArgs struct {
	itemsArg
	seedArg
}

func shuffle(_ context.Context, _ *module.Env, a shuffleArgs) (value.Value, error) {
	return a.sample(func(count int) int { return count }, a.Seed)
}
