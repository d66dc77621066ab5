// Package grains gathers the facts about a machine that Salt calls grains.
//
// Every run needs some grains and few need the slow ones, so whatever asks DNS,
// starts a program or reads much is computed when it is first read.
package grains

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/diag"
	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/value"
	"github.com/brine-cm/brine/internal/yaml"
)

// The release of Salt that trees are told of, since they branch on it.
const saltMajor, saltMinor = 3007, 8

// Load returns the core grains, under those of the grains file, under those of the configuration.
func Load(ctx context.Context, cfg *config.Config, h *host.Reader) (*value.Dict, error) {
	fromFile, err := readFile(h, filepath.Join(cfg.Dir(), "grains"))
	if err != nil {
		return nil, err
	}
	grains := Core(ctx, cfg, h)
	for _, static := range []*value.Dict{fromFile, value.DeepCopy(cfg.Dict("grains"))} {
		if cfg.Bool("grains_deep_merge") {
			value.Merge(grains, static, false)
		} else {
			grains.Update(static)
		}
	}
	return grains, nil
}

func readFile(h *host.Reader, path string) (*value.Dict, error) {
	text, err := h.ReadText(path)
	if err != nil {
		return nil, fmt.Errorf("read the grains file: %w", err)
	}
	data, err := yaml.Load(&diag.Source{Name: path, Text: text})
	if err != nil {
		return nil, err
	}
	grains, isDict := data.(*value.Dict)
	if !isDict && !value.IsNone(data) {
		return nil, fmt.Errorf("%s must hold a mapping of grains, not a %s", path, value.TypeName(data))
	}
	return grains, nil
}

// Core returns the grains that describe the machine itself.
func Core(ctx context.Context, cfg *config.Config, h *host.Reader) *value.Dict {
	ctx = context.WithoutCancel(ctx)
	c := &collector{machine: realMachine{ctx, h}, ctx: ctx, options: cfg.Opts, grains: value.NewDictSize(96)}
	var name unix.Utsname
	_ = unix.Uname(&name) // It fails only for a bad pointer.
	text := unix.ByteSliceToString
	c.set("kernel", text(name.Sysname[:]), "nodename", text(name.Nodename[:]), "kernelrelease", text(name.Release[:]),
		"kernelversion", text(name.Version[:]), "cpuarch", text(name.Machine[:]))
	c.system()
	c.network(c.grains.Text("nodename"))
	c.identity(cfg)
	c.process(h)
	c.python()
	if cfg.Bool("grain_opts") {
		c.set("opts", cfg.Opts.Copy())
	}
	return c.grains
}

// system adds what depends on the operating system.
func (c *collector) system() {
	switch kernel := c.grains.Text("kernel"); kernel {
	case "Linux":
		c.linux()
	case "FreeBSD":
		c.freeBSD()
	case "Darwin":
		c.macOS()
	default:
		c.set("os", kernel, "os_family", "Unknown")
	}
	c.releaseParts()
	c.setIfKnown("machine_id", cmp.Or(c.line("/etc/machine-id"), c.line("/var/lib/dbus/machine-id")))
	c.set("efi", c.exists("/sys/firmware/efi/efivars") || c.exists("/dev/efi"))
	c.lazy("efi-secure-boot", c.linuxSecureBoot)
	c.lazy("transactional", func() any { return c.which("transactional-update") != "" })

	hasZFS := c.exists("/dev/zfs") && c.which("zpool") != ""
	c.set("zfs_support", hasZFS, "zfs_feature_flags", hasZFS)
	if hasZFS {
		c.lazy("zpool", c.storagePools)
	}
}

func (c *collector) storagePools() any {
	pools := value.NewDict()
	for line := range strings.Lines(c.output("zpool", "list", "-Hp", "-o", "name,size")) {
		name, digits, _ := strings.Cut(strings.TrimSpace(line), "\t")
		size, _ := strconv.Atoi(digits)
		pools.Set(name, value.Int(size))
	}
	return pools
}

func (c *collector) identity(cfg *config.Config) {
	digest := sha256.Sum256([]byte(cfg.ID()))
	c.set("id", cfg.ID(), "master", value.OrNone(cfg.Get("master")),
		"server_id", binary.BigEndian.Uint32(digest[sha256.Size-4:])%(1<<31),
		"saltversion", fmt.Sprintf("%d.%d", saltMajor, saltMinor), "saltversioninfo", []int{saltMajor, saltMinor},
		"package", "system")
	c.setIfKnown("append_domain", cfg.Text("append_domain"))
}

func (c *collector) process(h *host.Reader) {
	folder, _ := os.Getwd()
	program, _ := os.Executable()
	searchPath := strings.TrimSpace(h.Getenv("PATH"))
	c.set("cwd", folder, "saltpath", filepath.Dir(program), "path", searchPath, "systempath", strings.Split(searchPath, ":"),
		"shell", cmp.Or(h.Getenv("SHELL"), "/bin/sh"), "pid", os.Getpid(), "uid", os.Getuid(), "gid", os.Getgid())
	c.lazy("username", func() any { return h.UserName(c.ctx, os.Getuid()) })
	c.lazy("groupname", func() any { return h.GroupName(c.ctx, os.Getgid()) })
	c.lazy("locale_info", func() any { return localeInfo(cmp.Or(h.Getenv("LC_ALL"), h.Getenv("LC_CTYPE"), h.Getenv("LANG"))) })
}

func localeInfo(locale string) *value.Dict {
	language, encoding, _ := strings.Cut(locale, ".")
	if language == "" || language == "C" || language == "POSIX" {
		language = "en_US"
	}
	if encoding == "" || strings.EqualFold(encoding, "utf8") {
		encoding = "UTF-8"
	}
	zone, _ := time.Now().Zone()
	return value.DictOf("defaultlanguage", language, "defaultencoding", encoding, "detectedencoding", "utf-8", "timezone", zone)
}

// python describes the system's Python. Trees choose packages by its version,
// so a machine that has none gives the version that Salt ships.
func (c *collector) python() {
	c.lazyGroup(func() *value.Dict {
		const script = "import sys; print(*sys.version_info[:3]); print(*filter(None, sys.path), sep='\\n')"
		version, path, _ := strings.Cut(c.output("python3", "-I", "-c", script), "\n")
		major, minor, micro := 3, 10, 0
		_, _ = fmt.Sscan(version, &major, &minor, &micro)
		return value.DictOf("pythonversion", []any{major, minor, micro, "final", 0}, "pythonpath", linesAfter(path, ""))
	}, "pythonversion", "pythonpath")
	c.lazy("pythonexecutable", func() any { return c.which("python3") })
}
