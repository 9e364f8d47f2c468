package runner

import (
	"strings"

	"github.com/plimsoll/plimsoll/reports"
)

// applyThresholds fails a benchmark that does not show each of its thresholds to be met, also by being unsupported.
func (r *Runner) applyThresholds(outcome Outcome) Outcome {
	var missed []string
	for _, threshold := range r.Thresholds {
		if threshold.Benchmark != outcome.ID || outcome.Status == reports.Interrupted {
			continue
		}
		for _, result := range threshold.Judge(outcome.Series) {
			if outcome.Thresholds = append(outcome.Thresholds, result); result.Met {
				continue
			}
			if result.Series != "" {
				result.Seen = result.Series + " has " + result.Seen
			}
			missed = append(missed, `the threshold "`+result.Threshold+`" is not met: `+result.Seen)
		}
	}
	if len(missed) > 0 && outcome.Status != reports.Failed {
		if outcome.Reason != "" {
			missed = append(missed, "the benchmark is "+string(outcome.Status)+": "+outcome.Reason)
		}
		outcome.Status, outcome.Reason, outcome.BlockedBy = reports.Failed, strings.Join(missed, "; "), ""
	}
	return outcome
}
