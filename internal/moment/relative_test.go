package moment

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

var wednesday = time.Date(2024, time.January, 31, 10, 30, 15, 0, time.UTC)

// The expected times were recorded from PHP's strtotime.
func TestResolve(t *testing.T) {
	for text, want := range map[string]string{
		"now":                             "2024-01-31 10:30:15",
		"today":                           "2024-01-31 00:00:00",
		"midnight":                        "2024-01-31 00:00:00",
		"noon":                            "2024-01-31 12:00:00",
		"tomorrow":                        "2024-02-01 00:00:00",
		"Yesterday":                       "2024-01-30 00:00:00",
		"tomorrow noon":                   "2024-02-01 12:00:00",
		"yesterday 14:00":                 "2024-01-30 14:00:00",
		"+1 day":                          "2024-02-01 10:30:15",
		"-2 weeks":                        "2024-01-17 10:30:15",
		"+1 month":                        "2024-03-02 10:30:15",
		"1 year 2 days ago":               "2023-01-29 10:30:15",
		"+90 days":                        "2024-04-30 10:30:15",
		"+1day":                           "2024-02-01 10:30:15",
		"+ 3 hours":                       "2024-01-31 13:30:15",
		"30 min ago":                      "2024-01-31 10:00:15",
		"next year":                       "2025-01-31 10:30:15",
		"this month":                      "2024-01-31 10:30:15",
		"next fortnight":                  "2024-02-14 10:30:15",
		"friday":                          "2024-02-02 00:00:00",
		"wednesday":                       "2024-01-31 00:00:00",
		"next wednesday":                  "2024-02-07 00:00:00",
		"last wednesday":                  "2024-01-24 00:00:00",
		"next friday 9am":                 "2024-02-02 09:00:00",
		"last mon":                        "2024-01-29 00:00:00",
		"2002/12/25":                      "2002-12-25 00:00:00",
		"2002-12-25 17:05:09":             "2002-12-25 17:05:09",
		"25 December 2002":                "2002-12-25 00:00:00",
		"Dec 25, 2002 5pm":                "2002-12-25 17:00:00",
		"12/25/2002":                      "2002-12-25 00:00:00",
		"2002-12-25 +1 week":              "2003-01-01 00:00:00",
		"17:00":                           "2024-01-31 17:00:00",
		"2002-12-25T10:00:00":             "2002-12-25 10:00:00",
		"Wed, 25 Dec 2002 10:00:00 +0000": "2002-12-25 10:00:00",
		"Dec 25 10:00:00 2002 GMT":        "2002-12-25 10:00:00",
		"2002-12-25 10:00:00 UTC":         "2002-12-25 10:00:00",
	} {
		if got, err := Resolve(text, wednesday); err != nil || got.Format(time.DateTime) != want {
			t.Errorf("%q is %v, %v; want %s", text, got, err, want)
		}
	}
}

func TestResolveRefusesWhatItDoesNotUnderstand(t *testing.T) {
	for _, text := range []string{"", " ", "soon", "next", "+", "3 parsecs", "first day of next month", "2002-13-45", "99999999999 years"} {
		if got, err := Resolve(text, wednesday); err == nil {
			t.Errorf("%q is %v, and should be refused", text, got)
		}
	}
}

func TestAgoUndoesTheSteps(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	steps := []string{"+1 day", "-3 weeks", "5min", "next fortnight", "+ 7 hours", "last second"}
	for range 200 {
		var chosen []string
		for range 1 + random.IntN(4) {
			chosen = append(chosen, steps[random.IntN(len(steps))])
		}
		text := strings.Join(chosen, " ")
		there, thereErr := Resolve(text, wednesday)
		back, backErr := Resolve(text+" ago", there)
		if thereErr != nil || backErr != nil || !back.Equal(wednesday) {
			t.Fatalf("%q leads to %v, %v and back to %v, %v", text, there, thereErr, back, backErr)
		}
	}
}
