package suites

import (
	"fmt"
	"slices"
	"strings"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
)

// The sets of patterns that most checks take.
var (
	bothModes    = patterns{fixtures.Filesystem, fixtures.Block}
	everyPattern = patterns{fixtures.Filesystem, fixtures.Block, fixtures.Ext4, fixtures.XFS}
)

// Expand replaces each check that has Patterns with one check for each. Their ids end in the pattern, as in volume-clone-block.
func Expand(checks []Check) (expanded []Check) {
	for _, c := range checks {
		if len(c.Patterns) == 0 {
			expanded = append(expanded, c)
		}
		for _, pattern := range c.Patterns {
			expanded = append(expanded, c.variant(pattern))
		}
	}
	return expanded
}

func (c Check) variant(pattern fixtures.Pattern) Check {
	v := c
	if v.Patterns = nil; pattern == fixtures.Filesystem || c.Run == nil {
		return v
	}
	kind := string(pattern)
	if pattern == fixtures.Block {
		kind = "raw block"
	}
	v.ID, v.Description, v.Note = c.ID+"-"+string(pattern), fmt.Sprintf("%s (%s).", strings.TrimSuffix(c.Description, "."), kind), ""
	v.Features, v.Owns = slices.Concat(c.Features, slices.DeleteFunc(pattern.Features(), func(f feature.Feature) bool { return slices.Contains(c.Features, f) })), c.Owns.For(pattern)
	v.SizeBudget = func(run *fixtures.Run) budget {
		b := c.BudgetIn(run)
		return budget{Claims: b.Claims, Units: b.Size() * pattern.Scale(run.Settings)}
	}
	v.Run, v.Extended = func(t *T) { c.Run(t.WithPattern(pattern)) }, true
	return v
}

// BudgetIn is the most storage that the check asks for in a run.
func (c Check) BudgetIn(run *fixtures.Run) fixtures.StorageBudget {
	if c.SizeBudget != nil {
		return c.SizeBudget(run)
	}
	return c.StorageBudget
}
