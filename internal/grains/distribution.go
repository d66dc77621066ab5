package grains

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/brine-cm/brine/internal/value"
)

// distribution is what the release files of a Linux system say of it.
type distribution struct {
	os, fullName, release, codename string
	lsb                             map[string]string // By grain name, such as lsb_distrib_id.
}

func (c *collector) linuxDistribution() {
	d := readDistribution(c.machine)
	c.set("os", d.os, "os_family", osFamily(d.os), "oscodename", d.codename, "osfullname", d.fullName)
	for _, name := range slices.Sorted(maps.Keys(d.lsb)) {
		c.set(name, d.lsb[name])
	}
	c.set("osrelease", d.release)
}

func readDistribution(m machine) distribution {
	release := parseAssignments(cmp.Or(m.read("/etc/os-release"), m.read("/usr/lib/os-release")))
	d := distribution{lsb: map[string]string{}, fullName: release["NAME"]}
	for key, text := range parseAssignments(m.read("/etc/lsb-release")) {
		if text = plainPrefix(text); strings.HasPrefix(key, "DISTRIB_") && text != "" {
			d.lsb["lsb_"+strings.ToLower(key)] = text
		}
	}
	if d.fullName == "" {
		d.fullName = cmp.Or(d.lsb["lsb_distrib_id"], "Linux")
	}
	d.os = osName(d.fullName)
	if d.lsb["lsb_distrib_id"] == "" {
		d.fillFromOSRelease(release)
	}

	d.codename = d.lsb["lsb_distrib_codename"]
	if strings.HasPrefix(d.codename, "CentOS Linux") {
		delete(d.lsb, "lsb_distrib_release") // It lacks the minor version.
	}
	if d.release = d.lsb["lsb_distrib_release"]; d.release == "" {
		d.release = cmp.Or(firstVersion(m.read("/etc/centos-release")), release["VERSION_ID"])
	}
	if nickname := inParentheses(d.codename); nickname != "" && (d.os == "Rocky" || d.os == "AlmaLinux") {
		d.codename, d.lsb["lsb_distrib_codename"] = nickname, nickname
	}
	if d.codename == "" || strings.Contains(d.codename, "Red Hat") {
		d.codename = cmp.Or(release["VERSION_CODENAME"], inParentheses(release["VERSION"]))
	}
	return d
}

func (d *distribution) fillFromOSRelease(release map[string]string) {
	for _, from := range [][2]string{
		{"NAME", "id"}, {"VERSION_ID", "release"}, {"PRETTY_NAME", "codename"}, {"VERSION_CODENAME", "codename"},
	} {
		if text, ok := release[from[0]]; ok {
			d.lsb["lsb_distrib_"+from[1]] = text
		}
	}
	// A CPE name is cpe:/o:vendor:product:version, or cpe:2.3:o:vendor:product:version.
	cpe := strings.Split(strings.Replace(release["CPE_NAME"], "cpe:2.3:", "cpe:/", 1), ":")
	if len(cpe) < 5 || cpe[2] != "suse" && cpe[2] != "opensuse" {
		return
	}
	d.os = "SUSE"
	if release["NAME"] == "openSUSE Leap" {
		d.fullName = "Leap"
	}
	if cpe[2] == "opensuse" && cpe[4] != "*" {
		d.lsb["lsb_distrib_release"] = cpe[4]
	}
}

// parseAssignments reads lines such as NAME="value".
func parseAssignments(text string) map[string]string {
	values := map[string]string{}
	for line := range strings.Lines(text) {
		if key, text, ok := strings.Cut(strings.TrimSpace(line), "="); ok {
			values[key] = strings.ReplaceAll(strings.Trim(text, `"'`), `\`, "")
		}
	}
	return values
}

// plainPrefix cuts text at its first punctuation, as Salt does with /etc/lsb-release.
func plainPrefix(text string) string {
	if end := strings.IndexFunc(text, func(char rune) bool {
		return !unicode.IsLetter(char) && !unicode.IsDigit(char) && !strings.ContainsRune(" ._-", char)
	}); end >= 0 {
		text = text[:end]
	}
	return strings.TrimSpace(text)
}

func inParentheses(text string) string {
	_, rest, _ := strings.Cut(text, "(")
	inner, _, _ := strings.Cut(rest, ")")
	return inner
}

func firstVersion(text string) string {
	for word := range strings.FieldsSeq(text) {
		if unicode.IsDigit(rune(word[0])) {
			return word
		}
	}
	return ""
}

// osName derives the os grain from a distribution's full name.
func osName(fullName string) string {
	switch fullName {
	case "Astra Linux (Orel)":
		return "AstraLinuxCE"
	case "Astra Linux (Smolensk)":
		return "AstraLinuxSE"
	case "Pop!_OS":
		return "Pop"
	}
	name := strings.TrimSpace(strings.NewReplacer(" GNU/Linux", "", " Linux", "", " linux", "", "-Linux", "").Replace(fullName))
	squeezed := strings.ToLower(strings.ReplaceAll(name, " ", ""))
	short := squeezed[:min(len(squeezed), 10)]
	// The names that trees know, by the first ten letters of what distributions call themselves.
	for known, spellings := range map[string]string{
		"Alinux": "alibabaclo", "AlmaLinux": "almalinux", "ALT": "alt", "Amazon": "amazonami", "Arch": "arch",
		"Arch ARM": "archarm", "CloudLinux": "cloudlinux cloudserve", "Debian": "debian", "Fedora": "fedoraremi pidora",
		"Gentoo": "gentoobase", "KDE neon": "neon", "Manjaro": "manjaro manjarolin", "Mint": "linuxmint",
		"NILinuxRT": "nilrt", "OEL": "enterprise oracleserv", "Poky": "poky", "Pop": "pop", "Raspbian": "raspbian",
		"RedHat": "redhatente", "RES": "slesexpand", "Rocky": "rocky", "ScientificLinux": "scientific",
		"SUSE": "sles", "Univention": "univention", "Void": "void",
	} {
		if slices.Contains(strings.Fields(spellings), short) {
			return known
		}
	}
	return name
}

// osFamily returns the os_family grain. A distribution of no known family is its own.
func osFamily(os string) string {
	switch os {
	case "antiX", "AstraLinuxCE", "AstraLinuxSE", "Cumulus", "Deepin", "Devuan", "elementary", "elementary OS", "GCEL",
		"IDMS", "Kali", "KDE neon", "Linaro", "Mendel", "Mint", "OSMC", "Parrot OS", "Pop", "Raspbian", "Trisquel",
		"TurnKey", "Ubuntu", "Univention":
		return "Debian"
	case "Alinux", "AlmaLinux", "ALT", "Amazon", "CentOS", "CentOS Stream", "Chapeau", "CloudLinux", "FedBerry", "Fedora",
		"GoOSe", "Korora", "OEL", "OVS", "RES", "Rocky", "Sangoma", "ScientificLinux", "VMware Photon OS", "XCP",
		"XCP-ng", "XenServer":
		return "RedHat"
	case "openSUSE", "openSUSE Leap", "openSUSE Tumbleweed", "SLED", "SLES_SAP", "SUSE", "SUSE Enterprise Server":
		return "Suse"
	case "Antergos", "Arch ARM", "EndeavourOS", "Manjaro", "Manjaro ARM":
		return "Arch"
	case "Funtoo":
		return "Gentoo"
	case "Mandrake":
		return "Mandriva"
	}
	return os
}

// releaseParts adds the grains that derive from osrelease.
func (c *collector) releaseParts() {
	os, release := c.grains.Text("os"), c.grains.Text("osrelease")
	if release == "" {
		return
	}
	var parts value.Tuple
	for part := range strings.SplitSeq(release, ".") {
		if number, err := strconv.Atoi(part); err == nil {
			parts = append(parts, value.Int(number))
		} else {
			parts = append(parts, value.Str(part))
		}
	}
	c.set("osrelease_info", parts)
	if major, ok := parts[0].(value.Int); ok {
		c.set("osmajorrelease", major)
	}
	name := c.grains.Text("osfullname")
	version := value.Text(parts[0])
	switch os {
	case "Debian", "FreeBSD", "Raspbian":
		name = os
	case "Ubuntu", "Pop":
		version = release
	}
	c.set("osfinger", name+"-"+version)
}
