package engine

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

const slotPrefix = "__slot__:"

// fillSlots returns args with each slot replaced by its function's result; without
// slots, args itself. Keys for which reserved is true are left alone, except name.
func fillSlots(ctx context.Context, env *module.Env, args *value.Dict, reserved func(string) bool) (*value.Dict, error) {
	filled := args
	for name, arg := range args.Named() {
		if !hasSlot(arg, 0) || (name != "name" && reserved(name)) {
			continue
		}
		result, err := replaceSlots(ctx, env, arg, 0)
		if err != nil {
			return nil, err
		}
		if filled == args {
			filled = args.Copy()
		}
		filled.Set(name, result)
	}
	return filled, nil
}

// slotDepth is how far Salt looks into an argument: a mapping within a list.
const slotDepth = 2

func hasSlot(v value.Value, depth int) bool {
	switch v := v.(type) {
	case value.Str:
		return strings.HasPrefix(string(v), slotPrefix)
	case *value.List:
		for _, item := range v.Items {
			if depth == 0 && hasSlot(item, 1) {
				return true
			}
		}
	case *value.Dict:
		for _, item := range v.All() {
			if depth < slotDepth && hasSlot(item, slotDepth) {
				return true
			}
		}
	}
	return false
}

func replaceSlots(ctx context.Context, env *module.Env, v value.Value, depth int) (value.Value, error) {
	if !hasSlot(v, depth) {
		return v, nil
	}
	switch v := v.(type) {
	case *value.List:
		list := value.NewList()
		for _, item := range v.Items {
			item, err := replaceSlots(ctx, env, item, 1)
			if err != nil {
				return nil, err
			}
			list.Append(item)
		}
		return list, nil
	case *value.Dict:
		d := value.NewDict()
		for key, item := range v.All() {
			item, err := replaceSlots(ctx, env, item, slotDepth)
			if err != nil {
				return nil, err
			}
			d.Put(key, item)
		}
		return d, nil
	}
	result, err := evaluateSlot(ctx, env, value.String(v))
	if err != nil {
		return nil, fmt.Errorf("The slot failed: %w", err)
	}
	return result, nil
}

// evaluateSlot runs "__slot__:salt:FUNCTION(ARGS)", which ".KEY" and "~ SUFFIX" may follow.
func evaluateSlot(ctx context.Context, env *module.Env, slot string) (value.Value, error) {
	call, isSalt := strings.CutPrefix(slot, slotPrefix+"salt:")
	name, rest, hasArgs := strings.Cut(call, "(")
	if !isSalt || !hasArgs {
		return nil, errors.New("it must have the form __slot__:salt:module.function(arguments)")
	}
	args, rest, err := parseSlotArgs(rest)
	if err != nil {
		return nil, err
	}
	result, err := env.Call(ctx, strings.TrimSpace(name), args)
	if err != nil {
		return nil, err
	}
	path, suffix, hasSuffix := strings.Cut(rest, "~")
	if path = strings.TrimPrefix(strings.TrimSpace(path), "."); path != "" {
		result = value.OrNone(value.Traverse(result, path, "."))
	}
	if !hasSuffix {
		return result, nil
	}
	text, ok := result.(value.Str)
	if !ok {
		return nil, fmt.Errorf("%s gave a %s, to which no text can be added", name, result.TypeName())
	}
	return text + value.Str(strings.TrimSpace(suffix)), nil
}

// parseSlotArgs reads up to the closing parenthesis, and returns what follows it.
// As in Salt every argument is text, and only quotes keep spaces.
func parseSlotArgs(text string) (args module.Args, rest string, err error) {
	args.Keywords = value.NewDict()
	var word strings.Builder
	var keyword string
	var quote rune
	var depth int
	var started, escaped bool
	for i, r := range text {
		switch {
		case escaped:
			if quote != 0 && r != quote && r != '\\' {
				word.WriteByte('\\')
			}
			word.WriteRune(r)
			escaped = false
		case r == '\\':
			escaped, started = true, true
		case r == quote:
			quote = 0
		case quote != 0:
			word.WriteRune(r)
		case r == '"' || r == '\'':
			quote, started = r, true
		case unicode.IsSpace(r):
		case depth == 0 && r == '=' && keyword == "":
			keyword = word.String()
			word.Reset()
		case depth == 0 && (r == ',' || r == ')'):
			if keyword != "" {
				args.Keywords.Set(keyword, value.Str(word.String()))
			} else if started {
				args.Positional = append(args.Positional, value.Str(word.String()))
			}
			if r == ')' {
				return args, text[i+1:], nil
			}
			keyword, started = "", false
			word.Reset()
		default:
			if strings.ContainsRune("([{", r) {
				depth++
			} else if strings.ContainsRune(")]}", r) {
				depth--
			}
			word.WriteRune(r)
			started = true
		}
	}
	return args, "", errors.New("a quote or a bracket is not closed")
}
