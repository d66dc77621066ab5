package match

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/value"
)

// search matches a target such as "site:name:a*" against grains or pillar.
func (s Subject) search(data *value.Dict, target string, compare comparison) (bool, error) {
	delimiter := cmp.Or(s.Delimiter, ":")
	if !strings.Contains(target, delimiter) {
		return false, fmt.Errorf("expected a key and a value, joined by %q", delimiter)
	}
	q := query{compare: compare}
	if q.anySplit(data, target, delimiter) {
		return true, nil
	}
	return false, q.err
}

// query is one search. Only one of a target's splits need be a valid pattern,
// so an error counts only if nothing matches.
type query struct {
	compare comparison
	err     error
}

// anySplit tries each delimiter as the one between the path and the pattern, since both may hold more.
func (q *query) anySplit(data *value.Dict, target, delimiter string) bool {
	for end := strings.LastIndex(target, delimiter); end >= 0; end = strings.LastIndex(target[:end], delimiter) {
		path, pattern := target[:end], target[end+len(delimiter):]
		if path == "*" {
			return q.inDict(data, target)
		}
		if q.inValue(value.Traverse(data, path, delimiter), pattern) {
			return true
		}
	}
	return false
}

func (q *query) inValue(found value.Value, pattern string) bool {
	if found == nil {
		return false
	}
	if d, ok := found.(*value.Dict); ok {
		return d.Len() > 0 && q.inDict(d, pattern)
	}
	items, isList := value.Sequence(found)
	if !isList {
		return q.fits(found, pattern)
	}
	return slices.ContainsFunc(items, func(item value.Value) bool {
		d, isDict := item.(*value.Dict)
		return isDict && q.inDict(d, pattern) || q.fits(item, pattern)
	})
}

// inDict matches a key of d or a path in it. After "*:" any key will do.
func (q *query) inDict(d *value.Dict, pattern string) bool {
	pattern, anyKey := strings.CutPrefix(pattern, "*:")
	if pattern == "*" || d.Has(pattern) || q.anySplit(d, pattern, ":") {
		return true
	}
	return anyKey && slices.ContainsFunc(d.Values(), func(v value.Value) bool {
		switch v := v.(type) {
		case *value.Dict:
			return q.inDict(v, pattern)
		case *value.List:
			return slices.ContainsFunc(v.Items, func(item value.Value) bool { return q.fits(item, pattern) })
		}
		return q.fits(v, pattern)
	})
}

func (q *query) fits(v value.Value, pattern string) bool {
	matched, err := q.compare(strings.ToLower(pattern), strings.ToLower(value.String(v)))
	q.err = cmp.Or(q.err, err)
	return matched
}
