package doctor

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/keys"
	"github.com/brine-cm/brine/internal/logging"
	"github.com/brine-cm/brine/internal/value"
)

// checkSettings quotes no value, since any might be a secret.
func (e *examination) checkSettings(unsupported []string) {
	for _, warning := range unsupported {
		e.report(Warning, warning+".", "Remove it, once you know that nothing here depends on it.")
	}
	defaults := config.MasterDefaults().Opts // which hold a minion's too
	for name, setting := range e.cfg.Opts.Named() {
		if !defaults.Has(name) {
			e.checkSpelling(name, defaults)
		} else if wanted := wantedKind(setting, defaults.Get(name)); wanted != "" {
			e.report(Failed, fmt.Sprintf("The setting '%s' is a %s, and must be %s.", name, setting.TypeName(), wanted), e.correct(name))
		}
	}
	e.checkChoices()
	e.checkUnreadFiles()
	e.checkFileRoots()
	if e.role == Master && e.cfg.Bool("auto_accept") {
		e.report(Warning, "With 'auto_accept', whoever reaches this master becomes a minion, and reads its files.", "Remove it, and accept keys with salt-key.")
	}
}

func (e *examination) correct(setting string) string {
	return fmt.Sprintf("Correct '%s' in %s, or in a file that it includes.", setting, e.cfg.Text("conf_file"))
}

// wantedKind says what a setting should be, if it would be misread as it is. Many take more kinds than their default's.
func wantedKind(setting, usual value.Value) string {
	if value.IsNone(setting) {
		return ""
	}
	switch usual.(type) {
	case value.Int, value.Float:
		if _, err := strconv.ParseFloat(value.String(setting), 64); err != nil && setting != value.False {
			return "a number"
		}
	case value.Bool:
		if text, isText := setting.(value.Str); isText && slices.Contains([]string{"false", "no", "off", "0"}, strings.ToLower(string(text))) {
			return "True or False, without quotes: any text counts as True"
		}
	case *value.Dict:
		if text, isText := setting.(value.Str); isText && text != "" {
			return "a mapping"
		}
	}
	return ""
}

// checkSpelling speaks only of a name that is one slip from a known one, since trees keep settings of their own here.
func (e *examination) checkSpelling(name string, defaults *value.Dict) {
	const shortest = 5 // shorter words are too often alike
	for known := range defaults.Named() {
		if len(name) >= shortest && isSlip(name, known) {
			e.report(Warning, fmt.Sprintf("Brine has no setting '%s'. Did you mean '%s'?", name, known), e.correct(name))
			return
		}
	}
}

// isSlip reports whether one letter was added, dropped or changed, or two were swapped.
func isSlip(typed, meant string) bool {
	for typed != "" && meant != "" && typed[0] == meant[0] {
		typed, meant = typed[1:], meant[1:]
	}
	for typed != "" && meant != "" && typed[len(typed)-1] == meant[len(meant)-1] {
		typed, meant = typed[:len(typed)-1], meant[:len(meant)-1]
	}
	isSwap := len(typed) == 2 && meant == typed[1:]+typed[:1]
	return isSwap || max(len(typed), len(meant)) == 1
}

func (e *examination) checkChoices() {
	choices := map[string][]string{
		"file_client":     {"remote", "local"},
		"master_protocol": {"auto", "brine", "salt"},
	}
	for _, name := range slices.Sorted(maps.Keys(choices)) {
		if !slices.Contains(choices[name], e.cfg.Text(name)) {
			e.report(Failed, fmt.Sprintf("The setting '%s' must be one of: %s.", name, strings.Join(choices[name], ", ")), e.correct(name))
		}
	}
	for _, name := range []string{"log_level", "log_level_logfile"} {
		if _, err := logging.ParseLevel(e.cfg.Text(name)); err != nil {
			e.report(Failed, fmt.Sprintf("The setting '%s' names no level, such as info or warning.", name), e.correct(name))
		}
	}
	if _, err := keys.Fingerprint("", e.cfg.Text("hash_type")); err != nil {
		e.report(Failed, "The setting 'hash_type' names no hash that Brine has, such as sha256.", e.correct("hash_type"))
	}
}

// checkUnreadFiles finds settings that were saved under a name that default_include passes over.
func (e *examination) checkUnreadFiles() {
	if e.cfg.Text("default_include") != string(e.role)+".d/*.conf" || e.cfg.Get("include") != nil {
		return
	}
	for _, ending := range []string{".yaml", ".yml", ".sls", ".cfg"} {
		paths, _ := filepath.Glob(filepath.Join(e.cfg.Dir(), string(e.role)+".d", "*"+ending)) // a malformed pattern matches nothing
		for _, path := range paths {
			e.report(Warning, path+" is not read.", "Give it a name that ends in .conf.")
		}
	}
}

func (e *examination) checkFileRoots() {
	if !e.servesTrees() || !slices.Equal(e.cfg.Strings("fileserver_backend"), []string{"roots"}) {
		return
	}
	folders := e.cfg.Roots("file_roots")
	if !slices.ContainsFunc(folders, exists) {
		e.report(Warning, "No folder of 'file_roots' exists: "+strings.Join(folders, ", "), "Put the state tree there, or correct 'file_roots'.")
		return
	}
	usual := value.Strings(config.MinionDefaults().Dict("file_roots").Get("base"))
	for _, folder := range folders {
		if !exists(folder) && !slices.Contains(usual, folder) && !strings.Contains(folder, "__env__") {
			e.report(Warning, "The folder "+folder+" of 'file_roots' does not exist.", e.correct("file_roots"))
		}
	}
	e.checkTopFile(folders)
}

// checkTopFile finds one that was saved under another name. A tree may well have none.
func (e *examination) checkTopFile(folders []string) {
	for _, folder := range folders {
		for _, name := range []string{"top.yaml", "top.yml"} {
			if path := filepath.Join(folder, name); exists(path) && e.cfg.Text("state_top") == "top.sls" && !exists(filepath.Join(folder, "top.sls")) {
				e.report(Warning, path+" is not read.", "Name it top.sls.")
			}
		}
	}
}

// servesTrees reports whether the states and pillar are read from this machine.
func (e *examination) servesTrees() bool { return e.role == Master || !e.hasMaster() }
