package mount

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/sysfile"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

// entry is the fields of a line of fstab, as they are written there.
type entry [6]string

const (
	deviceField = iota
	pointField
	typeField
	optionsField
	dumpField
	passField
)

func escape(field string) string {
	return strings.NewReplacer(`\ `, `\040`, " ", `\040`, "\t", `\011`, "\n", `\012`).Replace(field)
}

func trimPoint(point string) string { return cmp.Or(strings.TrimRight(point, "/"), "/") }

func newEntry(device, point, fstype string, o options, dump, pass string) entry {
	return entry{escape(device), escape(trimPoint(point)), escape(fstype), escape(o.String()), escape(dump), escape(pass)}
}

func parseEntry(line string) (entry, bool) {
	words := strings.Fields(line)
	e := entry{dumpField: "0", passField: "0"}
	if at := slices.IndexFunc(words, func(word string) bool { return word[0] == '#' }); at >= 0 {
		words = words[:at]
	}
	copy(e[:], words)
	return e, len(words) > optionsField
}

func (e entry) String() string {
	return fmt.Sprintf("%s\t\t%s\t%s\t%s\t%s %s", e[0], e[1], e[2], e[3], e[4], e[5])
}

// agrees compares some fields, whatever the order of the options.
func (e entry) agrees(other entry, fields ...int) bool {
	for _, each := range []*entry{&e, &other} {
		each[pointField] = trimPoint(each[pointField])
		each[optionsField] = strings.Join(slices.Sorted(strings.SplitSeq(each[optionsField], ",")), ",")
	}
	return !slices.ContainsFunc(fields, func(field int) bool { return e[field] != other[field] })
}

type matchArg struct {
	MatchOn []string `arg:"match_on" default:"auto" doc:"The fields that tell which line is this entry's: device, name, fstype, opts, dump or pass_num."`
}

// fields picks, for auto, the mount point of what has no device of its own or may be mounted twice.
func (a matchArg) fields(e entry) (fields []int, err error) {
	if slices.Equal(a.MatchOn, []string{"auto"}) {
		shared := strings.Fields("none tmpfs sysfs proc fusectl debugfs securityfs devtmpfs cgroup nfs nfs4 glusterfs btrfs")
		if slices.Contains(shared, e[typeField]) || e[deviceField] == "none" || e[deviceField] == e[typeField] {
			return []int{pointField}, nil
		}
		return []int{deviceField}, nil
	}
	for _, name := range a.MatchOn {
		field := slices.Index([]string{"device", "name", "fstype", "opts", "dump", "pass_num"}, name)
		if field < 0 {
			return nil, fmt.Errorf(`Unrecognized keys in match_on: "%s"`, name)
		}
		fields = append(fields, field)
	}
	return fields, nil
}

// outcome is what became of an entry, in the words of mount.set_fstab.
type outcome string

const (
	entryPresent outcome = "present"
	entryNew     outcome = "new"
	entryChanged outcome = "change"
)

type fstab struct{ *sysfile.File }

type configArg struct {
	Config string `arg:"config" default:"/etc/fstab" doc:"The fstab file."`
}

func (a configArg) read(env *module.Env) (fstab, error) {
	file, err := sysfile.Read(env.Host, a.Config)
	return fstab{file}, err
}

// with returns the file with an entry set. Of several lines that match, one for the same mount point is preferred.
func (a configArg) with(env *module.Env, want entry, match matchArg, keep bool) (fstab, outcome, error) {
	t, err := a.read(env)
	fields, fieldErr := match.fields(want)
	if err = cmp.Or(err, fieldErr); err != nil {
		return t, "", err
	}
	at := t.find(want, append(fields, pointField)...)
	if at < 0 {
		at = t.find(want, fields...)
	}
	if at < 0 {
		t.Lines = append(t.Lines, want.String())
		return t, entryNew, nil
	}
	if have, _ := parseEntry(t.Lines[at]); keep || have.agrees(want, deviceField, pointField, typeField, optionsField, dumpField, passField) {
		return t, entryPresent, nil
	}
	t.Lines[at] = want.String()
	return t, entryChanged, nil
}

func (t fstab) find(want entry, fields ...int) int {
	return slices.IndexFunc(t.Lines, func(line string) bool {
		e, valid := parseEntry(line)
		return valid && e.agrees(want, fields...)
	})
}

// remove takes out the entries of a mount point, or only those of one device.
func (t fstab) remove(point, device string) {
	want := newEntry(device, point, "", nil, "", "")
	fields := []int{pointField}
	if device != "" {
		fields = append(fields, deviceField)
	}
	for at := t.find(want, fields...); at >= 0; at = t.find(want, fields...) {
		t.Lines = slices.Delete(t.Lines, at, at+1)
	}
}

func listFstab(_ context.Context, env *module.Env, a configArg) (*value.Dict, error) {
	t, err := a.read(env)
	entries := value.NewDict()
	for _, line := range t.Lines {
		if e, valid := parseEntry(line); valid {
			for entries.Has(e[pointField]) {
				e[pointField] += "_"
			}
			entries.Set(e[pointField], value.DictOf("device", e[deviceField], "fstype", e[typeField],
				"opts", strings.Split(e[optionsField], ","), "dump", e[dumpField], "pass", e[passField]))
		}
	}
	return entries, err
}

type deviceArgs struct {
	pointArg
	Device string `arg:"device,required" doc:"The device: a path, UUID=, LABEL= or a server's export."`
	Type   string `arg:"fstype,required" doc:"The type of file system."`
}

type columnArgs struct {
	optionsArg
	Dump string `arg:"dump" default:"0" doc:"fstab's dump field."`
	Pass string `arg:"pass_num" default:"0" doc:"The order of checks at boot."`
	configArg
}

type keepArg struct {
	Keep bool `arg:"not_change" doc:"Leave a matching entry as it is."`
}

type setFstabArgs struct {
	deviceArgs
	columnArgs
	Test bool `arg:"test" doc:"Only tell what would happen."`
	matchArg
	keepArg
}

func setFstab(_ context.Context, env *module.Env, w *host.Writer, a setFstabArgs) (outcome, error) {
	t, result, err := a.with(env, newEntry(a.Device, a.Name, a.Type, a.Options, a.Dump, a.Pass), a.matchArg, a.Keep)
	if err != nil || a.Test {
		return result, err
	}
	return result, t.Save(w)
}

type removeArgs struct {
	pointArg
	Device string `arg:"device" doc:"Only the entry of this device."`
	configArg
}

func removeFstab(_ context.Context, env *module.Env, w *host.Writer, a removeArgs) (bool, error) {
	t, err := a.read(env)
	if err != nil {
		return false, err
	}
	t.remove(a.Name, a.Device)
	return tool.Done(t.Save(w))
}
