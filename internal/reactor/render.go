package reactor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/render"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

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
	began := time.Now()
	read := map[string]source{}
	for _, task := range tasks {
		var response Response
		for _, file := range task.Files {
			if _, isRead := read[file]; !isRead {
				read[file] = readSource(ctx, env, file)
			}
			response.addSource(ctx, env, read[file], task.Event.Tag, func() value.Value { return task.Event.Data.Dict().Copy() })
		}
		responses = append(responses, response)
		if time.Since(began) >= longestTurn {
			break
		}
	}
	return responses
}

// Survey renders the files of every rule in env's settings, for a tool that checks them. data stands for any event's.
func Survey(ctx context.Context, env *module.Env, data value.Value) (response Response, err error) {
	all, err := readRules(env.Config)
	for _, r := range all {
		for _, file := range r.files {
			response.addSource(ctx, env, readSource(ctx, env, file), r.pattern, func() value.Value { return data })
		}
	}
	return response, err
}

// source is what one path, glob or URL of a rule leads to.
type source struct {
	templates []render.Template
	failures  []Failure
}

func readSource(ctx context.Context, env *module.Env, file string) (s source) {
	template, paths, err := locate(ctx, env, file)
	if err != nil {
		s.failures = append(s.failures, Failure{File: file, Error: err.Error()})
	}
	for _, path := range paths {
		text, err := env.Host.ReadFile(path)
		if err != nil {
			s.failures = append(s.failures, Failure{File: path, Error: err.Error()})
			continue
		}
		template.Name, template.Text = path, string(text)
		s.templates = append(s.templates, template)
	}
	return s
}

// locate returns the local files, and what their templates have in common.
func locate(ctx context.Context, env *module.Env, file string) (shared render.Template, paths []string, err error) {
	served, isServed := strings.CutPrefix(file, "salt://")
	if !isServed {
		if paths = config.Glob(file); len(paths) == 0 {
			err = errors.New("no such file")
		}
		return render.Template{Saltenv: env.Saltenv()}, paths, err
	}
	path, saltenv, _ := strings.Cut(served, "?saltenv=")
	shared = render.Template{Path: path, Saltenv: cmp.Or(saltenv, env.Saltenv())}
	found, err := env.Upstream.Fetch(ctx, shared.Saltenv, shared.Path)
	if err != nil {
		return shared, nil, err
	}
	return shared, []string{found.Local}, nil
}

// addSource asks for the event's data once for each template, which may change it.
func (r *Response) addSource(ctx context.Context, env *module.Env, s source, tag string, data func() value.Value) {
	r.Failures = append(r.Failures, s.failures...)
	for _, template := range s.templates {
		template.Context = value.DictOf("tag", tag, "data", data())
		r.add(ctx, env, template)
	}
}

func (r *Response) add(ctx context.Context, env *module.Env, template render.Template) {
	fail := func(id string, err error) {
		r.Failures = append(r.Failures, Failure{File: template.Name, ID: id, Error: err.Error(), Cause: err})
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
			reaction, err := parse(function, fields)
			if err != nil {
				fail(id, err)
				continue
			}
			for _, name := range reaction.stray {
				env.Log.WarnContext(ctx, fmt.Sprintf("%s: the field %s of '%s' has no effect; the function's arguments go under 'args'", template.Name, value.Repr(name), id))
			}
			reaction.File, reaction.ID = template.Name, id
			r.Reactions = append(r.Reactions, reaction)
		}
	}
}
