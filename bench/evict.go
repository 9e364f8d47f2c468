package bench

import (
	"bytes"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/kube"
	"github.com/plimsoll/plimsoll/reports"
	"github.com/plimsoll/plimsoll/target"
)

const (
	// evictLimit, evictWrite and overshootCap are in MiB.
	evictLimit   = 20
	evictWrite   = 30
	overshootCap = 400
	// roundSize is the most trials that are under way at once for one period.
	roundSize = 9

	// steadyWriter fills $1 to its limit of $2 MiB, adds 2 MiB a second up to $3 more, and prints how far past it is.
	steadyWriter = `add() { dd if=/dev/zero bs=1048576 count="$2" >>"$1/fill" 2>/dev/null; }
add "$1" "$2"; echo 0
n=0; while [ $n -lt "$3" ]; do sleep 1; add "$1" 2; n=$((n + 2)); echo $n; done`
)

func evict() Benchmark {
	return Benchmark{
		ID:          "bench-evict",
		Description: "The time from overfilling a disk emptyDir to the pod's eviction, beside the kubelet's timers, and how far a steady writer gets.",
		Features:    []feature.Feature{feature.Pressure},
		ExtraTimeout: func(o Options) time.Duration {
			// Enough for rounds at a period of 2 min, or for one trial at a time at a period of 1 s.
			n := o.evictTrials() + o.overshootTrials()
			return 2*time.Minute + max(time.Duration(rounds(n, roundSize))*8*time.Minute, time.Duration(n)*time.Minute)
		},
		Run: runEvict,
	}
}

func (o Options) evictTrials() int { return o.Count(o.Samples.Evict, 5, 30) }

func (o Options) overshootTrials() int { return max(2, o.evictTrials()/5) }

// evictions is the trials on the nodes that share a volumeStatsAggPeriod.
type evictions struct {
	*B
	pods                     *fixtures.History[*corev1.Pod]
	period                   time.Duration
	nodes                    []target.Node
	event, failed, overshoot *Series

	mu sync.Mutex
	// ages is how long each pod had been on its node when it wrote, in seconds.
	ages []float64
}

func runEvict(b *B) {
	nodes := map[time.Duration][]target.Node{}
	candidates := slices.Clone(b.Cluster.Workers)
	if why := b.Cluster.Features.UnsupportedReason(feature.QuickEviction); why != "" {
		b.Notef("No node is set to a period of 1s for comparison: %s.", why)
	} else if !slices.ContainsFunc(candidates, func(n target.Node) bool { return n.Name == b.Cluster.QuickNode.Name }) {
		candidates = append(candidates, b.Cluster.QuickNode)
	}
	for _, node := range candidates {
		if node.StatsPeriod < 0 {
			b.Notef("Node %s is left out: its kubelet does not sample volumes.", node.Name)
			continue
		}
		nodes[node.StatsPeriod] = append(nodes[node.StatsPeriod], node)
	}
	history := fixtures.Record[*corev1.Pod](b.T)
	var all []*evictions
	for _, period := range slices.Backward(slices.Sorted(maps.Keys(nodes))) {
		label := reports.Labels{reports.LabelPeriod: period.String()}
		all = append(all, &evictions{
			B: b, pods: history, period: period, nodes: nodes[period][:min(len(nodes[period]), roundSize)],
			event: b.NewTimedSeries("event", reports.Seconds, label, Grouped), failed: b.NewTimedSeries("failed", reports.Seconds, label, Grouped),
			overshoot: b.NewSeries("overshoot", reports.MiB, label, Grouped),
		})
	}
	// The trials spend their time waiting on timers of different nodes, so the periods can share the cluster.
	b.Together(len(all), func(t *fixtures.T, i int) { all[i].run(t) })
}

func (e *evictions) run(t *fixtures.T) {
	defer e.setModel()
	steady := append(make([]bool, e.Options.evictTrials()), slices.Repeat([]bool{true}, e.Options.overshootTrials())...)
	rand.Shuffle(len(steady), func(i, j int) { steady[i], steady[j] = steady[j], steady[i] })
	size := roundSize
	if e.period <= decisionPeriod {
		// The eviction manager's loop is then most of the time, and each eviction resets it: one trial a node.
		size = len(e.nodes)
	}
	round := 0
	for first, n := range e.batches("period "+e.period.String(), len(steady), size, 0) {
		trials := steady[first : first+n]
		// Each trial starts at random in its own share of the longer loop. A round so covers all of that
		// loop's phases, even where the kubelets were started together and tick together.
		share := max(e.period, decisionPeriod) / time.Duration(len(trials))
		t.Together(len(trials), func(t *fixtures.T, i int) {
			Pause(t, time.Duration(i)*share, share)
			node := (round + i) % len(e.nodes)
			e.attempt(t, round*len(e.nodes)+node, e.nodes[node], trials[i])
		})
		round++
	}
}

func (e *evictions) attempt(t *fixtures.T, group int, node target.Node, steady bool) {
	pod := pods.New(t, pods.OnNode(node), pods.Script(pods.UntilEvicted), pods.EmptyDir(corev1.StorageMediumDefault, quantity(evictLimit)))
	owed, measure := []*Series{e.event, e.failed}, e.timeEviction
	if steady {
		owed, measure = []*Series{e.overshoot}, e.writeSteadily
	}
	e.Try(t, group, owed, func(tr *Trial) {
		Create(tr, e.pods, pod)
		e.pods.First(tr.T, pod.Name, "to be running", kube.IsRunning)
		tr.T = tr.Within(pods.EvictionWait(node))
		measure(tr, pod)
	})
	DeleteAndWait(t, e.pods, pod)
}

func (e *evictions) timeEviction(tr *Trial, pod *corev1.Pod) {
	start := time.Now()
	out := pods.TrySh(tr.T, pod, `dd if=/dev/zero of="$1/fill" bs=1048576 count="$2"`, pods.DataDir, strconv.Itoa(evictWrite))
	// At a short period the eviction can overtake the end of the write.
	tr.Expect(out.Code == 0 || out.Code == exitKilled, "a write past the sizeLimit to succeed", "exit %d: %s", out.Code, out.Stderr)
	age := time.Since(e.pods.First(tr.T, pod.Name, "to be scheduled", isScheduled).At)
	e.mu.Lock()
	e.ages = append(e.ages, age.Seconds())
	e.mu.Unlock()
	tr.Time(e.event, start, evicted(tr.T, pod))
	tr.Time(e.failed, start, e.pods.First(tr.T, pod.Name, "to be Failed, with the reason Evicted", func(p *corev1.Pod) bool {
		return p.Status.Phase == corev1.PodFailed && p.Status.Reason == pods.EvictedReason
	}).At)
}

func evicted(t *fixtures.T, pod *corev1.Pod) time.Time {
	return t.AwaitEvent(pod, corev1.EventTypeWarning, pods.EvictedReason, "Usage of EmptyDir volume").At
}

func (e *evictions) writeSteadily(tr *Trial, pod *corev1.Pod) {
	var out bytes.Buffer
	tr.Together(2, func(t *fixtures.T, role int) {
		if role == 0 {
			evicted(t, pod)
			return
		}
		// The writer should die with its container. It has longer than the wait for that, which is the one to time out.
		err := pods.Stream(t.Within(2*e.period+t.WaitTimeout+time.Minute), pod, &out, steadyWriter,
			pods.DataDir, strconv.Itoa(evictLimit), strconv.Itoa(overshootCap))
		if err == nil {
			t.Notef("A steady writer stopped at the cap, %d MiB past its limit.", overshootCap)
			return
		}
		// Runtimes differ in how they end the stream, but by then the eviction has been announced.
		t.Expect(t.Within(decisionPeriod).Do(func(t *fixtures.T) { evicted(t, pod) }) == nil,
			"the steady writer to go on until its pod is evicted", "%v after %d MiB", err, progress(out.String()))
	})
	tr.Record(e.overshoot, float64(progress(out.String())))
}

func (e *evictions) setModel() {
	if len(e.ages) == 0 {
		return
	}
	slices.Sort(e.ages)
	model := newKubeletModel(e.period)
	e.event.Predicted, e.failed.Predicted = new(0.0), new(0.0)
	*e.event.Predicted, e.event.Model = predict(model.toEvent, e.ages)
	*e.failed.Predicted, e.failed.Model = predict(model.toFailed, e.ages)
}
