package stats

import (
	"cmp"
	"math"
	"slices"

	"github.com/aclements/go-moremath/mathx"
	"github.com/aclements/go-moremath/stats"
)

// Difference estimates after − before. Its interval combines the two intervals
// by the method of variance estimates recovery, which for rates is Newcombe's.
func Difference(before, after Estimate) Estimate {
	d := after.Value - before.Value
	confidence := min(before.Confidence, after.Confidence)
	if confidence == 0 {
		return Estimate{Value: d}
	}
	return Estimate{
		Value:      d,
		Low:        d - math.Hypot(after.Value-after.Low, before.High-before.Value),
		High:       d + math.Hypot(after.High-after.Value, before.Value-before.Low),
		Confidence: confidence,
	}
}

// Ratio estimates after ÷ before, for figures above zero.
func Ratio(before, after Estimate) Estimate {
	ratio := after.Value / before.Value
	if before.Low <= 0 || after.Low <= 0 {
		return Estimate{Value: ratio}
	}
	d := Difference(before.mapped(math.Log), after.mapped(math.Log)).mapped(math.Exp)
	return Estimate{ratio, d.Low, d.High, d.Confidence}
}

func (e Estimate) mapped(f func(float64) float64) Estimate {
	return Estimate{f(e.Value), f(e.Low), f(e.High), e.Confidence}
}

// Exceeds is the p-value of a one-sided Mann-Whitney test that the draws of a
// tend to be above those of b multiplied by factor.
func Exceeds(a, b []float64, factor float64) float64 {
	scaled := make([]float64, len(b))
	for i, v := range b {
		scaled[i] = v * factor
	}
	result, err := stats.MannWhitneyUTest(scaled, a, stats.LocationLess)
	if err != nil {
		return 1 // One side is empty or all values are equal: no evidence.
	}
	return min(1, max(0, result.P))
}

// RateExceeds is the p-value of Fisher's one-sided exact test that the rate of
// the draws of a is above that of b.
func RateExceeds(a, b []float64) float64 {
	hitsA, hitsB := int(math.Round(stats.Sample{Xs: a}.Sum())), int(math.Round(stats.Sample{Xs: b}.Sum()))
	hits, p := hitsA+hitsB, 0.0
	for k := hitsA; k <= min(hits, len(a)); k++ {
		p += math.Exp(mathx.Lchoose(len(a), k) + mathx.Lchoose(len(b), hits-k) - mathx.Lchoose(len(a)+len(b), hits))
	}
	return min(1, p)
}

// SmallestP is the least p-value that either test can give for n and m draws.
func SmallestP(n, m int) float64 { return 1 / mathx.Choose(n+m, n) }

// Testable gives the indices of the tests that could be significant among their
// number, from each one's smallest p-value (Tarone's rule). The others would only weaken them.
func Testable(smallest []float64, alpha float64) []int {
	for k := 1; ; k++ {
		var family []int
		for i, p := range smallest {
			if p <= alpha/float64(k) {
				family = append(family, i)
			}
		}
		if len(family) <= k {
			return family
		}
	}
}

// Holm adjusts p-values, so that a threshold bounds the chance of any false
// alarm among all of them.
func Holm(ps []float64) []float64 {
	order := make([]int, len(ps))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(ps[a], ps[b]) })
	adjusted := make([]float64, len(ps))
	highest := 0.0
	for rank, i := range order {
		highest = max(highest, min(1, ps[i]*float64(len(ps)-rank)))
		adjusted[i] = highest
	}
	return adjusted
}
