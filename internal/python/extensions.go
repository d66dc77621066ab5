package python

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/brine-cm/brine/internal/module"
)

// extension is an installed Salt extension.
type extension struct {
	root   string // the folder from which its package is imported
	folder string // that package, which has a folder for each kind
}

// installed spares a process that runs many jobs from searching for each.
var installed struct {
	sync.Mutex
	program string
	at      time.Time
	found   []extension
}

func interpreter(env *module.Env) string {
	return cmp.Or(env.Config.Text("python_executable"), "python3")
}

// extensions finds the Salt extensions from their metadata, without starting Python.
func extensions(env *module.Env) []extension {
	const freshFor = time.Second
	installed.Lock()
	defer installed.Unlock()
	key := interpreter(env) + "\x00" + env.Host.Getenv("PYTHONPATH")
	if installed.program != key || time.Since(installed.at) > freshFor {
		installed.program = key
		installed.at = time.Now()
		installed.found = nil
		for _, site := range siteFolders(env) {
			installed.found = append(installed.found, extensionsIn(site)...)
		}
	}
	return installed.found
}

// siteFolders are where pip, the system and salt-pip install packages.
func siteFolders(env *module.Env) []string {
	program := env.Host.Which(interpreter(env))
	if program == "" {
		return nil
	}
	prefix := filepath.Dir(filepath.Dir(program))
	if prefix == "/" { // /bin is a link to /usr/bin
		prefix = "/usr"
	}
	folders := slices.DeleteFunc(filepath.SplitList(env.Host.Getenv("PYTHONPATH")), func(folder string) bool { return !filepath.IsAbs(folder) })
	for _, library := range []string{"local/lib", "lib"} {
		for _, version := range namesIn(filepath.Join(prefix, library), "python3") {
			folders = append(folders, filepath.Join(version, "site-packages"), filepath.Join(version, "dist-packages"))
		}
	}
	return append(folders, namesIn("/opt/saltstack/salt", "extras-3")...)
}

// namesIn returns the paths in a folder whose names hold a word, in any case.
func namesIn(folder, word string) (paths []string) {
	opened, err := os.Open(folder)
	if err != nil {
		return nil
	}
	defer opened.Close()
	names, _ := opened.Readdirnames(0) // what cannot be listed cannot be imported
	for _, name := range names {
		if strings.Contains(strings.ToLower(name), word) {
			paths = append(paths, filepath.Join(folder, name))
		}
	}
	slices.Sort(paths)
	return paths
}

func extensionsIn(site string) (found []extension) {
	roots, packages := []string{site}, []string(nil)
	for _, path := range namesIn(site, "salt") {
		if strings.HasSuffix(path, ".pth") { // of a package that is installed as editable
			text, _ := os.ReadFile(path)
			roots = append(roots, strings.Split(strings.TrimSpace(string(text)), "\n")...)
		} else if text, err := os.ReadFile(filepath.Join(path, "entry_points.txt")); err == nil {
			packages = append(packages, loaderPackages(string(text))...)
		}
	}
	slices.Sort(packages)
	for _, name := range slices.Compact(packages) {
		for _, root := range roots {
			folder := filepath.Join(root, name)
			if _, err := os.Stat(folder + ".py"); err == nil { // the old form names a function beside the kinds' folders
				folder = filepath.Dir(folder)
			}
			if _, err := os.Stat(folder); err == nil && filepath.IsAbs(root) {
				found = append(found, extension{root, folder})
			}
		}
	}
	return found
}

// loaderPackages returns, as paths, what the entry points of the group salt.loader name.
func loaderPackages(entryPoints string) (packages []string) {
	_, group, _ := strings.Cut(entryPoints, "[salt.loader]")
	group, _, _ = strings.Cut(group, "\n[")
	for line := range strings.Lines(group) {
		if _, target, ok := strings.Cut(line, "="); ok {
			target, _, _ = strings.Cut(target, ":")
			packages = append(packages, strings.ReplaceAll(strings.TrimSpace(target), ".", "/"))
		}
	}
	return packages
}
