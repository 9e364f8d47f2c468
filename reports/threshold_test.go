package reports

import (
	"slices"
	"strings"
	"testing"
)

func TestThresholdsJudgeTheSeriesThatTheyName(t *testing.T) {
	syncs := func(volume string, samples ...float64) Series {
		return Series{ID: benchIO, Metric: "fdatasync", Unit: Milliseconds, Labels: Labels{LabelVolume: volume}, Samples: samples}
	}
	slowTail := append(slices.Repeat([]float64{1}, 98), 20, 20)
	all := []Series{
		syncs("filesystem", slowTail...), syncs("block", 1, 2, 3), syncs(NodeDisk, slices.Repeat([]float64{99}, 100)...),
		{ID: benchIO, Metric: "random-read", Unit: IOPS, Samples: []float64{10, 20, 30}},
		{ID: benchBind, Metric: "bound", Unit: Milliseconds, Samples: []float64{1, 1}, Timeouts: 3},
		{ID: benchBind, Metric: "pod-running", Unit: Milliseconds, Samples: []float64{1, 1, 1}, Invalid: "the watch lagged"},
	}
	for text, want := range map[string]string{
		"bench-io fdatasync median under 5ms":                  "passed: 1 ms (n = 100), passed: 2 ms (n = 3)",
		"bench-io fdatasync p95 under 5 ms":                    "passed: 1 ms (n = 100), failed: too few samples: 3 of the 20",
		"Bench-IO  fdatasync Volume=Filesystem P99 under 10MS": "failed: 20 ms",
		"bench-io fdatasync volume=filesystem p99 under 0.03s": "passed: 20 ms",
		"bench-io fdatasync volume=filesystem max under 20ms":  "failed: 20 ms",
		"bench-io random-read median over 15 IOPS":             "passed: 20 IOPS",
		"bench-io random-read min over 15 IOPS":                "failed: 10 IOPS",
		"bench-io random-read min over 1 MiB/s":                "failed: the series is in IOPS",
		"bench-io fsync p99 under 1s":                          "failed: no such series was measured; there are fdatasync volume=filesystem",
		"bench-bind-idle bound median under 5s":                "failed: timed out",
		"bench-bind-idle pod-running median under 5s":          "failed: invalid: the watch lagged",
	} {
		threshold, err := ParseThreshold(text)
		must(t, err)
		var got []string
		for _, result := range threshold.Judge(all) {
			got = append(got, string(result.verdict())+": "+result.Seen)
		}
		if !strings.HasPrefix(strings.Join(got, ", "), want) || len(got) != strings.Count(want, "ed: ") {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestMalformedThresholdsAreRefused(t *testing.T) {
	for _, text := range []string{"", "fdatasync p99 under 10ms", "bench-io fdatasync p99 under 10", "bench-io fdatasync p42 under 1s", "bench-io fdatasync p99 < 1s"} {
		if _, err := ParseThreshold(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}
