package suites

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/plimsoll/plimsoll/bench"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/reports"
)

// Item is a check or a benchmark, as the runner sees it.
type Item struct {
	Check
	// measure is set for a benchmark, and replaces Check.Run.
	measure func(*T) ([]reports.Series, error)
}

// IsBenchmark reports whether the item measures.
func (i Item) IsBenchmark() bool { return i.measure != nil }

// Items lists the checks, then the benchmarks.
func Items(checks []Check, options bench.Options) []Item {
	var items []Item
	for _, check := range checks {
		items = append(items, Item{Check: check})
	}
	for _, b := range bench.All() {
		items = append(items, Item{
			Check:   Check{ID: b.ID, Proves: b.Measures, Needs: b.Needs, Holds: b.Holds(options), Takes: b.Takes(options), Touches: TheWholeCluster},
			measure: func(t *T) ([]reports.Series, error) { return b.Measure(t, options) },
		})
	}
	return items
}

// Limits bound what runs at once. A zero Claims or Units is no bound.
type Limits struct {
	// Parallel counts the checks that do work. Those that mostly wait run beside them.
	Parallel      int
	Claims, Units int
}

func (l Limits) admits(claims, units int) bool {
	return units == 0 || (l.Claims == 0 || claims <= l.Claims) && (l.Units == 0 || units <= l.Units)
}

// Unsupported says why the item cannot run on the cluster, or is "" if it can.
func (i Item) Unsupported(c *fixtures.Cluster, limits Limits) string {
	if why := c.Lacks(i.Needs...); why != "" {
		return why
	}
	if len(i.NeedsOneOf) > 0 && !slices.ContainsFunc(i.NeedsOneOf, c.Has) {
		causes := make([]string, len(i.NeedsOneOf))
		for n, f := range i.NeedsOneOf {
			causes[n] = c.Lacks(f)
		}
		return strings.Join(causes, ", and ")
	}
	if !limits.admits(i.Holds.Claims, i.Holds.Size()) {
		size := c.Size(i.Holds.Size())
		return fmt.Sprintf("it holds %d claims of %s in all, more than the configured limits allow", i.Holds.Claims, &size)
	}
	return ""
}

// NeedsOn is the item's needs on a cluster: Needs, and the first of NeedsOneOf that is offered.
func (i Item) NeedsOn(c *fixtures.Cluster) []fixtures.Feature {
	if n := slices.IndexFunc(i.NeedsOneOf, c.Has); n >= 0 {
		return append(slices.Clone(i.Needs), i.NeedsOneOf[n])
	}
	return i.Needs
}

// timeout is well past any one wait, so that a wait's own message is what a failure usually shows.
func (i Item) timeout(c *fixtures.Cluster) time.Duration { return c.Scaled(3*c.Patience + i.Takes) }
