package secret

import (
	"maps"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/value"
)

// Mask returns text with [Mark] in place of each secret.
func Mask(text string) string {
	if f := known.currentFinder(); f != nil {
		return f.mask(text)
	}
	return text
}

// MaskValue is [Mask] for all that v holds. It returns v itself if that is no secret, and never changes it.
func MaskValue(v value.Value) (_ value.Value, isMasked bool) { return known.MaskValue(v) }

// MaskValue is [MaskValue] for the secrets of this set.
func (s *Set) MaskValue(v value.Value) (_ value.Value, isMasked bool) {
	if f := s.currentFinder(); f != nil {
		return f.maskValue(v, 0)
	}
	return v, false
}

// MaskDict is [MaskValue] for a dict.
func MaskDict(d *value.Dict) *value.Dict {
	masked, _ := MaskValue(d)
	d, _ = masked.(*value.Dict)
	return d
}

func (f *finder) maskValue(v value.Value, depth int) (_ value.Value, isMasked bool) {
	switch own := value.Unwrap(v).(type) {
	case value.Str, value.Bytes:
		if masked := f.mask(value.Text(own)); masked != value.Text(own) {
			return value.Str(strings.ToValidUTF8(masked, "\ufffd")), true
		}
	case value.Int, *value.BigInt:
		if f.mask(value.String(own)) == Mark {
			return value.Str(Mark), true
		}
	case *value.Dict:
		return f.maskDict(own, depth)
	case *value.List, value.Tuple:
		items, _ := value.Sequence(own)
		items = slices.Clone(items)
		for i := 0; i < len(items) && depth < value.MaxDepth; i++ {
			var hasSecret bool
			items[i], hasSecret = f.maskValue(items[i], depth+1)
			isMasked = isMasked || hasSecret
		}
		if isMasked {
			return value.NewList(items...), true
		}
	}
	return v, false
}

func (f *finder) maskDict(d *value.Dict, depth int) (_ value.Value, isMasked bool) {
	masked := d
	for key, item := range d.All() {
		if depth >= value.MaxDepth || f.isBookkeeping(key, item) {
			continue
		}
		item, hasSecret := f.maskValue(item, depth+1)
		shownKey := f.maskKey(key, masked)
		if !hasSecret && shownKey == "" {
			continue
		}
		if masked == d {
			masked = d.Copy()
		}
		if shownKey != "" {
			masked.Delete(value.Text(key))
			key = value.Str(shownKey)
		}
		masked.Put(key, item)
	}
	return masked, masked != d
}

// maskKey returns a key without its secret that d lacks, or "". It leaves alone a plain word, by which programs find their way.
func (f *finder) maskKey(key value.Value, d *value.Dict) string {
	text, _ := key.(value.Str)
	if strings.Trim(string(text), "abcdefghijklmnopqrstuvwxyz_") == "" {
		return ""
	}
	masked := f.maskLong(string(text))
	if masked == string(text) {
		return ""
	}
	for d.Has(masked) {
		masked += "*"
	}
	return masked
}

// isBookkeeping spares what Brine itself says of a result, and a secret such as 0 would garble.
func (f *finder) isBookkeeping(key, item value.Value) bool {
	switch value.Text(key) {
	case "__run_num__", "retcode", "start_time", "fun", "__sls__":
		text, isText := item.(value.Str)
		return value.IsNumber(item) || (isText && f.maskLong(string(text)) == string(text))
	}
	return false
}

// maskReplaced hides, in a unified diff, what a secret has replaced: that was the secret until now.
func maskReplaced(diff string) string {
	lines := strings.Split(diff, "\n")
	isChange := func(line string) bool {
		return line != "" && strings.ContainsRune(`+-\`, rune(line[0])) && !strings.HasPrefix(line, "--- ") && !strings.HasPrefix(line, "+++ ")
	}
	for start := 0; start < len(lines); start++ {
		end := start
		for end < len(lines) && isChange(lines[end]) {
			end++
		}
		maskRemoved(lines[start:end])
		start = end
	}
	return strings.Join(lines, "\n")
}

// maskRemoved masks the removed lines of one change that begin as an added line with a
// secret does. If such an added line has no partner, any of them may be its forerunner.
func maskRemoved(lines []string) {
	unpaired := map[string]bool{} // what comes before each secret
	for _, line := range lines {
		if before, _, hasSecret := strings.Cut(line[1:], Mark); hasSecret && line[0] == '+' {
			unpaired[before] = true
		}
	}
	beginnings := slices.Sorted(maps.Keys(unpaired)) // so the shortest that fits is found first
	var others []int
	for i, line := range lines {
		if line[0] != '-' {
			continue
		}
		if at := slices.IndexFunc(beginnings, func(before string) bool { return strings.HasPrefix(line[1:], before) }); at >= 0 {
			lines[i] = "-" + beginnings[at] + Mark
			delete(unpaired, beginnings[at])
		} else {
			others = append(others, i)
		}
	}
	for i := 0; i < len(others) && len(unpaired) > 0; i++ {
		lines[others[i]] = "-" + Mark
	}
}
