package serial

import (
	"errors"
	"fmt"
	"math/big"

	"github.com/tinylib/msgp/msgp"

	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/value"
)

var errTooDeep = fmt.Errorf("the data nests deeper than the limit of %d levels", value.MaxDepth)

func writeMessagePack(v value.Value, _ *value.Dict) (string, error) {
	packed, err := pack(nil, v, 0)
	return string(packed), err
}

func pack(out []byte, v value.Value, depth int) (_ []byte, err error) {
	var members []value.Value
	switch v := value.OrNone(value.Unwrap(v)).(type) {
	case value.NoneType:
		return msgp.AppendNil(out), nil
	case value.Bool:
		return msgp.AppendBool(out, bool(v)), nil
	case value.Int, *value.BigInt:
		return packInteger(out, v)
	case value.Float:
		return msgp.AppendFloat64(out, float64(v)), nil
	case value.Str:
		return msgp.AppendString(out, string(v)), nil
	case value.Bytes:
		return msgp.AppendBytes(out, []byte(v)), nil
	case *value.Dict:
		out = msgp.AppendMapHeader(out, uint32(v.Len()))
		for key, item := range v.All() {
			members = append(members, key, item)
		}
	case *value.List, value.Tuple, *value.Set:
		members, _ = value.Items(v)
		out = msgp.AppendArrayHeader(out, uint32(len(members)))
	default:
		return nil, fmt.Errorf("an object of type %s has no form in MessagePack", v.TypeName())
	}
	if depth > value.MaxDepth {
		return nil, errTooDeep
	}
	for _, member := range members {
		if out, err = pack(out, member, depth+1); err != nil {
			return nil, err
		}
	}
	return out, nil
}

func packInteger(out []byte, v value.Value) ([]byte, error) {
	switch number, _ := value.AsBig(v); {
	case number.IsUint64():
		return msgp.AppendUint64(out, number.Uint64()), nil
	case number.IsInt64():
		return msgp.AppendInt64(out, number.Int64()), nil
	}
	return nil, errors.New("MessagePack holds no integer of more than 64 bits")
}

func readMessagePack(source *diag.Source) (value.Value, error) {
	u := unpacker{rest: []byte(source.Text)}
	v := u.value(0)
	if u.err == nil && len(u.rest) > 0 {
		u.err = errors.New("more follows its end")
	}
	if u.err != nil {
		return nil, fmt.Errorf("%s is not valid MessagePack: %w", source.Name, u.err)
	}
	return v, nil
}

// unpacker reads values until its first error.
type unpacker struct {
	rest []byte
	err  error
}

func take[T any](u *unpacker, read func([]byte) (T, []byte, error)) (item T) {
	if u.err == nil {
		item, u.rest, u.err = read(u.rest)
	}
	return item
}

func (u *unpacker) value(depth int) value.Value {
	if depth > value.MaxDepth {
		u.err = errTooDeep
	}
	switch msgp.NextType(u.rest) { //nolint:exhaustive // reading any other type as nil reports it
	case msgp.BoolType:
		return value.Bool(take(u, msgp.ReadBoolBytes))
	case msgp.IntType:
		return value.Int(take(u, msgp.ReadInt64Bytes))
	case msgp.UintType:
		return value.FromBig(new(big.Int).SetUint64(take(u, msgp.ReadUint64Bytes)))
	case msgp.Float32Type, msgp.Float64Type:
		return value.Float(take(u, msgp.ReadFloat64Bytes))
	case msgp.StrType:
		return value.Str(take(u, msgp.ReadStringBytes))
	case msgp.BinType:
		return value.Bytes(take(u, msgp.ReadBytesZC))
	case msgp.ArrayType:
		list := value.NewList()
		for left := take(u, msgp.ReadArrayHeaderBytes); left > 0 && u.err == nil; left-- {
			list.Append(u.value(depth + 1))
		}
		return list
	case msgp.MapType:
		dict := value.NewDict()
		for left := take(u, msgp.ReadMapHeaderBytes); left > 0 && u.err == nil; left-- {
			dict.Put(u.value(depth+1), u.value(depth+1))
		}
		return dict
	}
	if u.err == nil {
		u.rest, u.err = msgp.ReadNilBytes(u.rest)
	}
	return value.None
}
