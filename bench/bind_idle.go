package bench

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	storagehelpers "k8s.io/component-helpers/storage/volume"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/fixtures/storageclass"
	"github.com/plimsoll/plimsoll/kube"
	"github.com/plimsoll/plimsoll/reports"
	"github.com/plimsoll/plimsoll/target"
)

// podsHeld is how many finished trials may keep their idle pods, to be removed together.
func (o Options) podsHeld() int { return min(o.room(1), 2*o.podTrials(), o.podBatch()) }

func bindIdle() Benchmark {
	return Benchmark{
		ID:          "bench-bind-idle",
		Description: "The time from one claim's creation to each phase of binding, and to a running pod, under each binding mode.",
		Features:    []feature.Feature{feature.Volumes},
		StorageBudget: func(o Options) fixtures.StorageBudget {
			return claimsOfOneUnit(o.podsHeld())
		},
		ExtraTimeout: func(o Options) time.Duration {
			return 5*time.Minute + time.Duration(o.claimTrials())*30*time.Second + time.Duration(max(o.podTrials(), o.Samples.Bind))*3*time.Minute
		},
		Run: runBindIdle,
	}
}

func (o Options) claimTrials() int { return o.Count(o.Samples.Bind, 30, 60) }

// podTrials is for each mode. They are fewer, as a pod costs a hundred times what a claim does.
func (o Options) podTrials() int {
	return min(rounds(o.claimTrials(), o.Count(0, 10, 6)), 10)
}

// phases are the series of one binding mode.
type phases struct {
	Watchers
	class                                                        *storagev1.StorageClass
	selected, annotated, created, claimBound, scheduled, running *Series
}

func newPhases(b *B, r Watchers, mode storageclass.Option) phases {
	class := storageclass.New(b.T, mode, storageclass.Delete)
	b.Create(class)
	phase := func(metric string, traits ...Trait) *Series {
		return b.NewTimedSeries(metric, reports.Milliseconds, modeLabel(*class.VolumeBindingMode), traits...)
	}
	return phases{
		Watchers: r, class: class,
		// Few drivers select a node for an Immediate claim.
		selected: phase("node-selected", Prompt, Optional), annotated: phase("provisioner-annotated", Prompt),
		created: phase("volume-created", Prompt), claimBound: phase("bound"),
		scheduled: phase("pod-scheduled"), running: phase("pod-running"),
	}
}

func modeLabel(mode storagev1.VolumeBindingMode) reports.Labels {
	return reports.Labels{reports.LabelMode: string(mode)}
}

func runBindIdle(b *B) {
	r := NewWatchers(b.T)
	var modes []phases
	if why := b.Cluster.Features.UnsupportedReason(feature.ImmediateBinding); why != "" {
		b.Notef("Immediate is left out: %s.", why)
	} else {
		modes = append(modes, newPhases(b, r, storageclass.Immediate))
		modes[0].timeClaims(b)
	}
	waiting := newPhases(b, r, storageclass.WaitForFirstConsumer)
	modes = append(modes, waiting)

	// A pod on each node that will be used shows that the image is there, and that the class's capacity is published.
	held, used := b.Options.podsHeld(), b.Cluster.Driver.Nodes
	used = used[:min(len(used), held, 3)]
	b.Together(len(used), func(t *fixtures.T, i int) {
		u := newWorkload(t, pvc.Create(t, waiting.class.Name), pods.OnNode(used[i]))
		t.Create(u.Pod)
		pods.AwaitRunning(t, u.Pod)
		r.Release(t, u)
	})

	var workloads []Workload
	trials := b.Options.podTrials()
	// These may be the only claims that are timed, and a threshold judges each mode.
	if len(modes) == 1 || slices.Contains(b.Options.Judged, b.id) {
		trials = cmp.Or(b.Options.Samples.Bind, trials)
	}
	for i := range b.Trials("claims with a pod", trials) {
		for _, mode := range modes {
			if len(workloads) == held {
				r.Release(b.T, workloads...)
				workloads = nil
			}
			workloads = append(workloads, mode.timeWorkload(b, used[i%len(used)]))
		}
	}
}

// timeClaims times claims that no pod uses.
func (p phases) timeClaims(b *B) {
	for i := range b.warmTrials("claims", b.Options.claimTrials()) {
		claim := pvc.New(b.T, p.class.Name)
		b.Rest()
		b.Try(b.T, i, []*Series{p.annotated, p.created, p.claimBound}, func(tr *Trial) {
			p.timeClaim(tr, claim, Create(tr, p.Claims, claim))
		})
		p.Release(b.T, Workload{Claim: claim})
	}
}

// timeWorkload asks for the pod as soon as the claim is seen to exist, as when one manifest holds the two.
func (p phases) timeWorkload(b *B, node target.Node) Workload {
	u, owed, waits := newWorkload(b.T, pvc.New(b.T, p.class.Name)), []*Series{p.scheduled, p.running}, kube.WaitsForConsumer(p.class)
	if waits {
		pods.OnNode(node)(u.Pod)
		owed = append(owed, p.selected, p.annotated, p.created, p.claimBound)
	}
	b.Rest()
	b.Try(b.T, 0, owed, func(tr *Trial) {
		start := Create(tr, p.Claims, u.Claim)
		tr.Create(u.Pod)
		if waits {
			p.timeClaim(tr, u.Claim, start)
		}
		p.timePod(tr, u.Pod, start)
	})
	return u
}

func (p phases) timeClaim(tr *Trial, claim *corev1.PersistentVolumeClaim, start time.Time) {
	// Deferred, so that it is also recorded for a claim that gets no further.
	defer func() {
		for _, change := range p.Claims.Of(claim.Name) {
			if change.Object.Annotations[storagehelpers.AnnSelectedNode] != "" {
				tr.Time(p.selected, start, change.At)
				return
			}
		}
	}()
	tr.Time(p.annotated, start, p.Claims.First(tr.T, claim.Name, "to name its provisioner", func(c *corev1.PersistentVolumeClaim) bool {
		return c.Annotations[storagehelpers.AnnStorageProvisioner] != ""
	}).At)
	tr.Time(p.created, start, p.provisioned(tr.T, claim).At)
	tr.Time(p.claimBound, start, p.Bound(tr.T, claim).At)
}

func (p phases) timePod(tr *Trial, pod *corev1.Pod, start time.Time) {
	tr.Time(p.scheduled, start, p.Pods.First(tr.T, pod.Name, "to be scheduled", isScheduled).At)
	tr.Time(p.running, start, p.Pods.First(tr.T, pod.Name, "to be running", kube.IsRunning).At)
}
