package wire

import (
	"bytes"
	"errors"
	"fmt"
	"math/big"
	"time"
	"unicode/utf8"

	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"

	"github.com/brine-cm/brine/internal/value"
)

// Data is a value packed as MessagePack, which unlike JSON keeps bytes and keys
// that are not strings. The master stores and forwards a return without unpacking it.
type Data []byte

// bigIntType is the extension that holds the decimal digits of an int beyond 64 bits.
const bigIntType = 1

// Pack packs v. Tuples and sets become lists, and a type from outside package value its text.
func Pack(v value.Value) Data {
	var packed bytes.Buffer
	_ = pack(msgpack.NewEncoder(&packed), v, 0) // a buffer takes every write
	return packed.Bytes()
}

func pack(e *msgpack.Encoder, v value.Value, depth int) error {
	if depth >= value.MaxDepth {
		return e.EncodeString("...") // it holds itself
	}
	switch v := value.Unwrap(v).(type) {
	case nil, value.NoneType:
		return e.EncodeNil()
	case value.Bool:
		return e.EncodeBool(bool(v))
	case value.Int:
		return e.EncodeInt(int64(v))
	case value.Float:
		return e.EncodeFloat64(float64(v))
	case value.Bytes:
		return e.EncodeBytes(append([]byte{}, v...))
	case *value.BigInt:
		digits := v.Big().String()
		err := e.EncodeExtHeader(bigIntType, len(digits))
		_, writeErr := e.Writer().Write([]byte(digits))
		return errors.Join(err, writeErr)
	case *value.Dict:
		err := e.EncodeMapLen(v.Len())
		for key, item := range v.All() {
			err = errors.Join(err, pack(e, key, depth+1), pack(e, item, depth+1))
		}
		return err
	case *value.List, value.Tuple, *value.Set:
		items, _ := value.Items(v)
		err := e.EncodeArrayLen(len(items))
		for _, item := range items {
			err = errors.Join(err, pack(e, item, depth+1))
		}
		return err
	default:
		return e.EncodeString(value.String(v))
	}
}

// Unpack returns the value; empty data is None. Data from a peer cannot make it
// allocate much more than the data's own size would need, nor recurse without bound.
func (d Data) Unpack() (value.Value, error) { return d.unpack(&unpacker{}) }

// UnpackForeign is [Data.Unpack] for what Salt packed, which has no type for bytes and
// has times. It refuses more than mostValues values in all, unless that is 0.
func (d Data) UnpackForeign(mostValues int) (value.Value, error) {
	return d.unpack(&unpacker{isForeign: true, mostValues: mostValues})
}

func (d Data) unpack(u *unpacker) (value.Value, error) {
	if len(d) == 0 {
		return value.None, nil
	}
	u.source = bytes.NewReader(d)
	u.Decoder = msgpack.NewDecoder(u.source)
	v, err := u.value(0)
	if err != nil {
		return nil, fmt.Errorf("malformed data: %w", err)
	}
	return v, nil
}

// Dict is [Data.Unpack] for a mapping. Anything else gives nil.
func (d Data) Dict() *value.Dict {
	v, _ := d.Unpack()
	mapping, _ := v.(*value.Dict)
	return mapping
}

type unpacker struct {
	*msgpack.Decoder
	source             *bytes.Reader
	isForeign          bool
	values, mostValues int
}

func (u *unpacker) value(depth int) (value.Value, error) {
	code, err := u.PeekCode()
	u.values++
	switch {
	case err != nil:
		return nil, err
	case u.values > u.mostValues && u.mostValues > 0:
		return nil, fmt.Errorf("it has more than %d values", u.mostValues)
	case u.isForeign && (msgpcode.IsString(code) || msgpcode.IsBin(code) || msgpcode.IsExt(code)):
		return u.foreignText(code)
	case depth > value.MaxDepth:
		return nil, fmt.Errorf("it is nested more than %d levels deep", value.MaxDepth)
	case msgpcode.IsString(code):
		text, err := u.bytes(u.DecodeBytesLen())
		return value.Str(text), err
	case msgpcode.IsBin(code):
		data, err := u.bytes(u.DecodeBytesLen())
		return value.Bytes(data), err
	case msgpcode.IsExt(code):
		return u.bigInt()
	case msgpcode.IsFixedMap(code) || code == msgpcode.Map16 || code == msgpcode.Map32:
		return u.dict(depth)
	case msgpcode.IsFixedArray(code) || code == msgpcode.Array16 || code == msgpcode.Array32:
		return u.list(depth)
	}
	scalar, err := u.DecodeInterfaceLoose()
	return value.Of(scalar), err
}

func (u *unpacker) bytes(size int, err error) ([]byte, error) {
	if err != nil || size < 0 || size > u.source.Len() {
		return nil, errors.Join(err, errors.New("a string is cut short"))
	}
	data := make([]byte, size)
	return data, u.ReadFull(data)
}

// foreignText gives text if the bytes are valid as that. A time, or a large number, becomes its text.
func (u *unpacker) foreignText(code byte) (value.Value, error) {
	const timeType = 78
	var kind int8
	var size int
	var err error
	if msgpcode.IsExt(code) {
		kind, size, err = u.DecodeExtHeader()
	} else {
		size, err = u.DecodeBytesLen()
	}
	data, err := u.bytes(size, err)
	if kind == timeType {
		at, timeErr := time.Parse("20060102T15:04:05.999999", string(data))
		return value.Str(at.Format("2006-01-02 15:04:05.999999")), errors.Join(err, timeErr)
	}
	if utf8.Valid(data) {
		return value.Str(data), err
	}
	return value.Bytes(data), err
}

func (u *unpacker) bigInt() (value.Value, error) {
	const mostDigits = 1 << 16 // parsing takes quadratic time
	kind, size, err := u.DecodeExtHeader()
	digits, err := u.bytes(size, err)
	if err == nil && kind == bigIntType && size <= mostDigits {
		if n, ok := new(big.Int).SetString(string(digits), 10); ok {
			return value.FromBig(n), nil
		}
	}
	return nil, errors.Join(err, errors.New("an extension is not a number"))
}

func (u *unpacker) list(depth int) (value.Value, error) {
	list := value.NewList()
	n, err := u.DecodeArrayLen()
	for ; n > 0 && err == nil; n-- {
		var item value.Value
		item, err = u.value(depth + 1)
		list.Append(item)
	}
	return list, err
}

func (u *unpacker) dict(depth int) (value.Value, error) {
	d := value.NewDict()
	n, err := u.DecodeMapLen()
	for ; n > 0 && err == nil; n-- {
		var key, item value.Value
		if key, err = u.value(depth + 1); err == nil {
			item, err = u.value(depth + 1)
			if items, isList := value.Sequence(key); isList {
				key = value.Tuple(items)
			}
			d.Put(key, item)
		}
	}
	return d, err
}
