package stats

import (
	"math"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func near[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(0, 1e-4)); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func TestIntervals(t *testing.T) {
	near(t, "81 of 263", Wilson(81.0/263, 263), Estimate{0.3080, 0.2553, 0.3662, 0.95})
	near(t, "56/70 − 48/80", Difference(Wilson(0.6, 80), Wilson(0.8, 70)), Estimate{0.2, 0.0524, 0.3339, 0.95})
	near(t, "a ratio to an exact figure", Ratio(Estimate{10, 10, 10, 0.95}, Estimate{20, 15, 30, 0.75}), Estimate{2, 1.5, 3, 0.75})
	near(t, "a ratio to one sample", Ratio(Estimate{Value: 10}, Estimate{20, 15, 30, 0.75}), Estimate{Value: 2})
}

func TestExceeds(t *testing.T) {
	low, high := []float64{10, 11, 12}, []float64{13, 14, math.Inf(1)}
	near(t, "apart", Exceeds(high, low, 1), 1.0/20)
	near(t, "the least possible", SmallestP(3, 3), 1.0/20)
	near(t, "the wrong way", Exceeds(low, high, 1), 1)
	near(t, "within the factor", Exceeds(high, low, 2), 16.0/20)
	near(t, "all equal", Exceeds([]float64{1, 1}, []float64{1, 1}, 1), 1)
	near(t, "3 of 4 against 1 of 4", RateExceeds([]float64{1, 1, 1, 0}, []float64{1, 0, 0, 0}), 17.0/70)
	near(t, "none against none", RateExceeds([]float64{0, 0}, []float64{0, 0}), 1)
}

func TestManyTests(t *testing.T) {
	near(t, "Holm", Holm([]float64{0.01, 0.04, 0.03, 0.005, 0.9}), []float64{0.04, 0.09, 0.09, 0.025, 0.9})
	near(t, "Testable", Testable([]float64{0.04, 1e-9, 0.5, 0.02}, 0.05), []int{1, 3})
}
