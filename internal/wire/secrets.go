package wire

import (
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/secret"
	"github.com/brine-cm/brine/internal/value"
)

// Secrets are the texts of a message that are to be masked, packed as a list. They travel beside
// the values that hold them, so that the process which gets those masks them too.
type Secrets []byte

// SecretsIn returns the secrets of this process that v holds.
func SecretsIn(v value.Value) Secrets { return Secrets(nil).With(secret.Within(v)...) }

// With returns more secrets.
func (s Secrets) With(texts ...string) Secrets {
	if len(texts) == 0 {
		return s
	}
	all := slices.Concat(s.Texts(), texts)
	slices.Sort(all)
	return Secrets(Pack(value.Of(slices.Compact(all))))
}

// Texts unpacks the secrets.
func (s Secrets) Texts() []string {
	list, _ := Data(s).Unpack() // the values' own error tells of a damaged message
	return value.Strings(list)
}

// Note makes them secrets of this process.
func (s Secrets) Note() {
	if len(s) > 0 {
		secret.Note(value.Of(s.Texts()))
	}
}

// secretArguments returns the secrets among a call's arguments. Those of a function that takes
// credentials are known by their names, also when another function, such as state.single, calls it.
func secretArguments(function string, args module.Args) Secrets {
	all := value.Tuple{value.Tuple(args.Positional), args.Keywords.Copy()}
	called := []string{function, args.Keywords.Text("fun"), args.Keywords.Text("name")}
	if len(args.Positional) > 0 {
		called = append(called, value.Text(args.Positional[0]))
	}
	if slices.ContainsFunc(called, func(name string) bool { return strings.HasPrefix(name, "cloud.") || strings.HasPrefix(name, "auth.") }) {
		return SecretsIn(all).With(secret.Credentials(all)...)
	}
	return SecretsIn(all)
}

// Public is the call as it is kept and announced.
func (c Call) Public() Call {
	if len(c.Secrets) == 0 {
		return c
	}
	var own secret.Set
	own.Note(value.Of(c.Secrets.Texts()))
	for _, arguments := range []*Data{&c.Positional, &c.Keywords} {
		plain, _ := arguments.Unpack() // what is malformed is shown as empty
		masked, _ := own.MaskValue(value.OrNone(plain))
		*arguments = Pack(masked)
	}
	c.Secrets = nil
	return c
}

// HasSecrets reports whether [Job.Public] hides anything.
func (j Job) HasSecrets() bool {
	return slices.ContainsFunc(j.Calls, func(c Call) bool { return len(c.Secrets) > 0 })
}

// Public is the job as it is kept and announced.
func (j Job) Public() Job {
	j.Calls = slices.Clone(j.Calls)
	for i, call := range j.Calls {
		j.Calls[i] = call.Public()
	}
	return j
}
