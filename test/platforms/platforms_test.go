// Package platforms checks both binaries for each platform that Brine is built for.
package platforms

import (
	"encoding/json"
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const project = "github.com/brine-cm/brine/"

// listed is what go list says of a package.
type listed struct {
	ImportPath, Dir string
	GoFiles         []string
	ImportMap       map[string]string
}

// list returns the packages of both binaries, each after those that it imports.
func list(t *testing.T, system, cpu string) (all []listed) {
	t.Helper()
	command := exec.CommandContext(t.Context(), "go", "list", "-pgo=off", "-deps", "-json=ImportPath,Dir,GoFiles,ImportMap", project+"cmd/...")
	command.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+cpu)
	command.Stderr = os.Stderr
	output, err := command.Output()
	for decoder := json.NewDecoder(strings.NewReader(string(output))); err == nil; {
		var next listed
		if err = decoder.Decode(&next); err == nil {
			all = append(all, next)
		}
	}
	if !errors.Is(err, io.EOF) || len(all) == 0 {
		t.Fatalf("go list found %d packages: %v", len(all), err)
	}
	return all
}

// sources parses each file once, for all platforms.
type sources struct {
	positions *token.FileSet
	parsed    map[string]*ast.File
}

func (s sources) of(t *testing.T, p listed) (files []*ast.File) {
	t.Helper()
	for _, name := range p.GoFiles {
		path := filepath.Join(p.Dir, name)
		if s.parsed[path] == nil {
			file, err := parser.ParseFile(s.positions, path, nil, parser.SkipObjectResolution)
			if err != nil {
				t.Fatal(err)
			}
			s.parsed[path] = file
		}
		files = append(files, s.parsed[path])
	}
	return files
}

type importer func(path string) *types.Package

func (i importer) Import(path string) (*types.Package, error) { return i(path), nil }

// Compiling the cloud SDKs and SQLite six times takes half an hour. So this checks the types of all of
// Brine's own code against the declarations of what it imports, which finds what a compiler would.
func TestBothBinariesTypeCheck(t *testing.T) {
	code := sources{token.NewFileSet(), map[string]*ast.File{}}
	for _, system := range []string{"linux", "freebsd", "darwin"} {
		for _, cpu := range []string{"amd64", "arm64"} {
			checked := map[string]*types.Package{"unsafe": types.Unsafe}
			for _, p := range list(t, system, cpu) {
				if checked[p.ImportPath] != nil {
					continue
				}
				settings := types.Config{
					IgnoreFuncBodies: !strings.HasPrefix(p.ImportPath, project), Sizes: types.SizesFor("gc", cpu),
					Importer: importer(func(path string) *types.Package {
						if vendored, ok := p.ImportMap[path]; ok {
							path = vendored
						}
						return checked[path]
					}),
				}
				var err error
				if checked[p.ImportPath], err = settings.Check(p.ImportPath, code.positions, code.of(t, p), nil); err != nil {
					t.Fatalf("%s/%s: %v", system, cpu, err)
				}
			}
		}
	}
}
