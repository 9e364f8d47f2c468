package bench

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/plimsoll/plimsoll/reports/stats"
)

// decisionPeriod is the eviction manager's pause between passes, which cannot be configured.
const decisionPeriod = 10 * time.Second

// kubeletModel simulates the kubelet's timers for one volumeStatsAggPeriod. Times are in seconds.
type kubeletModel struct {
	period float64
	random *rand.Rand
}

// newKubeletModel is seeded, so that the same trials give the same prediction.
func newKubeletModel(period time.Duration) kubeletModel {
	return kubeletModel{period.Seconds(), rand.New(rand.NewPCG(1, 2))}
}

func (m kubeletModel) between(low, high float64) float64 { return low + (high-low)*m.random.Float64() }

// toEvent draws the time to the Evicted event from a write that is made at the given age of the pod.
func (m kubeletModel) toEvent(age float64) float64 {
	// A loop finds new pods once a period, and takes their first sample.
	return m.fromSample(m.between(0, m.period) - age)
}

// fromSample is toEvent given the time of one sample, which is negative if it came before the write.
func (m kubeletModel) fromSample(sample float64) float64 {
	for sample < 0 {
		sample += m.between(m.period, 2*m.period)
	}
	return sample + m.between(0, decisionPeriod.Seconds())
}

// toFailed adds an estimate of the time to stop the containers and report it.
func (m kubeletModel) toFailed(age float64) float64 { return m.toEvent(age) + m.between(1, 4) }

// predict returns the mean and the quantiles at 0%, 1% … 100% of draw, over pods of the given ages.
func predict(draw func(age float64) float64, ages []float64) (mean float64, quantiles []float64) {
	const perPercent = 1000
	draws := make([]float64, 100*perPercent+1)
	for i := range draws {
		draws[i] = draw(ages[i%len(ages)])
	}
	slices.Sort(draws)
	for i := 0; i < len(draws); i += perPercent {
		quantiles = append(quantiles, draws[i])
	}
	return stats.Mean(draws), quantiles
}
