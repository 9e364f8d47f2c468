package reports

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// upTo is n down to 1, so that an implementation has to sort.
func upTo(n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = float64(n - i)
	}
	return values
}

func TestSummarize(t *testing.T) {
	ci := func(low, high, confidence float64) *Interval {
		return &Interval{Low: low, High: high, Confidence: confidence}
	}
	for name, tc := range map[string]struct {
		series Series
		want   Summary
	}{
		"nothing": {},
		"one sample has no interval": {
			Series{Samples: []float64{7}},
			Summary{N: 1, Min: new(7.0), Max: new(7.0), Mean: new(7.0), P50: new(7.0)},
		},
		"three samples support only 75%": {
			Series{Samples: upTo(3)},
			Summary{N: 3, Min: new(1.0), Max: new(3.0), Mean: new(2.0), P50: new(2.0), CI: ci(1, 3, 0.75)},
		},
		"twenty support p95 but not p99": {
			Series{Samples: upTo(20)},
			Summary{N: 20, Min: new(1.0), Max: new(20.0), Mean: new(10.5), P50: new(10.5), P90: new(18.0), P95: new(19.0), CI: ci(6, 15, 0.95)},
		},
		"timeouts take the top ranks": {
			Series{Samples: upTo(18), Timeouts: 2},
			Summary{N: 20, Min: new(1.0), P50: new(10.5), P90: new(18.0), CI: ci(6, 15, 0.95)},
		},
		"timeouts take the bottom ranks of a speed": {
			Series{Unit: MiBPerSecond, Samples: upTo(3), Timeouts: 2},
			Summary{N: 5, Max: new(3.0), P50: new(1.0)},
		},
		"mostly timeouts have no median": {
			Series{Samples: upTo(2), Timeouts: 2},
			Summary{N: 4, Min: new(1.0)},
		},
		"two groups are two draws": {
			Series{Samples: upTo(6), Groups: []int{0, 0, 0, 1, 1, 1}},
			Summary{N: 6, Min: new(1.0), Max: new(6.0), Mean: new(3.5), P50: new(3.5), CI: ci(2, 5, 0.5)},
		},
		"a rate of zero has width": {
			Series{Unit: Ratio, Samples: make([]float64, 30)},
			Summary{N: 30, Mean: new(0.0), CI: ci(0, 0.1135, 0.95)},
		},
		"a timeout counts against a rate, and widens it": {
			Series{Unit: Ratio, Samples: make([]float64, 9), Timeouts: 1},
			Summary{N: 10, Mean: new(0.1), CI: ci(0, 0.4042, 0.95)},
		},
	} {
		t.Run(name, func(t *testing.T) {
			before := slices.Clone(tc.series.Samples)
			if diff := cmp.Diff(tc.want, tc.series.Summarize(), cmpopts.EquateApprox(0, 1e-4)); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
			if !slices.Equal(before, tc.series.Samples) {
				t.Error("the samples were reordered")
			}
		})
	}
}

func TestIntervalCoversTheMedianOfCorrelatedSamples(t *testing.T) {
	const runs = 1000
	random := rand.New(rand.NewPCG(1, 2))
	for _, groups := range []int{6, 10, 25, 60} {
		covered := 0
		for range runs {
			var s Series
			for group := range groups {
				shared := random.NormFloat64()
				for range 5 {
					s.Samples, s.Groups = append(s.Samples, math.Exp(shared+0.05*random.NormFloat64())), append(s.Groups, group)
				}
			}
			if ci := s.Summarize().CI; ci.Low <= 1 && 1 <= ci.High {
				covered++
			}
		}
		if covered < 930 {
			t.Errorf("with %d groups, the 95%% interval held the true median in %d of %d runs", groups, covered, runs)
		}
	}
}
