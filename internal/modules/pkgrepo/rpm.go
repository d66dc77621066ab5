package pkgrepo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/value"
)

// rpmRepos is the .repo files of dnf, yum or zypper.
type rpmRepos struct {
	env    *module.Env
	folder string
	zypper bool
}

func (r rpmRepos) files(folder string) (files []*repoFile, err error) {
	for _, path := range r.env.Host.Glob(cmp.Or(folder, r.folder) + "/*.repo") {
		text, err := r.env.Host.ReadText(path)
		if err != nil {
			return nil, err
		}
		files = append(files, parseRepoFile(path, text))
	}
	return files, nil
}

func describeSection(f *repoFile, s *section) *value.Dict {
	settings := s.settings()
	settings.Set("file", value.Str(f.path))
	return settings
}

func (r rpmRepos) list() (*value.Dict, error) {
	files, err := r.files("")
	byID := value.NewDict()
	for _, f := range files {
		for _, s := range f.sections[1:] {
			byID.Set(s.id, describeSection(f, s))
		}
	}
	return byID, err
}

// coprOf returns "owner/name" if the arguments name a COPR project, or else "".
func coprOf(a args) string {
	if project, ok := strings.CutPrefix(a.Name, "copr:"); ok && !strings.Contains(project, ":") {
		return project
	}
	return strings.TrimPrefix(a.Copr, "copr:")
}

// find returns a nil section for a repository that is not there.
func (r rpmRepos) find(a args) (*repoFile, *section, error) {
	id := a.Name
	if project := coprOf(a); project != "" {
		id = "copr:copr.fedorainfracloud.org:" + strings.NewReplacer("/", ":", "@", "group_").Replace(project)
	}
	files, err := r.files(a.BaseDir)
	for _, f := range files {
		if i := slices.IndexFunc(f.sections[1:], func(s *section) bool { return s.id == id }); i >= 0 {
			return f, f.sections[1+i], nil
		}
	}
	return nil, nil, err
}

func (r rpmRepos) get(a args) (*value.Dict, error) {
	f, s, err := r.find(a)
	if s == nil {
		return value.NewDict(), err
	}
	return describeSection(f, s), nil
}

// wanted returns the keys that the arguments set. Those that are None are to go.
func (r rpmRepos) wanted(a args, isNew bool) (*value.Dict, error) {
	keys := a.Settings.Copy()
	if r.zypper {
		keys.Delete("gpgautoimport")
		for given, key := range map[string]string{"url": "baseurl", "cache": "keeppackages"} {
			if keys.Has(given) {
				keys.Set(key, keys.Delete(given))
			}
		}
		if a.Refresh != nil {
			keys.Set("autorefresh", value.Bool(*a.Refresh))
		}
	}
	if a.HumanName != "" || isNew {
		keys.Set("name", value.Str(cmp.Or(a.HumanName, a.Name)))
	}
	enabled, err := a.enabled()
	keys.Set("enabled", value.Bool(enabled == nil || *enabled))
	switch baseURL, mirrors := value.Truth(keys.Get("baseurl")), value.Truth(keys.Get("mirrorlist")); {
	case baseURL && mirrors:
		err = errors.New("Only one of 'mirrorlist' and 'baseurl' can be specified")
	case baseURL:
		keys.Set("mirrorlist", value.None)
	case mirrors:
		keys.Set("baseurl", value.None)
	case isNew && !value.Truth(keys.Get("metalink")) && coprOf(a) == "":
		err = errors.New("The repo does not exist and needs to be created, but either a baseurl or a mirrorlist needs to be given")
	}
	if strings.ContainsAny(a.Name, "[]\n") || (strings.Contains(a.Name, "/") && coprOf(a) == "") {
		err = errors.New("its name cannot hold a slash, a bracket or a line break")
	}
	return keys, err
}

// edit sets the keys and comments that differ.
func edit(s *section, keys *value.Dict, comments []string) {
	current := s.settings()
	for key, v := range keys.Named() {
		key = strings.ToLower(key)
		text := strings.TrimSpace(strings.Join(value.Strings(v), "\n"))
		if on, isBool := v.(value.Bool); isBool {
			if old := current.Get(key); (old != nil && module.IsOn(old) == bool(on)) || (old == nil && key == "enabled" && bool(on) && current.Len() > 0) {
				continue
			}
			number, _ := value.AsInt(on)
			text = fmt.Sprint(number)
		}
		if text != current.Text(key) {
			s.set(key, text)
		}
	}
	if len(comments) > 0 {
		s.setComments(comments)
	}
}

func (r rpmRepos) configure(_ context.Context, a args) (plan module.Plan, err error) {
	f, s, err := r.find(a)
	if err != nil {
		return plan, err
	}
	keys, err := r.wanted(a, s == nil)
	if err != nil {
		return plan, err
	}
	changes := value.DictOf("repo", a.Name)
	switch {
	case s != nil:
		before := s.settings()
		edit(s, keys, a.Comments)
		if changes = differences(before, s.settings()); changes.Len() == 0 {
			return plan, nil
		}
	case coprOf(a) != "":
		plan.Add("repo", "copr:"+coprOf(a), func(ctx context.Context, w *host.Writer) error {
			return w.Do(ctx, host.Cmd(cmp.Or(w.Which("dnf"), "yum"), "-y", "copr", "enable", "--", coprOf(a)))
		})
		return plan, nil
	default:
		path := filepath.Join(cmp.Or(a.BaseDir, r.folder), a.Name+".repo")
		text, err := r.env.Host.ReadText(path)
		if err != nil {
			return plan, err
		}
		f = parseRepoFile(path, text)
		s = &section{a.Name, []string{"[" + a.Name + "]\n", "\n"}}
		f.sections = append(f.sections, s)
		edit(s, keys, a.Comments)
	}
	planWrite(&plan, changes, func(w *host.Writer) error { return writePublic(w, f.path, f.String()) })
	if r.zypper && value.Truth(a.Settings.Get("gpgautoimport")) {
		plan.Do(func(ctx context.Context, w *host.Writer, _ *module.Outcome) error {
			return w.Do(ctx, host.Cmd("zypper", "--non-interactive", "--gpg-auto-import-keys", "refresh", "--", a.Name))
		})
	}
	return plan, nil
}

func (r rpmRepos) remove(_ context.Context, a args) (plan module.Plan, err error) {
	f, s, err := r.find(a)
	if s != nil {
		plan.Add("repo", a.Name, func(_ context.Context, w *host.Writer) error {
			if f.sections = slices.DeleteFunc(f.sections, func(other *section) bool { return other == s }); len(f.sections) == 1 {
				return w.Remove(f.path)
			}
			return w.WriteText(f.path, f.String(), host.Attributes{})
		})
	}
	return plan, err
}
