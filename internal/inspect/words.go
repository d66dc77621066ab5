package inspect

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/brine-cm/brine/internal/diag"
)

// Relative names a place under the working folder from there.
func Relative(span diag.Span) diag.Span {
	here, err := os.Getwd()
	if span.Source == nil || err != nil || here == "/" {
		return span
	}
	if name, err := filepath.Rel(here, span.Source.Name); err == nil && filepath.IsLocal(name) {
		span.Source = &diag.Source{Name: name, Text: span.Source.Text}
	}
	return span
}

// Count gives a number with its noun.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Some lists the first few names, and counts the rest.
func Some(names []string) string {
	const shown = 10
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}

// Indent puts spaces before each line of a text, and ends it with a line break.
func Indent(text string, spaces int) string {
	margin := strings.Repeat(" ", spaces)
	return margin + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n"+margin) + "\n"
}
