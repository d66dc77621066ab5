// Package conformance plays the cases in cases/ through the built binaries. README.md has their format.
package conformance

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/brine-cm/brine/internal/shell"
	"github.com/brine-cm/brine/test/sandbox"
)

func TestMain(m *testing.M) { sandbox.Main(m) }

func TestCases(t *testing.T) {
	paths, err := filepath.Glob("cases/*/*.case")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(strings.TrimPrefix(path, "cases/"), ".case"), func(t *testing.T) {
			t.Parallel()
			load(t, path).play(t, "")
		})
	}
}

// It is no part of CI, which has no Salt. There, faults/salt-protocol and the tests of internal/saltwire stand in.
func TestMigrationGuide(t *testing.T) {
	salt := os.Getenv("BRINE_TEST_SALT_BIN")
	if salt == "" {
		t.Skip("BRINE_TEST_SALT_BIN names no folder with Salt's commands")
	}
	c := load(t, "migration/walk.case")
	for _, name := range []string{"init.sls", "undo.sls", "map.jinja"} {
		text, err := os.ReadFile("../../examples/migrate/brine/" + name)
		if err != nil {
			t.Fatal(err)
		}
		c.files["/srv/salt/brine/"+name] = string(text)
	}
	c.play(t, "SALT_BIN="+shell.Quote(salt)+"\n")
}

func (c testCase) play(t *testing.T, prelude string) {
	sandbox.Need(t, c.needs...)
	stdout, stderr := sandbox.Run(t, prelude+c.script(), c.files)
	if diff := cmp.Diff(tidyLines(c.transcript), tidyLines(c.replay(stdout))); diff != "" {
		t.Errorf("transcript (-want +got):\n%s\nstderr:\n%s", diff, stderr[max(0, len(stderr)-2000):])
	}
}

type testCase struct {
	needs      []string
	files      map[string]string
	transcript string
	commands   [][]string // each as its transcript lines: one "$ ", then any "> "
}

var (
	sectionHeading = regexp.MustCompile(`(?m)^-- (/.+|transcript) --\n`)
	needsField     = regexp.MustCompile(`(?m)^Needs:(.*)$`)
	commandEnd     = regexp.MustCompile(`\n@@step-done@@ (\d+)\n`)
)

func load(t *testing.T, path string) testCase {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	c := testCase{files: map[string]string{}}
	bodies := sectionHeading.Split(string(text), -1)
	for i, heading := range sectionHeading.FindAllStringSubmatch(string(text), -1) {
		c.files[heading[1]] = bodies[i+1]
	}
	c.transcript = c.files["transcript"]
	delete(c.files, "transcript")
	if needs := needsField.FindStringSubmatch(bodies[0]); needs != nil {
		c.needs = strings.Fields(needs[1])
	}
	inCommand := false
	for line := range strings.SplitSeq(c.transcript, "\n") {
		switch {
		case strings.HasPrefix(line, "$ "):
			c.commands, inCommand = append(c.commands, []string{line}), true
		case inCommand && strings.HasPrefix(line, "> "):
			c.commands[len(c.commands)-1] = append(c.commands[len(c.commands)-1], line)
		default:
			inCommand = false
		}
	}
	if len(c.commands) == 0 {
		t.Fatal("the case has no transcript with a command")
	}
	return c
}

func (c testCase) script() string {
	var script strings.Builder
	for _, command := range c.commands {
		for _, line := range command {
			script.WriteString(line[len("$ "):] + "\n")
		}
		script.WriteString(`printf '\n@@step-done@@ %s\n' $?` + "\n")
	}
	return script.String()
}

// replay rebuilds a transcript from the script's output.
func (c testCase) replay(stdout string) string {
	var transcript strings.Builder
	statuses := commandEnd.FindAllStringSubmatch(stdout, -1)
	for i, output := range commandEnd.Split(stdout, len(c.commands)+1) {
		if i == len(c.commands) {
			break
		}
		fmt.Fprintln(&transcript, strings.Join(c.commands[i], "\n"))
		if output != "" {
			fmt.Fprintln(&transcript, strings.TrimSuffix(mask(output), "\n"))
		}
		if i == len(statuses) {
			fmt.Fprintln(&transcript, "[did not finish]")
		} else if status := statuses[i][1]; status != "0" {
			fmt.Fprintf(&transcript, "[%s]\n", status)
		}
	}
	return transcript.String()
}

// volatile is what differs from one run to the next, and what stands for it in a transcript.
var volatile = []struct {
	pattern *regexp.Regexp
	standIn string
}{
	{regexp.MustCompile(`\r\n?`), "\n"},
	{regexp.MustCompile(`\b20\d{18}\b`), "<jid>"},
	{regexp.MustCompile(`(Started: )\d\d:\d\d:\d\d(\.\d+)?`), "${1}<time>"},
	{regexp.MustCompile(`(Duration: )[\d.]+ ms`), "${1}<n> ms"},
	{regexp.MustCompile(`(Total run time:) +[\d.]+ +m?s`), "${1} <n> ms"},
	{regexp.MustCompile(`(?m)^( *pid: *\n *)\d+$`), "${1}<pid>"},
}

func mask(output string) string {
	for _, v := range volatile {
		output = v.pattern.ReplaceAllString(output, v.standIn)
	}
	return output
}

func tidyLines(transcript string) []string {
	lines := strings.Split(strings.TrimRight(transcript, "\n"), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " \t")
	}
	return lines
}
