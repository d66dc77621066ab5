package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/shell"
	"github.com/brine-cm/brine/internal/source"
	"github.com/brine-cm/brine/internal/value"
)

// caller says who runs git.
type caller struct {
	User string   `arg:"user" doc:"The user who runs git."`
	_    struct{} `arg:"password,inert"`
	_    struct{} `arg:"ignore_retcode,inert"`
	_    struct{} `arg:"output_encoding,inert"`
}

// login is how git proves itself to a server.
type login struct {
	Identity  []string      `arg:"identity" doc:"Private ssh keys to try: paths or salt:// URLs."`
	HTTPSUser module.Secret `arg:"https_user" doc:"The user name for HTTPS."`
	HTTPSPass module.Secret `arg:"https_pass" doc:"The password for HTTPS."`
	Saltenv   string        `arg:"saltenv" doc:"The environment of salt:// URLs."`
}

// repository runs git in one folder.
type repository struct {
	env     *module.Env
	run     tool.Runner
	dir     string
	user    string
	options []string // for git itself, before the command
	login   login
}

// open returns a repository that can only be inspected. A relative folder is under the user's home.
func (c caller) open(ctx context.Context, env *module.Env, dir string) repository {
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(tool.Home(ctx, env.Host, c.User), dir)
	}
	return repository{env: env, run: env.Host.Probe, dir: dir, user: c.User}
}

func (r repository) writable(w *host.Writer) repository {
	r.run = w.Run
	return r
}

// outside returns r for a command that needs no repository, or makes one.
func (r repository) outside() repository {
	r.dir = "/"
	return r
}

var errNotHTTPS = errors.New("Basic Auth only supported for HTTPS")

// credentialHelper answers from the environment, so that the password is on no command line and in no file.
const credentialHelper = `!f() { printf 'username=%s\npassword=%s\n' "$BRINE_GIT_USER" "$BRINE_GIT_PASSWORD"; }; f`

// reaching returns r with a login, whose password only the server of address gets.
func (r repository) reaching(address string, l login) (repository, error) {
	r.login = l
	if l.HTTPSUser == "" && l.HTTPSPass == "" {
		return r, nil
	}
	server, err := url.Parse(address)
	if err != nil || server.Scheme != "https" {
		return r, errNotHTTPS
	}
	key := "credential.https://" + server.Host + ".helper="
	r.options = append(slices.Clip(r.options), "-c", key, "-c", key+credentialHelper)
	return r, nil
}

func (r repository) execute(ctx context.Context, merged bool, args ...string) (host.Result, error) {
	c := host.Command{
		Args: slices.Concat([]string{"git"}, r.options, args), Dir: r.dir, User: r.user, MergeStderr: merged,
		Env: []string{"GIT_TERMINAL_PROMPT=0", "GIT_OPTIONAL_LOCKS=0"},
	}
	if r.login.HTTPSUser != "" || r.login.HTTPSPass != "" {
		c.Env = append(c.Env, "BRINE_GIT_USER="+string(r.login.HTTPSUser), "BRINE_GIT_PASSWORD="+string(r.login.HTTPSPass))
	}
	if len(r.login.Identity) == 0 {
		return r.run(ctx, c)
	}
	// A server may accept a key and still deny it the repository, so each gets a run of its own.
	var result host.Result
	var missing []error
	for _, identity := range r.login.Identity {
		key, remove, err := r.keyFile(ctx, identity)
		if err != nil {
			missing = append(missing, fmt.Errorf("identity '%s' cannot be used: %w", identity, err))
			continue
		}
		attempt := c
		attempt.Env = append(slices.Clip(c.Env), "GIT_SSH_COMMAND="+shell.Join("ssh", "-o", "IdentitiesOnly=yes", "-i", key))
		result, err = r.run(ctx, attempt)
		remove()
		if err != nil || result.Code == 0 {
			return result, err
		}
	}
	if len(missing) == len(r.login.Identity) {
		return result, errors.Join(missing...)
	}
	return result, nil
}

func (r repository) keyFile(ctx context.Context, identity string) (path string, remove func(), err error) {
	if !strings.HasPrefix(identity, "salt://") {
		if rest, ok := strings.CutPrefix(identity, "~/"); ok {
			identity = filepath.Join(tool.Home(ctx, r.env.Host, r.user), rest)
		}
		_, err := r.env.Host.Stat(identity)
		return identity, func() {}, err
	}
	location, err := source.Parse(identity, cmp.Or(r.login.Saltenv, r.env.Saltenv()))
	if err != nil {
		return "", nil, err
	}
	key, err := source.ReadText(ctx, r.env, location, source.Options{})
	if err != nil {
		return "", nil, err
	}
	return tool.Lend(ctx, r.env.Host, r.user, key)
}

func checked(result host.Result, err error) (string, error) {
	return strings.TrimRight(result.Stdout, " \n"), cmp.Or(err, tool.Failure(result))
}

// git runs a command that must succeed, and returns its output.
func (r repository) git(ctx context.Context, args ...string) (string, error) {
	return checked(r.execute(ctx, false, args...))
}

// said is git for a command that reports on standard error.
func (r repository) said(ctx context.Context, args ...string) (string, error) {
	text, err := checked(r.execute(ctx, true, args...))
	return tool.Redact(text), err
}

func (r repository) do(ctx context.Context, args ...string) error {
	_, err := r.git(ctx, args...)
	return err
}

// test runs a command whose exit status 1 means no.
func (r repository) test(ctx context.Context, args ...string) (output string, yes bool, err error) {
	result, err := r.execute(ctx, false, args...)
	if err == nil && result.Code == 1 {
		return "", false, nil
	}
	output, err = checked(result, err)
	return output, err == nil, err
}

// lookup returns what rev-parse makes of a name, or "" if it names nothing.
func (r repository) lookup(ctx context.Context, args ...string) string {
	text, err := r.git(ctx, append([]string{"rev-parse", "--verify", "--quiet"}, args...)...)
	if err != nil {
		return ""
	}
	return text
}

func (r repository) commit(ctx context.Context, name string) string {
	return r.lookup(ctx, name+"^{commit}")
}

func (r repository) isAncestor(ctx context.Context, older, newer string) (bool, error) {
	_, yes, err := r.test(ctx, "merge-base", "--is-ancestor", older, newer)
	return yes, err
}

// refs lists the names under a prefix such as refs/tags/.
func (r repository) refs(ctx context.Context, prefix string) ([]string, error) {
	text, err := r.git(ctx, "for-each-ref", "--format=%(refname)", prefix)
	names := tool.Lines(text)
	for i, name := range names {
		names[i] = strings.TrimPrefix(name, prefix)
	}
	return names, err
}

// advertised maps the refs that ls-remote lists to their ids.
func (r repository) advertised(ctx context.Context, args ...string) (*value.Dict, error) {
	text, err := r.git(ctx, append([]string{"ls-remote"}, args...)...)
	refs := value.NewDict()
	for _, line := range tool.Lines(text) {
		if id, name, ok := strings.Cut(line, "\t"); ok {
			refs.Set(name, value.Str(id))
		}
	}
	return refs, err
}

// remoteURL returns a remote's URL as it is configured, or "".
func (r repository) remoteURL(ctx context.Context, remote string) (string, error) {
	address, _, err := r.test(ctx, "config", "--get", "remote."+remote+".url")
	return address, err
}

func (r repository) setRemote(ctx context.Context, remote, address string) error {
	current, err := r.remoteURL(ctx, remote)
	if err != nil {
		return err
	}
	if current == "" {
		return r.do(ctx, "remote", "add", "--", remote, address)
	}
	return r.do(ctx, "remote", "set-url", "--", remote, address)
}

// sameRemote reports whether a configured URL is address, perhaps with the login that Salt writes into it.
func (l login) sameRemote(configured, address string) bool {
	userinfo := strings.TrimSuffix(string(l.HTTPSUser+":"+l.HTTPSPass), ":") + "@"
	return configured == address || configured == strings.Replace(address, "://", "://"+userinfo, 1)
}

func (r repository) updateSubmodules(ctx context.Context) error {
	if err := r.do(ctx, "submodule", "update", "--init", "--recursive"); err != nil {
		return fmt.Errorf("Failed to update submodules: %w", err)
	}
	return nil
}

// fetch returns the refs that changed, in the shape of git.fetch.
func (r repository) fetch(ctx context.Context, args ...string) (*value.Dict, error) {
	text, err := r.said(ctx, append([]string{"fetch"}, args...)...)
	return parseFetch(text), err
}

func parseFetch(text string) *value.Dict {
	changes := value.NewDict()
	lists := map[string]string{"[new tag]": "new tags", "[new branch]": "new branches", "[tag update]": "updated tags"}
	for _, line := range tool.Lines(text) {
		before, _, isRef := strings.Cut(line, " -> ")
		words := strings.Fields(before[min(3, len(before)):]) // after the flag
		if !isRef || len(words) < 2 {
			continue
		}
		summary := strings.Join(words[:len(words)-1], " ")
		name := words[len(words)-1]
		// Salt leaves out forced updates, which have three dots.
		if from, to, moved := strings.Cut(summary, ".."); moved && !strings.HasPrefix(to, ".") {
			changes.Child("updated branches").Set(name, tool.Change(from, to))
		} else if key := lists[summary]; key != "" {
			changes.Set(key, value.Of(append(value.Strings(changes.Get(key)), name)))
		}
	}
	return changes
}
