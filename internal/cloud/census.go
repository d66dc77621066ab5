package cloud

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/brine-cm/brine/internal/cloud/driver"
)

// sighting is a machine, and where it is.
type sighting struct {
	site
	driver.Machine
}

// census is the machines of some sites.
type census struct {
	sites    []site
	machines []sighting
	failures map[site]error // of the sites that could not be listed
}

func sitesOf(providers []*provider) []site {
	sites := make([]site, len(providers))
	for i, p := range providers {
		sites[i].provider = p
	}
	return sites
}

// survey asks all the sites at once.
func (o *operation) survey(ctx context.Context, sites []site, withDetails bool) *census {
	lists := make([][]driver.Machine, len(sites))
	failures := make([]error, len(sites))
	var asking sync.WaitGroup
	for i, s := range sites {
		asking.Go(func() {
			var session driver.Driver
			if session, failures[i] = o.connect(ctx, s); failures[i] == nil {
				lists[i], failures[i] = session.List(ctx, withDetails)
			}
		})
	}
	asking.Wait()
	c := &census{sites: sites, failures: map[site]error{}}
	for i, s := range sites {
		if failures[i] != nil {
			c.failures[s] = failures[i]
			continue
		}
		for _, machine := range lists[i] {
			c.machines = append(c.machines, sighting{s, machine})
		}
	}
	return c
}

// surveyScope asks the request's provider, or its profile's, or else all.
func (o *operation) surveyScope(ctx context.Context, withDetails bool) (*census, error) {
	providers, err := o.Config.lookUp(o.Provider)
	sites := sitesOf(providers)
	if err == nil && o.Profile != "" {
		var w *wish
		if w, err = o.wishFor(ctx, "machine", o.Profile, "", nil); err == nil {
			sites = []site{w.site}
		}
	}
	if err != nil {
		return nil, err
	}
	return o.survey(ctx, sites, withDetails), nil
}

// failure tells of every site that could not be listed.
func (c *census) failure() error {
	var failures []error
	for _, s := range c.sites {
		if err := c.failures[s]; err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", s, err))
		}
	}
	return errors.Join(failures...)
}

// named returns the machines that have the name or the id. Two providers for one account both list a machine: it counts once.
func (c *census) named(name string) (found []sighting) {
	for _, s := range c.machines {
		isSame := func(other sighting) bool {
			return other.driver == s.driver && other.ID == s.ID && other.Name == s.Name && other.account() == s.account()
		}
		if !s.IsGone && (s.Name == name || s.ID == name) && !slices.ContainsFunc(found, isSame) {
			found = append(found, s)
		}
	}
	return found
}

// account tells apart providers whose ids may collide, as those of two vCenters do.
func (p *provider) account() string { return p.settings.Text("url") + ":" + p.settings.Text("port") }

// pick returns one machine for each name that has one, and the other names. It will not guess between two.
func (c *census) pick(names []string) (picked []sighting, missing []string, err error) {
	for _, name := range unique(names) {
		switch found := c.named(name); len(found) {
		case 0:
			missing = append(missing, name)
		case 1:
			picked = append(picked, found[0])
		default:
			var places []string
			for _, s := range found {
				places = append(places, fmt.Sprintf("%s under %s", s.ID, s.provider))
			}
			return nil, nil, fmt.Errorf("Several machines are named %s, so nothing was done: %s. Name one by that id, or its profile with -p.", name, strings.Join(places, ", "))
		}
	}
	if failure := c.failure(); len(missing) > 0 && failure != nil {
		return nil, nil, fmt.Errorf("Nothing was done, since %s may be at a provider that did not answer:\n%w", strings.Join(missing, ", "), failure)
	}
	return picked, missing, nil
}

func unique(names []string) (once []string) {
	seen := map[string]bool{}
	for _, name := range names {
		if !seen[name] {
			once, seen[name] = append(once, name), true
		}
	}
	return once
}
