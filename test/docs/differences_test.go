package docs

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// difference is a row of a table in docs/differences.
type difference struct{ salt, brine, cases string }

// area is a page there.
type area struct {
	file, title string
	differences []difference
}

// contents returns the text of all the files that match a pattern under the repository's root.
func contents(pattern string) string {
	var all strings.Builder
	paths, _ := filepath.Glob(filepath.Join(root, pattern))
	for _, path := range paths {
		text, _ := os.ReadFile(path) // what cannot be read is reported as missing
		all.Write(text)
	}
	return all.String()
}

func areas() (all []area) {
	paths, _ := filepath.Glob(root + "/docs/differences/*.md")
	for _, path := range paths {
		lines := strings.Split(contents("docs/differences/"+filepath.Base(path)), "\n")
		a := area{file: filepath.Base(path), title: strings.TrimPrefix(strings.TrimPrefix(lines[0], "# "), "Differences: ")}
		var columns []string
		for _, line := range lines {
			switch cells := strings.Split(strings.TrimSuffix(strings.TrimPrefix(line, "| "), " |"), " | "); {
			case !strings.HasPrefix(line, "|"):
				columns = nil
			case cells[0] == "Salt does":
				columns = cells
			case columns == nil || cells[0] == "---":
			default:
				a.differences = append(a.differences, difference{cells[0], cells[1], strings.TrimPrefix(cells[len(cells)-1], "| ")})
			}
		}
		all = append(all, a)
	}
	return all
}

func differencesPage() string {
	var page strings.Builder
	for _, a := range areas() {
		fmt.Fprintf(&page, "\n## Differences: [%s](differences/%s)\n\n| Salt does | Brine does | Case |\n| --- | --- | --- |\n", a.title, a.file)
		for _, d := range a.differences {
			row := fmt.Sprintf("| %s | %s | %s |\n", d.salt, d.brine, d.cases)
			page.WriteString(strings.ReplaceAll(row, "](../", "]("))
		}
	}
	return page.String()
}

func caseExists(name string) bool {
	if state, isLaw := strings.CutPrefix(name, "laws/"); isLaw {
		return strings.Contains("\n"+contents("test/laws/examples/*.yaml"), "\n"+state+":")
	}
	if folder, test, isTest := strings.Cut(name, ".Test"); isTest {
		return strings.Contains(contents("internal/"+folder+"/*_test.go")+contents(folder+"/*_test.go"), "func Test"+test+"(")
	}
	return contents("test/conformance/cases/"+name+".case") != ""
}

func TestEachDifferenceNamesItsCase(t *testing.T) {
	quoted := regexp.MustCompile("^`(.+)`$")
	for _, a := range areas() {
		if len(a.differences) == 0 {
			t.Errorf("%s has no table of differences", a.file)
		}
		for _, d := range a.differences {
			for cell := range strings.SplitSeq(d.cases, ", ") {
				if name := quoted.FindStringSubmatch(cell); name == nil || !caseExists(name[1]) {
					t.Errorf("%s: there is no case %s, for %q", a.file, cell, d.salt)
				}
			}
		}
	}
}
