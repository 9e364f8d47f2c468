package bench

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// fioReport is what a benchmark reads of fio's json+ output for one job.
type fioReport struct {
	Read, Write fioRate
	Sync        struct {
		Latency struct {
			// Bins counts the calls by their time in nanoseconds, to within 2%.
			Bins map[int64]int
		} `json:"lat_ns"`
	}
}

type fioRate struct {
	IOPS           float64
	BytesPerSecond int64 `json:"bw_bytes"`
}

func parseFio(output string) (fioReport, error) {
	// fio prints its warnings before the JSON.
	_, text, _ := strings.Cut(output, "{")
	var all struct{ Jobs []fioReport }
	if err := json.Unmarshal([]byte("{"+text), &all); err != nil {
		return fioReport{}, err
	}
	if len(all.Jobs) != 1 {
		return fioReport{}, fmt.Errorf("it has %d jobs", len(all.Jobs))
	}
	return all.Jobs[0], nil
}

func (r fioReport) iops() []float64 { return []float64{r.Read.IOPS + r.Write.IOPS} }

func (r fioReport) throughput() []float64 {
	return []float64{mebibytes(r.Read.BytesPerSecond + r.Write.BytesPerSecond)}
}

// syncs has the time of each fdatasync, in ms.
func (r fioReport) syncs() (times []float64) {
	bins := r.Sync.Latency.Bins
	for _, nanoseconds := range slices.Sorted(maps.Keys(bins)) {
		times = append(times, slices.Repeat([]float64{float64(nanoseconds) / 1e6}, bins[nanoseconds])...)
	}
	return times
}
