package inspect

import (
	"context"
	"fmt"
	"hash/crc32"
	"iter"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/jinja/object"
	"github.com/brine-cm/brine/internal/match"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/node"
	"github.com/brine-cm/brine/internal/value"
)

// harmless are the functions whose answer depends only on their arguments, the tree, the grains and the pillar.
const harmless = `config.* defaults.* grains.* match.* netaddress.* slsutil.* sys.* sdb.get state.sls_exists pkg.version_cmp
	pillar.data pillar.fetch pillar.file_exists pillar.filter_by pillar.get pillar.item pillar.items pillar.keys pillar.ls pillar.obfuscate pillar.raw
	hashutil.*digest hashutil.base64_*string hashutil.base64_b64* hashutil.*signature hashutil.hmac_compute
	cp.envs cp.list_master* cp.list_states cp.get_file_str cp.hash_file cp.stat_file random.hash random.seed random.str_encode
	file.apply_template_on_contents file.basename file.dirname file.join file.normpath file.pardir
	network.calc_net network.convert_cidr network.ip_in_subnet network.iphexval network.is_* network.reverse_ip
	test.arg* test.assertion test.echo test.exception test.false test.kwarg test.ping test.raise_exception test.true test.version`

// offlineTable has every function and state, whatever this machine lacks. A function that is not harmless is never run.
func offlineTable() *module.Table {
	modules, patterns := node.Modules(), strings.Fields(harmless)
	for i := range modules {
		modules[i].Available = nil
		modules[i].Functions = slices.Clone(modules[i].Functions)
		for j, f := range modules[i].Functions {
			isHarmless := !f.Acts && slices.ContainsFunc(patterns, func(pattern string) bool { return match.Glob(pattern, f.Name) })
			if !isHarmless || readsAnyFile(f.Name) {
				modules[i].Functions[j] = standIn(f)
			}
		}
	}
	return module.NewTable(modules...)
}

// readsAnyFile reports whether a function is harmless only for a salt:// address.
func readsAnyFile(name string) bool {
	return name == "cp.get_file_str" || name == "cp.hash_file" || name == "cp.stat_file"
}

type anyArgs struct {
	Positional []value.Value `arg:"*args"`
	Keywords   *value.Dict   `arg:"**kwargs"`
}

func standIn(f *module.Function) *module.Function {
	return module.Query(f.Name, f.Doc, func(ctx context.Context, outer *module.Env, a anyArgs) (value.Value, error) {
		args := module.Args{Positional: a.Positional, Keywords: a.Keywords}
		call := &withheldError{function: f.Name, text: describeCall(f.Name, args)}
		switch err := f.Check(args); {
		case f.ModuleName() == "log":
			return value.True, nil
		case err != nil && !IsUnknown(call.text):
			return nil, err
		case readsAnyFile(f.Name) && len(a.Positional) > 0 && strings.HasPrefix(value.Text(a.Positional[0]), "salt://"):
			env := *outer
			env.Table = module.NewTable(module.Module{Functions: []*module.Function{f.Alias(f.Name)}})
			env.Plugins = nil
			return env.Query(ctx, f.Name, args)
		}
		return nil, call
	})
}

func describeCall(function string, args module.Args) string {
	var words []string
	for _, arg := range args.Positional {
		words = append(words, value.Repr(arg))
	}
	for name, arg := range args.Keywords.Named() {
		words = append(words, name+"="+value.Repr(arg))
	}
	return module.RedactURLs(function + "(" + strings.Join(words, ", ") + ")")
}

// withheldError is a call that was not made.
type withheldError struct{ function, text string }

func (e *withheldError) Error() string { return e.text + " was not run" }

// unknownMark begins the text of every value that could not be worked out.
const unknownMark = "UNKNOWN_"

// IsUnknown reports whether a text holds such a value.
func IsUnknown(text string) bool { return strings.Contains(text, unknownMark) }

// unknownText differs as the cause does, so that two unknown IDs do not conflict and a changed command shows in a diff.
func unknownText(cause string) string {
	return fmt.Sprintf("%s%08x", unknownMark, crc32.ChecksumIEEE([]byte(cause)))
}

// answer is what a template goes on with in place of the call's result.
func (e *withheldError) answer() value.Value {
	switch e.function {
	case "cmd.run", "cmd.shell", "cmd.run_stdout", "cmd.run_stderr", "cmd.which", "file.read", "cp.get_file_str", "random.get_str":
		return value.Str(unknownText(e.text))
	case "mine.get":
		return value.NewDict()
	}
	return unknown(unknownText(e.text))
}

// unknown is false and empty, and each of its members is unknown too.
type unknown string

func (unknown) TypeName() string                                       { return "unknown result" }
func (u unknown) String() string                                       { return string(u) }
func (u unknown) Repr() string                                         { return value.Repr(value.Str(u)) }
func (unknown) Len() int                                               { return 0 }
func (unknown) All() iter.Seq[value.Value]                             { return slices.Values([]value.Value(nil)) }
func (unknown) Contains(value.Value) bool                              { return false }
func (u unknown) Attr(string) value.Value                              { return u }
func (u unknown) Call(*object.State, object.Args) (value.Value, error) { return u, nil }
