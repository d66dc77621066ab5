package grains

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/brine-cm/brine/internal/value"
)

const megabyte = 1 << 20

func (c *collector) sysctl(name string) string { return c.output("sysctl", "-n", name) }

func (c *collector) sysctlNumber(name string) int {
	number, _ := strconv.Atoi(c.sysctl(name))
	return number
}

func (c *collector) freeBSD() {
	release, _, _ := strings.Cut(cmp.Or(c.output("freebsd-version", "-u"), c.grains.Text("kernelrelease")), "-")
	c.set("os", "FreeBSD", "os_family", "FreeBSD", "osfullname", "FreeBSD", "osrelease", release,
		"osarch", c.grains.Get("cpuarch"), "ps", "ps auxwww", "num_gpus", 0, "gpus", value.NewList())
	c.lazy("num_cpus", func() any { return max(1, c.sysctlNumber("hw.ncpu")) })
	c.lazy("cpu_model", func() any { return c.sysctl("hw.model") })
	c.lazy("cpu_flags", c.freeBSDFlags)
	c.lazy("mem_total", func() any { return c.sysctlNumber("hw.physmem") / megabyte })
	c.lazy("swap_total", func() any { return c.sysctlNumber("vm.swap_total") / megabyte })
	for _, grain := range [][2]string{
		{"biosversion", "bios.version"}, {"biosvendor", "bios.vendor"}, {"manufacturer", "system.maker"},
		{"serialnumber", "system.serial"}, {"productname", "system.product"}, {"biosreleasedate", "bios.reldate"},
		{"uuid", "system.uuid"},
	} {
		c.lazy(grain[0], func() any { return textOrNone(c.output("kenv", "smbios."+grain[1])) })
	}
	jailed := c.sysctl("security.jail.jailed") == "1"
	if jailed {
		c.set("virtual_subtype", "jail")
	}
	c.lazy("virtual", func() any {
		found := firmwareMarker(c.output("kenv", "smbios.system.maker") + " " + c.output("kenv", "smbios.system.product"))
		if jailed {
			return cmp.Or(found.virtual, "virtual")
		}
		return cmp.Or(found.virtual, "physical")
	})
	c.lazyGroup(c.freeBSDDisks, "disks", "ssds")
}

// freeBSDFlags reads lines such as "  Features=0x1783fbff<FPU,VME>" from the boot messages.
func (c *collector) freeBSDFlags() any {
	var flags []string
	_, rest, _ := strings.Cut(c.read("/var/run/dmesg.boot"), "CPU: ")
	for _, line := range strings.Split(rest, "\n")[1:] {
		if !strings.HasPrefix(line, " ") {
			break
		}
		if _, names, ok := strings.Cut(line, "<"); ok && strings.Contains(line, "Features") {
			flags = append(flags, strings.Split(strings.TrimSuffix(names, ">"), ",")...)
		}
	}
	return flags
}

func (c *collector) freeBSDDisks() *value.Dict {
	disks, solid := value.NewDict(), value.NewList()
	aliases := map[string]string{"descr": "device_model", "ident": "serial_number", "rotationrate": "media_RPM", "lunid": "WWN"}
	name, disk := "", value.NewDict()
	for key, text := range labelled(c.output("geom", "disk", "list")) {
		fact := value.Value(value.Str(text))
		switch key {
		case "Geom name":
			name, disk = text, value.NewDict()
			if !strings.HasPrefix(name, "cd") {
				disks.Set(name, disk)
			}
			continue
		case "Sectorsize", "Stripesize", "Stripeoffset", "rotationrate":
			fact = value.None
			if number, err := strconv.Atoi(text); err == nil {
				fact = value.Int(number)
			}
		case "Mediasize", "descr", "ident", "lunid", "lunname":
		default:
			continue
		}
		disk.Set(key, fact)
		if alias := aliases[key]; alias != "" {
			disk.Set(alias, fact)
		}
		if key == "rotationrate" && text == "0" && disks.Has(name) {
			solid.Append(value.Str(name))
		}
	}
	return value.DictOf("disks", disks, "ssds", solid)
}

func (c *collector) macOS() {
	version := map[string]string{}
	for key, text := range labelled(c.output("sw_vers")) {
		version[key] = text
	}
	c.set("os", "MacOS", "os_family", "MacOS", "osfullname", version["ProductName"]+" "+version["ProductVersion"],
		"osrelease", version["ProductVersion"], "osbuild", version["BuildVersion"], "init", "launchd",
		"osarch", c.grains.Get("cpuarch"), "ps", "ps auxwww", "manufacturer", "Apple Inc.")
	c.lazy("num_cpus", func() any { return max(1, c.sysctlNumber("hw.ncpu")) })
	c.lazy("cpu_model", func() any { return c.sysctl("machdep.cpu.brand_string") })
	c.lazy("cpu_flags", func() any { return strings.Fields(c.sysctl("machdep.cpu.features")) })
	c.lazy("mem_total", func() any { return c.sysctlNumber("hw.memsize") / megabyte })
	c.lazy("swap_total", func() any {
		// "total = 2048.00M  used = ..."
		total, _, _ := strings.Cut(strings.TrimPrefix(c.sysctl("vm.swapusage"), "total = "), "M")
		megabytes, _ := strconv.ParseFloat(strings.ReplaceAll(total, ",", "."), 64)
		return int(megabytes)
	})
	c.lazy("productname", func() any { return textOrNone(c.sysctl("hw.model")) })
	c.lazyGroup(c.macHardware, "model_name", "boot_rom_version", "smc_version", "system_serialnumber")
	c.lazyGroup(c.macDisplays, "num_gpus", "gpus", "virtual")
}

func (c *collector) macHardware() *value.Dict {
	names := map[string]string{
		"Model Name": "model_name", "Boot ROM Version": "boot_rom_version",
		"SMC Version (system)": "smc_version", "Serial Number (system)": "system_serialnumber",
	}
	hardware := value.NewDict()
	for key, text := range labelled(c.output("system_profiler", "SPHardwareDataType")) {
		if name := names[key]; name != "" {
			hardware.Set(name, value.Str(text))
		}
	}
	return hardware
}

func (c *collector) macDisplays() *value.Dict {
	report := c.output("system_profiler", "SPDisplaysDataType")
	gpus := value.NewList()
	for key, text := range labelled(report) {
		if key == "Chipset Model" {
			vendor, model, _ := strings.Cut(text, " ")
			gpus.Append(value.DictOf("vendor", strings.ToLower(vendor), "model", model))
		}
	}
	found := firstMarker(strings.ToLower(report),
		marker{"virtualbox", "VirtualBox", ""}, marker{"vmware", "VMware", ""}, marker{"0x15ad", "VMware", ""},
		marker{"parallels", "Parallels", ""}, marker{"0x1ab8", "Parallels", ""})
	return value.DictOf("num_gpus", gpus.Len(), "gpus", gpus, "virtual", cmp.Or(found.virtual, "physical"))
}

func textOrNone(text string) value.Value {
	if text == "" {
		return value.None
	}
	return value.Str(text)
}
