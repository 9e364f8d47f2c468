package bench

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/kube"
	"github.com/plimsoll/plimsoll/reports"
	"github.com/plimsoll/plimsoll/target"
)

// newB has no cluster, which the bookkeeping does not need.
func newB() (*B, *fixtures.Scope) {
	scope := fixtures.NewRun(&kube.Client{}, &target.Cluster{}, fixtures.Settings{}).NewScope("bench-x", nil, fixtures.Unbounded)
	return &B{T: scope.T(context.Background()), id: "bench-x", lag: &lag{}}, scope
}

func runOut() { panic(&fixtures.Failure{Expected: "it", Seen: "nothing", TimedOut: true}) }

func TestATimeoutCountsOnlyWhereASampleIsOwed(t *testing.T) {
	b, scope := newB()
	early, late := b.NewSeries("early", reports.MiB, nil, Grouped), b.NewSeries("late", reports.MiB, nil)
	for i := WarmUp; i < 3; i++ {
		b.Try(b.T, i, []*Series{early, late}, func(tr *Trial) {
			tr.Record(early, float64(10+i))
			if i > 0 {
				runOut()
			}
			tr.Record(late, 20)
		})
	}
	all, err := b.results(nil)
	if err != nil {
		t.Fatal(err)
	}
	if s := all[0]; !slices.Equal(s.Samples, []float64{10, 11, 12}) || !slices.Equal(s.Groups, []int{0, 1, 2}) || s.Timeouts != 0 {
		t.Errorf("early is %+v", s)
	}
	if s := all[1]; !slices.Equal(s.Samples, []float64{20}) || s.Groups != nil || s.Timeouts != 2 || s.Summary.N != 3 {
		t.Errorf("late is %+v", s)
	}
	if notes := scope.Notes(); len(notes) != 1 {
		t.Errorf("want one note of the timeouts, got %q", notes)
	}
}

func TestOnlyATimeoutOfARealTrialIsSurvived(t *testing.T) {
	b, _ := newB()
	s := b.NewSeries("s", reports.MiB, nil)
	if b.Do(func(t *fixtures.T) { b.Try(t, WarmUp, []*Series{s}, func(*Trial) { runOut() }) }) == nil {
		t.Error("a warm-up that timed out did not fail the benchmark")
	}
	if b.Do(func(t *fixtures.T) { b.Try(t, 0, []*Series{s}, func(tr *Trial) { tr.Failf("it", "an error") }) }) == nil {
		t.Error("an error did not fail the benchmark")
	}
	if s.Timeouts != 0 {
		t.Errorf("%d timeouts were counted", s.Timeouts)
	}
}

func TestInvalidSeries(t *testing.T) {
	for _, c := range []struct {
		name           string
		unit           reports.Unit
		traits         []Trait
		samples        []float64
		timeouts       int
		answered, seen int // ms
		want           string
	}{
		{name: "a small lag", samples: []float64{40}, answered: 5, seen: 6},
		{name: "a slow round trip", samples: []float64{40}, answered: 24, seen: 25, want: "lagged by 25.0 ms"},
		{name: "the same beside seconds", unit: reports.Seconds, samples: []float64{40}, answered: 24, seen: 25},
		{name: "a prompt step", traits: []Trait{Prompt}, samples: []float64{10}, answered: 5, seen: 6},
		{name: "a prompt step behind a backlog", traits: []Trait{Prompt}, samples: []float64{20}, answered: 5, seen: 16, want: "lagged by 11.0 ms"},
		{name: "no probe", samples: []float64{40}, want: "not measured"},
		{name: "no samples", want: "no samples"},
		{name: "only timeouts", traits: []Trait{Optional}, timeouts: 2, want: "every trial timed out"},
	} {
		t.Run(c.name, func(t *testing.T) {
			b, _ := newB()
			s := b.NewTimedSeries("bound", c.unit, reports.Labels{reports.LabelMode: "Immediate"}, c.traits...)
			s.Samples, s.Timeouts = c.samples, c.timeouts
			if sent := time.Now(); c.seen > 0 {
				b.lag.add(sent, sent.Add(time.Duration(c.answered)*time.Millisecond), sent.Add(time.Duration(c.seen)*time.Millisecond))
			}
			all, err := b.results(nil)
			if got := all[0]; (got.Invalid == "") != (c.want == "") || !strings.Contains(got.Invalid, c.want) || got.WatchLag != float64(c.seen) {
				t.Errorf("invalid is %q with a lag of %v, want %q", got.Invalid, got.WatchLag, c.want)
			}
			if (err != nil) != (c.want != "") || err != nil && !strings.Contains(err.Error(), "bound mode=Immediate") {
				t.Errorf("the error is %v", err)
			}
		})
	}
}

func TestAFailureKeepsTheSamplesSoFar(t *testing.T) {
	b, _ := newB()
	failure := errors.New("cancelled")
	b.NewSeries("reached", reports.MiB, nil).Add(1, 0, "fine")
	b.NewSeries("unreached", reports.MiB, nil)
	all, err := b.results(failure)
	if !errors.Is(err, failure) || len(all) != 1 || all[0].Summary.N != 1 || !slices.Equal(all[0].Outcomes, []string{"fine"}) {
		t.Errorf("got %+v and %v", all, err)
	}
}

func TestMeasuringNothingIsAnError(t *testing.T) {
	b, _ := newB()
	b.NewSeries("rare", reports.MiB, nil, Optional)
	if all, err := b.results(nil); err == nil || len(all) != 0 {
		t.Errorf("got %+v and %v", all, err)
	}
}
