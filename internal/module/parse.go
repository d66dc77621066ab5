package module

import (
	"slices"
	"strings"
	"unicode"

	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/yaml"
)

// ParseArgs reads the words of a command line. Those of the form name=value are
// keywords; the values of the keywords in verbatim stay text.
func ParseArgs(words, verbatim []string) Args {
	args := Args{Keywords: value.NewDict(), Origin: FromCommandLine}
	for _, word := range words {
		name, text, _ := strings.Cut(word, "=")
		switch {
		case name == word || !isKeyword(name) || strings.HasPrefix(text, "=") || strings.Contains(strings.TrimSuffix(text, "\n"), "\n"):
			args.Positional = append(args.Positional, ParseArg(word))
		case slices.Contains(verbatim, name):
			args.Keywords.Set(name, value.Str(text))
		default:
			args.Keywords.Set(name, ParseArg(strings.TrimSuffix(text, "\n")))
		}
	}
	return args
}

// ParseValues reads arguments that were written as a list. Text of the form name=value is a
// keyword, and so are the entries of a mapping that has "__kwarg__". The rest stays as it is.
func ParseValues(items []value.Value) Args {
	args := Args{Keywords: value.NewDict(), Origin: FromCommandLine}
	for _, item := range items {
		var keywords *value.Dict
		if text, ok := item.(value.Str); ok {
			keywords = ParseArgs([]string{string(text)}, nil).Keywords
		} else if mapping, _ := item.(*value.Dict); mapping.Has("__kwarg__") {
			keywords = mapping
		}
		args.Keywords.Update(keywords)
		if keywords.Len() == 0 {
			args.Positional = append(args.Positional, item)
		}
	}
	args.Keywords.Delete("__kwarg__")
	return args
}

func isKeyword(name string) bool {
	for i, r := range name {
		if !unicode.IsLetter(r) && r != '_' && (i == 0 || (!unicode.IsDigit(r) && r != '.' && r != '-')) {
			return false
		}
	}
	return name != ""
}

// ParseArg reads one word as YAML, except where that would mangle a shell
// command, a comment or an id made of digits and underscores.
func ParseArg(word string) value.Value {
	text, trimmed := value.Str(word), strings.TrimSpace(word)
	switch {
	case word == "None":
		return value.None
	case slices.Contains([]string{"", "---", "...", "|", "!"}, trimmed), strings.ContainsAny(word, "\t\r\n"):
		return text
	case strings.Contains(word, "_") && strings.Trim(trimmed, "0123456789_") == "":
		return text
	}
	parsed, err := yaml.LoadString(word)
	if err != nil {
		return text
	}
	var wanted bool
	switch parsed.(type) {
	case *value.Dict:
		wanted = strings.HasPrefix(word, "{")
	case *value.List:
		wanted = strings.HasPrefix(word, "[")
	case value.Str, value.NoneType:
		wanted = !strings.Contains(word, "#")
	default:
		wanted = value.IsNumber(parsed)
	}
	if !wanted {
		return text
	}
	return parsed
}
