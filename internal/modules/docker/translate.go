package docker

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"

	"github.com/brine-cm/brine/internal/shell"
	"github.com/brine-cm/brine/internal/value"
)

// field is where an argument goes in a request to the daemon. An argument declares it with the tag
// `api:"PATH,FORM,TRAIT"`: a path such as HostConfig.Dns, the name of a conversion, and one of these:
//
//	loose      the daemon has a default of its own, so it is compared only if it is given
//	unchecked  the daemon does not list it as it was given, so it is not compared
type field struct {
	argument, path, form, trait string
	given                       value.Value // nil if it was not
}

// fieldsOf reads the tagged fields of a struct of arguments.
func fieldsOf(args any) (fields []field) {
	for declared, given := range reflect.ValueOf(args).Elem().Fields() {
		tag, tagged := declared.Tag.Lookup("api")
		if !tagged {
			continue
		}
		parts := strings.Split(tag+",,", ",")
		name, _, _ := strings.Cut(declared.Tag.Get("arg"), ",")
		f := field{argument: name, path: parts[0], form: parts[1], trait: parts[2]}
		if !given.IsZero() && !value.IsNone(value.Of(given.Interface())) {
			f.given = value.Of(given.Interface())
		}
		fields = append(fields, f)
	}
	return fields
}

// translate builds the body of a request.
func translate(fields []field) (*value.Dict, error) {
	body := value.NewDict()
	for _, f := range fields {
		if f.given == nil {
			continue
		}
		converted, err := convert(f.form, f.given)
		if err != nil {
			return nil, fmt.Errorf("invalid '%s': %w", f.argument, err)
		}
		section, steps := body, strings.Split(f.path, ".")
		for _, step := range steps[:len(steps)-1] {
			section = section.Child(step)
		}
		section.Set(steps[len(steps)-1], converted)
	}
	return body, nil
}

func convert(form string, given value.Value) (value.Value, error) {
	switch form {
	case "int":
		n, err := value.ToInt(given)
		return value.Int(n), err
	case "bytes":
		return byteCount(value.Text(given))
	case "list":
		return value.Of(value.CommaList(given)), nil
	case "command":
		if text, isText := given.(value.Str); isText {
			words, err := shell.Split(string(text))
			return value.Of(words), err
		}
		return value.Of(value.Strings(given)), nil
	case "map":
		return pairs(given, "="), nil
	case "env":
		return joined(pairs(given, "="), "="), nil
	case "hosts":
		return joined(pairs(given, ":"), ":"), nil
	case "set":
		return setOf(value.CommaList(given)), nil
	case "binds":
		return binds(given), nil
	case "ports":
		bindings, err := portBindings(given)
		return setOf(value.Strings(value.NewList(bindings.Keys()...))), err
	case "bindings":
		return portBindings(given)
	case "restart":
		return restartPolicy(given)
	case "ulimits", "devices", "weights", "rates":
		return records(form, given)
	}
	return value.DeepCopy(given), nil
}

func byteCount(size string) (value.Value, error) {
	text := strings.TrimSuffix(strings.ToLower(size), "b")
	digits := strings.TrimRight(text, "kmgt")
	number, err := strconv.ParseFloat(digits, 64)
	if err != nil || len(text) > len(digits)+1 {
		return nil, fmt.Errorf("'%s' is not a number of bytes, such as 512m", size)
	}
	return value.Int(math.Ldexp(number, 10*strings.Index(" kmgt", text[len(digits):]))), nil
}

func items(given value.Value) []value.Value {
	if _, isText := given.(value.Str); isText {
		return value.Listify(value.Of(value.CommaList(given)))
	}
	return value.Listify(given)
}

// pairs reads a mapping, or a list of mappings and of texts such as NAME=value.
func pairs(given value.Value, separator string) *value.Dict {
	read := value.NewDict()
	for _, item := range items(given) {
		if mapping, isMapping := item.(*value.Dict); isMapping {
			for name, text := range mapping.All() {
				read.Set(value.Text(name), value.Str(value.Text(text)))
			}
		} else {
			name, text, _ := strings.Cut(value.Text(item), separator)
			read.Set(name, value.Str(text))
		}
	}
	return read
}

func joined(mapping *value.Dict, separator string) value.Value {
	var lines []string
	for name, text := range mapping.Named() {
		lines = append(lines, name+separator+value.Text(text))
	}
	return value.Of(lines)
}

func setOf(names []string) *value.Dict {
	set := value.NewDict()
	for _, name := range names {
		set.Child(name)
	}
	return set
}

func binds(given value.Value) value.Value {
	var lines []string
	mapping, isMapping := given.(*value.Dict)
	for outside, inside := range mapping.Named() {
		target, mode := value.Text(inside), "rw"
		if details, isDetailed := inside.(*value.Dict); isDetailed {
			target = details.Text("bind")
			mode = cmp.Or(details.Text("mode"), mode)
			if value.Truth(details.Get("ro")) {
				mode = "ro"
			}
		}
		lines = append(lines, outside+":"+target+":"+mode)
	}
	if text, isText := given.(value.Str); isText && !strings.Contains(string(text), ",/") {
		return value.NewList(text) // Its commas part the options.
	} else if !isMapping {
		lines = value.CommaList(given)
	}
	return value.Of(lines)
}

func restartPolicy(given value.Value) (value.Value, error) {
	if mapping, isMapping := given.(*value.Dict); isMapping {
		return mapping, nil
	}
	if !value.Truth(given) {
		given = value.Str("no")
	}
	name, retries, _ := strings.Cut(value.Text(given), ":")
	count, err := strconv.Atoi(cmp.Or(retries, "0"))
	if err != nil {
		return nil, fmt.Errorf("'%s' is not NAME or NAME:RETRIES", value.Text(given))
	}
	return value.DictOf("Name", name, "MaximumRetryCount", count), nil
}

// records converts texts such as /dev/sda:1mb. A mapping among them is taken as the daemon's own form.
func records(form string, given value.Value) (value.Value, error) {
	var converted []value.Value
	for _, item := range items(given) {
		if _, isMapping := item.(*value.Dict); !isMapping {
			var err error
			if item, err = record(form, value.Text(item)); err != nil {
				return nil, err
			}
		}
		converted = append(converted, item)
	}
	return value.NewList(converted...), nil
}

func record(form, text string) (value.Value, error) {
	parts := strings.Split(strings.Replace(text, "=", ":", 1)+"::", ":")
	if form == "devices" {
		return value.DictOf("PathOnHost", parts[0], "PathInContainer", cmp.Or(parts[1], parts[0]), "CgroupPermissions", cmp.Or(parts[2], "rwm")), nil
	}
	amount, err := byteCount(parts[1])
	switch form {
	case "weights":
		return value.DictOf("Path", parts[0], "Weight", amount), err
	case "rates":
		return value.DictOf("Path", parts[0], "Rate", amount), err
	}
	hard, hardErr := byteCount(cmp.Or(parts[2], parts[1]))
	return value.DictOf("Name", parts[0], "Soft", amount, "Hard", hard), cmp.Or(err, hardErr)
}

// portBindings reads texts such as 127.0.0.1:8000-8001:80-81/udp, or a mapping from a container's ports to the host's.
func portBindings(given value.Value) (*value.Dict, error) {
	var texts []string
	mapping, isMapping := given.(*value.Dict)
	for inside, outsides := range mapping.All() {
		texts = append(texts, strings.Join(value.Strings(outsides), ":")+":"+value.Text(inside))
	}
	if !isMapping {
		texts = value.CommaList(given)
	}
	bindings := value.NewDict()
	for _, text := range texts {
		numbers, protocol, _ := strings.Cut(text, "/")
		rest, inside := cutLast(numbers)
		address, outside := cutLast(rest)
		first, count, insideErr := portRange(inside)
		firstOutside, countOutside, outsideErr := portRange(cmp.Or(outside, inside))
		if insideErr != nil || outsideErr != nil || count != countOutside || count < 1 {
			return bindings, fmt.Errorf("'%s' is not [[ADDRESS:]HOST:]CONTAINER[/PROTOCOL], with ports or ranges of equal length", text)
		}
		for i := range count {
			binding := value.DictOf("HostIp", strings.Trim(address, "[]"), "HostPort", "")
			if outside != "" {
				binding.Set("HostPort", value.Str(strconv.Itoa(firstOutside+i)))
			}
			port := strconv.Itoa(first+i) + "/" + cmp.Or(strings.ToLower(protocol), "tcp")
			bindings.Set(port, value.NewList(append(value.Listify(bindings.Get(port)), binding)...))
		}
	}
	return bindings, nil
}

func cutLast(text string) (before, last string) {
	colon := strings.LastIndex(text, ":")
	return text[:max(colon, 0)], text[colon+1:]
}

func portRange(text string) (first, count int, err error) {
	from, to, _ := strings.Cut(text, "-")
	low, lowErr := strconv.ParseUint(from, 10, 16)
	high, highErr := strconv.ParseUint(cmp.Or(to, from), 10, 16)
	return int(low), int(high) - int(low) + 1, cmp.Or(lowErr, highErr)
}
