package revisions

import (
	"context"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/inspect"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/file/manage"
	"github.com/brine-cm/brine/internal/value"
)

// key tells the states of a run apart.
type key struct{ module, id, name string }

func keyOf(chunk *module.Chunk) key {
	return key{module: chunk.Module, id: chunk.ID, name: chunk.Name()}
}

// declarationOf is the key that the names of one declaration share.
func declarationOf(chunk *module.Chunk) key { return key{module: chunk.Module, id: chunk.ID} }

// state is what one would do, wherever it is written.
type state struct {
	chunk     *module.Chunk
	arguments *value.Dict
	files     map[string]*manage.Content // by the path that it writes, or the address that it reads
}

// highstate is what a minion would run at one revision.
type highstate struct {
	*inspect.Run
	states map[key]*state
	names  map[key][]string // of each declaration
}

func (s side) highstate(ctx context.Context, minion inspect.Minion) highstate {
	h := highstate{Run: s.tree.Begin(ctx, minion)}
	h.Compile(ctx, nil)
	h.states = make(map[key]*state, len(h.Chunks))
	h.names = make(map[key][]string, len(h.Chunks))
	for _, chunk := range h.Chunks {
		h.states[keyOf(chunk)] = h.describe(ctx, chunk)
		h.names[declarationOf(chunk)] = append(h.names[declarationOf(chunk)], chunk.Name())
	}
	return h
}

// partner returns the key here of a state of another run. A declaration with one name in both is the same, though the name has changed.
func (h highstate) partner(other highstate, chunk *module.Chunk) key {
	k, declaration := keyOf(chunk), declarationOf(chunk)
	if len(h.names[declaration]) == 1 && len(other.names[declaration]) == 1 {
		k.name = h.names[declaration][0]
	}
	return k
}

func (h highstate) describe(ctx context.Context, chunk *module.Chunk) *state {
	s := &state{chunk: chunk, arguments: value.NewDictSize(chunk.Data.Len()), files: h.filesOf(ctx, chunk)}
	isRendered := inspect.WritesFiles(chunk) && len(s.files) > 0
	for name, argument := range chunk.Data.Named() {
		switch {
		case strings.HasPrefix(name, "__") || name == "order" || name == "state" || strings.HasSuffix(name, "_in") && module.IsEngineKeyword(name):
		case isRendered && (strings.HasPrefix(name, "contents") || slices.Contains([]string{"source", "template", "context", "defaults"}, name)):
		case strings.HasSuffix(name, "_pillar") && name != "reload_pillar": // such as dataset_pillar, which names its value
			s.arguments.Set(name, value.DictOf(value.Text(argument), value.OrNone(value.Traverse(h.Env.Pillar, value.Text(argument), ":"))))
		default:
			s.arguments.Set(name, argument)
		}
	}
	return s
}

func (h highstate) filesOf(ctx context.Context, chunk *module.Chunk) map[string]*manage.Content {
	if inspect.WritesFiles(chunk) {
		files, err := h.Contents(ctx, chunk)
		if err != nil && !inspect.IsGuarded(chunk) && !inspect.IsLate(chunk.Data) {
			h.Add(err, func() diag.Span { return inspect.Place(chunk, "") })
		}
		return files
	}
	var files map[string]*manage.Content
	for _, source := range inspect.Sources(chunk) {
		if local, exists := h.Find(ctx, chunk, source); exists && local != "" {
			if files == nil {
				files = map[string]*manage.Content{}
			}
			files[source.Addresses[0]] = h.Read(ctx, chunk, source.Addresses[0], local)
		}
	}
	return files
}

// summariesOf returns what a run's errors say, without scratch paths.
func (s side) summariesOf(run *inspect.Run) map[string]bool {
	summaries := map[string]bool{}
	for _, problem := range run.Errors {
		summaries[s.home.Replace(problem.Summary)] = true
	}
	return summaries
}

// errorsOf parts the errors of a run into its own, and those that the other revision's run has too.
func (s side) errorsOf(run *inspect.Run, ofOther map[string]bool) (own, shared []string) {
	for _, problem := range run.Errors {
		summary := s.home.Replace(problem.Summary)
		message := s.home.Replace(problem.Brief())
		switch {
		case strings.Contains(summary, "'accumulator'"): // only a run fills it
		case ofOther[summary]:
			shared = append(shared, message)
		default:
			own = append(own, message)
		}
	}
	return slices.Compact(own), shared
}
