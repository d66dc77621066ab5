package cmd

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
)

// loginEnvironment returns the variables that a user's profile sets, such as PATH.
// A user who cannot log in gets none.
func (o *options) loginEnvironment(ctx context.Context, env *module.Env, user host.User) []string {
	if !env.Host.IsRoot() {
		return nil
	}
	const marker = "-- brine: environment --" // a profile may print before it
	args := []string{"su", "-", user.Name, "-c", "printf %s '" + marker + "'; env -0"}
	if o.usesShell(env) && env.Grains.Text("kernel") == "Linux" {
		args = slices.Insert(args, 1, "-s", o.shell(env))
	}
	result, err := env.Host.Probe(ctx, host.Command{Args: args, User: "root", Dir: "/", KeepLocale: true})
	if err != nil {
		env.Log.WarnContext(ctx, fmt.Sprintf("The environment of user '%s' could not be read: %v", user.Name, err))
	}
	_, listing, _ := strings.Cut(result.Stdout, marker)
	variables := slices.DeleteFunc(strings.Split(listing, "\x00"), func(variable string) bool {
		name, _, ok := strings.Cut(variable, "=")
		return !ok || slices.Contains([]string{"HOME", "USER", "PWD", "_"}, name)
	})
	if o.Group == "" && len(variables) > 0 && lacksLocale(variables) {
		// Salt reads the login through Python, which sets this. Programs have come to rely on it for UTF-8.
		variables = append(variables, "LC_CTYPE=C.UTF-8")
	}
	return variables
}

// lacksLocale reports whether variables leave characters to the C locale, without insisting on it through LC_ALL.
func lacksLocale(variables []string) bool {
	get := func(name string) string {
		text, _ := host.LookupIn(variables, name)
		return text
	}
	locale := cmp.Or(get("LC_CTYPE"), get("LANG"), "C")
	return get("LC_ALL") == "" && (locale == "C" || locale == "POSIX")
}
