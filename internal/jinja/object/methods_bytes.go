package object

import (
	"encoding/hex"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/brine-cm/brine/internal/charset"
	"github.com/brine-cm/brine/internal/value"
)

// The methods of bytes are those of str, applied to a string in which each byte
// above ASCII is a private-use character: not a letter, a digit or a space.
const privateUse = 0xF700

func bytesAsText(v value.Value) value.Value {
	data, ok := v.(value.Bytes)
	if !ok {
		return v
	}
	characters := make([]rune, len(data))
	for i := range characters {
		characters[i] = rune(data[i])
		if data[i] >= utf8.RuneSelf {
			characters[i] += privateUse
		}
	}
	return value.Str(characters)
}

func textAsBytes(v value.Value) value.Value {
	text, ok := v.(value.Str)
	if !ok {
		return v
	}
	data := make([]byte, 0, len(text))
	for _, r := range text {
		data = append(data, byte(r))
	}
	return value.Bytes(data)
}

func bytesMethods(text Library) Library {
	const shared = "capitalize center count endswith expandtabs find index isalnum isalpha isascii isdigit islower " +
		"isspace istitle isupper join ljust lower lstrip partition removeprefix removesuffix replace rfind rindex " +
		"rjust rpartition rsplit rstrip split splitlines startswith strip swapcase title upper zfill"
	methods := Library{}
	for name := range strings.FieldsSeq(shared) {
		methods[name] = adapt(text[name], 0, bytesAsText, textAsBytes)
	}
	methods.Add("decode(self, encoding?, errors?)", bytesDecode)
	methods.Add("hex(self, sep?, bytes_per_sep?)", bytesToHex)
	methods.Add("fromhex(self, string)", func(c *Call) value.Value {
		data, err := hex.DecodeString(strings.Join(strings.Fields(c.Str(1)), ""))
		return c.Result(value.Bytes(data), err)
	})
	return methods
}

func bytesDecode(c *Call) value.Value {
	encoding, onError := c.StrOr(1, "utf-8"), c.StrOr(2, "strict")
	onlyASCII := strings.HasSuffix(strings.ToLower(encoding), "ascii")
	text, err := charset.Decode(c.Data(0), encoding)
	var valid strings.Builder
	for at, r := range text {
		switch {
		case r < utf8.RuneSelf || !onlyASCII && strings.HasPrefix(text[at:], string(r)):
			valid.WriteRune(r)
		case onError == "replace":
			valid.WriteRune(utf8.RuneError)
		case onError != "ignore":
			return c.Fail("the bytes are not valid %s at position %d", encoding, at)
		}
	}
	return c.TextResult(valid.String(), err)
}

func bytesToHex(c *Call) value.Value {
	data := c.Data(0)
	separator := c.StrOr(1, "")
	group := c.IntOr(2, 1)
	var out []byte
	for i := range len(data) {
		// Groups are counted from the right, unless their size is negative.
		if i > 0 && (group > 0 && (len(data)-i)%group == 0 || group < 0 && i%group == 0) {
			out = append(out, separator...)
		}
		out = hex.AppendEncode(out, []byte{data[i]})
	}
	return value.Str(out)
}

// inByteOrder converts data to or from big-endian order, as argument i says.
func inByteOrder(c *Call, i int, data []byte) []byte {
	if order := c.Str(i); order == "little" {
		slices.Reverse(data)
	} else if order != "big" {
		c.Fail("byteorder must be either 'little' or 'big'")
	}
	return data
}
