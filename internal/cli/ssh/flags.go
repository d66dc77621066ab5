package ssh

import (
	"errors"
	"os/user"
	"strings"

	"github.com/brine-cm/brine/internal/cli"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/ssh"
	"github.com/brine-cm/brine/internal/ssh/roster"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/wire"
)

// settingFlag is a flag that overrides a setting, whose name it has in a Saltfile.
type settingFlag struct{ name, short, setting, usage string }

var switches = []settingFlag{
	{"wipe", "w", "ssh_wipe", "Remove the agent and its files afterwards."},
	{"rand-thin-dir", "W", "rand_thin_dir", "Use a new folder on the target, and remove it afterwards."},
	{"pre-flight", "", "ssh_run_pre_flight", "Run the ssh_pre_flight script, also if the target has been visited."},
	{"ignore-host-keys", "i", "ignore_host_keys", "Accept and remember an unknown host key. A changed one is still refused."},
	{"no-host-keys", "", "no_host_keys", "Neither check nor remember host keys."},
	{"key-deploy", "", "ssh_key_deploy", "Add the public key to each target's authorized_keys."},
	{"identities-only", "", "ssh_identities_only", "Offer no key of the ssh-agent that is not configured."},
	{"sudo", "", "ssh_sudo", "Run the function through sudo."},
}

// These stay text, whatever they look like.
var texts = []settingFlag{
	{"roster", "", "roster", "Find targets with this `ROSTER`: flat, scan, sshconfig, ansible or cache."},
	{"roster-file", "", "roster_file", "Read the flat roster or the Ansible inventory from this `FILE`."},
	{"user", "", "ssh_user", "Log in as this `USER`, unless the roster names one."},
	{"passwd", "", "ssh_passwd", "Log in with this `PASSWORD`. Other users can see it; --askpass is safer."},
	{"priv", "", "ssh_priv", "Log in with the key in this `FILE`."},
	{"priv-passwd", "", "ssh_priv_passwd", "The `PASSPHRASE` of that key."},
	{"remote-port-forwards", "", "ssh_remote_port_forwards", "Give these `FORWARDS`, joined by commas, to ssh's -R."},
	{"scan-ports", "", "ssh_scan_ports", "The scan roster tries these `PORTS`, joined by commas."},
	{"scan-timeout", "", "ssh_scan_timeout", "The scan roster waits this many `SECONDS` for each."},
}

var targetKinds = []settingFlag{
	{"pcre", "E", "pcre", "Match ids with a regular expression."},
	{"list", "L", "list", "The target is a list of ids, joined by commas."},
	{"nodegroup", "N", "nodegroup", "The target is one of ssh_list_nodegroups, or a group of an Ansible inventory."},
	{"grain", "G", "grain", "With the cache roster, match a grain, as key:glob."},
	{"grain-pcre", "P", "grain_pcre", "With the cache roster, match a grain, as key:regex."},
}

type flags struct {
	*cli.Flags
	sshOptions, verbatim []string
}

func newFlags(in cli.Invocation) *flags {
	f := &flags{Flags: cli.NewFlags(in, "[options] '<target>' <function> [arguments]", summary)}
	f.AddSaltFlags(saltName)
	f.Alias("log-file", "ssh-log-file")
	for _, kind := range targetKinds {
		f.BoolP(kind.name, kind.short, false, kind.usage)
	}
	f.String("delimiter", ":", "Put this `TEXT` between the keys of a grain target.")
	f.BoolP("hosts", "H", false, "List the hosts of the flat roster.")
	f.BoolP("raw-shell", "r", false, "Run a shell command, without the agent.")
	f.BoolP("static", "s", false, "Print all returns together, at the end.")
	f.BoolP("verbose", "v", false, "Show the job's id, as a heading.")
	f.String("jid", "", "Give the job this `ID`.")
	f.Int("max-procs", 25, "Work on `N` targets at a time.")
	f.Bool("askpass", false, "Ask for the password.")
	f.Bool("update-roster", false, "Add a host that the flat roster lacks to it.")
	f.StringArrayVar(&f.sshOptions, "ssh-option", nil, "Give this `OPTION` to ssh's -o. It may be repeated.")
	f.StringSliceVar(&f.verbatim, "no-parse", nil, "Keep the values of these keyword `NAMES` as text.")
	for name, alias := range map[string]string{
		"hosts": "list-hosts", "raw-shell": "raw", "max-procs": "ssh-max-procs", "askpass": "ssh-askpass", "update-roster": "ssh-update-roster", "ssh-option": "ssh-options",
	} {
		f.Alias(name, alias)
	}
	for _, flag := range switches {
		f.BoolP(flag.name, flag.short, false, flag.usage)
		f.Alias(flag.name, strings.ReplaceAll(flag.setting, "_", "-"))
	}
	for _, flag := range texts {
		f.String(flag.name, "", flag.usage)
		f.Alias(flag.name, strings.ReplaceAll(flag.setting, "_", "-"))
	}
	f.addNeedlessFlags()
	f.Refuse("range targets", "range,R")
	f.AddReturnerFlags()
	f.AddOutputFlags()
	return f
}

func (f *flags) addNeedlessFlags() {
	const needless = "Accepted for Salt's sake: "
	f.String("extra-filerefs", "", needless+"`FILES` are fetched when they are needed.")
	f.Bool("refresh-cache", false, needless+"nothing about a target is cached.")
	f.BoolP("regen-thin", "t", false, needless+"a changed agent or plug-in is always sent.")
	f.String("python2-bin", "", needless+"the agent is no `PYTHON` program.")
	f.String("python3-bin", "", needless+"the agent is no `PYTHON` program.")
	f.Alias("regen-thin", "thin")
	f.Refuse("sending Python libraries: install them on the target", "min-extra-modules", "thin-extra-modules")
	f.Alias("min-extra-modules", "min-extra-mods")
	f.Alias("thin-extra-modules", "thin-extra-mods")
}

func (f *flags) settings() *value.Dict {
	settings := f.Settings()
	for _, flag := range switches {
		if f.Changed(flag.name) {
			settings.Set(flag.setting, value.Bool(f.IsOn(flag.name)))
		}
	}
	for _, flag := range texts {
		if f.Changed(flag.name) {
			settings.Set(flag.setting, value.Str(f.Text(flag.name)))
		}
	}
	if f.Changed("max-procs") {
		settings.Set("ssh_max_procs", module.ParseArg(f.Text("max-procs")))
	}
	if len(f.sshOptions) > 0 {
		settings.Set("ssh_options", value.Of(f.sshOptions))
	}
	return settings
}

func (f *flags) query() (roster.Query, error) {
	query := roster.Query{Kind: "glob", Target: value.Str(f.Arg(0)), Delimiter: f.Text("delimiter")}
	for _, kind := range targetKinds {
		if f.IsOn(kind.name) && query.Kind != "glob" {
			return query, errors.New("choose one kind of target")
		} else if f.IsOn(kind.name) {
			query.Kind = kind.setting
		}
	}
	if query.Kind == "list" {
		query.Target = value.Of(strings.Fields(strings.ReplaceAll(f.Arg(0), ",", " ")))
	}
	return query, nil
}

func (f *flags) job() (job wire.Job, query roster.Query, err error) {
	if f.NArg() < 2 {
		return job, query, errors.New("name a target and a function, such as '*' test.ping")
	}
	if query, err = f.query(); err != nil {
		return job, query, err
	}
	call := wire.NewCall(f.Arg(1), module.ParseArgs(f.Args()[2:], f.verbatim))
	if f.IsOn("raw-shell") {
		call = wire.Call{Function: ssh.RawFunction, Positional: wire.Pack(value.Of(f.Args()[1:]))}
	}
	job = ssh.NewJob(query, call)
	job.Returners = f.Returners()
	if account, err := user.Current(); err == nil {
		job.User = account.Username
	}
	if f.Changed("jid") {
		job.ID, err = wire.ParseJobID(f.Text("jid"))
	}
	return job, query, err
}
