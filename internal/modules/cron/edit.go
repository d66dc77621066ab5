package cron

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/brine-cm/brine/internal/modules/sysfile"
)

// outcome is what an edit did, in the words that the functions return.
type outcome string

const (
	added          outcome = "new"
	updated        outcome = "updated"
	removed        outcome = "removed"
	alreadyPresent outcome = "present"
	alreadyAbsent  outcome = "absent"
)

// setJob adds a job or brings it up to date. A job that is given no comment keeps its own.
func (t *tab) setJob(want entry) (outcome, error) {
	if err := sysfile.OneLine("a cron job", want.command, want.identifier, strings.Join(want.schedule, "")); err != nil {
		return "", err
	}
	var have entry
	index := t.findJob(want.command, want.identifier, nil)
	if index >= 0 {
		have = t.entries[index]
	}
	want.comment = cmp.Or(want.comment, have.comment)
	if want.kind == timedJob {
		want.schedule = settle(want.schedule, have.schedule)
	}
	want.lines = want.render()
	// What was written is compared as it will be read.
	read := parseTab(t.user, (&tab{entries: []entry{want}}).String()).entries
	if len(read) != 1 || read[0].kind != want.kind || read[0].command != want.command {
		return "", fmt.Errorf("'%s' is not a schedule for a command", strings.Join(want.schedule, " "))
	}
	if index >= 0 && slices.Equal(read[0].render(), have.render()) {
		return alreadyPresent, nil
	}
	result := added
	if index >= 0 {
		t.remove(index)
		result = updated
	}
	t.add(want)
	return result, nil
}

// settle picks a number for each field that is "random" or a range such as 10:20, unless the job has one that fits.
func settle(want, have []string) []string {
	ranges := [][2]int{{0, 59}, {0, 23}, {1, 28}, {1, 12}, {0, 6}}
	settled := make([]string, len(want))
	for i, field := range want {
		settled[i] = strings.ToLower(strings.TrimSpace(field))
		low, high, current := ranges[i][0], ranges[i][1], "*"
		if len(have) == len(want) {
			current = have[i]
		}
		if settled[i] != "random" {
			if _, err := fmt.Sscanf(field, "%d:%d", &low, &high); err != nil {
				continue
			}
			low, high = min(low, high), max(low, high)
			if number, err := strconv.Atoi(current); err != nil || number < low || number > high {
				current = "*"
			}
		}
		settled[i] = current
		if current == "*" {
			settled[i] = strconv.Itoa(low + rand.IntN(high-low+1))
		}
	}
	return settled
}

// removeJob removes a job, if the fields that are given match its schedule.
func (t *tab) removeJob(command, identifier string, schedule ...string) outcome {
	index := t.findJob(command, identifier, func(e entry) bool {
		for i, field := range schedule {
			if field != "" && (len(e.schedule) != len(schedule) || !fieldMatches(field, e.schedule[i])) {
				return false
			}
		}
		return true
	})
	if index < 0 {
		return alreadyAbsent
	}
	t.remove(index)
	return removed
}

// fieldMatches takes "random" for any value that it may have picked.
func fieldMatches(want, have string) bool { return want == have || want == "random" && have != "*" }

func (t *tab) findVariable(name string) int {
	return slices.IndexFunc(t.entries, func(e entry) bool { return e.kind == variable && e.name == name })
}

func (t *tab) setVariable(name, text string) (outcome, error) {
	if err := sysfile.OneLine("a cron variable", name, text); err != nil {
		return "", err
	}
	if name == "" || strings.ContainsAny(name, "=# \t") {
		return "", fmt.Errorf("'%s' is not the name of a variable", name)
	}
	text = cmp.Or(text, `""`)
	if index := t.findVariable(name); index >= 0 && t.entries[index].value == text {
		return alreadyPresent, nil
	}
	result := added
	if t.removeVariable(name) == removed {
		result = updated
	}
	t.add(entry{kind: variable, name: name, value: text, lines: []string{name + "=" + text}})
	return result, nil
}

func (t *tab) removeVariable(name string) outcome {
	result := alreadyAbsent
	for index := t.findVariable(name); index >= 0; index = t.findVariable(name) {
		above := t.entries[index].lines
		t.entries[index] = entry{kind: unknown, lines: above[:len(above)-1]}
		result = removed
	}
	return result
}
