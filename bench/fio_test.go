package bench

import (
	"slices"
	"testing"
)

func TestFiosOutputGivesEachSyncAndTheRates(t *testing.T) {
	report, err := parseFio(`note: the depth is capped at 1
{"jobs": [{"read": {"iops": 0, "bw_bytes": 0}, "write": {"iops": 512.5, "bw_bytes": 2097152},
  "sync": {"lat_ns": {"N": 3, "bins": {"2000000": 1, "500000": 2}}}}]}`)
	if got := slices.Concat(report.syncs(), report.iops(), report.throughput()); err != nil || !slices.Equal(got, []float64{0.5, 0.5, 2, 512.5, 2}) {
		t.Errorf("got %v, %v", got, err)
	}
	for _, output := range []string{"", "fio: unknown option", `{"jobs": []}`} {
		if _, err := parseFio(output); err == nil {
			t.Errorf("%q was accepted", output)
		}
	}
}
