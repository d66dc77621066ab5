package schedule

import (
	"strings"

	"github.com/robfig/cron/v3"
)

// parseCron reads an expression as Salt does: a sixth field is the seconds, and 7 is Sunday too.
func parseCron(expression string) (cron.Schedule, error) {
	const weekdayField, secondsField = 4, 5
	fields := strings.Fields(expression)
	if len(fields) > weekdayField {
		days := strings.Split(fields[weekdayField], ",")
		for i, day := range days {
			if first, toSunday := strings.CutSuffix(day, "-7"); toSunday {
				days[i] = first + "-6,0"
			} else if day == "7" {
				days[i] = "0"
			}
		}
		fields[weekdayField] = strings.Join(days, ",")
	}
	if len(fields) == secondsField+1 {
		fields = append(fields[secondsField:], fields[:secondsField]...)
	}
	parser := cron.NewParser(cron.SecondOptional | cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.Descriptor)
	if strings.Contains(expression, "TZ=") && len(fields) < 2 { // the parser would panic
		fields = append(fields, "?")
	}
	return parser.Parse(strings.Join(fields, " "))
}
