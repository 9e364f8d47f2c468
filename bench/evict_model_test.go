package bench

import (
	"math"
	"slices"
	"testing"
	"time"
)

// The expected figures are the closed forms of the kubelet's timers, rounded.
func TestModelMatchesTheClosedForms(t *testing.T) {
	minute, second := newKubeletModel(time.Minute), newKubeletModel(time.Second)
	var old []float64
	for age := range 997 {
		old = append(old, 600+float64(age)/3)
	}
	afterSample := func(float64) float64 { return minute.fromSample(-1e-9) }
	for _, c := range []struct {
		name                                  string
		draw                                  func(float64) float64
		ages                                  []float64
		low, high, mean, p5, p50, p95, within float64
	}{
		{"a new pod", minute.toEvent, []float64{0}, 0, 70, 35, 8, 35, 62, 0.8},
		{"just after a sample", afterSample, []float64{0}, 60, 130, 95, 68, 95, 122, 0.8},
		{"an old pod", minute.toEvent, old, 0, 130, 52, 9, 50, 102, 1},
		{"a period of 1s", second.toEvent, old, 0, 12, 5.8, 1.2, 5.8, 10.3, 0.1},
	} {
		t.Run(c.name, func(t *testing.T) {
			mean, q := predict(c.draw, c.ages)
			if len(q) != 101 || !slices.IsSorted(q) || q[0] < c.low || q[100] > c.high {
				t.Fatalf("want 101 rising quantiles within %v to %v, got %v", c.low, c.high, q)
			}
			got, want := []float64{mean, q[5], q[50], q[95]}, []float64{c.mean, c.p5, c.p50, c.p95}
			if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) <= c.within }) {
				t.Errorf("mean, p5, p50 and p95 are %v, want %v", got, want)
			}
		})
	}
}

func TestAPodThatIsSampledBeforeItWritesWaitsLonger(t *testing.T) {
	// One in twenty is sampled in its first 3 s, and most of those take more than the others' 67 s.
	_, q := predict(newKubeletModel(time.Minute).toEvent, []float64{3})
	if q[94] > 67 || q[97] < 70 {
		t.Errorf("p94 is %v and p97 is %v, want the tail to start between them", q[94], q[97])
	}
}

func TestModelIsRepeatableAndFailedFollowsTheEvent(t *testing.T) {
	ages := []float64{2, 3}
	event, first := predict(newKubeletModel(time.Second).toEvent, ages)
	if _, again := predict(newKubeletModel(time.Second).toEvent, ages); !slices.Equal(first, again) {
		t.Error("two simulations of the same trials differ")
	}
	if failed, _ := predict(newKubeletModel(time.Second).toFailed, ages); math.Abs(failed-event-2.5) > 0.1 {
		t.Errorf("Failed comes %v s after the event, want 2.5", failed-event)
	}
}
