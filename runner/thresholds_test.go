package runner

import (
	"strings"
	"testing"

	"github.com/plimsoll/plimsoll/reports"
)

func TestABenchmarkPassesOnlyIfItShowsItsThresholdsMet(t *testing.T) {
	threshold, err := reports.ParseThreshold("bench-io fdatasync median under 10ms")
	if err != nil {
		t.Fatal(err)
	}
	took := func(ms float64) []reports.Series {
		return []reports.Series{{ID: "bench-io", Metric: "fdatasync", Unit: reports.Milliseconds, Samples: []float64{ms, ms, ms}}}
	}
	for want, outcome := range map[string]Outcome{
		"passed":                               {ID: "bench-io", Status: reports.Passed, Series: took(9)},
		"fdatasync has 11 ms":                  {ID: "bench-io", Status: reports.Passed, Series: took(11)},
		"the benchmark is unsupported: no fio": {ID: "bench-io", Status: reports.Unsupported, Reason: "no fio"},
		"unsupported":                          {ID: "bench-evict", Status: reports.Unsupported},
	} {
		got := (&Runner{Thresholds: []reports.Threshold{threshold}}).applyThresholds(outcome)
		if string(got.Status) != want && (got.Status != reports.Failed || !strings.Contains(got.Reason, " "+want)) {
			t.Errorf("got %s: %s; want %s", got.Status, got.Reason, want)
		}
	}
}
