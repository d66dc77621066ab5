package edit

import (
	"fmt"
	"slices"
	"strings"
)

// Setting is a key and the value that it should have.
type Setting struct {
	Key, Value string
	Type       string // The type that Value was converted from, if it was not text.
}

// KeyValues sets the values of lines such as "key=value".
type KeyValues struct {
	Settings        []Setting
	Separator       string
	Count           int    // How many lines of a key to keep; -1 is all.
	Uncomment       string // Characters that may precede a key, and are then removed. If empty, whitespace.
	Append, Prepend bool   // Where to add a key that is missing.
	FoldKeys        bool   // Compare keys without regard to case.
	FoldValues      bool
}

// KeyValueResult is the outcome of KeyValues.Apply.
type KeyValueResult struct {
	Text    string
	Report  []string // The lines removed and added, each behind "- " or "+ ".
	Changed int      // The number of lines changed.
}

// Apply edits text.
func (k KeyValues) Apply(text string) KeyValueResult {
	var result KeyValueResult
	var out strings.Builder
	seen := make([]int, len(k.Settings))
	for line := range strings.Lines(text) {
		out.WriteString(k.editLine(line, seen, &result))
	}
	result.Text = out.String()

	var missing []string
	for i, setting := range k.Settings {
		if seen[i] == 0 && k.Count != 0 {
			missing = append(missing, setting.Key+k.Separator+setting.Value+"\n")
		}
	}
	k.addMissing(missing, &result)
	return result
}

// editLine returns what becomes of a line, and counts it in seen.
func (k KeyValues) editLine(line string, seen []int, result *KeyValueResult) string {
	prefix := k.Uncomment
	if prefix == "" {
		prefix = whitespace
	}
	bare := strings.TrimLeft(line, prefix)
	key, current, isSetting := strings.Cut(bare, k.Separator)
	index := slices.IndexFunc(k.Settings, func(s Setting) bool { return equal(s.Key, key, k.FoldKeys) })
	if !isSetting || index < 0 {
		return line
	}
	setting, commented := k.Settings[index], bare != line
	wanted := k.Count < 0 || seen[index] < k.Count
	seen[index]++
	correct := equal(strings.TrimSpace(current), strings.TrimSpace(setting.Value), k.FoldValues)
	if commented && !wanted || !commented && wanted && correct {
		return line
	}
	result.Changed++
	result.Report = append(result.Report, "- "+line)
	if !wanted {
		return ""
	}
	line = key + k.Separator + setting.Value + "\n"
	if setting.Type == "" {
		result.Report = append(result.Report, "+ "+line)
	} else {
		result.Report = append(result.Report, fmt.Sprintf("+ %s (from %s type)\n", strings.TrimRight(line, whitespace), setting.Type))
	}
	return line
}

func (k KeyValues) addMissing(lines []string, result *KeyValueResult) {
	if len(lines) == 0 || !k.Append && !k.Prepend {
		return
	}
	if !k.Append {
		slices.Reverse(lines) // Each goes to the top in turn.
	}
	added := make([]string, len(lines))
	for i, line := range lines {
		added[i] = "+ " + line
	}
	result.Changed += len(lines)
	if k.Append {
		result.Text = Terminate(result.Text) + strings.Join(lines, "")
		result.Report = slices.Concat(result.Report, []string{"- <EOF>\n"}, added, []string{"+ <EOF>\n"})
		return
	}
	result.Text = strings.Join(lines, "") + result.Text
	result.Report = slices.Concat([]string{"  <SOF>\n"}, added, result.Report)
}

func equal(a, b string, fold bool) bool { return a == b || fold && strings.EqualFold(a, b) }
