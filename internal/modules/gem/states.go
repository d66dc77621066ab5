package gem

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/brine-cm/brine/internal/host"
	"github.com/brine-cm/brine/internal/module"
	"github.com/brine-cm/brine/internal/modules/tool"
	"github.com/brine-cm/brine/internal/value"
)

var segment = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\d+|[A-Za-z]+`) })

// compareSegments orders versions as RubyGems does: a word marks a pre-release, and sorts before any number.
func compareSegments(a, b []string) int {
	at := func(segments []string, i int) (int, string) {
		if i >= len(segments) {
			return 0, ""
		}
		if n, err := strconv.Atoi(segments[i]); err == nil {
			return n, ""
		}
		return -1, segments[i]
	}
	for i := range max(len(a), len(b)) {
		numberA, wordA := at(a, i)
		numberB, wordB := at(b, i)
		if order := cmp.Or(cmp.Compare(numberA, numberB), cmp.Compare(wordA, wordB)); order != 0 {
			return order
		}
	}
	return 0
}

// meets reports whether a version, as gem list prints it, meets requirements such as "~> 1.2, != 1.2.3".
func meets(listed, requirements string) bool {
	version, _, _ := strings.Cut(strings.TrimPrefix(listed, "default: "), " ") // A platform may follow.
	have := segment().FindAllString(version, -1)
	for requirement := range strings.SplitSeq(strings.ReplaceAll(requirements, " ", ""), ",") {
		bound := strings.TrimLeft(requirement, "<>=!~")
		want := segment().FindAllString(bound, -1)
		order := compareSegments(have, want)
		fixed := max(len(want)-1, min(len(want), 1))
		verdicts := map[string]bool{
			"": order == 0, "=": order == 0, "!=": order != 0, "<": order < 0, "<=": order <= 0, ">": order > 0, ">=": order >= 0,
			"~>": order >= 0 && compareSegments(have[:min(fixed, len(have))], want[:fixed]) == 0,
		}
		if !verdicts[strings.TrimSuffix(requirement, bound)] {
			return false
		}
	}
	return true
}

// change is the plan of the one thing that a gem state does. A source's URL may hold a password.
func change(name, verb, pending, done string, do func(context.Context, *host.Writer) error) (module.Plan, error) {
	return tool.OneStep(tool.Redact(pending), done, value.DictOf(tool.Redact(name), verb), do), tool.CheckOperands(name)
}

type installedArgs struct {
	Name string `arg:"name,required" doc:"The gem."`
	installOptions
}

func planInstalled(ctx context.Context, env *module.Env, a installedArgs) (module.Plan, error) {
	gems, err := list(ctx, env, listArgs{ruby: a.ruby})
	if err != nil && !env.Foreseen(module.PackageThing, "ruby") && !env.Foreseen(module.UserThing, a.User) {
		return module.Plan{}, err
	}
	if slices.ContainsFunc(gems[a.Name], func(version string) bool { return a.Version == "" || meets(version, a.Version) }) {
		if strings.ContainsAny(a.Version, "<>") {
			return module.Unchanged("Installed Gem meets version requirements."), nil
		}
		return module.Unchanged("Gem is already installed."), nil
	}
	return change(a.Name, "Installed", "The gem "+a.Name+" would have been installed", "Gem was successfully installed",
		tool.Calls(env, install, installArgs{names{a.Name}, a.installOptions}))
}

type nameArgs struct {
	Name string `arg:"name,required" doc:"The gem, or the source's URL."`
	ruby
}

func planRemoved(ctx context.Context, env *module.Env, a nameArgs) (module.Plan, error) {
	gems, err := list(ctx, env, listArgs{ruby: a.ruby})
	versions := gems[a.Name]
	if err != nil || versions == nil {
		return module.Unchanged("Gem is not installed."), err
	}
	if len(versions) == 1 && strings.HasPrefix(versions[0], "default: ") {
		return module.Plan{}, fmt.Errorf("Could not remove gem. %s is a default gem, and so a part of Ruby.", a.Name)
	}
	return change(a.Name, "Removed", "The gem "+a.Name+" would have been removed", "Gem was successfully removed.",
		tool.Calls(env, uninstall, gemsArgs{names{a.Name}, a.ruby}))
}

func planSourceAdded(ctx context.Context, env *module.Env, a nameArgs) (module.Plan, error) {
	sources, err := listSources(ctx, env, a.ruby)
	if err != nil || slices.Contains(sources, a.Name) {
		return module.Unchanged("Gem source is already added."), err
	}
	return change(a.Name, "Installed", "The gem source "+a.Name+" would have been added.", "Gem source was successfully added.",
		tool.Calls(env, onSource("--add"), sourceArgs{a.Name, a.ruby}))
}

func planSourceRemoved(ctx context.Context, env *module.Env, a nameArgs) (module.Plan, error) {
	sources, err := listSources(ctx, env, a.ruby)
	if err != nil || !slices.Contains(sources, a.Name) {
		return module.Unchanged("Gem source is already removed."), err
	}
	return change(a.Name, "Removed", "The gem source would have been removed.", "Gem source was successfully removed.",
		tool.Calls(env, onSource("--remove"), sourceArgs{a.Name, a.ruby}))
}
