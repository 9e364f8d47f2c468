package bench

import (
	"errors"
	"math/rand/v2"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/plimsoll/plimsoll/fixtures"
)

// WarmUp is the number of a trial whose samples are thrown away. It must not time out.
const WarmUp = -1

// Trial is one attempt at a measurement.
type Trial struct {
	*fixtures.T
	// group is the trial's number, or that of the trials that it is correlated with.
	group  int
	lag    *lag
	filled sets.Set[*Series]
}

// Try runs a trial. If one of its waits runs out, each series that it still owes a sample counts a timeout.
func (b *B) Try(t *fixtures.T, group int, owed []*Series, steps func(*Trial)) {
	tr := &Trial{group: group, lag: b.lag, filled: sets.New[*Series]()}
	err := t.Do(func(t *fixtures.T) {
		tr.T = t
		steps(tr)
	})
	if !timedOut(err) || group == WarmUp {
		t.Must(err, "run a trial")
		return
	}
	first := false
	for _, s := range owed {
		if !tr.filled.Has(s) {
			s.timeOut()
			s.noted.Do(func() { first = true })
		}
	}
	if first {
		t.Notef("A trial timed out: %v.", err)
	}
}

func timedOut(err error) bool {
	failure, ok := errors.AsType[*fixtures.Failure](err)
	return ok && failure.TimedOut
}

// Record adds a sample.
func (tr *Trial) Record(s *Series, value float64) { tr.recordAs(s, value, "") }

func (tr *Trial) recordAs(s *Series, value float64, outcome string) {
	if tr.group != WarmUp {
		tr.filled.Insert(s)
		s.Add(value, tr.group, outcome)
	}
}

// Time adds the time between two moments, in the series' unit.
func (tr *Trial) Time(s *Series, start, end time.Time) {
	tr.Record(s, float64(end.Sub(start))/float64(s.tick()))
}

// Write sends a request and waits for its own event, which gives a sample of
// the watch's lag. It returns the moment just before the request.
func (tr *Trial) Write(request func(), event func() time.Time) time.Time {
	sent := time.Now()
	request()
	answered := time.Now()
	if seen := event(); tr.group != WarmUp {
		tr.lag.add(sent, answered, seen)
	}
	return sent
}

// Create is a Write that creates obj.
func Create[O client.Object](tr *Trial, history *fixtures.History[O], obj O) time.Time {
	return tr.Write(func() { tr.Create(obj) }, func() time.Time {
		return history.First(tr.T, obj.GetName(), "to exist", func(O) bool { return true }).At
	})
}

// until returns a view of t whose waits end at a deadline, so that many of them can share one.
func until(t *fixtures.T, deadline time.Time) *fixtures.T {
	return t.Within(time.Duration(float64(time.Until(deadline)) / t.TimeoutScale))
}

// Pause sleeps for least and a random part of spread, so that trials do not lock onto a periodic loop.
func Pause(t *fixtures.T, least, spread time.Duration) {
	select {
	case <-t.Ctx.Done():
		t.Must(t.Ctx.Err(), "finish the trials")
	case <-time.After(least + rand.N(spread)):
	}
}

// Rest is the pause before a trial on an idle driver. A sidecar at its default
// rate limit needs a second to earn back the requests of one trial. A
// driver with no such limit rests as long in a run that may be set beside another's.
func (b *B) Rest() {
	if b.Cluster.Driver.Unthrottled && !b.Options.Full {
		Pause(b.T, 20*time.Millisecond, 80*time.Millisecond)
		return
	}
	Pause(b.T, time.Second, 500*time.Millisecond)
}
