package grains

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/brine-cm/brine/internal/value"
)

func (c *collector) linux() {
	if c.which("selinuxenabled") != "" {
		c.lazy("selinux", c.selinux)
	}
	if c.which("systemctl") != "" && c.which("localectl") != "" {
		c.lazy("systemd", c.systemd)
	}
	c.lazy("init", func() any { return c.initSystem() })
	c.linuxDistribution()
	c.lazyGroup(c.linuxCPU, "num_cpus", "cpu_model", "cpu_flags")
	c.lazyGroup(c.linuxGPUs, "num_gpus", "gpus")
	c.lazy("osarch", c.packageArchitecture(c.grains.Text("os_family"), c.grains.Text("cpuarch")))
	c.lazyGroup(c.linuxMemory, "mem_total", "swap_total")
	c.linuxFirmware()
	c.linuxVirtual()
	c.set("ps", "ps -efHww")
	c.lazy("kernelparams", c.kernelParameters)
	c.linuxStorage()
}

func (c *collector) selinux() any {
	_, enabled := c.run("selinuxenabled")
	state := value.DictOf("enabled", enabled)
	if mode, ok := c.run("getenforce"); ok {
		state.Set("enforced", value.Str(mode))
	}
	return state
}

func (c *collector) systemd() any {
	// "systemd 252 (252.38-1)", then a line of features.
	lines := strings.Split(c.output("systemctl", "--version"), "\n")
	if words := strings.Fields(lines[0]); len(words) > 1 && len(lines) > 1 {
		return value.DictOf("version", words[1], "features", lines[1])
	}
	return value.DictOf("version", "UNDEFINED", "features", "")
}

func (c *collector) initSystem() string {
	if c.exists("/run/systemd/system") {
		return "systemd"
	}
	words := strings.Fields(strings.ReplaceAll(c.read("/proc/1/cmdline"), "\x00", " "))
	if len(words) == 0 {
		return "unknown"
	}
	if program := c.which(words[0]); strings.HasSuffix(program, "bin/init") {
		binary := strings.ToLower(c.read(program))
		for _, name := range []string{"upstart", "sysvinit", "systemd"} {
			if strings.Contains(binary, name) {
				return name
			}
		}
		return "unknown"
	}
	for _, name := range []string{"supervisord", "dumb-init", "tini"} {
		if slices.Contains(words, c.which(name)) {
			return name
		}
	}
	if words[0] == "runit" || slices.Contains(words, "/sbin/my_init") {
		return "runit"
	}
	return "unknown"
}

func (c *collector) linuxCPU() *value.Dict {
	count, model, flags := 0, "Unknown", ""
	for key, text := range labelled(c.read("/proc/cpuinfo")) {
		switch key {
		case "processor":
			count++
		case "# processors":
			count, _ = strconv.Atoi(text)
		case "vendor_id", "model name", "cpu":
			model = text
		case "flags", "Features":
			flags = text
		}
	}
	return value.DictOf("num_cpus", count, "cpu_model", model, "cpu_flags", strings.Fields(flags))
}

func (c *collector) linuxMemory() *value.Dict {
	megabytes := map[string]int{}
	for key, text := range labelled(c.read("/proc/meminfo")) {
		kilobytes, _ := strconv.Atoi(strings.TrimSuffix(text, " kB"))
		megabytes[key] = kilobytes / 1024
	}
	return value.DictOf("mem_total", megabytes["MemTotal"], "swap_total", megabytes["SwapTotal"])
}

func (c *collector) linuxGPUs() *value.Dict {
	gpus := value.NewList()
	var devices string
	if c.enabled("enable_lspci", true) && c.enabled("enable_gpu_grains", true) {
		devices = c.output("lspci", "-vmm")
	}
	var class, vendor string
	for key, text := range labelled(devices) {
		switch key {
		case "Class":
			class = strings.ToLower(text)
		case "Vendor":
			vendor = text
		case "Device":
			if slices.Contains([]string{"3d controller", "display controller", "processing accelerators", "vga compatible controller"}, class) {
				gpus.Append(value.DictOf("vendor", gpuVendor(vendor), "model", text))
			}
		}
	}
	return value.DictOf("num_gpus", gpus.Len(), "gpus", gpus)
}

func gpuVendor(name string) string {
	words := strings.FieldsFunc(strings.ToLower(name), func(char rune) bool { return !unicode.IsLetter(char) })
	for _, vendor := range []string{"nvidia", "amd", "ati", "intel", "vmware", "matrox", "aspeed"} {
		if slices.Contains(words, vendor) {
			return vendor
		}
	}
	return "unknown"
}

// packageArchitecture asks the package manager what it calls the processor.
func (c *collector) packageArchitecture(family, cpu string) func() any {
	return func() any {
		switch family {
		case "Debian":
			return cmp.Or(c.output("dpkg", "--print-architecture"), cpu)
		case "RedHat", "Suse":
			return cmp.Or(c.output("rpm", "--eval", "%{_host_cpu}"), cpu)
		}
		return cpu
	}
}

const dmiFolder = "/sys/class/dmi/id/"

func (c *collector) linuxFirmware() {
	if model := c.line("/proc/device-tree/model"); model != "" {
		if maker, product, both := strings.Cut(model, ","); both {
			c.set("manufacturer", maker)
			model = product
		}
		c.set("productname", model)
		c.setIfKnown("serialnumber", cmp.Or(c.line("/proc/device-tree/serial-number"), c.line("/proc/device-tree/system-id")))
	}
	if !c.exists(dmiFolder) {
		return
	}
	for _, grain := range [][2]string{
		{"biosversion", "bios_version"}, {"biosvendor", "bios_vendor"}, {"boardname", "board_name"},
		{"productname", "product_name"}, {"manufacturer", "sys_vendor"}, {"biosreleasedate", "bios_date"},
		{"serialnumber", "product_serial"},
	} {
		if text := c.read(dmiFolder + grain[1]); text != "" {
			c.set(grain[0], strings.ToValidUTF8(strings.TrimSpace(text), "\uFFFD"))
		}
	}
	c.setIfKnown("uuid", strings.ToLower(c.line(dmiFolder+"product_uuid")))
}

func (c *collector) kernelParameters() any {
	parameters := value.NewList()
	quoted := false
	words := strings.FieldsFunc(c.read("/proc/cmdline"), func(char rune) bool {
		quoted = quoted != (char == '"')
		return !quoted && unicode.IsSpace(char)
	})
	for _, word := range words {
		name, text, hasValue := strings.Cut(strings.ReplaceAll(word, `"`, ""), "=")
		parameter := value.Tuple{value.Str(name), value.None}
		if hasValue {
			parameter[1] = value.Str(text)
		}
		parameters.Append(parameter)
	}
	return parameters
}

func (c *collector) linuxStorage() {
	c.lazyGroup(c.linuxDisks, "disks", "ssds")
	if c.which("lvm") != "" {
		c.lazy("lvm", c.logicalVolumes)
	}
	if c.exists("/proc/mdstat") {
		c.lazy("mdadm", c.raidArrays)
	}
	if c.enabled("iscsi_grains", false) {
		c.set("iscsi_iqn", linesAfter(c.read("/etc/iscsi/initiatorname.iscsi"), "InitiatorName="))
	}
	if c.enabled("nvme_grains", false) {
		c.set("nvme_nqn", strings.Fields(c.read("/etc/nvme/hostnqn")))
	}
	if c.enabled("fibre_channel_grains", false) {
		var ports []string
		for _, adapter := range c.list("/sys/class/fc_host") {
			ports = append(ports, linesAfter(c.read(path.Join("/sys/class/fc_host", adapter, "port_name")), "0x")...)
		}
		c.set("fc_wwn", ports)
	}
}

func (c *collector) linuxDisks() *value.Dict {
	var spinning, solid []string
	for _, name := range c.list("/sys/block") {
		if c.exists("/sys/devices/virtual/block/" + name) {
			continue
		}
		switch c.line("/sys/block/" + name + "/queue/rotational") {
		case "0":
			solid = append(solid, name)
		case "1":
			spinning = append(spinning, name)
		}
	}
	return value.DictOf("disks", spinning, "ssds", solid)
}

func (c *collector) logicalVolumes() any {
	groups := map[string][]string{}
	for group := range strings.FieldsSeq(c.output("lvm", "vgs", "-o", "vg_name", "--noheadings")) {
		groups[group] = strings.Fields(c.output("lvm", "lvs", "-o", "lv_name", "--noheadings", group))
	}
	return groups
}

func (c *collector) raidArrays() any {
	var arrays []string
	for key := range labelled(c.read("/proc/mdstat")) {
		if strings.HasPrefix(key, "md") {
			arrays = append(arrays, key)
		}
	}
	slices.Sort(arrays)
	return arrays
}

func (c *collector) linuxSecureBoot() any {
	const folder = "/sys/firmware/efi/efivars/"
	return slices.ContainsFunc(c.list(folder), func(name string) bool {
		return strings.HasPrefix(name, "SecureBoot-") && strings.HasSuffix(c.read(folder+name), "\x01")
	})
}
