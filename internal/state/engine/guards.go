package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// guard asks onlyif, unless and creates. If one holds the state back, out is the state's outcome.
func (t *turn) guard(ctx context.Context) (out module.Outcome, held bool, err error) {
	var comments []string
	for _, name := range []string{"onlyif", "unless"} {
		conditions := value.Listify(t.chunk.Data.Get(name))
		if len(conditions) == 0 {
			continue
		}
		met, err := t.allHold(ctx, name, conditions, &out)
		if err != nil {
			return out, false, err
		}
		held = held || met == (name == "unless")
		comments = append(comments, fmt.Sprintf("%s condition is %t", name, met))
	}
	if creates := t.chunk.Data.Get("creates"); !value.IsNone(creates) {
		exist := !slices.ContainsFunc(value.Strings(creates), func(path string) bool { return !t.env.Host.Exists(path) })
		held = held || exist
		switch path, single := creates.(value.Str); {
		case !exist:
			comments = append(comments, "Creates files not found")
		case single:
			comments = append(comments, string(path)+" exists")
		default:
			comments = append(comments, "All files in creates exist")
		}
	}
	out.Comment = strings.Join(comments, "\n")
	return out, held, nil
}

// allHold tries conditions until one is false.
func (t *turn) allHold(ctx context.Context, guard string, conditions []value.Value, out *module.Outcome) (bool, error) {
	for _, condition := range conditions {
		var holds bool
		var err error
		switch condition := condition.(type) {
		case value.Str:
			// Its folder or user may be one that the run has yet to make.
			if holds, err = t.commandSucceeds(ctx, condition, t.guardOptions(guard)); err != nil && ctx.Err() == nil {
				out.Warnings = append(out.Warnings, fmt.Sprintf("The %s command counts as false, since it could not run: %v", guard, err))
				err = nil
			}
		case *value.Dict:
			if holds, err = t.functionHolds(ctx, condition); err != nil {
				err = t.errorAt(guard, fmt.Sprintf("%s: %v", guard, err), "")
			}
		default:
			// Salt runs the state whatever such a value is, and trees rely on it.
			problem := t.errorAt(guard, fmt.Sprintf("%s: %s has no effect", guard, value.Repr(condition)), "a guard is a command, so put it in quotes")
			t.env.Log.WarnContext(ctx, problem.Brief())
			return guard == "onlyif", nil
		}
		if err != nil || !holds {
			return false, err
		}
	}
	return true, nil
}

// guardOptions returns the arguments of the state that also apply to its guards.
func (t *turn) guardOptions(guard string) *value.Dict {
	options := value.NewDict()
	excluded := value.Strings(t.chunk.Data.Get("cmd_opts_exclude"))
	for _, name := range []string{"cwd", "runas", "env", "prepend_path", "umask", "timeout", "success_retcodes", "shell"} {
		// user.present's shell is the account's, and may be nologin.
		if v := t.chunk.Data.Get(name); value.Truth(v) && !slices.Contains(excluded, name) && (name != "shell" || t.chunk.Module != "user") {
			options.Set(name, v)
		}
	}
	// A folder for building is often removed once unless holds, and the state must not fail from then on.
	if guard == "unless" && !t.env.Host.IsDir(options.Text("cwd")) {
		options.Delete("cwd")
	}
	return options
}

func (t *turn) commandSucceeds(ctx context.Context, command value.Value, options *value.Dict) (bool, error) {
	options.Set("python_shell", value.True)
	options.Set("ignore_retcode", value.True)
	status, err := t.env.On(t.run.writer).Call(ctx, "cmd.retcode", module.Args{Positional: []value.Value{command}, Keywords: options})
	return status == value.Int(0), err
}

// functionHolds tries a condition such as {fun: file.file_exists, path: /x}.
func (t *turn) functionHolds(ctx context.Context, condition *value.Dict) (bool, error) {
	keywords, err := fillSlots(ctx, t.env, condition, func(string) bool { return false })
	if err != nil {
		return false, err
	}
	keywords = keywords.Copy()
	name := keywords.Delete("fun")
	positional := keywords.Delete("args")
	path := keywords.Delete("get_return")
	if name == nil {
		return false, fmt.Errorf("%s names no function under 'fun'", value.Repr(condition))
	}
	t.env.Job.SetRetcode(0)
	result, err := t.env.Call(ctx, value.String(name), module.Args{Positional: value.Listify(positional), Keywords: keywords})
	if value.Truth(path) {
		result = value.Traverse(result, value.String(path), ":")
	}
	return t.env.Job.Retcode() == 0 && value.Truth(result), err
}

// check lets the commands of check_cmd decide the result.
func (t *turn) check(ctx context.Context, out *module.Outcome) {
	for _, command := range value.Listify(t.chunk.Data.Get("check_cmd")) {
		passed, err := t.commandSucceeds(ctx, command, value.DictOf("runas", t.chunk.Data.Get("runas")))
		if !passed {
			out.Result, out.Comment = module.Failed, "check_cmd determined the state failed"
			if err != nil {
				out.Comment += ": " + err.Error()
			}
			return
		}
		out.Result, out.Comment = module.Succeeded, "check_cmd determined the state succeeded"
	}
}
