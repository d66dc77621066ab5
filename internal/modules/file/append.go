package file

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/file/diff"
	"github.com/brine-cm/brine/internal/modules/file/edit"
	"github.com/brine-cm/brine/internal/source"
	"github.com/brine-cm/brine/internal/source/rendered"
	"github.com/brine-cm/brine/internal/value"
)

// textSources name the templates whose text an edit adds.
type textSources struct {
	Source   string      `arg:"source" doc:"A file that holds the text."`
	Hash     string      `arg:"source_hash" doc:"Its checksum, or the address of a file of checksums."`
	Template value.Value `arg:"template" default:"jinja" doc:"The engine that renders the sources."`
	Sources  []string    `arg:"sources" doc:"Several such files."`
	Hashes   []string    `arg:"source_hashes" doc:"Their checksums."`
	templateArgs
}

func (s textSources) texts(ctx context.Context, env *module.Env) ([]string, error) {
	if s.Source != "" && len(s.Sources) > 0 || s.Hash != "" && len(s.Hashes) > 0 {
		return nil, errors.New("source and sources are mutually exclusive, as are source_hash and source_hashes")
	}
	if s.Source != "" {
		s.Sources, s.Hashes = []string{s.Source}, []string{s.Hash}
	}
	var texts []string
	for i, address := range s.Sources {
		var options source.Options
		if i < len(s.Hashes) {
			options.Hash = s.Hashes[i]
		}
		location, err := source.Parse(address, env.Saltenv())
		if err != nil {
			return nil, err
		}
		local, err := source.Get(ctx, env, location, options)
		if err != nil {
			return nil, err
		}
		file, err := rendered.Source(ctx, env, string(wordOf(s.Template)), location, local, s.over(value.NewDict()))
		if err != nil {
			return nil, err
		}
		texts = append(texts, file.Text)
	}
	return texts, nil
}

type additionArgs struct {
	fileArg
	Text     value.Value `arg:"text" doc:"The text to add, or a list of texts. Each is added only if the file lacks it."`
	MakeDirs bool        `arg:"makedirs" doc:"Create missing parent folders."`
	textSources
}

type appendStateArgs struct {
	additionArgs
	IgnoreWhitespace bool `arg:"ignore_whitespace" default:"true" doc:"Find the text however it is spaced."`
}

type prependStateArgs struct {
	additionArgs
	Header bool `arg:"header" doc:"Look for the text only at the start of the file."`
}

// addition is one way of adding lines to a file.
type addition struct {
	verb    string
	missing func(text string, chunks []string) []string // Returns the lines to add.
	add     func(text string, lines []string) string
	diff    func(revision) string
}

func planAppend(ctx context.Context, env *module.Env, a appendStateArgs) (module.Plan, error) {
	has := edit.HasChunk
	if a.IgnoreWhitespace {
		has = edit.HasWords
	}
	return addition{
		verb:    "Appended",
		missing: func(text string, chunks []string) []string { return missingLines(text, chunks, has) },
		add:     func(text string, lines []string) string { return edit.Terminate(text) + edit.Join(lines) },
		diff: func(r revision) string { // Salt's has a blank line after each header.
			return strings.Join(diff.Header{}.Lines(edit.Lines(r.Text), edit.Lines(r.edited)), "\n")
		},
	}.plan(ctx, env, a.additionArgs)
}

func planPrepend(ctx context.Context, env *module.Env, a prependStateArgs) (module.Plan, error) {
	return addition{
		verb: "Prepended",
		missing: func(text string, chunks []string) []string {
			if !a.Header {
				return missingLines(text, chunks, edit.HasWords)
			}
			header := missingLines(text, chunks, func(_, _ string) bool { return false })
			if strings.HasPrefix(edit.Terminate(text), edit.Join(header)) {
				return nil
			}
			return header
		},
		add:  func(text string, lines []string) string { return edit.Join(lines) + text },
		diff: revision.diff,
	}.plan(ctx, env, a.additionArgs)
}

func missingLines(text string, chunks []string, has func(text, chunk string) bool) (lines []string) {
	for _, chunk := range chunks {
		if !has(text, chunk) {
			lines = append(lines, edit.Lines(chunk)...)
		}
	}
	return lines
}

func (how addition) plan(ctx context.Context, env *module.Env, a additionArgs) (module.Plan, error) {
	file, err := readStateText(ctx, env, a.Name)
	isNew := isNotFound(err)
	if err != nil && !isNew {
		return module.Plan{}, err
	}
	chunks, err := a.chunks(ctx, env)
	if err != nil {
		return module.Plan{}, err
	}
	lines := how.missing(file.Text, chunks)
	if len(lines) == 0 && !isNew {
		return module.Unchanged("File %s is in correct state", file.path), nil
	}
	revised := revision{textFile: file, edited: how.add(file.Text, lines)}
	plan := module.Plan{Comment: fmt.Sprintf("%s %d lines", how.verb, len(lines)), Pending: "File " + file.path + " is set to be updated"}
	if !isNew {
		plan.Add("diff", how.diff(revised), revised.save)
		return plan, nil
	}
	plan.Add("diff", cmp.Or(how.diff(revised), "New file"), func(_ context.Context, w *host.Writer) error {
		if parent := filepath.Dir(file.path); !a.MakeDirs && !w.IsDir(parent) {
			return fmt.Errorf("%w, nor its folder (makedirs: True would create %s)", notFoundError(file.path), parent)
		}
		if err := w.MkdirAll(filepath.Dir(file.path), host.Attributes{}); err != nil {
			return err
		}
		return w.WriteText(file.path, revised.edited, host.Attributes{})
	})
	plan.Pending = "File " + file.path + " is set to be created"
	plan.Changes = value.DictOf("new", file.path)
	plan.Creates = created(env, module.FileThing, file.path)
	return plan, nil
}

func (a additionArgs) chunks(ctx context.Context, env *module.Env) ([]string, error) {
	texts, err := a.texts(ctx, env)
	switch {
	case err != nil || texts != nil:
		return texts, err
	case value.IsNone(a.Text):
		return nil, errors.New("there is no text to add: give text, source or sources")
	}
	return chunksOf(a.Text), nil
}
