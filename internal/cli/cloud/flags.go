package cloud

import (
	"errors"
	"strings"

	"github.com/brine-cm/brine/internal/cli"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/cloud/cloudcall"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

type flags struct{ *cli.Flags }

// asking is a flag that asks the providers something.
type asking struct{ name, short, function, usage string }

var queries = []asking{
	{"query", "Q", "list_nodes", "List the machines."},
	{"full-query", "F", "list_nodes_full", "List the machines, in full."},
	{"select-query", "S", "list_nodes_select", "List the machines' fields that query.selection names."},
}

var offers = []asking{
	{"list-locations", "", "avail_locations", "List the locations of a `PROVIDER`, or of all."},
	{"list-images", "", "avail_images", "List the images of a `PROVIDER`, or of all."},
	{"list-sizes", "", "avail_sizes", "List the sizes of a `PROVIDER`, or of all."},
}

func newFlags(in cli.Invocation) flags {
	f := flags{cli.NewFlags(in, "[options] <-p PROFILE | -m MAP | -d | -a ACTION | -f FUNCTION PROVIDER> [NAME...] [key=value...]", summary)}
	f.AddSaltFlags(saltName)
	f.StringP("profile", "p", "", "Make the named machines from this `PROFILE`.")
	f.StringP("map", "m", "", "Make the machines of this `FILE`, or take them for -Q, -d or -a.")
	f.BoolP("hard", "H", false, "Destroy every machine that the map does not name. It needs enable_hard_maps.")
	f.BoolP("destroy", "d", false, "Destroy the machines, and remove their keys.")
	f.StringP("action", "a", "", "Do this `ACTION` to the machines.")
	f.StringP("function", "f", "", "Call this `FUNCTION` of the provider that follows it.")
	f.StringP("location", "L", "", "Use this `REGION`.")
	f.BoolP("parallel", "P", false, "Work on the machines at the same time.")
	f.BoolP("assume-yes", "y", false, "Ask no questions.")
	f.Bool("no-deploy", false, "Give the machines no minion.")
	f.Bool("test", false, "Only tell what would be done, as test=True does.")
	for _, query := range queries {
		f.BoolP(query.name, query.short, false, query.usage)
	}
	f.Bool("list-providers", false, "List the providers.")
	f.String("list-profiles", "", "List the profiles of a `PROVIDER`, or of all.")
	for _, offer := range offers {
		f.String(offer.name, "", offer.usage)
	}
	f.Setting("script-args", "", "script_args", "Accepted for Salt's sake: Brine runs no bootstrap script with these `ARGUMENTS`.")
	f.BoolP("keep-tmp", "k", false, "Accepted for Salt's sake: a deployment makes no temporary files.")
	f.Bool("show-deploy-args", false, "Accepted for Salt's sake: they hold secrets, and are never shown.")
	f.Refuse("--bootstrap: use the saltify driver", "bootstrap,b")
	f.Refuse("the keyring: use an sdb:// value", "set-password")
	f.BoolP("update-bootstrap", "u", false, "")
	f.Lookup("update-bootstrap").Hidden = true
	f.AddOutputFlags()
	return f
}

// options lie over the cloud file, and forced over all.
func (f flags) options() (options, forced *value.Dict) {
	options, forced = f.Settings(), value.NewDict()
	for _, name := range []string{"hard", "parallel"} {
		if f.IsOn(name) {
			options.Set(name, value.True)
		}
	}
	if f.Changed("map") {
		options.Set("map", value.Str(f.Text("map")))
	}
	if f.Changed("location") {
		forced.Set("location", value.Str(f.Text("location")))
	}
	if f.IsOn("no-deploy") {
		forced.Set("deploy", value.False)
	}
	return options, forced
}

func (f flags) request() (request cloudcall.Request, err error) {
	arguments := value.NewDict()
	for _, word := range f.Args() {
		if key, text, isKeyword := strings.Cut(word, "="); isKeyword {
			arguments.Set(key, value.Str(text))
		} else {
			request.Names = append(request.Names, word)
		}
	}
	request.DryRun = module.IsOn(arguments.Delete("test")) || f.IsOn("test")
	request.Profile = f.Text("profile")
	request.Arguments = wire.Pack(arguments)
	if err := f.chooseOperation(&request); err != nil {
		return request, err
	}
	if arguments.Len() > 0 && request.Operation != cloudcall.Act && request.Operation != cloudcall.Call {
		return request, errors.New("only -a and -f take key=value, other than test=True")
	}
	return request, nil
}

func (f flags) chooseOperation(request *cloudcall.Request) error {
	count := 0
	choose := func(isAsked bool, operation cloudcall.Operation, function, provider string) {
		if isAsked {
			count++
			request.Operation, request.Function, request.Provider = operation, function, provider
		}
	}
	for _, query := range queries {
		choose(f.IsOn(query.name), cloudcall.Query, query.function, "")
	}
	for _, offer := range offers {
		choose(f.Changed(offer.name), cloudcall.List, offer.function, f.Text(offer.name))
	}
	choose(f.IsOn("list-providers"), cloudcall.ListProviders, "", "")
	choose(f.Changed("list-profiles"), cloudcall.ListProfiles, "", f.Text("list-profiles"))
	choose(f.IsOn("destroy"), cloudcall.Destroy, "", "")
	choose(f.Changed("action"), cloudcall.Act, f.Text("action"), "")
	choose(f.Changed("function"), cloudcall.Call, f.Text("function"), strings.Join(request.Names, " "))
	choose(count == 0 && f.Changed("profile"), cloudcall.Create, "", "")
	choose(count == 0 && f.Changed("map"), cloudcall.RunMap, "", "")
	needsNames := f.IsOn("destroy") || f.Changed("action")
	switch {
	case f.IsOn("update-bootstrap"):
		return errors.New("Brine has no bootstrap script to update: it sends its own agent")
	case count != 1:
		return errors.New("choose one thing to do, such as -p, -m, -d or -Q")
	case request.Operation == cloudcall.Call && len(request.Names) != 1:
		return errors.New("-f takes a function and a provider; further arguments are key=value")
	case len(request.Names) == 0 && (request.Operation == cloudcall.Create || (needsNames && !f.Changed("map"))):
		return errors.New("name the machines")
	}
	return nil
}
