// Package docs keeps the manual true: it generates the reference pages, and runs the README's example.
package docs

import (
	"cmp"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/brine-cm/brine/test/sandbox"
)

const root = "../.."

var update = flag.Bool("update", false, "rewrite the generated pages")

func TestMain(m *testing.M) { sandbox.Main(m) }

func TestGeneratedPages(t *testing.T) {
	pages := generate()
	for name, generated := range pages {
		path := filepath.Join(root, "docs", name)
		text, _ := os.ReadFile(path) // a missing page is a stale one
		written, _, _ := strings.Cut(string(text), generatedMark)
		switch want := written + generatedMark + generated; {
		case want == string(text):
		case !*update:
			t.Errorf("docs/%s is stale: run `make docs`", name)
		default:
			if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
				t.Error(err)
			}
		}
	}
	existing, _ := filepath.Glob(root + "/docs/modules/*.md")
	for _, path := range existing {
		if pages["modules/"+filepath.Base(path)] == "" {
			t.Errorf("%s describes no module: remove it", path)
		}
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	link := regexp.MustCompile(`\]\(([^)#:]*)#?([^):]*)\)`)
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/differences/*.md", "test/*/*.md"} {
		paths, _ := filepath.Glob(filepath.Join(root, pattern))
		for _, path := range paths {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			for _, found := range link.FindAllStringSubmatch(string(text), -1) {
				target := filepath.Join(filepath.Dir(path), cmp.Or(found[1], filepath.Base(path)))
				if _, err := os.Stat(target); err != nil || (found[2] != "" && !hasHeading(target, found[2])) {
					t.Errorf("%s has the link %s, which leads nowhere", path, found[0])
				}
			}
		}
	}
}

func hasHeading(path, anchor string) bool {
	text, _ := os.ReadFile(path) // a folder has none
	punctuation := regexp.MustCompile(`[^\w -]`)
	for line := range strings.Lines(string(text)) {
		words := strings.TrimSpace(punctuation.ReplaceAllString(strings.ToLower(line), ""))
		if strings.HasPrefix(line, "#") && strings.ReplaceAll(words, " ", "-") == anchor {
			return true
		}
	}
	return false
}

func TestReadmeExampleConverges(t *testing.T) {
	const goRun = "go run ./cmd/brine "
	readme, err := os.ReadFile(root + "/README.md")
	_, rest, found := strings.Cut(string(readme), goRun)
	if err != nil || !found {
		t.Fatalf("the README has no example: %v", err)
	}
	args, _, _ := strings.Cut(rest, "\n")
	dir := t.TempDir()
	if err := os.CopyFS(filepath.Join(dir, "examples"), os.DirFS(root+"/examples")); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"Succeeded: 4 (changed=4)\n", "Succeeded: 4\n"} {
		command := exec.CommandContext(t.Context(), filepath.Join(sandbox.Bin(t), "brine"), strings.Fields(args)...)
		command.Dir = dir
		if out, err := command.CombinedOutput(); err != nil || !strings.Contains(string(out), want) {
			t.Fatalf("want %q, got %v:\n%s", want, err, out)
		}
	}
	page, err := os.ReadFile(filepath.Join(dir, "scratch/site/index.html"))
	if !strings.Contains(string(page), "<li>pillar</li>") {
		t.Errorf("the page is %q: %v", page, err)
	}
}
