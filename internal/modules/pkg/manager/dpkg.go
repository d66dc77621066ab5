package manager

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/value"
)

const dpkgStatus = "/var/lib/dpkg/status"

// Stanza is a paragraph of a Debian control file.
type Stanza string

// Stanzas splits a control file.
func Stanzas(text string) iter.Seq[Stanza] {
	return func(yield func(Stanza) bool) {
		for paragraph := range strings.SplitSeq(text, "\n\n") {
			if paragraph = strings.Trim(paragraph, "\n"); paragraph != "" && !yield(Stanza(paragraph)) {
				return
			}
		}
	}
}

// Field returns the first line of a field, or "".
func (s Stanza) Field(name string) string {
	rest, ok := strings.CutPrefix(string(s), name+":")
	if !ok {
		_, rest, _ = strings.Cut(string(s), "\n"+name+":")
	}
	line, _, _ := strings.Cut(rest, "\n")
	return strings.TrimSpace(line)
}

// Fields returns every field, with its continuation lines.
func (s Stanza) Fields() *value.Dict {
	fields, last := value.NewDict(), ""
	for line := range strings.SplitSeq(string(s), "\n") {
		if strings.HasPrefix(line, " ") || strings.HasPrefix(line, "\t") {
			fields.Set(last, value.Str(fields.Text(last)+"\n"+line))
		} else if name, text, ok := strings.Cut(line, ":"); ok && !strings.HasPrefix(line, "#") {
			last = name
			fields.Set(name, value.Str(strings.TrimSpace(text)))
		}
	}
	return fields
}

// DpkgEntry is what dpkg knows of a package.
type DpkgEntry struct {
	Name, Version string
	Selection     string // install, hold, deinstall or purge
	Status        string
	stanza        Stanza
}

// IsInstalled reports whether the package is whole.
func (e DpkgEntry) IsInstalled() bool {
	return e.Status == "installed" || strings.HasPrefix(e.Status, "triggers-")
}

// Entries reads dpkg's database directly, which is many times faster than dpkg-query.
func (a Apt) Entries() ([]DpkgEntry, error) {
	entries, err := a.records()
	return slices.DeleteFunc(entries, func(e DpkgEntry) bool { return e.Status == "not-installed" }), err
}

// records also has the packages of which dpkg keeps only a selection.
func (a Apt) records() ([]DpkgEntry, error) {
	text, err := a.env.Host.ReadText(dpkgStatus)
	var entries []DpkgEntry
	for stanza := range Stanzas(text) {
		if status := strings.Fields(stanza.Field("Status")); len(status) == 3 {
			name := a.Normalize(stanza.Field("Package") + ":" + stanza.Field("Architecture"))
			entries = append(entries, DpkgEntry{name, stanza.Field("Version"), status[0], status[2], stanza})
		}
	}
	return entries, err
}

// Database implements [Manager].
func (Apt) Database() []string { return []string{dpkgStatus} }

// Compare implements [Manager].
func (Apt) Compare(a, b string) int { return compareDebian(a, b) }

// Normalize implements [Manager].
func (a Apt) Normalize(name string) string {
	if bare, arch, _ := strings.Cut(name, ":"); arch == "" || arch == "all" || arch == "any" || arch == a.env.Grains.Text("osarch") {
		return bare
	}
	return name
}

// Installed implements [Manager].
func (a Apt) Installed(context.Context) (Packages, error) { return a.where(DpkgEntry.IsInstalled) }

// Residual returns the packages that are not installed and of which something is left.
func (a Apt) Residual() (Packages, error) {
	return a.where(func(e DpkgEntry) bool { return !e.IsInstalled() })
}

// ToPurge returns the installed packages that are selected to be purged.
func (a Apt) ToPurge() (Packages, error) {
	return a.where(func(e DpkgEntry) bool { return e.IsInstalled() && e.Selection == "purge" })
}

func (a Apt) where(keep func(DpkgEntry) bool) (Packages, error) {
	entries, err := a.Entries()
	packages := make(Packages, len(entries))
	for _, entry := range entries {
		if keep(entry) {
			packages.add(entry.Name, entry.Version)
		}
	}
	return packages, err
}

// ProviderOf implements [Resolver].
func (a Apt) ProviderOf(_ context.Context, name string) (string, error) {
	entries, err := a.Entries()
	for _, entry := range entries {
		for provided := range strings.SplitSeq(entry.stanza.Field("Provides"), ",") {
			if bare, _, _ := strings.Cut(strings.TrimSpace(provided), " "); bare == name && entry.IsInstalled() {
				return entry.Name, nil
			}
		}
	}
	return "", err
}

// Holds implements [Holder].
func (a Apt) Holds(context.Context) ([]string, error) {
	entries, err := a.records()
	var held []string
	for _, entry := range entries {
		if entry.Selection == "hold" {
			held = append(held, entry.Name)
		}
	}
	return held, err
}

// SetHold implements [Holder]. Only apt-mark can hold a package that is not installed, which keeps it out.
func (a Apt) SetHold(ctx context.Context, w *host.Writer, name string, hold bool) error {
	selection, verb := "install", "unhold"
	if hold {
		selection, verb = "hold", "hold"
	}
	installed, err := a.Installed(ctx)
	switch {
	case err != nil:
		return err
	case installed[name] == nil:
		return w.Do(ctx, host.Cmd("apt-mark", verb, "--", name))
	}
	return a.Select(ctx, w, name, selection)
}

// Select sets what dpkg is to do with a package.
func (Apt) Select(ctx context.Context, w *host.Writer, name, selection string) error {
	return w.Do(ctx, host.Command{Args: words("dpkg", "--set-selections"), Stdin: strings.NewReader(name + " " + selection + "\n")})
}

// Owner implements [Manager].
func (a Apt) Owner(ctx context.Context, path string) (string, error) {
	out, err := a.query(ctx, host.Cmd("dpkg-query", "-S", "--", path), 1)
	for _, line := range lines(out) {
		if !strings.HasPrefix(line, "diversion ") {
			name, _, _ := strings.Cut(line, ":")
			return name, err
		}
	}
	return "", err
}

// Files implements [Manager].
func (a Apt) Files(ctx context.Context, name string) ([]string, error) {
	out, err := a.query(ctx, host.Cmd("dpkg-query", "-L", "--", name))
	return slices.DeleteFunc(lines(out), func(line string) bool { return !strings.HasPrefix(line, "/") }), err
}

// Inspect implements [Inspector].
func (a Apt) Inspect(ctx context.Context, path string) (name, version string, err error) {
	out, err := a.query(ctx, host.Cmd("dpkg-deb", "--field", "--", path))
	stanza := Stanza(out)
	return a.Normalize(stanza.Field("Package") + ":" + stanza.Field("Architecture")), stanza.Field("Version"), err
}

// DownloadGlobs implements [Downloader].
func (Apt) DownloadGlobs() []string { return []string{"/var/cache/apt/archives/*.deb"} }

// Verify implements [Verifier].
func (a Apt) Verify(ctx context.Context, name string) ([]Alteration, error) {
	out, err := a.query(ctx, host.Cmd("dpkg", "--verify", "--", name))
	return parseAlterations(out), err
}

// Describe implements [Describer].
func (a Apt) Describe(_ context.Context, name string) (*value.Dict, error) {
	entries, err := a.Entries()
	i := slices.IndexFunc(entries, func(e DpkgEntry) bool { return e.Name == name })
	if err != nil || i < 0 {
		return nil, fmt.Errorf("describe %s: %w", name, err)
	}
	fields, details := entries[i].stanza.Fields(), value.NewDict()
	for _, key := range [][2]string{
		{"name", "Package"}, {"version", "Version"}, {"architecture", "Architecture"}, {"group", "Section"}, {"packager", "Maintainer"},
		{"vendor", "Origin"}, {"url", "Homepage"}, {"installed_size", "Installed-Size"}, {"source", "Source"},
	} {
		if fields.Has(key[1]) {
			details.Set(key[0], fields.Get(key[1]))
		}
	}
	details.Set("description", value.Str(fields.Text("Description")+"\n"))
	if !details.Has("source") {
		details.Set("source", fields.Get("Package"))
	}
	for _, list := range []string{fields.Text("Package"), fields.Text("Package") + ":" + fields.Text("Architecture")} {
		if info, err := a.env.Host.Stat("/var/lib/dpkg/info/" + list + ".list"); err == nil {
			details.Set("install_date", value.Str(info.ModTime().UTC().Format(installDateLayout)))
		}
	}
	return details, nil
}

const installDateLayout = "2006-01-02T15:04:05Z"
