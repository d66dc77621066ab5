package tool

import (
	"slices"
	"strconv"
	"strings"

	"github.com/brine-cm/brine/internal/value"
)

// Lines splits text into lines without their newlines.
func Lines(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}

// Rows splits text into the words of each line that is not blank.
func Rows(text string) (rows [][]string) {
	for line := range strings.Lines(text) {
		if words := strings.Fields(line); len(words) > 0 {
			rows = append(rows, words)
		}
	}
	return rows
}

// After returns the word that follows key, or "".
func After(words []string, key string) string {
	if i := slices.Index(words, key); i >= 0 && i+1 < len(words) {
		return words[i+1]
	}
	return ""
}

// Settings reads lines such as "Key: value".
func Settings(text, separator string) map[string]string {
	settings := map[string]string{}
	for line := range strings.Lines(text) {
		if key, setting, found := strings.Cut(line, separator); found {
			settings[strings.TrimSpace(key)] = strings.TrimSpace(setting)
		}
	}
	return settings
}

// Number reads text as an int or a float, and leaves anything else as it is.
func Number(text string) value.Value {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return value.Int(n)
	}
	if n, err := strconv.ParseUint(text, 10, 64); err == nil {
		return value.Of(n)
	}
	if f, err := strconv.ParseFloat(text, 64); err == nil && strings.Contains(text, ".") {
		return value.Float(f)
	}
	return value.Str(text)
}

// Record pairs the space-separated keys with words, for as long as both last. A key "-" skips its word.
func Record(keys string, words []string, convert func(string) value.Value) *value.Dict {
	record := value.NewDict()
	for i, key := range strings.Fields(keys) {
		if i < len(words) && key != "-" {
			record.Set(key, convert(words[i]))
		}
	}
	return record
}

// Text is the conversion of a [Record] whose words stay text.
func Text(word string) value.Value { return value.Str(word) }
