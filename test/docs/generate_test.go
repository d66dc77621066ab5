package docs

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/config"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/module/saltnames"
	"github.com/brine-cm/brine/internal/node"
	"github.com/brine-cm/brine/internal/runner"
	"github.com/brine-cm/brine/internal/value"
)

const generatedMark = "<!-- From here on, `make docs` generates this page from the declarations. -->\n"

// catalogue is the functions, or the states, by module.
type catalogue map[string][]*module.Declaration

func catalogues() (functions, states catalogue) {
	table := module.NewTable(node.Modules()...)
	functions, states = catalogue{}, catalogue{}
	for _, f := range table.Functions() {
		functions[f.ModuleName()] = append(functions[f.ModuleName()], &f.Declaration)
	}
	for _, s := range table.States() {
		states[s.ModuleName()] = append(states[s.ModuleName()], &s.Declaration)
	}
	return functions, states
}

func code(names []string) string {
	if len(names) == 0 {
		return ""
	}
	return "`" + strings.Join(names, "`, `") + "`"
}

// generate returns the generated part of each page, by its path under docs/.
func generate() map[string]string {
	functions, states := catalogues()
	pages := map[string]string{"compatibility.md": compatibility(functions, states), "differences.md": differencesPage()}
	declared := func(m module.Module) (all []*module.Declaration) {
		for _, f := range module.NewTable(m).Functions() {
			all = append(all, &f.Declaration)
		}
		return all
	}
	pages["runners.md"] = "\n# Runners\n" + reference("Functions of salt-run", declared(runner.Module())) + reference("Wheel functions", declared(runner.Wheel()))
	var index strings.Builder
	index.WriteString("\n# Modules\n\n| Module | States | Functions |\n| --- | --- | --- |\n")
	for _, name := range slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(functions)), maps.Keys(states))))) {
		fmt.Fprintf(&index, "| [%s](%[1]s.md) | %d | %d |\n", name, len(states[name]), len(functions[name]))
		pages["modules/"+name+".md"] = "\n# " + name + "\n" + reference("States", states[name]) + reference("Functions", functions[name])
	}
	pages["modules/README.md"] = index.String()
	return pages
}

// reference describes each argument once, and refers back to it from later declarations.
func reference(title string, declarations []*module.Declaration) string {
	if len(declarations) == 0 {
		return ""
	}
	var page strings.Builder
	fmt.Fprintf(&page, "\n## %s\n", title)
	described := map[string]string{} // each row, and the declaration that shows it
	for _, d := range declarations {
		fmt.Fprintf(&page, "\n### %s\n\n%s\n", d.Name, d.Doc)
		var rows []string
		elsewhere := map[string][]string{}
		params := d.Signature().Documented()
		for _, p := range params {
			cell := strings.NewReplacer("|", `\|`, "<", "&lt;")
			row := fmt.Sprintf("| %s | %s | %s |", code(append([]string{p.Name}, p.Aliases...)), cell.Replace(strings.TrimPrefix(p.Note(), "default: ")), cell.Replace(p.Doc))
			const shortTable = 5
			if first := described[row]; first != "" && len(params) > shortTable && !p.Required {
				elsewhere[first] = append(elsewhere[first], p.Name)
				continue
			} else if first == "" {
				described[row] = d.Name
			}
			rows = append(rows, row)
		}
		if len(rows) > 0 {
			fmt.Fprintf(&page, "\n| Argument | Default | Meaning |\n| --- | --- | --- |\n%s\n", strings.Join(rows, "\n"))
		}
		for _, first := range slices.Sorted(maps.Keys(elsewhere)) {
			fmt.Fprintf(&page, "\nAs for %s: %s.\n", first, code(elsewhere[first]))
		}
	}
	return page.String()
}

func compatibility(functions, states catalogue) string {
	var page strings.Builder
	page.WriteString(coverage("States", states, saltnames.States()))
	page.WriteString(coverage("Functions", functions, saltnames.Functions()))
	page.WriteString("\n## Arguments that are refused\n\nGiving one of these a true value fails the call, with its name.\n\n| Arguments | Of |\n| --- | --- |\n")
	refusers := map[string][]string{}
	for _, all := range []catalogue{states, functions} {
		for _, name := range slices.Sorted(maps.Keys(all)) {
			for _, d := range all[name] {
				var refused []string
				for _, p := range d.Signature().Params {
					if p.Unsupported {
						refused = append(refused, p.Name)
					}
				}
				if list := code(refused); list != "" && !slices.Contains(refusers[list], d.Name) {
					refusers[list] = append(refusers[list], d.Name)
				}
			}
		}
	}
	for _, list := range slices.SortedFunc(maps.Keys(refusers), func(a, b string) int { return strings.Compare(refusers[a][0]+a, refusers[b][0]+b) }) {
		fmt.Fprintf(&page, "| %s | %s |\n", list, strings.Join(refusers[list], ", "))
	}
	names := func(settings *value.Dict) string { return code(value.Strings(value.Of(settings.Keys()))) }
	fmt.Fprintf(&page, "\n## Settings that have no effect\n\nSetting one of these gives a warning.\n\n- On a minion: %s.\n- On a master: %s.\n"+
		"\nThere is no warning for those that tune Salt's own workings (ZeroMQ, niceness, queues, caches and retries), or that belong\n"+
		"to a feature that is refused where it is switched on (hgfs, svnfs, minionfs, proxies, syndics and Windows).\n",
		names(config.UnsupportedMinionSettings()), names(config.UnsupportedMasterSettings()))
	return page.String()
}

func coverage(title string, have catalogue, salt map[string][]string) string {
	var page strings.Builder
	fmt.Fprintf(&page, "\n## %s\n\n| Module | Brine has | Salt also has, on some platform |\n| --- | --- | --- |\n", title)
	for _, name := range slices.Sorted(maps.Keys(have)) {
		missing := slices.DeleteFunc(slices.Clone(salt[name]), func(function string) bool {
			return slices.ContainsFunc(have[name], func(d *module.Declaration) bool { return d.Name == name+"."+function })
		})
		fmt.Fprintf(&page, "| [%s](modules/%[1]s.md) | %d | %s |\n", name, len(have[name]), strings.Join(missing, ", "))
	}
	absent := slices.DeleteFunc(slices.Sorted(maps.Keys(salt)), func(name string) bool { return have[name] != nil })
	fmt.Fprintf(&page, "\nBrine has none of: %s.\n", strings.Join(absent, ", "))
	return page.String()
}
