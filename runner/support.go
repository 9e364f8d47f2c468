package runner

import (
	"fmt"
	"slices"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/target"
)

// Limits bound what runs at once. A zero Claims or Units is no bound.
type Limits struct {
	// Parallel counts the checks that do work. Those that mostly wait run beside them.
	Parallel      int
	Claims, Units int
	// Pods is the most pods that a benchmark may run at once, or 0 for no bound.
	Pods int
}

func (l Limits) admits(claims, units int) bool {
	return units == 0 || (l.Claims == 0 || claims <= l.Claims) && (l.Units == 0 || units <= l.Units)
}

// FeaturesOn is what the item runs with on a cluster: its own features, the optional ones that are offered, and what its claims need.
func (i Item) FeaturesOn(c *target.Cluster) []feature.Feature {
	features := slices.Concat(i.Features, slices.DeleteFunc(slices.Clone(i.OptionalFeatures), func(f feature.Feature) bool { return !c.Features.Has(f) }))
	if i.StorageBudget.Claims > 0 {
		if features = append(features, feature.Volumes); c.Driver.NeedsRoot {
			features = append(features, feature.RootPods)
		}
	}
	return features
}

// UnsupportedReason says why the item cannot run, or is "" if it can.
func (r *Runner) UnsupportedReason(item Item) string {
	if why := r.Run.Cluster.Features.UnsupportedReason(item.FeaturesOn(r.Run.Cluster)...); why != "" {
		return why
	}
	if budget := item.BudgetIn(r.Run); !r.Limits.admits(budget.Claims, budget.Size()) {
		size := r.Run.Size(budget.Size())
		return fmt.Sprintf("it holds %d claims of %s in all, more than the configured limits allow", budget.Claims, &size)
	}
	return ""
}
