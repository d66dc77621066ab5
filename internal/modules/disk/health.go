package disk

import (
	"context"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

type statisticsArgs struct {
	Interval int      `arg:"interval" default:"1" doc:"Seconds between reports."`
	Count    int      `arg:"count" default:"5" doc:"How many reports."`
	Disks    []string `arg:"disks" doc:"Only these devices, and not the system."`
}

func ioStatistics(ctx context.Context, env *module.Env, a statisticsArgs) (map[string]map[string]float64, error) {
	if err := tool.CheckOperands(a.Disks...); err != nil {
		return nil, err
	}
	line := tool.Line{"iostat", "-x"}
	line.Flag("-d", len(a.Disks) > 0)
	out, err := tool.Ask(ctx, env.Host, slices.Concat(line, a.Disks, []string{strconv.Itoa(a.Interval), strconv.Itoa(a.Count)})...)
	sums, reports := map[string]map[string]float64{}, map[string]float64{}
	var heading []string
	for _, words := range tool.Rows(out) {
		if words[0] == "avg-cpu:" || strings.HasPrefix(words[0], "Device") {
			heading = words
			continue
		}
		if len(words) == len(heading)-1 { // The system's row has no name.
			words = append([]string{"sys"}, words...)
		}
		if len(words) != len(heading) {
			continue
		}
		reports[words[0]]++
		if sums[words[0]] == nil {
			sums[words[0]] = map[string]float64{}
		}
		for i, word := range words[1:] {
			figure, _ := value.AsFloat(tool.Number(word))
			sums[words[0]][heading[i+1]] += figure
		}
	}
	for name, figures := range sums {
		for column, sum := range figures {
			figures[column] = math.Round(sum/reports[name]*100) / 100
		}
	}
	return sums, err
}

type smartArgs struct {
	Device     string   `arg:"dev,required" doc:"The disk, such as sda."`
	Attributes []string `arg:"attributes" doc:"Only the attributes with these ids."`
	Columns    []string `arg:"values" doc:"Only these columns, such as raw_value."`
}

func smartAttributes(ctx context.Context, env *module.Env, a smartArgs) (*value.Dict, error) {
	out, err := tool.Ask(ctx, env.Host, "smartctl", "--attributes", "/dev/"+strings.TrimPrefix(a.Device, "/dev/"))
	_, table, found := strings.Cut(out, "ID#")
	byID, rows := value.NewDict(), tool.Rows(table)
	if !found || len(rows) == 0 {
		return byID, err
	}
	columns := strings.Fields(strings.ToLower(strings.Join(rows[0], " ")))
	for i, column := range columns {
		if a.Columns != nil && !slices.Contains(a.Columns, column) {
			columns[i] = "-"
		}
	}
	for _, words := range rows[1:] {
		if id := tool.Number(words[0]); value.IsNumber(id) && len(words) > len(columns) && (a.Attributes == nil || slices.Contains(a.Attributes, words[0])) {
			figures := slices.Concat(words[1:len(columns)], []string{strings.Join(words[len(columns):], " ")}) // The last may hold spaces.
			byID.Put(id, tool.Record(strings.Join(columns, " "), figures, tool.Number))
		}
	}
	return byID, err
}
