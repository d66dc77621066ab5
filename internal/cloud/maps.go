package cloud

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/brine-cm/brine/internal/render"
	"github.com/brine-cm/brine/internal/value"
)

func (o *operation) hasMap() bool {
	return slices.ContainsFunc([]string{"map", "map_data", "map_pillar"}, o.Config.Main.Bool)
}

// readMap returns the machines of the request's map, or those of them that it names. Without a map there are none.
func (o *operation) readMap(ctx context.Context) (wishes []*wish, err error) {
	byProfile, err := o.mapData(ctx)
	if err != nil {
		return nil, fmt.Errorf("The map: %w", withoutExcerpt(err))
	}
	seen := map[string]bool{}
	for profile, listed := range byProfile.Named() {
		for key, entry := range entriesOf(listed).All() {
			name := value.String(key)
			overrides, isDict := entry.(*value.Dict)
			if seen[name] {
				return nil, fmt.Errorf("The map names %s twice", name)
			} else if seen[name] = true; !isDict && value.Truth(entry) {
				return nil, fmt.Errorf("The map: what follows %s must be a mapping, but is a %s", name, entry.TypeName())
			} else if len(o.Names) > 0 && !slices.Contains(o.Names, name) {
				continue
			}
			w, err := o.wishFor(ctx, name, profile, "", overrides)
			if err != nil {
				return nil, err
			}
			wishes = append(wishes, w)
		}
	}
	if i := slices.IndexFunc(o.Names, func(name string) bool { return !seen[name] }); i >= 0 && o.hasMap() {
		return nil, fmt.Errorf("The map has no machine %s", o.Names[i])
	}
	return wishes, nil
}

// entriesOf maps names to overrides, from a name, a mapping, or a list of either.
func entriesOf(listed value.Value) *value.Dict {
	entries := value.NewDict()
	for _, item := range value.Listify(listed) {
		if mapping, isDict := item.(*value.Dict); isDict {
			entries.Update(mapping)
		} else {
			entries.Set(value.String(item), value.None)
		}
	}
	return entries
}

func (o *operation) mapData(ctx context.Context) (*value.Dict, error) {
	main := o.Config.Main
	if name := main.Text("map_pillar"); name != "" {
		if o.Config.maps.Dict(name) == nil {
			return nil, fmt.Errorf("the pillar has no cloud:maps:%s", name)
		}
		return o.Config.maps.Dict(name), nil
	} else if main.Text("map") == "" {
		return main.Dict("map_data"), nil
	}
	return o.renderMap(ctx, main.Text("map"), nil)
}

// renderMap reads a template, and the maps that it includes.
func (o *operation) renderMap(ctx context.Context, path string, chain []string) (*value.Dict, error) {
	template := render.Template{Name: path, Saltenv: "base"}
	if served, isServed := strings.CutPrefix(path, "salt://"); isServed {
		file, err := o.env.Upstream.Fetch(ctx, template.Saltenv, served)
		if err != nil {
			return nil, err
		}
		template.Name, template.Path = file.Local, served
	}
	text, err := os.ReadFile(template.Name)
	if err != nil || slices.Contains(chain, path) {
		return nil, err
	}
	template.Text = string(text)
	document, err := render.Data(ctx, o.env, "", template)
	if err != nil {
		return nil, err
	}
	byProfile, isDict := document.Value.(*value.Dict)
	if !isDict {
		return nil, fmt.Errorf("%s must map profiles to machines", path)
	}
	for _, pattern := range value.Strings(byProfile.Delete("include")) {
		if !filepath.IsAbs(pattern) {
			pattern = filepath.Join(filepath.Dir(template.Name), pattern)
		}
		paths, _ := filepath.Glob(pattern)
		if len(paths) == 0 {
			return nil, fmt.Errorf("%s includes %s, which is no file", path, pattern)
		}
		for _, included := range paths {
			more, err := o.renderMap(ctx, included, append(slices.Clip(chain), path))
			if err != nil {
				return nil, err
			}
			value.Merge(byProfile, more.Copy(), true)
		}
	}
	return byProfile, nil
}

// mapRun is what a map asks for, against what exists.
type mapRun struct {
	existing []string
	waves    [][]*wish // each needs only machines of earlier ones
	surplus  []sighting
}

func (o *operation) runMap(ctx context.Context) (*tally, error) {
	wishes, err := o.readMap(ctx)
	if err != nil {
		return nil, err
	} else if len(wishes) == 0 {
		return nil, errors.New("No nodes defined in this map")
	}
	c := o.surveyFor(ctx, wishes)
	run, err := o.planMap(c, wishes)
	if err == nil && len(run.waves)+len(run.surplus) > 0 {
		err = o.confirm(run.describe())
	}
	if err != nil {
		return nil, err
	}
	t := newTally()
	for _, name := range run.existing {
		t.add(t.answer, outcome{name: name, existence: present, answer: value.DictOf("Message", "Already running.")})
	}
	o.createWaves(ctx, c, run.waves, t)
	if len(t.problems) > 0 && len(run.surplus) > 0 { // they may be what the failed ones were to replace
		t.problems = append(t.problems, "After a failure, --hard destroys nothing.")
		return t, nil
	}
	for _, result := range o.destroyAll(ctx, run.surplus) {
		t.add(t.answer, result)
	}
	return t, nil
}

func (o *operation) planMap(c *census, wishes []*wish) (run mapRun, err error) {
	if run.surplus, err = o.surplus(c, wishes); err != nil {
		return run, err
	}
	var waiting []*wish
	for _, w := range wishes {
		if len(c.named(w.name)) > 0 {
			run.existing = append(run.existing, w.name)
		} else {
			waiting = append(waiting, w)
		}
	}
	for planned := map[string]bool{}; len(waiting) > 0; {
		var wave, later []*wish
		for _, w := range waiting {
			if slices.ContainsFunc(w.requires(), func(name string) bool { return !planned[name] && len(c.named(name)) == 0 }) {
				later = append(later, w)
			} else {
				wave = append(wave, w)
			}
		}
		if len(wave) == 0 {
			return run, fmt.Errorf("In the map, %s requires %s, which is missing or in a loop", later[0].name, strings.Join(later[0].requires(), ", "))
		}
		for _, w := range wave {
			planned[w.name] = true
		}
		run.waves, waiting = append(run.waves, wave), later
	}
	return run, nil
}

func (w *wish) requires() []string { return value.Strings(w.settings.Get("requires")) }

// surplus is what a hard map destroys: every machine that it does not name, but no template.
func (o *operation) surplus(c *census, wishes []*wish) (surplus []sighting, err error) {
	switch {
	case !o.Config.Main.Bool("hard"):
		return nil, nil
	case !o.Config.Main.Bool("enable_hard_maps"):
		return nil, errors.New("--hard destroys every machine that the map does not name, so it needs enable_hard_maps: True in the cloud file")
	case len(o.Names) > 0:
		return nil, errors.New("--hard takes a whole map, and no names")
	}
	for _, s := range c.machines {
		isWanted := slices.ContainsFunc(wishes, func(w *wish) bool { return w.name == s.Name })
		if !isWanted && !s.IsTemplate && slices.ContainsFunc(c.named(s.ID), func(first sighting) bool { return first.site == s.site }) {
			surplus = append(surplus, s)
		}
	}
	return surplus, c.failure()
}

func (run mapRun) describe() string {
	var text strings.Builder
	if len(run.existing) > 0 {
		fmt.Fprintf(&text, "The following virtual machines already exist:\n  %s\n", strings.Join(run.existing, "\n  "))
	}
	for i, w := range slices.Concat(run.waves...) {
		if i == 0 {
			text.WriteString("The following virtual machines are set to be created:\n")
		}
		fmt.Fprintf(&text, "  %s\n", w.name)
	}
	if len(run.surplus) > 0 {
		text.WriteString(listByProvider(destroyHeading, run.surplus))
	}
	return text.String()
}

func (o *operation) createWaves(ctx context.Context, c *census, waves [][]*wish, t *tally) {
	hasFailed := map[string]bool{}
	for _, wave := range waves {
		var ready []*wish
		var outcomes []outcome
		for _, w := range wave {
			if i := slices.IndexFunc(w.requires(), func(name string) bool { return hasFailed[name] }); i >= 0 {
				outcomes = append(outcomes, notCreated(w.name, fmt.Errorf("it requires %s, which failed", w.requires()[i])))
			} else {
				ready = append(ready, w)
			}
		}
		for _, result := range append(o.createAll(ctx, c, ready), outcomes...) {
			hasFailed[result.name] = result.err != nil
			t.add(t.answer, result)
		}
	}
}
