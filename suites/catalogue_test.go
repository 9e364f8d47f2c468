package suites

import (
	"regexp"
	"strings"
	"testing"

	"github.com/plimsoll/plimsoll/bench"
	"github.com/plimsoll/plimsoll/reports"
)

func TestCatalogueIsWellFormed(t *testing.T) {
	seen := map[string]bool{}
	for _, item := range Items(Catalogue(), bench.Options{}) {
		if seen[item.ID] || !regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)+$`).MatchString(item.ID) {
			t.Errorf("id %q is repeated or malformed", item.ID)
		}
		seen[item.ID] = true
		if !strings.HasSuffix(item.Proves, ".") {
			t.Errorf("%s has no sentence", item.ID)
		}
		if item.IsBenchmark() != strings.HasPrefix(item.ID, "bench-") {
			t.Errorf("%s: benchmarks, and only they, start with bench-", item.ID)
		}
		if !item.IsBenchmark() && (item.Subject == "" || item.Profile == "" || item.Run == nil) {
			t.Errorf("%s lacks a subject, a profile or a body", item.ID)
		}
	}
}

func TestKnownFailures(t *testing.T) {
	runner := Runner{KnownFailures: map[string]string{"listed": "a known bug"}}
	for _, c := range []struct {
		id            string
		ended, status reports.Status
		excused       bool
	}{
		{"listed", reports.Failed, reports.Failed, true},
		{"listed", reports.Passed, reports.Failed, false},
		{"listed", reports.Interrupted, reports.Interrupted, false},
		{"other", reports.Failed, reports.Failed, false},
		{"other", reports.Passed, reports.Passed, false},
	} {
		got := runner.judge(reports.Check{ID: c.id, Status: c.ended})
		if got.Status != c.status || (got.KnownFailure != "") != c.excused {
			t.Errorf("%s that %s: got %+v", c.id, c.ended, got)
		}
	}
}
