package pkgrepo

import (
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/modules/pkg/manager"
	"github.com/brine-cm/brine/internal/value"
)

const (
	mainSources  = "/etc/apt/sources.list"
	extraSources = "/etc/apt/sources.list.d"
)

// aptSource is one line of sources.list(5).
type aptSource struct {
	disabled        bool
	kind, uri, dist string
	options         []string // such as "arch=amd64"
	components      []string
	comment         string

	file    string
	line    int    // within the file, from 0; -1 in a deb822 file, which is only read
	written string // the line as it stands there
}

func parseSource(line string) (s aptSource, ok bool) {
	s.written = strings.TrimSpace(strings.TrimPrefix(line, "\ufeff"))
	text, disabled := strings.CutPrefix(s.written, "#")
	text, s.comment, _ = strings.Cut(text, "#")
	s.disabled = disabled
	if before, rest, _ := strings.Cut(text, "["); len(strings.Fields(before)) == 1 && rest != "" {
		options, after, closed := strings.Cut(rest, "]")
		if !closed {
			return s, false
		}
		s.options, text = strings.Fields(options), before+" "+after
	}
	fields := strings.Fields(text)
	if len(fields) < 3 || (fields[0] != "deb" && fields[0] != "deb-src") || !strings.Contains(fields[1], ":") {
		return s, false
	}
	s.kind, s.uri, s.dist, s.components = fields[0], fields[1], fields[2], fields[3:]
	return s, true
}

func (s aptSource) String() string {
	words := []string{s.kind}
	if s.disabled {
		words = []string{"#", s.kind}
	}
	if len(s.options) > 0 {
		words = append(words, "["+strings.Join(s.options, " ")+"]")
	}
	words = append(append(words, s.uri, s.dist), s.components...)
	if s.comment != "" {
		words = append(words, "#"+s.comment)
	}
	return strings.Join(words, " ")
}

func (s aptSource) option(name string) string {
	for _, option := range s.options {
		if setting, ok := strings.CutPrefix(option, name+"="); ok {
			return setting
		}
	}
	return ""
}

func (s *aptSource) setOption(name, setting string) {
	if i := slices.IndexFunc(s.options, func(option string) bool { return strings.HasPrefix(option, name+"=") }); i >= 0 {
		s.options[i] = name + "=" + setting
	} else {
		s.options = append(s.options, name+"="+setting)
	}
}

// overlaps reports whether two lines are about the same repository.
func (s aptSource) overlaps(other aptSource) bool {
	shared := slices.ContainsFunc(s.components, func(c string) bool { return slices.Contains(other.components, c) })
	return s.kind == other.kind && strings.TrimRight(s.uri, "/") == strings.TrimRight(other.uri, "/") && s.dist == other.dist &&
		(shared || len(s.components) == 0 || len(other.components) == 0)
}

func sameSet(a, b []string) bool {
	return slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}

// means reports whether apt makes the same of two overlapping lines.
func (s aptSource) means(other aptSource) bool {
	return s.disabled == other.disabled && sameSet(s.options, other.options) && sameSet(s.components, other.components)
}

// describe gives the source as pkg.get_repo does.
func (s aptSource) describe() *value.Dict {
	return value.DictOf("file", s.file, "comps", s.components, "disabled", s.disabled, "dist", s.dist, "type", s.kind, "uri", s.uri,
		"line", s.written, "architectures", value.CommaList(value.Str(s.option("arch"))), "signedby", s.option("signed-by"))
}

func readSources(h *host.Reader, alsoFile string) ([]aptSource, error) {
	var sources []aptSource
	paths := slices.Concat([]string{mainSources}, h.Glob(extraSources+"/*.list"), h.Glob(extraSources+"/*.sources"))
	if alsoFile != "" && !slices.Contains(paths, alsoFile) {
		paths = append(paths, alsoFile)
	}
	for _, path := range paths {
		text, err := h.ReadText(path)
		if err != nil {
			return nil, err
		}
		if strings.HasSuffix(path, ".sources") {
			sources = append(sources, parseDeb822(path, text)...)
			continue
		}
		for i, line := range strings.Split(text, "\n") {
			if s, ok := parseSource(line); ok {
				s.file, s.line = path, i
				sources = append(sources, s)
			}
		}
	}
	return sources, nil
}

// parseDeb822 gives a line for each type, URI and suite of each stanza.
func parseDeb822(path, text string) (sources []aptSource) {
	for stanza := range manager.Stanzas(strings.ReplaceAll(text, "\r\n", "\n")) {
		s := aptSource{file: path, line: -1, disabled: stanza.Field("Enabled") == "no", components: strings.Fields(stanza.Field("Components"))}
		for _, option := range [][2]string{{"Architectures", "arch"}, {"Signed-By", "signed-by"}, {"Trusted", "trusted"}} {
			if setting := strings.Fields(stanza.Field(option[0])); len(setting) > 0 {
				s.setOption(option[1], strings.Join(setting, ","))
			}
		}
		for s.kind = range strings.FieldsSeq(stanza.Field("Types")) {
			for s.uri = range strings.FieldsSeq(stanza.Field("URIs")) {
				for s.dist = range strings.FieldsSeq(stanza.Field("Suites")) {
					s.written = s.String()
					sources = append(sources, s)
				}
			}
		}
	}
	return sources
}

// checkEditable refuses to change a source of a deb822 file.
func (s aptSource) checkEditable() error {
	if s.line < 0 {
		return fmt.Errorf("%s has this repository in the deb822 format, which pkgrepo does not edit: manage that file with file.managed", s.file)
	}
	return nil
}
