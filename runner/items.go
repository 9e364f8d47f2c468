package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/plimsoll/plimsoll/bench"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/reports"
	"github.com/plimsoll/plimsoll/suites"
)

// Item is a check or a benchmark, as the runner sees it.
type Item struct {
	suites.Check
	// measure is set for a benchmark, and replaces Check.Run.
	measure func(context.Context, *fixtures.Scope, func(progress string)) ([]reports.Series, error)
}

// IsBenchmark reports whether the item measures.
func (i Item) IsBenchmark() bool { return i.measure != nil }

// Items lists the suites' checks, then their benchmarks, with what they leave out filled in.
func Items(options bench.Options, all ...suites.Suite) []Item {
	var checks, benchmarks []Item
	for _, suite := range all {
		for _, c := range suites.Expand(suite.Checks) {
			c.Subject, c.Profile = cmp.Or(c.Subject, reports.Driver), cmp.Or(c.Profile, reports.Core)
			checks = append(checks, Item{Check: c})
		}
		for _, b := range suite.Benchmarks {
			benchmarks = append(benchmarks, benchmarkItem(b, options))
		}
	}
	return append(checks, benchmarks...)
}

func benchmarkItem(b bench.Benchmark, options bench.Options) Item {
	item := Item{
		ID: b.ID, Description: b.Description, Features: b.Features, OptionalFeatures: b.OptionalFeatures,
		Extended: b.Extended, Exclusive: suites.WholeCluster,
		measure: func(ctx context.Context, scope *fixtures.Scope, show func(string)) ([]reports.Series, error) {
			return b.Measure(ctx, scope, options, show)
		},
	}
	if b.StorageBudget != nil {
		item.StorageBudget = b.StorageBudget(options)
	}
	if b.ExtraTimeout != nil {
		item.ExtraTimeout = b.ExtraTimeout(options)
	}
	return item
}

// validID also keeps an id fit to start the name of an object.
var validID = regexp.MustCompile(`^[a-z][a-z0-9]*(-[a-z0-9]+)*$`)

// Validate says what is wrong with the suites' definitions.
func Validate(all ...suites.Suite) error {
	var errs []error
	seen, owners := sets.New[string](), sets.New[fixtures.Operation]()
	check := func(id string, isBenchmark, runs bool) {
		switch {
		case !validID.MatchString(id):
			errs = append(errs, fmt.Errorf("the id %q is not lower-case words joined by hyphens", id))
		case seen.Has(id):
			errs = append(errs, fmt.Errorf("the id %s is used twice", id))
		case isBenchmark != strings.HasPrefix(id, "bench-"):
			errs = append(errs, fmt.Errorf("%s: the ids of benchmarks, and no others, start with bench-", id))
		case !runs:
			errs = append(errs, fmt.Errorf("%s has no Run", id))
		}
		seen.Insert(id)
	}
	for _, suite := range all {
		for _, c := range suites.Expand(suite.Checks) {
			if check(c.ID, false, c.Run != nil); c.Owns != "" && owners.Has(c.Owns) {
				errs = append(errs, fmt.Errorf("%s owns %s, as another check does", c.ID, c.Owns))
			}
			owners.Insert(c.Owns)
		}
		for _, b := range suite.Benchmarks {
			check(b.ID, true, b.Run != nil)
		}
	}
	return errors.Join(errs...)
}

// Entry is the item in the results, with the given status.
func (i Item) Entry(status reports.Status, reason string) reports.Check {
	return reports.Check{ID: i.ID, Description: i.Description, Subject: i.Subject, Profile: i.Profile, Status: status, Reason: reason}
}
