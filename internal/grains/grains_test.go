package grains

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/value"
)

// fakeMachine holds files by path, and the output of programs by command line.
type fakeMachine struct {
	facts map[string]string
	runs  int
}

func (m *fakeMachine) read(path string) string { return m.facts[path] }
func (m *fakeMachine) list(string) []string    { return nil }
func (m *fakeMachine) exists(path string) bool { return m.facts[path] != "" }
func (m *fakeMachine) isChroot() bool          { return false }
func (m *fakeMachine) which(string) string     { return "" }

func (m *fakeMachine) run(argv ...string) (string, bool) {
	m.runs++
	out, known := m.facts[strings.Join(argv, " ")]
	return out, known
}

func collect(t *testing.T, kernel string, m *fakeMachine) *value.Dict {
	t.Helper()
	c := &collector{machine: m, ctx: t.Context(), grains: value.DictOf("kernel", kernel, "cpuarch", "x86_64")}
	c.system()
	return c.grains
}

func expect(t *testing.T, grains *value.Dict, names, want string) {
	t.Helper()
	var got []string
	for name := range strings.FieldsSeq(names) {
		got = append(got, value.String(grains.Get(name)))
	}
	if joined := strings.Join(got, "|"); joined != want {
		t.Errorf("%s = %s, want %s", names, joined, want)
	}
}

func TestDistributions(t *testing.T) {
	for want, release := range map[string]string{
		"Debian|Debian|12|bookworm|Debian-12":                  "NAME=\"Debian GNU/Linux\"\nVERSION_ID=\"12\"\nVERSION_CODENAME=bookworm",
		"Ubuntu|Debian|24.04|noble|Ubuntu-24.04":               "NAME=Ubuntu\r\nVERSION_ID=24.04\r\nVERSION_CODENAME=noble",
		"Rocky|RedHat|9.4|Blue Onyx|Rocky Linux-9":             "NAME='Rocky Linux'\nVERSION_ID=9.4\nPRETTY_NAME='Rocky Linux 9.4 (Blue Onyx)'",
		"RedHat|RedHat|9.2|Plow|Red Hat Enterprise Linux-9":    "NAME='Red Hat Enterprise Linux'\nVERSION='9.2 (Plow)'\nVERSION_ID=9.2\nPRETTY_NAME='Red Hat 9.2'",
		"SUSE|Suse|15.5|openSUSE Leap 15.5|Leap-15":            "NAME='openSUSE Leap'\nPRETTY_NAME='openSUSE Leap 15.5'\nCPE_NAME=cpe:/o:opensuse:leap:15.5",
		"Alpine|Alpine|3.20.1|Alpine v3.20|Alpine Linux-3":     "NAME='Alpine Linux'\nVERSION_ID=3.20.1\nPRETTY_NAME='Alpine v3.20'",
		"OEL|RedHat|8.9|Oracle 8.9|Oracle Linux Server-8":      "NAME='Oracle Linux Server'\nVERSION_ID=8.9\nPRETTY_NAME='Oracle 8.9'",
		"Arch|Arch||Arch Linux|None":                           "NAME='Arch Linux'\nPRETTY_NAME='Arch Linux'",
		"CentOS|RedHat|7.9.2009|CentOS Linux 7|CentOS Linux-7": "NAME='CentOS Linux'\nVERSION_ID=7\nPRETTY_NAME='CentOS Linux 7'",
	} {
		m := &fakeMachine{facts: map[string]string{"/etc/os-release": release}}
		if strings.HasPrefix(want, "CentOS") {
			m.facts["/etc/centos-release"] = "CentOS Linux release 7.9.2009 (Core)"
		}
		expect(t, collect(t, "Linux", m), "os os_family osrelease oscodename osfinger", want)
	}
}

func TestLinuxStartsProgramsOnlyOnDemand(t *testing.T) {
	m := &fakeMachine{facts: map[string]string{
		"/etc/os-release": "NAME=Ubuntu", "dpkg --print-architecture": "amd64", "systemd-detect-virt": "vmware",
		"/proc/cpuinfo": "processor : 0\nmodel name : X\nprocessor : 1\nflags : a b\n", "/proc/meminfo": "MemTotal: 2048 kB",
		"/proc/cmdline": `quiet x="a b"`,
	}}
	grains := collect(t, "Linux", m)
	if m.runs > 0 {
		t.Errorf("%d programs ran before any grain was read", m.runs)
	}
	expect(t, grains, "osarch virtual num_cpus cpu_flags mem_total kernelparams",
		"amd64|VMware|2|['a', 'b']|2|[('quiet', None), ('x', 'a b')]")
}

func TestFreeBSDAndMacOS(t *testing.T) {
	m := &fakeMachine{facts: map[string]string{
		"freebsd-version -u": "14.1-RELEASE-p2", "sysctl -n hw.physmem": "2147483648", "kenv smbios.system.maker": "QEMU",
		"/var/run/dmesg.boot": "CPU: x\n  Features=0x1<FPU,VME>\nreal memory\n", "geom disk list": "Geom name: ada0\n rotationrate: 0",
		"sw_vers": "ProductName:\tmacOS\nProductVersion:\t14.5", "sysctl -n vm.swapusage": "total = 1024.00M  used = 1.00M",
	}}
	expect(t, collect(t, "FreeBSD", m), "osfinger mem_total virtual cpu_flags ssds", "FreeBSD-14|2048|kvm|['FPU', 'VME']|['ada0']")
	expect(t, collect(t, "Darwin", m), "os osmajorrelease swap_total virtual", "MacOS|14|1024|physical")
}

func TestStaticGrainsWin(t *testing.T) {
	dir := t.TempDir()
	cfg := &config.Config{Opts: value.DictOf("id", "node1", "conf_file", filepath.Join(dir, "minion"), "grains", value.DictOf("a", "config"))}
	load := func(text string) (*value.Dict, error) {
		if err := os.WriteFile(filepath.Join(dir, "grains"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return Load(t.Context(), cfg, &host.New().Reader)
	}
	grains, err := load("a: file\nos: Custom\n")
	if err != nil {
		t.Fatal(err)
	}
	expect(t, grains, "a os server_id", "config|Custom|1797241226")
	if _, err := load("- a list"); err == nil {
		t.Error("a grains file may hold a list")
	}
}

func BenchmarkCore(b *testing.B) {
	cfg := &config.Config{Opts: value.NewDict()}
	for b.Loop() {
		Core(b.Context(), cfg, &host.New().Reader)
	}
}
