package bench

import (
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/pv"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/fixtures/storageclass"
	"github.com/plimsoll/plimsoll/kube"
	"github.com/plimsoll/plimsoll/reports"
)

const (
	// inFlight is how many creations are under way at once. More would only queue in the API server.
	inFlight = 100
	// perClaim is the time allowed for each claim of a burst, on top of one ordinary wait.
	perClaim        = 2 * time.Second
	probeAnnotation = "plimsoll.dev/probe"
)

func bindBurst() Benchmark {
	return Benchmark{
		ID:          "bench-bind-burst",
		Description: "The time until each of many claims made at once is bound, and until all are.",
		Features:    []feature.Feature{feature.Volumes},
		StorageBudget: func(o Options) fixtures.StorageBudget {
			fitting, over := o.bursts()
			if len(fitting) == 0 { // It is then unsupported, for being over the cap.
				return claimsOfOneUnit(over[0])
			}
			return claimsOfOneUnit(slices.Max(fitting))
		},
		ExtraTimeout: func(o Options) time.Duration {
			fitting, _ := o.bursts()
			total := time.Minute
			for _, size := range fitting {
				total += time.Duration(o.burstTrials(size)) * (4*time.Minute + 2*time.Duration(size)*perClaim)
			}
			return total
		},
		Run: runBindBurst,
	}
}

// timeoutFor is how long a wait may take when it queues behind that many claims.
func (b *B) timeoutFor(claims int) time.Duration {
	return b.WaitTimeout + time.Duration(claims)*perClaim
}

// bursts splits the sizes asked for into those that fit under the caps and those that do not.
func (o Options) bursts() (fitting, over []int) {
	sizes := o.Bursts
	if len(sizes) == 0 {
		sizes = []int{10, 100}
	}
	for _, size := range slices.Compact(slices.Sorted(slices.Values(sizes))) {
		if size > o.room(1) {
			over = append(over, size)
		} else {
			fitting = append(fitting, size)
		}
	}
	return fitting, over
}

func (o Options) burstTrials(size int) int {
	switch {
	case size <= 10:
		return o.Count(o.Samples.Burst, 3, 10)
	case size <= 100:
		return o.Count(o.Samples.Burst, 1, 6)
	}
	return o.Count(o.Samples.Burst, 1, 2)
}

func runBindBurst(b *B) {
	fitting, over := b.Options.bursts()
	for _, size := range over {
		b.Notef("The burst of %d claims is left out: the cap allows %d at once.", size, b.Options.room(1))
	}
	mode := immediateIfOffered(b.T)
	for _, size := range fitting {
		b.ResetLag() // It grows with the burst.
		label := reports.Labels{reports.LabelClaims: strconv.Itoa(size)}
		s := burst{
			B: b, mode: mode, size: size, timeout: b.timeoutFor(size),
			all:  b.NewTimedSeries("all-bound", reports.Milliseconds, label),
			each: b.NewTimedSeries("bound", reports.Milliseconds, label, Grouped),
		}
		for i := range b.Trials(strconv.Itoa(size)+" claims", b.Options.burstTrials(size)) {
			s.run(i)
			b.Within(s.timeout).DeleteAll()
		}
	}
}

// burst is the bursts of one size.
type burst struct {
	*B
	mode      storageclass.Option
	size      int
	timeout   time.Duration
	all, each *Series
}

func (s burst) run(number int) {
	// Only claims are watched, and for one burst only, to keep a thousand of them small in memory.
	claims := fixtures.Record[*corev1.PersistentVolumeClaim](s.T)
	defer claims.Stop()
	// The canary binds to nothing. Its changes share the watch, and so any backlog, with the burst.
	canary, class := pvc.Create(s.T, ""), CreateClass(s.T, s.mode)
	pv.DeleteClaimAndWait(s.T, pvc.CreateBound(s.T, class, SmallClaim(s.T))) // The warm-up.
	s.Rest()

	var over atomic.Bool
	s.Together(2, func(t *fixtures.T, role int) {
		if role == 0 {
			defer over.Store(true)
			s.measure(t, number, claims, class)
			return
		}
		for probe := 0; ; probe++ {
			Pause(t, 0, min(time.Duration(probe+1)*50*time.Millisecond, 500*time.Millisecond))
			if probe > 0 && over.Load() {
				return
			}
			s.Try(t, number, nil, func(tr *Trial) { probeLag(tr, claims, canary, strconv.Itoa(probe)) })
		}
	})
}

func (s burst) measure(t *fixtures.T, number int, claims *fixtures.History[*corev1.PersistentVolumeClaim], class string) {
	names, starts := make([]string, s.size), make([]time.Time, s.size)
	start := time.Now()
	t.Together(min(s.size, inFlight), func(t *fixtures.T, first int) {
		for i := first; i < s.size; i += inFlight {
			claim := pvc.New(t, class, SmallClaim(t))
			if served := t.Cluster.Driver.Nodes; !t.Has(feature.ImmediateBinding) {
				pvc.WithSelectedNode(served[i%len(served)].Name)(claim)
			}
			names[i], starts[i] = claim.Name, time.Now()
			t.Create(claim)
		}
	})
	deadline := start.Add(t.Scaled(s.timeout))
	var ends []time.Time
	for i, name := range names {
		s.Try(until(t, deadline), number, []*Series{s.each}, func(tr *Trial) {
			end := claims.First(tr.T, name, "to be Bound", kube.IsBound).At
			tr.Time(s.each, starts[i], end)
			ends = append(ends, end)
		})
	}
	if len(ends) < s.size {
		s.all.timeOut()
		return
	}
	s.all.Add(millis(slices.MaxFunc(ends, time.Time.Compare).Sub(start)), number, "")
}

func probeLag(tr *Trial, claims *fixtures.History[*corev1.PersistentVolumeClaim], canary *corev1.PersistentVolumeClaim, mark string) {
	marked := canary.DeepCopy()
	metav1.SetMetaDataAnnotation(&marked.ObjectMeta, probeAnnotation, mark)
	tr.Write(func() {
		tr.Must(tr.Client.Patch(tr.Ctx, marked, client.MergeFrom(canary)), "mark a claim")
	}, func() time.Time {
		return claims.First(tr.T, canary.Name, "to show its mark", func(c *corev1.PersistentVolumeClaim) bool {
			return c.Annotations[probeAnnotation] == mark
		}).At
	})
}
