package python

import (
	"encoding/base64"
	"errors"
	"time"

	"github.com/brine-cm/brine/internal/pyjson"
	"github.com/brine-cm/brine/internal/value"
)

// Keys that mark what JSON has no form for.
const bytesKey, pairsKey = "\x00bytes", "\x00pairs"

// message returns a list of a verb and its arguments.
func message(verb string, arguments ...any) value.Value {
	items := value.NewList(value.Str(verb))
	for _, argument := range arguments {
		items.Append(encode(value.Of(argument), 0))
	}
	return items
}

// arguments are those of a message. One that is missing is None.
type arguments []value.Value

func (a arguments) at(i int) value.Value {
	if i < len(a) {
		return a[i]
	}
	return value.None
}

func (a arguments) text(i int) string { return value.String(a.at(i)) }

// exchange sends a message, unless it is nil, and reads the next.
func (p *process) exchange(outgoing value.Value, deadline time.Time) (verb string, rest arguments, err error) {
	if err := errors.Join(p.requests.SetWriteDeadline(deadline), p.answers.SetReadDeadline(deadline)); err != nil {
		return "", nil, err
	}
	if outgoing != nil {
		line, err := pyjson.Append(nil, outgoing, pyjson.Options{Default: value.String})
		if err == nil {
			_, err = p.requests.Write(append(line, '\n'))
		}
		if err != nil {
			return "", nil, err
		}
	}
	line, err := p.lines.ReadString('\n')
	if err != nil {
		return "", nil, err
	}
	incoming, err := pyjson.LoadString(line)
	if items := value.Listify(decode(incoming)); len(items) > 0 && err == nil {
		return value.String(items[0]), items[1:], nil
	}
	return "", nil, errors.Join(errors.New("a malformed message"), err)
}

func encode(v value.Value, depth int) value.Value {
	if depth > value.MaxDepth/4 { // it holds itself, or is deeper than Python can read
		return value.Str("...")
	}
	switch v := value.Unwrap(v).(type) {
	case value.Bytes:
		return value.DictOf(bytesKey, base64.StdEncoding.EncodeToString([]byte(v)))
	case *value.List, value.Tuple, *value.Set:
		items, _ := value.Items(v)
		list := value.NewList()
		for _, item := range items {
			list.Append(encode(item, depth+1))
		}
		return list
	case *value.Dict:
		return encodeDict(v, depth)
	default:
		return value.OrNone(v)
	}
}

func encodeDict(d *value.Dict, depth int) value.Value {
	encoded, hasOtherKeys := value.NewDict(), false
	for key, item := range d.All() {
		_, isText := key.(value.Str)
		hasOtherKeys = hasOtherKeys || !isText
		encoded.Put(key, encode(item, depth+1))
	}
	if !hasOtherKeys {
		return encoded
	}
	pairs := value.NewList()
	for key, item := range encoded.All() {
		pairs.Append(value.NewList(encode(key, depth+1), item))
	}
	return value.DictOf(pairsKey, pairs)
}

// decode works in place.
func decode(v value.Value) value.Value {
	switch v := v.(type) {
	case *value.List:
		for i, item := range v.Items {
			v.Items[i] = decode(item)
		}
	case *value.Dict:
		if data, err := base64.StdEncoding.DecodeString(v.Text(bytesKey)); v.Has(bytesKey) && err == nil {
			return value.Bytes(data)
		}
		if v.Has(pairsKey) {
			return decodePairs(value.Listify(decode(v.Get(pairsKey))))
		}
		for key, item := range v.All() {
			v.Put(key, decode(item))
		}
	}
	return v
}

func decodePairs(pairs []value.Value) *value.Dict {
	d := value.NewDict()
	for _, listed := range pairs {
		pair := arguments(value.Listify(listed))
		key := pair.at(0)
		if items, isList := value.Sequence(key); isList {
			key = value.Tuple(items)
		}
		d.Put(key, pair.at(1))
	}
	return d
}
