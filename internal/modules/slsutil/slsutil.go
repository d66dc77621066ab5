// Package slsutil has helpers for the authors of SLS files and templates.
package slsutil

import (
	"cmp"
	"context"
	"errors"

	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/render"
	"github.com/brine-cm/brine/internal/render/serial"
	"github.com/brine-cm/brine/internal/source"
	"github.com/brine-cm/brine/internal/value"
)

// Module returns the slsutil functions.
func Module() module.Module {
	return module.Module{Functions: append(importFunctions(),
		module.Query("slsutil.update", "Lay one dict over another, in place.", update),
		module.Query("slsutil.merge", "Return two dicts merged by a strategy.", merge),
		module.Query("slsutil.merge_all", "Return a list of dicts merged by a strategy.", mergeAll),
		module.Query("slsutil.renderer", "Run a file or a string through renderers.", runRenderers),
		module.Query("slsutil.serialize", "Write a value in a format such as json or yaml.", serialize),
		module.Query("slsutil.deserialize", "Read a value in a format such as json or yaml.", deserialize),
		module.Query("slsutil.banner", "Return a framed comment that says that a file is managed.", banner),
		module.Query("slsutil.boolstr", "Return one of two words for a truth value.", boolString),
		module.Query("slsutil.file_exists", "Tell whether the file server has a file.", fileExists),
		module.Query("slsutil.dir_exists", "Tell whether the file server has a folder.", folderExists),
		module.Query("slsutil.path_exists", "Tell whether the file server has a file or a folder.", pathExists),
		module.Query("slsutil.findup", "Find a file on the file server, in a folder or the nearest one above it.", findUp),
	)}
}

type rendererArgs struct {
	Path      string      `arg:"path" doc:"A local path or a URL, such as salt://web/map.jinja."`
	String    string      `arg:"string" doc:"The template itself, in place of path."`
	Pipeline  string      `arg:"default_renderer" default:"jinja|yaml" doc:"The renderers, unless the first line names them."`
	Variables *value.Dict `arg:"**kwargs" doc:"Variables for the template. saltenv also chooses the environment, and context holds more of them."`
}

func runRenderers(ctx context.Context, env *module.Env, a rendererArgs) (value.Value, error) {
	if (a.Path == "") == (a.String == "") {
		return nil, errors.New("pass either path or string, and not both")
	}
	variables := a.Variables.Copy()
	if more, isDict := variables.Delete("context").(*value.Dict); isDict {
		variables.Update(more)
	}
	t := render.Template{
		Name: "<string>", Text: a.String, Context: variables,
		Saltenv: cmp.Or(a.Variables.Text("saltenv"), "base"), SLS: a.Variables.Text("sls"),
	}
	if a.Path != "" {
		location, err := source.Parse(a.Path, t.Saltenv)
		if err != nil {
			return nil, err
		}
		if t.Text, err = source.ReadText(ctx, env, location, source.Options{}); err != nil {
			return nil, err
		}
		t.Name = location.String()
		if location.Kind == source.Served {
			t.Path = location.Path
		}
	}
	document, err := render.Data(ctx, env, a.Pipeline, t)
	if err != nil {
		return nil, err
	}
	return document.Value, nil
}

type serializerArg struct {
	Serializer string `arg:"serializer,required" doc:"One of configparser, json, keyvalue, msgpack, python, yaml and yamlex."`
}

type serializeArgs struct {
	serializerArg
	Value   value.Value `arg:"obj,required" doc:"What to write."`
	Options *value.Dict `arg:"**kwargs" doc:"The serializer's options, such as indent or default_flow_style."`
}

func serialize(_ context.Context, _ *module.Env, a serializeArgs) (value.Value, error) {
	text, err := serial.Write(a.Serializer, a.Value, a.Options)
	if serial.MakesBytes(a.Serializer) {
		return value.Bytes(text), err
	}
	return value.Str(text), err
}

type deserializeArgs struct {
	serializerArg
	Text    value.Value `arg:"stream_or_string,required" doc:"What to read."`
	Options *value.Dict `arg:"**kwargs" doc:"The serializer's options."`
}

func deserialize(_ context.Context, _ *module.Env, a deserializeArgs) (value.Value, error) {
	return serial.Read(a.Serializer, &diag.Source{Name: "<string>", Text: value.Text(a.Text)}, a.Options)
}

type boolArgs struct {
	Value value.Value `arg:"value,required" doc:"What to judge, by Python's truth."`
	True  value.Value `arg:"true" doc:"The result if it is true; 'true' if not given."`
	False value.Value `arg:"false" doc:"The result if it is false; 'false' if not given."`
}

func boolString(_ context.Context, _ *module.Env, a boolArgs) (value.Value, error) {
	if value.Truth(a.Value) {
		return cmp.Or(a.True, value.Of("true")), nil
	}
	return cmp.Or(a.False, value.Of("false")), nil
}
