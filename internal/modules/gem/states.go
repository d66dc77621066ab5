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

// change is the one thing that a gem state does.
type change struct{ name, verb, pending, done string }

func (c change) plan(do func(context.Context, *host.Writer) (string, error)) (module.Plan, error) {
	plan := module.Plan{Comment: c.done, Pending: tool.Redact(c.pending)}
	plan.Do(func(ctx context.Context, w *host.Writer, out *module.Outcome) error {
		_, err := do(ctx, w)
		if err == nil {
			out.Changes.Set(tool.Redact(c.name), value.Str(c.verb))
		}
		return err
	})
	return plan, tool.CheckOperands(c.name)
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
	c := change{a.Name, "Installed", fmt.Sprintf("The gem %s would have been installed", a.Name), "Gem was successfully installed"}
	return c.plan(func(ctx context.Context, w *host.Writer) (string, error) {
		return install(ctx, env, w, installArgs{names{a.Name}, a.installOptions})
	})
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
	c := change{a.Name, "Removed", fmt.Sprintf("The gem %s would have been removed", a.Name), "Gem was successfully removed."}
	return c.plan(func(ctx context.Context, w *host.Writer) (string, error) {
		return a.output(ctx, env.Host, w.Run, "uninstall", "--all", "--executables", a.Name)
	})
}

func planSourceAdded(ctx context.Context, env *module.Env, a nameArgs) (module.Plan, error) {
	sources, err := listSources(ctx, env, a.ruby)
	if err != nil || slices.Contains(sources, a.Name) {
		return module.Unchanged("Gem source is already added."), err
	}
	c := change{a.Name, "Installed", fmt.Sprintf("The gem source %s would have been added.", a.Name), "Gem source was successfully added."}
	return c.plan(func(ctx context.Context, w *host.Writer) (string, error) {
		return onSource("--add")(ctx, env, w, sourceArgs{a.Name, a.ruby})
	})
}

func planSourceRemoved(ctx context.Context, env *module.Env, a nameArgs) (module.Plan, error) {
	sources, err := listSources(ctx, env, a.ruby)
	if err != nil || !slices.Contains(sources, a.Name) {
		return module.Unchanged("Gem source is already removed."), err
	}
	c := change{a.Name, "Removed", "The gem source would have been removed.", "Gem source was successfully removed."}
	return c.plan(func(ctx context.Context, w *host.Writer) (string, error) {
		return onSource("--remove")(ctx, env, w, sourceArgs{a.Name, a.ruby})
	})
}
