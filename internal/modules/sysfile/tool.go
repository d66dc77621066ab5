package sysfile

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/value"
)

// Ask returns the trimmed output of a program that changes nothing and must succeed.
func Ask(ctx context.Context, h *host.Reader, words ...string) (string, error) {
	out, err := h.Output(ctx, host.Cmd(words...))
	return strings.TrimRight(out, " \t\r\n"), err
}

// Tell is [Ask] for a program that changes the machine.
func Tell(ctx context.Context, w *host.Writer, words ...string) (string, error) {
	result, err := w.Run(ctx, host.Cmd(words...))
	if err == nil {
		err = result.Err()
	}
	return strings.TrimSpace(result.Stdout), err
}

// Operand refuses what a program without "--" would take for an option.
func Operand(texts ...string) error {
	for _, text := range texts {
		if strings.HasPrefix(text, "-") {
			return fmt.Errorf("'%s' cannot begin with a dash", text)
		}
	}
	return nil
}

// Done is the result of a function that returns True unless it fails.
func Done(err error) (bool, error) { return err == nil, err }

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
