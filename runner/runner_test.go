package runner

import (
	"testing"

	"github.com/plimsoll/plimsoll/driverfile"
	"github.com/plimsoll/plimsoll/reports"
)

func TestKnownFailures(t *testing.T) {
	runner := Runner{KnownFailures: map[string]driverfile.ExpectedFailure{"listed": {Reason: "a known bug"}, "racy": {Reason: "a race", MayPass: true}}}
	for _, c := range []struct {
		id            string
		ended, status reports.Status
		excused       bool
	}{
		{"listed", reports.Failed, reports.Failed, true},
		{"listed", reports.Passed, reports.Failed, false},
		{"listed", reports.Interrupted, reports.Interrupted, false},
		{"listed", reports.Skipped, reports.Skipped, false},
		{"listed", reports.Unsupported, reports.Unsupported, false},
		{"racy", reports.Failed, reports.Failed, true},
		{"racy", reports.Passed, reports.Passed, false},
		{"other", reports.Failed, reports.Failed, false},
		{"other", reports.Passed, reports.Passed, false},
	} {
		got := runner.applyKnownFailures(reports.Check{ID: c.id, Status: c.ended})
		if got.Status != c.status || (got.KnownFailure != "") != c.excused {
			t.Errorf("%s that %s: got %+v", c.id, c.ended, got)
		}
	}
}
