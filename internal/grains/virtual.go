package grains

import (
	"cmp"
	"strings"
)

// marker says that a text which contains clue shows a kind of virtual machine.
type marker struct{ clue, virtual, subtype string }

func firstMarker(text string, markers ...marker) marker {
	for _, m := range markers {
		if strings.Contains(text, m.clue) {
			return m
		}
	}
	return marker{}
}

// linuxVirtual adds virtual and virtual_subtype. Only some machines have the
// second, and a dict's keys cannot be lazy, so files alone decide it.
func (c *collector) linuxVirtual() {
	found := c.containerMarker()
	if found.virtual == "" {
		machine := c.machineMarker()
		found.virtual = machine.virtual
		found.subtype = cmp.Or(found.subtype, machine.subtype)
	}
	c.lazy("virtual", func() any {
		if found.virtual != "" {
			return found.virtual
		}
		if found.subtype != "" {
			return cmp.Or(c.askHypervisor(), "virtual")
		}
		return cmp.Or(c.askHypervisor(), "physical")
	})
	c.setIfKnown("virtual_subtype", found.subtype)
	if major := c.line("/sys/hypervisor/version/major"); found.virtual == "xen" && major != "" {
		minor := c.line("/sys/hypervisor/version/minor")
		extra := c.line("/sys/hypervisor/version/extra")
		c.set("virtual_hv_version", major+"."+minor+extra, "virtual_hv_version_info", []string{major, minor, extra})
	}
}

func (c *collector) containerMarker() marker {
	clues := c.read("/proc/1/environ") + "container=" + c.read("/run/systemd/container") + c.read("/proc/1/cgroup")
	found := firstMarker(clues,
		marker{"container=lxc", "container", "LXC"},
		marker{":/lxc/", "container", "LXC"},
		marker{":/kubepods/", "", "kubernetes"},
		marker{":/libpod_parent/", "", "libpod"},
		marker{":/docker", "container", "Docker"},
		marker{":/system.slice/docker", "container", "Docker"},
		marker{"container=docker", "container", "Docker"},
		marker{"container=podman", "container", "Podman"},
		marker{"container=systemd-nspawn", "systemd-nspawn", ""})
	switch {
	case found.clue != "":
		return found
	case c.exists("/run/.containerenv"):
		return marker{virtual: "container", subtype: "Podman"}
	case c.exists("/.dockerenv"):
		return marker{virtual: "container", subtype: "Docker"}
	case c.exists("/proc/vz/version"):
		return marker{virtual: "openvzhn"}
	case c.exists("/proc/vz/veinfo"):
		return marker{virtual: "openvzve"}
	case c.isChroot():
		return marker{subtype: "chroot"}
	}
	return marker{}
}

func (c *collector) machineMarker() marker {
	product := c.grains.Text("productname")
	switch {
	case c.grains.Text("manufacturer") == "Amazon EC2":
		return marker{virtual: "Nitro", subtype: "Amazon EC2 (" + product + ")"}
	case product == "HVM domU" && strings.HasSuffix(c.grains.Text("biosversion"), ".amazon"):
		return marker{virtual: "xen", subtype: "Amazon EC2"}
	case product == "HVM domU":
		return marker{virtual: "xen", subtype: "Xen HVM DomU"}
	case strings.Contains(c.read("/proc/xen/capabilities"), "control_d"):
		return marker{virtual: "xen", subtype: "Xen Dom0"}
	case c.exists("/proc/xen/capabilities") || c.exists("/sys/bus/xen/drivers/xenconsole"):
		return marker{virtual: "xen", subtype: "Xen PV DomU"}
	}
	return firstMarker(product,
		marker{"VirtualBox", "VirtualBox", ""},
		marker{"RHEV Hypervisor", "kvm", "rhev"},
		marker{"oVirt Node", "kvm", "ovirt"},
		marker{"Google", "gce", ""},
		marker{"BHYVE", "bhyve", ""})
}

// askHypervisor returns what the detection tools or the firmware name, or "".
func (c *collector) askHypervisor() string {
	if strings.Contains(c.read("/proc/cpuinfo"), "QEMU Virtual CPU") {
		return "kvm"
	}
	for name := range strings.FieldsSeq(cmp.Or(c.output("virt-what"), c.output("systemd-detect-virt"))) {
		switch name {
		case "kvm", "qemu", "xen", "uml", "bochs", "oracle":
			return name
		case "vmware":
			return "VMware"
		case "parallels":
			return "Parallels"
		case "hyperv":
			return "HyperV"
		case "microsoft":
			return "VirtualPC"
		}
	}
	firmware := c.line(dmiFolder+"sys_vendor") + " " + c.line(dmiFolder+"product_name") + " " + c.line(dmiFolder+"bios_vendor")
	return firmwareMarker(firmware).virtual
}

// firmwareMarker recognises a hypervisor by the maker and product that the firmware gives.
func firmwareMarker(firmware string) marker {
	return firstMarker(firmware,
		marker{"VMware", "VMware", ""},
		marker{"VirtualBox", "VirtualBox", ""},
		marker{"Parallels", "Parallels", ""},
		marker{"Microsoft Corporation Virtual", "VirtualPC", ""},
		marker{"Amazon EC2", "Nitro", ""},
		marker{"BHYVE", "bhyve", ""},
		marker{"Xen", "xen", ""},
		marker{"QEMU", "kvm", ""},
		marker{"Bochs", "kvm", ""},
		marker{"SeaBIOS", "kvm", ""})
}
