package output

import (
	"slices"

	"github.com/brine-cm/brine/internal/value"
)

// keyLists shows minion keys by their status: ids in a list, or a dict from id to key or fingerprint.
func keyLists(s *style, data value.Value) (string, error) {
	sections := map[string]struct {
		title            string
		titleColor, body color
	}{
		"minions":          {"Accepted Keys:", lightGreen, green},
		"minions_pre":      {"Unaccepted Keys:", lightRed, red},
		"minions_denied":   {"Denied Keys:", lightMagenta, magenta},
		"minions_rejected": {"Rejected Keys:", lightBlue, blue},
		"local":            {"Local Keys:", lightMagenta, magenta},
	}
	byStatus, ok := data.(*value.Dict)
	if !ok {
		return "", errShape
	}
	p := page{style: s}
	for status, keys := range sortedEntries(byStatus) {
		section, known := sections[status]
		if !known || !isCollection(keys) {
			return "", errShape
		}
		p.line(0, section.titleColor, section.title, "")
		for _, line := range keyLines(keys) {
			p.line(0, section.body, s.harmless(line), "")
		}
	}
	return p.String(), nil
}

func keyLines(keys value.Value) []string {
	details, isDict := keys.(*value.Dict)
	if !isDict {
		return slices.Sorted(slices.Values(value.Strings(keys)))
	}
	var lines []string
	for id, detail := range sortedEntries(details) {
		lines = append(lines, id+":  "+value.String(detail))
	}
	return lines
}
