// Package stats describes a benchmark's samples. The arithmetic is in package
// infer, which the reports use too, so that a saved run is described the same way.
package stats

import "github.com/plimsoll/plimsoll/reports"

// Summarize describes a series. It gives no figure that the samples cannot
// support, ranks timeouts as worse than any sample, and counts a group of
// correlated samples as one draw in the confidence interval.
func Summarize(s reports.Series) reports.Summary { return s.Summarize() }
