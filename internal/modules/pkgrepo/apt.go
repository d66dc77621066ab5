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

// aptArgs are the arguments that only apt has.
type aptArgs struct {
	File          string           `arg:"file" doc:"apt: the file for a new line. By default /etc/apt/sources.list."`
	CleanFile     bool             `arg:"clean_file" doc:"apt: on a change, drop all else from that file."`
	Dist          string           `arg:"dist" doc:"apt: the distribution, in place of the line's."`
	Components    module.CommaList `arg:"comps" doc:"apt: the components, in place of the line's."`
	Architectures module.CommaList `arg:"architectures" doc:"apt: the architectures, in place of the line's."`
	SignedBy      string           `arg:"signedby" doc:"apt: the keyring, in place of the line's signed-by."`
	PPA           string           `arg:"ppa" doc:"Ubuntu: a Launchpad archive, as owner/name."`
	PPAAuth       module.Secret    `arg:"ppa_auth" doc:"Ubuntu: user:password for a private archive."`
	KeyURL        []string         `arg:"key_url" doc:"apt: the address of the signing key."`
	KeyText       string           `arg:"key_text" doc:"apt: the signing key, armoured."`
	KeyIDs        []string         `arg:"keyid" doc:"apt: keys to get from keyserver. For pkgrepo.absent, keys to remove."`
	KeyServer     string           `arg:"keyserver" doc:"apt: the HKP server that has them."`
	KeyOfPPA      bool             `arg:"keyid_ppa" doc:"Ubuntu: for pkgrepo.absent, also remove the archive's key."`
	InsecureKey   bool             `arg:"allow_insecure_key" default:"true" doc:"apt: allow a key_url of plain http."`
	Consolidate   bool             `arg:"consolidate" doc:"apt: remove other lines for the same repository."`
	_             struct{}         `arg:"aptkey,inert"`
}

var errNotASource = errors.New("the name is not valid. It must be the complete repo entry as seen in the sources file")

// apt edits sources.list(5) files one line at a time, and keeps all others as they are.
type apt struct{ env *module.Env }

func (r apt) list() (*value.Dict, error) {
	sources, err := readSources(r.env.Host, "")
	byURI := value.NewDict()
	for _, s := range sources {
		byURI.Set(s.uri, value.Of(append(value.Listify(byURI.Get(s.uri)), s.describe())))
	}
	return byURI, err
}

// wanted returns the line that the arguments describe.
func (r apt) wanted(a args) (aptSource, error) {
	line, file := a.Name, mainSources
	if archive := ppaOf(a); archive != "" {
		var err error
		if line, file, err = r.ppaSource(archive, a); err != nil {
			return aptSource{}, err
		}
	}
	s, ok := parseSource(line)
	if !ok || strings.Contains(strings.TrimSpace(line), "\n") {
		return s, errNotASource
	}
	s.file, s.dist = cmp.Or(a.File, file), cmp.Or(a.Dist, s.dist)
	if len(a.Components) > 0 {
		s.components = a.Components
	}
	if len(a.Architectures) > 0 {
		s.setOption("arch", strings.Join(a.Architectures, ","))
	}
	if a.SignedBy != "" {
		s.setOption("signed-by", a.SignedBy)
	}
	if len(a.Comments) > 0 {
		s.comment = strings.Join(strings.Fields(strings.Join(a.Comments, " ")), " ")
	}
	enabled, err := a.enabled()
	if enabled != nil {
		s.disabled = !*enabled
	}
	s.written = s.String()
	return s, err
}

// find returns the wanted line and those that overlap it: first any that means
// the same, and then those in use before those that are commented out.
func (r apt) find(a args) (wanted aptSource, found []aptSource, err error) {
	if wanted, err = r.wanted(a); err != nil {
		return wanted, nil, err
	}
	sources, err := readSources(r.env.Host, wanted.file)
	found = slices.DeleteFunc(sources, func(s aptSource) bool { return !s.overlaps(wanted) })
	rank := func(s aptSource) int {
		switch {
		case s.means(wanted):
			return 0
		case !s.disabled:
			return 1
		}
		return 2
	}
	slices.SortStableFunc(found, func(x, y aptSource) int { return rank(x) - rank(y) })
	return wanted, found, err
}

func (r apt) get(a args) (*value.Dict, error) {
	_, found, err := r.find(a)
	if len(found) == 0 {
		return value.NewDict(), err
	}
	return found[0].describe(), err
}

func (r apt) configure(_ context.Context, a args) (plan module.Plan, err error) {
	wanted, found, err := r.find(a)
	if err != nil {
		return plan, err
	}
	for name := range a.Settings.Named() {
		plan.Warnings = append(plan.Warnings, fmt.Sprintf("pkgrepo.managed has no argument '%s' on apt", name))
	}
	// A commented line elsewhere is a note, not the place for this repository.
	found = slices.DeleteFunc(found, func(s aptSource) bool { return s.disabled && !wanted.disabled && s.file != wanted.file })
	settled := len(found) > 0 && found[0].means(wanted) && (len(a.Comments) == 0 || strings.TrimSpace(found[0].comment) == wanted.comment)
	if err := r.planKey(&plan, a, wanted, settled); err != nil {
		return plan, err
	}
	if !settled {
		if err := r.planLine(&plan, a, wanted, found); err != nil {
			return plan, err
		}
	}
	if a.Consolidate && len(found) > 1 {
		plan.Add("consolidated", len(found)-1, func(_ context.Context, w *host.Writer) error {
			_, found, err := r.find(a)
			return errors.Join(err, replaceLines(w, found[min(1, len(found)):], func(aptSource) string { return "" }))
		})
	}
	if len(plan.Steps) > 0 && (a.Refresh == nil || bool(*a.Refresh)) {
		plan.Do(r.refresh)
	}
	return plan, nil
}

func (r apt) refresh(ctx context.Context, _ *host.Writer, _ *module.Outcome) error {
	if _, err := r.env.Query(ctx, "pkg.refresh_db", module.Args{}); err != nil {
		return fmt.Errorf("The sources were changed, but their indexes could not be fetched: %s", redact(err.Error()))
	}
	return nil
}

// planLine adds the step that writes the wanted line, in place of the first that was found.
func (r apt) planLine(plan *module.Plan, a args, wanted aptSource, found []aptSource) error {
	changes := value.DictOf("repo", redact(cmp.Or(ppaOf(a), a.Name)))
	if len(found) > 0 {
		if err := found[0].checkEditable(); err != nil {
			return err
		}
		changes = differences(found[0].describe(), wanted.describe())
	}
	if strings.HasSuffix(wanted.file, ".sources") {
		return aptSource{file: wanted.file, line: -1}.checkEditable()
	}
	planWrite(plan, changes, func(w *host.Writer) error {
		if len(found) > 0 && (!a.CleanFile || found[0].file != wanted.file) {
			return replaceLines(w, found[:1], func(aptSource) string { return wanted.written })
		}
		text, err := w.ReadText(wanted.file)
		if a.CleanFile {
			text = ""
		} else if text != "" && !strings.HasSuffix(text, "\n") {
			text += "\n"
		}
		return cmp.Or(err, writePublic(w, wanted.file, text+wanted.written+"\n"))
	})
	return nil
}

// replaceLines replaces the line of each source by what replacement gives, or
// drops it for "". A file in sources.list.d that is left blank is removed.
func replaceLines(w *host.Writer, sources []aptSource, replacement func(aptSource) string) error {
	// Last line first, so that dropping one does not move the others.
	for _, s := range slices.SortedFunc(slices.Values(sources), func(x, y aptSource) int { return y.line - x.line }) {
		text, err := w.ReadText(s.file)
		if err = cmp.Or(err, s.checkEditable()); err != nil {
			return err
		}
		lines := strings.Split(text, "\n")
		if lines[s.line] = replacement(s); lines[s.line] == "" {
			lines = slices.Delete(lines, s.line, s.line+1)
		}
		if text = strings.Join(lines, "\n"); strings.TrimSpace(text) == "" && filepath.Dir(s.file) == extraSources {
			err = w.Remove(s.file)
		} else {
			err = w.WriteText(s.file, text, host.Attributes{})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r apt) remove(ctx context.Context, a args) (plan module.Plan, err error) {
	wanted, found, err := r.find(a)
	if errors.Is(err, errNotASource) { // Formulas give every system the name that dnf knows.
		return module.Plan{Warnings: []string{"Nothing can be removed, since " + err.Error()}}, nil
	}
	found = slices.DeleteFunc(found, func(s aptSource) bool {
		return wanted.option("arch") != "" && s.option("arch") != wanted.option("arch")
	})
	if err != nil || len(found) == 0 {
		return plan, err
	}
	plan.Add("repo", redact(cmp.Or(ppaOf(a), a.Name)), func(_ context.Context, w *host.Writer) error {
		return replaceLines(w, found, func(s aptSource) string {
			s.components = slices.DeleteFunc(slices.Clone(s.components), func(c string) bool { return slices.Contains(wanted.components, c) })
			if len(s.components) == 0 || len(wanted.components) == 0 {
				return ""
			}
			return s.String()
		})
	})
	ids := a.KeyIDs
	if a.KeyOfPPA {
		id, err := r.ppaKeyID(ctx, ppaOf(a))
		if err != nil {
			return plan, err
		}
		ids = []string{id}
	}
	for _, id := range ids {
		plan.Add("keyid", id, func(_ context.Context, w *host.Writer) error { return removeKey(w, id, keyrings(&w.Reader, "")) })
	}
	plan.Do(r.refresh)
	return plan, nil
}
