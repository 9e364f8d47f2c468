package bench

import (
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/fixtures/storageclass"
	"github.com/plimsoll/plimsoll/kube"
	"github.com/plimsoll/plimsoll/reports"
	"github.com/plimsoll/plimsoll/reports/stats"
	"github.com/plimsoll/plimsoll/target"
)

func zoneConflict() Benchmark {
	return Benchmark{
		ID:            "bench-zone-conflict",
		Description:   "How often a pod tied to a random zone is kept from its volume under each binding mode, and how soon the scheduler says so.",
		Features:      []feature.Feature{feature.Volumes, feature.TwoZones, feature.Topology},
		StorageBudget: func(o Options) fixtures.StorageBudget { return claimsOfOneUnit(o.zoneBatch()) },
		ExtraTimeout: func(o Options) time.Duration {
			return 5*time.Minute + time.Duration(1+rounds(o.zoneTrials(), o.zoneBatch()))*5*time.Minute
		},
		Run: runZoneConflict,
	}
}

func (o Options) zoneTrials() int { return o.Count(o.Samples.Zone, 30, 90) }

func (o Options) zoneBatch() int { return min(o.room(1), o.zoneTrials(), 30) }

// zoneMode is the trials of one binding mode.
type zoneMode struct {
	*B
	Watchers
	geography
	class string
	// zones is what each pod's zone is drawn from.
	zones              []string
	conflict, reported *Series
}

func runZoneConflict(b *B) {
	r, places := NewWatchers(b.T), geography{}
	for _, node := range b.Cluster.Workers {
		places[node.Zone] = append(places[node.Zone], node)
	}
	mode := func(mode storagev1.VolumeBindingMode, class string, zones []string) zoneMode {
		return zoneMode{
			B: b, Watchers: r, geography: places, class: class, zones: zones,
			conflict: b.NewSeries("conflict", reports.Ratio, modeLabel(mode)),
			reported: b.NewTimedSeries("reported", reports.Milliseconds, modeLabel(mode), Prompt, Optional),
		}
	}
	zones, served := target.Zones(b.Cluster.Workers), b.Cluster.Driver.Nodes
	servedZones := target.Zones(served)
	if len(servedZones) == 0 {
		b.Unsupportedf("no node that the driver serves has a zone")
	}
	if len(servedZones) < len(zones) {
		b.Notef("The driver serves %d of %d zones, so WaitForFirstConsumer is tried in %s only. In another zone its pod would get no volume at all.",
			len(servedZones), len(zones), strings.Join(servedZones, ", "))
	}
	if why := b.Cluster.Features.UnsupportedReason(feature.ImmediateBinding); why != "" {
		b.Notef("Immediate is left out: %s.", why)
	} else {
		mode(storagev1.VolumeBindingImmediate, CreateClass(b.T, storageclass.Immediate), zones).runImmediate()
	}
	mode(storagev1.VolumeBindingWaitForFirstConsumer, CreateClass(b.T, storageclass.WaitForFirstConsumer), servedZones).runWFFC(served)
}

func (m zoneMode) draw() string { return m.zones[rand.N(len(m.zones))] }

func (m zoneMode) runImmediate() {
	var chances []float64
	warm := true
	for _, size := range m.batches("Immediate", m.Options.zoneTrials(), m.Options.zoneBatch(), m.Options.TimeBudget) {
		workloads, volumes := make([]Workload, size), make([]*corev1.PersistentVolume, size)
		m.Together(size, func(t *fixtures.T, i int) {
			// The zone is drawn before the volume exists, and the claim says nothing of it.
			workloads[i] = newWorkload(t, pvc.New(t, m.class, SmallClaim(t)), pods.InZone(m.draw()))
			t.Create(workloads[i].Claim)
			m.Try(t.Within(m.timeoutFor(size)), 0, []*Series{m.conflict}, func(tr *Trial) {
				m.Bound(tr.T, workloads[i].Claim)
				volumes[i] = m.provisioned(tr.T, workloads[i].Claim).Object
			})
		})
		// Pods that should be refused go first and one at a time, since they are timed and leave a kubelet nothing to do.
		var others []Workload
		for i, u := range workloads {
			if volumes[i] == nil {
				continue
			}
			chances = append(chances, m.chance(volumes[i], m.zones))
			m.conflict.Predicted = new(stats.Mean(chances))
			if m.reaches(zoneOf(u.Pod), volumes[i]) {
				others = append(others, u)
				continue
			}
			if warm {
				m.schedule(m.T, WarmUp, newWorkload(m.T, u.Claim, pods.InZone(zoneOf(u.Pod))))
				warm = false
			}
			Pause(m.T, 20*time.Millisecond, 80*time.Millisecond)
			m.schedule(m.T, 0, u, m.conflict, m.reported)
		}
		m.Together(len(others), func(t *fixtures.T, i int) { m.schedule(t, 0, others[i], m.conflict) })
		m.Release(m.Within(m.timeoutFor(size)), workloads...)
	}
}

func (m zoneMode) runWFFC(served []target.Node) {
	m.conflict.Predicted = new(0.0)
	for _, size := range m.batches("WaitForFirstConsumer", m.Options.zoneTrials(), m.Options.zoneBatch(), m.Options.TimeBudget) {
		workloads := make([]Workload, size)
		m.Together(size, func(t *fixtures.T, i int) {
			workloads[i] = newWorkload(t, pvc.Create(t, m.class, SmallClaim(t)), pods.InZone(m.draw()))
			if len(served) < len(t.Cluster.Workers) {
				// Without capacity tracking, the scheduler cannot tell which of a zone's nodes the driver serves.
				zone := slices.DeleteFunc(slices.Clone(served), func(n target.Node) bool { return n.Zone != zoneOf(workloads[i].Pod) })
				pods.OnNode(zone[rand.N(len(zone))])(workloads[i].Pod)
			}
			m.schedule(t.Within(m.timeoutFor(size)), 0, workloads[i], m.conflict)
		})
		m.Release(m.Within(m.timeoutFor(size)), workloads...)
	}
}

// schedule makes the pod, records what the scheduler decides, and deletes it before it can cost a kubelet much.
func (m zoneMode) schedule(t *fixtures.T, number int, u Workload, owed ...*Series) {
	m.Try(t, number, owed, func(tr *Trial) {
		start := time.Now()
		if slices.Contains(owed, m.reported) {
			start = Create(tr, m.Pods, u.Pod)
		} else {
			tr.Create(u.Pod) // These run side by side, so their lag is not that of the timed ones.
		}
		// Any other refusal, such as for a claim or a capacity that the scheduler has not seen yet, is waited out.
		verdict := m.Pods.First(tr.T, u.Pod.Name, "to be scheduled, or refused for its volume's node affinity", func(pod *corev1.Pod) bool {
			return isScheduled(pod) || blamesAffinity(pod) && m.keptApart(u)
		})
		RequestDeletion(tr.T, u.Pod)
		if !isScheduled(verdict.Object) {
			tr.Record(m.conflict, 1)
			tr.Time(m.reported, start, verdict.At)
			return
		}
		tr.Expect(m.reaches(zoneOf(u.Pod), m.provisioned(tr.T, u.Claim).Object),
			u.Pod.Name+" to be scheduled only where its volume is", "it on %s", verdict.Object.Spec.NodeName)
		tr.Record(m.conflict, 0)
	})
	RequestDeletion(t, u.Pod)
}

// keptApart confirms the scheduler's reason, which it also gives when the volume's own node is merely full.
func (m zoneMode) keptApart(u Workload) bool {
	changes := m.Volumes.Of(u.Claim.Name)
	return len(changes) > 0 && !m.reaches(zoneOf(u.Pod), changes[0].Object)
}

func blamesAffinity(pod *corev1.Pod) bool {
	refusal := kube.SchedulerRefusal(pod)
	return slices.ContainsFunc(pods.VolumeAffinityConflict, func(text string) bool { return strings.Contains(refusal, text) })
}

func zoneOf(pod *corev1.Pod) string { return pod.Spec.NodeSelector[corev1.LabelTopologyZone] }

// geography is each zone's workers.
type geography map[string][]target.Node

// reaches reports whether some worker in the zone can use the volume.
func (g geography) reaches(zone string, volume *corev1.PersistentVolume) bool {
	return slices.ContainsFunc(g[zone], func(node target.Node) bool { return node.Reaches(volume) })
}

// chance is the share of zones that cannot use the volume: 1 − 1/zones for one that lives in a single zone.
func (g geography) chance(volume *corev1.PersistentVolume, zones []string) float64 {
	apart := slices.DeleteFunc(slices.Clone(zones), func(zone string) bool { return g.reaches(zone, volume) })
	return float64(len(apart)) / float64(len(zones))
}
