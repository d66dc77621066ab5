package python

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/brine-cm/brine/internal/value"
)

// Withhold is a setting of Brine's own. While it is true, no Python runs: what a
// plug-in offers is read from its text, and a call fails with [ErrWithheld].
const Withhold = "__withhold_python"

// ErrWithheld is the error of Python that was not run because of [Withhold].
var ErrWithheld = errors.New("the tree's Python was not run")

var (
	nameInText = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^__virtualname__\s*=\s*["'](\w+)["']|^def __virtual__.*\n(?:(?:[ \t].*)?\r?\n)*?[ \t]+return ["'](\w+)["']`)
	})
	functionInText = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^(?:def ([a-zA-Z]\w*)|([a-z]\w*) = .*(?:alias_function|partial)\()`)
	})
	aliasesInText = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`__func_alias__\s*=\s*\{[^}]*`) })
	pairInText    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`["'](\w+)["']\s*:\s*["'](\w+)["']`) })
)

// answerFromText stands in for the host.
func answerFromText(verb, path string) (value.Value, error) {
	if verb != "describe" {
		return nil, fmt.Errorf("%s: %w", filepath.Base(path), ErrWithheld)
	}
	content, err := os.ReadFile(path)
	text := string(content)
	name := filepath.Base(strings.TrimSuffix(strings.TrimSuffix(path, "/__init__.py"), ".py"))
	if found := nameInText().FindStringSubmatch(text); found != nil {
		name = found[1] + found[2]
	}
	docs := value.NewDict()
	for _, found := range functionInText().FindAllStringSubmatch(text, -1) {
		docs.Set(found[1]+found[2], value.None)
	}
	for _, pair := range pairInText().FindAllStringSubmatch(aliasesInText().FindString(text), -1) {
		docs.Delete(pair[1])
		docs.Set(pair[2], value.None)
	}
	return value.DictOf("name", name, "docs", docs), err
}
