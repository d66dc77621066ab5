package manager

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/value"
)

// rpm is the database that dnf and zypper share.
type rpm struct{ tool }

const rpmIdentity = `%{NAME}.%{ARCH} %|EPOCH?{%{EPOCH}}:{0}|:%{VERSION}-%{RELEASE}\n`

func (r rpm) rpmCommand(args ...string) host.Command {
	return host.Cmd(slices.Concat(words("rpm"), when(r.root != "", "--root", r.root), args)...)
}

func rpmVersion(text string) string { return strings.TrimPrefix(text, "0:") }

func (rpm) Compare(a, b string) int { return compareRPM(a, b) }

func (r rpm) Normalize(name string) string {
	for _, arch := range []string{"noarch", r.env.Grains.Text("osarch"), r.env.Grains.Text("cpuarch")} {
		if bare, ok := strings.CutSuffix(name, "."+arch); ok {
			return bare
		}
	}
	return name
}

func (r rpm) Database() []string {
	return slices.DeleteFunc(slices.Concat(r.env.Host.Glob(r.root+"/var/lib/rpm/*"), r.env.Host.Glob(r.root+"/usr/lib/sysimage/rpm/*")), func(path string) bool {
		return strings.HasSuffix(path, "-shm") || strings.Contains(path, "__db") // reading touches these
	})
}

func (r rpm) Installed(ctx context.Context) (Packages, error) {
	out, err := r.query(ctx, r.rpmCommand("-qa", "--queryformat", rpmIdentity))
	packages := Packages{}
	for _, row := range rows(out, 2) {
		if name := r.Normalize(row[0]); !strings.HasPrefix(name, "gpg-pubkey.") {
			packages.add(name, rpmVersion(row[1]))
			slices.SortFunc(packages[name], compareRPM)
		}
	}
	return packages, err
}

// nameBy asks rpm for one package's name, and gives "" if there is none.
func (r rpm) nameBy(ctx context.Context, option, argument string) (string, error) {
	result, err := r.env.Host.Probe(ctx, r.rpmCommand("-q", "--queryformat", rpmIdentity, option, "--", argument))
	if found := rows(result.Stdout, 2); result.Code == 0 && len(found) > 0 {
		return r.Normalize(found[0][0]), err
	}
	return "", err
}

func (r rpm) Owner(ctx context.Context, path string) (string, error) {
	return r.nameBy(ctx, "-f", path)
}

func (r rpm) ProviderOf(ctx context.Context, name string) (string, error) {
	return r.nameBy(ctx, "--whatprovides", name)
}

func (r rpm) Files(ctx context.Context, name string) ([]string, error) {
	out, err := r.query(ctx, r.rpmCommand("-ql", "--", name))
	return slices.DeleteFunc(lines(out), func(line string) bool { return !strings.HasPrefix(line, "/") }), err
}

func (r rpm) Inspect(ctx context.Context, path string) (name, version string, err error) {
	out, err := r.query(ctx, r.rpmCommand("-qp", "--nosignature", "--queryformat", rpmIdentity, "--", path))
	name, version, _ = strings.Cut(strings.TrimSpace(out), " ")
	return r.Normalize(name), rpmVersion(version), err
}

func (r rpm) Verify(ctx context.Context, name string) ([]Alteration, error) {
	out, err := r.query(ctx, r.rpmCommand("-V", "--", name), 1)
	return parseAlterations(out), err
}

// parseAlterations reads lines such as "S.5....T.  c /etc/x.conf", which dpkg prints too.
func parseAlterations(text string) []Alteration {
	attributes := []string{"size", "mode", "md5sum", "device major/minor number", "readlink path", "user", "group", "mtime", "capabilities"}
	types := map[string]string{"c": "config", "d": "doc", "g": "ghost", "l": "license", "r": "readme"}
	var alterations []Alteration
	for _, line := range lines(text) {
		head, path, found := strings.Cut(line, " /")
		fields := strings.Fields(head)
		if !found || len(fields) == 0 || len(fields) > 2 {
			continue
		}
		a := Alteration{Path: "/" + path, Type: types[fields[len(fields)-1]], Missing: fields[0] == "missing"}
		for i, flag := range fields[0] {
			if !a.Missing && i < len(attributes) && flag != '.' && flag != '?' {
				a.Mismatch = append(a.Mismatch, attributes[i])
			}
		}
		alterations = append(alterations, a)
	}
	return alterations
}

func (r rpm) Describe(ctx context.Context, name string) (*value.Dict, error) {
	const separator = "\x1f"
	tags := [][2]string{
		{"version", "VERSION"}, {"release", "RELEASE"}, {"epoch", "EPOCH"}, {"arch", "ARCH"}, {"vendor", "VENDOR"}, {"group", "GROUP"},
		{"size", "SIZE"}, {"license", "LICENSE"}, {"packager", "PACKAGER"}, {"url", "URL"}, {"source", "SOURCERPM"}, {"build_host", "BUILDHOST"},
		{"install_date", "INSTALLTIME"}, {"build_date", "BUILDTIME"}, {"summary", "SUMMARY"}, {"description", "DESCRIPTION"},
	}
	var format strings.Builder
	for _, tag := range tags {
		fmt.Fprintf(&format, "%%{%s}%s", tag[1], separator)
	}
	out, err := r.query(ctx, r.rpmCommand("-q", "--queryformat", format.String(), "--", name))
	details := value.NewDict()
	for i, text := range strings.SplitN(out, separator, len(tags)+1) {
		if i == len(tags) || text == "(none)" {
			continue
		}
		if seconds, err := strconv.ParseInt(text, 10, 64); err == nil && strings.HasSuffix(tags[i][0], "_date") {
			details.Set(tags[i][0]+"_time_t", value.Int(seconds))
			text = time.Unix(seconds, 0).UTC().Format(installDateLayout)
		}
		details.Set(tags[i][0], value.Str(text))
	}
	return details, err
}
