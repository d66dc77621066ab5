package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/yaml"
)

// ReadFiles reads a main file, which may be missing, and lays over it the files
// that its default_include and include name.
func ReadFiles(path, defaultInclude string) (*value.Dict, error) {
	settings, _, err := readFiles(path, defaultInclude)
	return settings, err
}

func readFiles(path, defaultInclude string) (settings *value.Dict, warnings []string, err error) {
	settings, err = ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		settings = value.NewDict()
	} else if err != nil {
		return nil, nil, err
	}
	warnings = missingIncludes(settings, filepath.Dir(path))
	if settings.Has("default_include") {
		defaultInclude = settings.Text("default_include")
	}
	for _, patterns := range [][]string{{defaultInclude}, value.Strings(settings.Get("include"))} {
		included, err := readIncludes(patterns, []string{path})
		if err != nil {
			return nil, nil, err
		}
		settings.Update(included)
	}
	return settings, warnings, nil
}

// readIncludes merges the files that the last of chain includes. Among
// themselves they merge at every level, lists too.
func readIncludes(patterns, chain []string) (*value.Dict, error) {
	merged := value.NewDict()
	for _, pattern := range patterns {
		for _, path := range includedFiles(pattern, filepath.Dir(chain[len(chain)-1])) {
			if slices.Contains(chain, path) {
				continue
			}
			settings, err := ReadFile(path)
			if err != nil {
				return nil, err
			}
			nested, err := readIncludes(value.Strings(settings.Get("include")), append(slices.Clip(chain), path))
			if err != nil {
				return nil, err
			}
			settings.Update(nested)
			value.Merge(merged, settings, true)
		}
	}
	return merged, nil
}

// missingIncludes warns of each pattern in "include" that names no file, as a mistyped one would.
func missingIncludes(settings *value.Dict, dir string) (warnings []string) {
	for _, pattern := range value.Strings(settings.Get("include")) {
		if len(includedFiles(pattern, dir)) == 0 {
			warnings = append(warnings, fmt.Sprintf("'%s' in the setting 'include' matches no files", pattern))
		}
	}
	return warnings
}

// ExpandHome puts the home of this process's user in the place of a path's leading "~/".
func ExpandHome(path string) string {
	if rest, isAtHome := strings.CutPrefix(path, "~/"); isAtHome {
		return filepath.Join(os.Getenv("HOME"), rest)
	}
	return path
}

func includedFiles(pattern, dir string) []string {
	if pattern = ExpandHome(pattern); !filepath.IsAbs(pattern) {
		pattern = filepath.Join(dir, pattern)
	}
	return slices.DeleteFunc(Glob(pattern), func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && info.IsDir()
	})
}

// Glob expands a pattern as Python does, so that "*" leaves out an editor's hidden files.
func Glob(pattern string) []string {
	paths, _ := filepath.Glob(pattern) // a malformed pattern matches nothing
	hidden := func(path string) bool { return strings.HasPrefix(filepath.Base(path), ".") }
	return slices.DeleteFunc(paths, func(path string) bool { return hidden(path) && !hidden(pattern) })
}

// ReadFile reads one file of settings.
func ReadFile(path string) (*value.Dict, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	data, err := yaml.Load(&diag.Source{Name: path, Text: string(text)})
	if err != nil {
		return nil, err
	}
	settings, ok := data.(*value.Dict)
	if !ok && value.Truth(data) {
		return nil, fmt.Errorf("%s: settings must be \"key: value\" lines, but the file holds a %s", path, data.TypeName())
	}
	return settings.Copy(), nil
}
