// Package debconf holds the debconf.* functions and states, which answer the questions of Debian's packages.
package debconf

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/sysfile"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/source"
	"github.com/brine-cm/brine/internal/source/rendered"
	"github.com/brine-cm/brine/internal/value"
)

// Module returns the debconf module.
func Module() module.Module {
	return module.Module{
		Available: module.NeedsProgram("debconf-set-selections"),
		Functions: []*module.Function{
			module.Query("debconf.get_selections", "Map each package to its questions, types and answers.", selections),
			module.Query("debconf.show", "List a package's questions, types and answers, or return None.", show),
			module.Action("debconf.set", "Answer a question.", set),
			module.Action("debconf.set_file", "Take answers from a file.", setFile).
				Ordered("path saltenv"),
			module.Action("debconf.set_template", "Take answers from a template.", setFile),
		},
		States: []*module.State{
			module.DefineState("debconf.set", "Keep a package's questions answered.", planSet),
			module.DefineState("debconf.set_file", "Keep the answers that a file gives.", planFile),
		},
	}
}

// answer is a line as debconf-set-selections reads it.
type answer struct{ owner, question, kind, text string }

func (a answer) String() string { return a.owner + " " + a.question + " " + a.kind + " " + a.text }

func (a answer) shown() string {
	if a.kind == "password" {
		return "(password hidden)"
	}
	return a.text
}

func (a answer) check() error {
	if len(strings.Fields(a.owner+" "+a.question+" "+a.kind)) != 3 {
		return fmt.Errorf("the answer to '%s' needs a package, a question and a type, each one word", a.question)
	}
	return sysfile.OneLine("the answer to "+a.question, a.String())
}

func parseAnswers(text string) (answers []answer) {
	for _, line := range tool.Lines(strings.ReplaceAll(text, "\\\n", "")) {
		words := strings.Fields(line)
		if len(words) < 3 || strings.HasPrefix(words[0], "#") {
			continue
		}
		for _, word := range words[:3] {
			_, line, _ = strings.Cut(line, word)
		}
		answers = append(answers, answer{words[0], words[1], words[2], strings.TrimSpace(line)})
	}
	return answers
}

const reader = "debconf-get-selections"

func readAnswers(ctx context.Context, env *module.Env) ([]answer, error) {
	if env.Host.Which(reader) == "" {
		return nil, fmt.Errorf("%s is not installed; it is in the package debconf-utils", reader)
	}
	out, err := env.Host.Output(ctx, host.Cmd(reader))
	return parseAnswers(out), err
}

// known returns the answers that are set. In a dry run there are none while the program that tells is yet to come.
func known(ctx context.Context, env *module.Env) (map[answer]bool, error) {
	if env.Foreseen(module.PackageThing, "debconf-utils") {
		return nil, nil
	}
	answers, err := readAnswers(ctx, env)
	isSet := make(map[answer]bool, len(answers))
	for _, a := range answers {
		isSet[a] = true
	}
	return isSet, err
}

// store gives the answers on standard input, and keeps passwords out of the tool's complaints.
func store(ctx context.Context, w *host.Writer, answers ...answer) error {
	var input strings.Builder
	for _, a := range answers {
		input.WriteString(a.String() + "\n")
	}
	result, err := w.Run(ctx, host.Command{Args: []string{"debconf-set-selections"}, Stdin: strings.NewReader(input.String())})
	for _, a := range answers {
		if a.text != "" {
			result.Stderr = strings.ReplaceAll(result.Stderr, a.text, a.shown())
		}
	}
	if result.Code == 0 && strings.Contains(result.Stderr, "skipping line") {
		return fmt.Errorf("debconf-set-selections: %s", strings.TrimSpace(result.Stderr))
	}
	return cmp.Or(err, result.Err())
}

type selectionsArgs struct {
	Empty bool `arg:"fetchempty" default:"true" doc:"Include the questions that have no answer."`
}

func selections(ctx context.Context, env *module.Env, a selectionsArgs) (*value.Dict, error) {
	answers, err := readAnswers(ctx, env)
	packages := value.NewDict()
	for _, found := range answers {
		if a.Empty || found.text != "" {
			row := value.Of([]string{found.question, found.kind, found.text})
			packages.Set(found.owner, value.NewList(append(value.Listify(packages.Get(found.owner)), row)...))
		}
	}
	return packages, err
}

type packageArg struct {
	Package string `arg:"name,required,alias=package" doc:"The package."`
}

func show(ctx context.Context, env *module.Env, a packageArg) (value.Value, error) {
	packages, err := selections(ctx, env, selectionsArgs{Empty: true})
	return value.OrNone(packages.Get(a.Package)), err
}

type setArgs struct {
	packageArg
	Question string        `arg:"question,required" doc:"The question."`
	Kind     string        `arg:"type,required" doc:"Its type, such as string or boolean."`
	Text     module.Secret `arg:"value,required" doc:"The answer."`
	More     []string      `arg:"*extra" doc:"Further words of the answer."`
}

func set(ctx context.Context, _ *module.Env, w *host.Writer, a setArgs) (bool, error) {
	given := answer{a.Package, a.Question, a.Kind, strings.Join(append([]string{string(a.Text)}, a.More...), " ")}
	if given.kind == "boolean" {
		given.text = strings.ToLower(given.text)
	}
	if err := given.check(); err != nil {
		return false, err
	}
	return tool.Done(store(ctx, w, given))
}

type templateArgs struct {
	Template string      `arg:"template" doc:"The engine that renders the file, such as jinja."`
	Context  *value.Dict `arg:"context" doc:"Variables of the template, over the defaults."`
	Defaults *value.Dict `arg:"defaults" doc:"Variables of the template."`
	Saltenv  string      `arg:"saltenv" doc:"The environment of a salt:// source."`
	module.Lenient
}

func (a templateArgs) answers(ctx context.Context, env *module.Env, address string) ([]answer, error) {
	location, err := source.Parse(address, cmp.Or(a.Saltenv, env.Saltenv()))
	if err != nil {
		return nil, err
	}
	local, err := source.Get(ctx, env, location, source.Options{})
	if err != nil {
		return nil, err
	}
	variables := a.Defaults.Copy()
	variables.Update(a.Context)
	file, err := rendered.Source(ctx, env, a.Template, location, local, variables)
	return parseAnswers(strings.Join(sysfile.Parse(local, file.Text).Lines, "\n")), err
}

type fileArgs struct {
	Path string `arg:"path,required" doc:"The source of the answers."`
	templateArgs
}

func setFile(ctx context.Context, env *module.Env, w *host.Writer, a fileArgs) (bool, error) {
	answers, err := a.answers(ctx, env, a.Path)
	if err != nil {
		return false, err
	}
	return tool.Done(store(ctx, w, answers...))
}
