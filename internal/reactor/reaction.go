package reactor

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/render"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// Kind is where a reaction runs.
type Kind string

// The kinds.
const (
	Local  Kind = "local" // on the minions of a target
	Runner Kind = "runner"
	Wheel  Kind = "wheel"
	Caller Kind = "caller" // on the machine of the reactor
)

// Reaction is one thing to do about an event.
type Reaction struct {
	File string   `json:"file"`
	ID   string   `json:"id"`
	Kind Kind     `json:"kind"`
	Job  wire.Job `json:"job"` // it has one call, and for Local a target
	// Delimiter is between the keys of a grain or pillar target.
	Delimiter string `json:"delimiter,omitempty"`
}

// Failure is a file or a reaction that could not be made sense of, or did not run.
type Failure struct {
	File  string `json:"file"`
	ID    string `json:"id,omitempty"`
	Error string `json:"error"`
	Cause error  `json:"-"`
}

// Response is what the files of an event came to.
type Response struct {
	Reactions []Reaction `json:"reactions,omitempty"`
	Failures  []Failure  `json:"failures,omitempty"`
}

// Task is an event, with the files to render for it: each a path, a glob or a salt:// URL.
type Task struct {
	Files []string   `json:"files"`
	Event wire.Event `json:"event"`
}

// Render answers the first task, and as many more as take no time to speak of. A file that fails stops no other.
// Each file is read once: all of the events had happened by then, so none sees it older than it was.
func Render(ctx context.Context, env *module.Env, tasks []Task) (responses []Response) {
	const longestTurn = 20 * time.Millisecond
	type located struct {
		templates []render.Template
		err       error
	}
	began, read := time.Now(), map[string]located{}
	for i := 0; i < len(tasks) && (i == 0 || time.Since(began) < longestTurn); i++ {
		var response Response
		for _, file := range tasks[i].Files {
			found, isRead := read[file]
			if !isRead {
				found.templates, found.err = locate(ctx, env, file)
				read[file] = found
			}
			if found.err != nil {
				response.Failures = append(response.Failures, Failure{File: file, Error: found.err.Error()})
			}
			for _, template := range found.templates {
				template.Context = value.DictOf("tag", tasks[i].Event.Tag, "data", tasks[i].Event.Data.Dict().Copy())
				response.add(ctx, env, template)
			}
		}
		responses = append(responses, response)
	}
	return responses
}

func locate(ctx context.Context, env *module.Env, file string) (templates []render.Template, err error) {
	template := render.Template{Saltenv: env.Saltenv()}
	var paths []string
	if served, ok := strings.CutPrefix(file, "salt://"); ok {
		var saltenv string
		if template.Path, saltenv, ok = strings.Cut(served, "?saltenv="); ok {
			template.Saltenv = saltenv
		}
		found, err := env.Upstream.Fetch(ctx, template.Saltenv, template.Path)
		if err != nil {
			return nil, err
		}
		paths = []string{found.Local}
	} else if paths = env.Host.Glob(file); len(paths) == 0 {
		return nil, errors.New("no such file")
	}
	for _, path := range paths {
		text, readErr := env.Host.ReadFile(path)
		template.Name, template.Text = path, string(text)
		templates = append(templates, template)
		err = errors.Join(err, readErr)
	}
	return templates, err
}

func (r *Response) add(ctx context.Context, env *module.Env, template render.Template) {
	fail := func(id string, err error) {
		r.Failures = append(r.Failures, Failure{template.Name, id, err.Error(), err})
	}
	document, err := render.Data(ctx, env, "", template)
	if err != nil {
		fail("", err)
		return
	}
	byID, ok := document.Value.(*value.Dict)
	if !ok && value.Truth(document.Value) {
		fail("", fmt.Errorf("it renders to a %s, not to reactions by their IDs", document.Value.TypeName()))
	}
	for id, body := range byID.Named() {
		declarations, ok := body.(*value.Dict)
		if !ok {
			declarations = value.DictOf(value.Text(body), value.None)
		}
		for function, fields := range declarations.Named() {
			if reaction, err := parse(function, fields); err != nil {
				fail(id, err)
			} else {
				reaction.File, reaction.ID = template.Name, id
				r.Reactions = append(r.Reactions, reaction)
			}
		}
	}
}

// parse reads a declaration such as "local.state.apply", with its list of fields.
func parse(declared string, written value.Value) (Reaction, error) {
	fields, err := module.AsDict(value.OrNone(written))
	if err != nil && !value.IsNone(written) {
		return Reaction{}, fmt.Errorf("the arguments of %s: %w", declared, err)
	}
	fields = fields.Copy()
	fields.Delete("order")
	kind, function, _ := strings.Cut(declared, ".")
	reaction := Reaction{Kind: Kind(kind)}
	args, err := takeArgs(fields)
	switch reaction.Kind {
	case "cmd", Local: // the former is its old name
		reaction.Kind, err = Local, errors.Join(err, reaction.readTarget(fields))
	case Runner, Wheel, Caller:
		args.Keywords.Update(fields)
	default:
		err = fmt.Errorf("%s is not a reaction: it must begin with local, runner, wheel or caller", declared)
	}
	reaction.Job.Calls = []wire.Call{wire.NewCall(function, args)}
	return reaction, err
}

// takeArgs removes the function's arguments from fields: "args", or the older "arg" and "kwarg".
func takeArgs(fields *value.Dict) (args module.Args, err error) {
	args = module.ParseValues(value.Listify(fields.Delete("arg")))
	for _, written := range []value.Value{fields.Delete("kwarg"), fields.Delete("args")} {
		if value.IsNone(written) {
			continue
		}
		if keywords, dictErr := module.AsDict(written); dictErr == nil {
			args.Keywords.Update(keywords)
		} else if items, isList := value.Sequence(written); isList {
			args.Positional = append(args.Positional, items...)
		} else {
			err = fmt.Errorf("args and kwarg must be a list or a mapping: %w", dictErr)
		}
	}
	return args, err
}

type targetFields struct {
	Target          value.Value `arg:"tgt,required" doc:"The minions."`
	Kind            string      `arg:"tgt_type,alias=expr_form" default:"glob" doc:"The matcher that reads the target."`
	Delimiter       string      `arg:"delimiter" doc:"What is between the keys of a grain or pillar target."`
	Returners       string      `arg:"ret" doc:"Returners, joined by commas."`
	ReturnerProfile string      `arg:"ret_config" doc:"The prefix of their settings."`
	ReturnerOptions *value.Dict `arg:"ret_kwargs" doc:"Their options."`
	Metadata        value.Value `arg:"metadata" doc:"Data to attach to the job."`
	_               struct{}    `arg:"name,inert"`
	_               struct{}    `arg:"timeout,inert"`
}

func (r *Reaction) readTarget(fields *value.Dict) error {
	a, err := module.BindAs[targetFields]("a local reaction", fields)
	r.Job.Target = wire.Pack(a.Target)
	r.Job.TargetType = a.Kind
	r.Delimiter = a.Delimiter
	r.Job.Returners = wire.NewReturners(a.Returners, a.ReturnerProfile, a.ReturnerOptions)
	if a.Metadata != nil {
		r.Job.Metadata = wire.Pack(a.Metadata)
	}
	return err
}
