// Package version tells which Brine this is, and which Salt it stands in for.
package version

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/brine-cm/brine/internal/value"
)

const (
	// Brine is this program's own version.
	Brine = "0.1.0"
	// Salt is the release whose behaviour Brine has. Trees compare against it.
	Salt = "3007.8"
)

// Information lists the versions of Brine and of what it was built with, by section.
func Information() *value.Dict {
	libraries := value.NewDict()
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, library := range build.Deps {
			libraries.Set(library.Path, value.Str(library.Version))
		}
	}
	return value.DictOf(
		"Salt Version", value.DictOf("Salt", Salt, "Brine", Brine),
		"Dependency Versions", libraries,
		"System Versions", value.DictOf("go", runtime.Version(), "system", runtime.GOOS, "machine", runtime.GOARCH),
	)
}

// Report is [Information] as text.
func Report() string {
	var report strings.Builder
	information := Information()
	for title := range information.Named() {
		section, width := information.Dict(title), len("Dependency")
		for name := range section.Named() {
			width = max(width, len(name))
		}
		fmt.Fprintf(&report, "%s:\n", title)
		for name, v := range section.Named() {
			fmt.Fprintf(&report, "  %*s: %s\n", width, name, value.String(v))
		}
		report.WriteByte('\n')
	}
	return strings.TrimSpace(report.String())
}
