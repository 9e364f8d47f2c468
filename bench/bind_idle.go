package bench

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/reports"
)

// podsHeld is how many finished trials may keep their idle pods, to be removed together.
func (o Options) podsHeld() int { return min(o.room(1), 2*o.podTrials(), 10) }

func bindIdle() Benchmark {
	return Benchmark{
		ID:       "bench-bind-idle",
		Measures: "The time from one claim's creation to each phase of binding, and to a running pod, under each binding mode.",
		Needs:    []fixtures.Feature{fixtures.Volumes},
		Holds: func(o Options) fixtures.Holding {
			return claimsOfOneUnit(o.podsHeld())
		},
		Takes: func(o Options) time.Duration {
			return 5*time.Minute + time.Duration(o.claimTrials())*30*time.Second + time.Duration(o.podTrials())*3*time.Minute
		},
		Run: runBindIdle,
	}
}

func (o Options) claimTrials() int { return o.count(o.Samples.Bind, 30, 60) }

// podTrials is for each mode. They are fewer, as a pod costs a hundred times what a claim does.
func (o Options) podTrials() int {
	share := o.count(0, 10, 6)
	return min((o.claimTrials()+share-1)/share, 10)
}

// phases are the series of one binding mode.
type phases struct {
	rig
	selected, annotated, created, claimBound, scheduled, running *series
}

func newPhases(b *B, r rig, mode storagev1.VolumeBindingMode) phases {
	phase := func(metric string, traits ...trait) *series {
		return b.watched(metric, reports.Milliseconds, modeLabel(mode), traits...)
	}
	return phases{
		rig: r,
		// Few drivers select a node for an Immediate claim.
		selected: phase("node-selected", prompt, optional), annotated: phase("provisioner-annotated", prompt),
		created: phase("volume-created", prompt), claimBound: phase("bound"),
		scheduled: phase("pod-scheduled"), running: phase("pod-running"),
	}
}

func modeLabel(mode storagev1.VolumeBindingMode) reports.Labels {
	return reports.Labels{reports.LabelMode: string(mode)}
}

func runBindIdle(b *B) {
	r := newRig(b.T)
	immediate, late := newPhases(b, r, storagev1.VolumeBindingImmediate), newPhases(b, r, storagev1.VolumeBindingWaitForFirstConsumer)
	immediateClass, lateClass := b.Class(), b.Class(fixtures.Late)

	for i := warmUp; i < b.Options.claimTrials(); i++ {
		claim := b.NewClaim(immediateClass)
		b.rest()
		b.try(b.T, i, []*series{immediate.annotated, immediate.created, immediate.claimBound}, func(tr *trial) {
			immediate.timeClaim(tr, claim, create(tr, r.claims, claim))
		})
		r.release(b.T, use{claim: claim})
	}

	// A pod on each node that will be used shows that the image is there, and that the class's capacity is published.
	held := b.Options.podsHeld()
	nodes := b.DriverNodes()
	nodes = nodes[:min(len(nodes), held, 3)]
	b.Together(len(nodes), func(t *fixtures.T, i int) {
		u := newUse(t, t.Claim(lateClass), fixtures.OnNode(nodes[i]))
		t.Create(u.pod)
		t.AwaitRunning(u.pod)
		r.release(t, u)
	})

	var uses []use
	// Both modes ask for the pod as soon as the claim is seen to exist, as when one manifest holds the two.
	podTrial := func(u use, owed []*series, measure func(*trial, time.Time)) {
		if len(uses) == held {
			r.release(b.T, uses...)
			uses = nil
		}
		uses = append(uses, u)
		b.rest()
		b.try(b.T, 0, owed, func(tr *trial) {
			start := create(tr, r.claims, u.claim)
			tr.Create(u.pod)
			measure(tr, start)
		})
	}
	for i := range b.Options.podTrials() {
		u := newUse(b.T, b.NewClaim(lateClass), fixtures.OnNode(nodes[i%len(nodes)]))
		podTrial(u, []*series{late.selected, late.annotated, late.created, late.claimBound, late.scheduled, late.running},
			func(tr *trial, start time.Time) {
				late.timeClaim(tr, u.claim, start)
				late.timePod(tr, u.pod, start)
			})
		u = newUse(b.T, b.NewClaim(immediateClass))
		podTrial(u, []*series{immediate.scheduled, immediate.running}, func(tr *trial, start time.Time) {
			immediate.timePod(tr, u.pod, start)
		})
	}
}

func (p phases) timeClaim(tr *trial, claim *corev1.PersistentVolumeClaim, start time.Time) {
	// Deferred, so that it is also recorded for a claim that gets no further.
	defer func() {
		for _, change := range p.claims.Of(claim.Name) {
			if change.Object.Annotations[fixtures.SelectedNodeAnnotation] != "" {
				tr.time(p.selected, start, change.At)
				return
			}
		}
	}()
	tr.time(p.annotated, start, p.claims.First(tr.T, claim.Name, "to name its provisioner", func(c *corev1.PersistentVolumeClaim) bool {
		return c.Annotations[fixtures.ProvisionerAnnotation] != ""
	}).At)
	tr.time(p.created, start, p.provisioned(tr.T, claim).At)
	tr.time(p.claimBound, start, p.bound(tr.T, claim).At)
}

func (p phases) timePod(tr *trial, pod *corev1.Pod, start time.Time) {
	tr.time(p.scheduled, start, p.pods.First(tr.T, pod.Name, "to be scheduled", isScheduled).At)
	tr.time(p.running, start, p.pods.First(tr.T, pod.Name, "to be running", fixtures.IsRunning).At)
}
