package dns

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

type zoneArgs struct {
	Path string `arg:"zonefile" doc:"The zone file."`
	Text string `arg:"zone" doc:"Text to read in place of a file."`
}

func parseZone(_ context.Context, env *module.Env, a zoneArgs) (zone *value.Dict, err error) {
	if a.Path != "" {
		if a.Text, err = env.Host.ReadText(a.Path); err != nil {
			return nil, err
		}
	}
	if a.Text == "" {
		return nil, errors.New("Zone data was not found")
	}
	zone = value.NewDict()
	var record string
	for line := range strings.Lines(a.Text) {
		line, _, _ = strings.Cut(line, ";")
		record += " " + line
		if strings.Count(record, "(") > strings.Count(record, ")") {
			continue
		}
		words := strings.Fields(strings.NewReplacer("(", " ", ")", " ").Replace(record))
		record = ""
		if len(words) > 0 && !addRecord(zone, words) {
			return nil, fmt.Errorf("cannot read the record '%s'", strings.Join(words, " "))
		}
	}
	return zone, nil
}

// addRecord reads a directive, or "[name] [ttl] IN type data". It reports whether it could.
func addRecord(zone *value.Dict, words []string) bool {
	if directive, isDirective := strings.CutPrefix(words[0], "$"); isDirective && len(words) > 1 {
		zone.Set(directive, value.Str(words[1]))
		return true
	}
	class := slices.Index(words, "IN")
	if class < 0 || len(words) < class+3 {
		return false
	}
	name := zone.Text("ORIGIN")
	kind := words[class+1]
	data := words[class+2:]
	if class > 0 && strings.HasSuffix(words[0], ".") || name == "" {
		name = words[0]
	} else if class > 0 && words[0] != "@" {
		name = words[0] + "." + name
	}
	switch {
	case kind == "SOA" && len(data) >= 7:
		zone.Update(value.DictOf("ORIGIN", name, "NETWORK", "IN", "SOURCE", data[0], "CONTACT", strings.Replace(data[1], ".", "@", 1),
			"SERIAL", data[2], "REFRESH", seconds(data[3]), "RETRY", seconds(data[4]), "EXPIRE", seconds(data[5]), "MINTTL", seconds(data[6])))
	case kind == "NS":
		zone.Set(kind, value.NewList(append(value.Listify(zone.Get(kind)), value.Str(data[0]))...))
	case kind == "MX" && len(data) > 1:
		zone.Set(kind, value.NewList(append(value.Listify(zone.Get(kind)), value.DictOf("priority", data[0], "host", data[1]))...))
	case (kind == "A" || kind == "AAAA") && class == 2:
		zone.Child(kind).Set(name, value.DictOf("TARGET", data[0], "TTL", words[1]))
	default:
		zone.Child(kind).Set(name, value.Str(data[0]))
	}
	return true
}

// seconds reads a time such as 2H. As in Salt, a week is the most.
func seconds(text string) int {
	const week = 7 * 24 * 3600
	digits := strings.TrimRight(text, "smhdwSMHDW")
	unit := map[string]int{"": 1, "s": 1, "m": 60, "h": 3600, "d": 24 * 3600, "w": week}[strings.ToLower(text[len(digits):])]
	count, err := strconv.Atoi(digits)
	if err != nil {
		return week
	}
	return min(count*unit, week)
}
