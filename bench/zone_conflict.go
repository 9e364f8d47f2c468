package bench

import (
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/component-helpers/storage/volume"

	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/reports"
	"github.com/plimsoll/plimsoll/reports/stats"
)

func zoneConflict() Benchmark {
	return Benchmark{
		ID:       "bench-zone-conflict",
		Measures: "How often a pod tied to a random zone is kept from its volume under each binding mode, and how soon the scheduler says so.",
		Needs:    []fixtures.Feature{fixtures.Volumes, fixtures.TwoZones, fixtures.Topology},
		Holds:    func(o Options) fixtures.Holding { return claimsOfOneUnit(o.zoneBatch()) },
		Takes: func(o Options) time.Duration {
			return 5*time.Minute + time.Duration(len(batches(o.zoneTrials(), o.zoneBatch())))*5*time.Minute
		},
		Run: runZoneConflict,
	}
}

func (o Options) zoneTrials() int { return o.count(o.Samples.Zone, 30, 90) }

func (o Options) zoneBatch() int { return min(o.room(1), o.zoneTrials(), 30) }

// zoneMode is the trials of one binding mode.
type zoneMode struct {
	*B
	rig
	geography
	class string
	// zones is what each pod's zone is drawn from.
	zones              []string
	conflict, reported *series
}

func runZoneConflict(b *B) {
	r, places := newRig(b.T), geography{}
	all := nodeLabels(b.T)
	for _, node := range b.Workers {
		places[node.Zone] = append(places[node.Zone], all[node.Name])
	}
	mode := func(mode storagev1.VolumeBindingMode, class string, zones []string) zoneMode {
		return zoneMode{
			B: b, rig: r, geography: places, class: class, zones: zones,
			conflict: b.series("conflict", reports.Ratio, modeLabel(mode)),
			reported: b.watched("reported", reports.Milliseconds, modeLabel(mode), prompt, optional),
		}
	}
	zones, served := fixtures.Zones(b.Workers), b.DriverNodes()
	servedZones := fixtures.Zones(served)
	b.Expect(len(servedZones) > 0, "the driver to serve a node that has a zone", "none")
	if len(servedZones) < len(zones) {
		b.Notef("The driver serves %d of %d zones, so late binding is tried in %s only. In another zone its pod would get no volume at all.",
			len(servedZones), len(zones), strings.Join(servedZones, ", "))
	}
	immediate := mode(storagev1.VolumeBindingImmediate, b.Class(), zones)
	late := mode(storagev1.VolumeBindingWaitForFirstConsumer, b.Class(fixtures.Late), servedZones)
	immediate.runImmediate()
	late.runLate(served)
}

func (m zoneMode) draw() string { return m.zones[rand.N(len(m.zones))] }

func (m zoneMode) runImmediate() {
	var chances []float64
	warm := true
	for _, size := range batches(m.Options.zoneTrials(), m.Options.zoneBatch()) {
		uses, volumes := make([]use, size), make([]*corev1.PersistentVolume, size)
		m.Together(size, func(t *fixtures.T, i int) {
			// The zone is drawn before the volume exists, and the claim says nothing of it.
			uses[i] = newUse(t, t.NewClaim(m.class, small(t)), fixtures.InZone(m.draw()))
			t.Create(uses[i].claim)
			m.try(t.Within(m.patienceFor(size)), 0, []*series{m.conflict}, func(tr *trial) {
				m.bound(tr.T, uses[i].claim)
				volumes[i] = m.provisioned(tr.T, uses[i].claim).Object
			})
		})
		// Pods that should be refused go first and one at a time, since they are timed and leave a kubelet nothing to do.
		var others []use
		for i, u := range uses {
			if volumes[i] == nil {
				continue
			}
			chances = append(chances, m.chance(volumes[i], m.zones))
			m.conflict.Predicted = new(stats.Mean(chances))
			if m.reaches(zoneOf(u.pod), volumes[i]) {
				others = append(others, u)
				continue
			}
			if warm {
				m.schedule(m.T, warmUp, newUse(m.T, u.claim, fixtures.InZone(zoneOf(u.pod))))
				warm = false
			}
			pause(m.T, 20*time.Millisecond, 80*time.Millisecond)
			m.schedule(m.T, 0, u, m.conflict, m.reported)
		}
		m.Together(len(others), func(t *fixtures.T, i int) { m.schedule(t, 0, others[i], m.conflict) })
		m.release(m.Within(m.patienceFor(size)), uses...)
	}
}

func (m zoneMode) runLate(served []fixtures.Node) {
	m.conflict.Predicted = new(0.0)
	for _, size := range batches(m.Options.zoneTrials(), m.Options.zoneBatch()) {
		uses := make([]use, size)
		m.Together(size, func(t *fixtures.T, i int) {
			uses[i] = newUse(t, t.Claim(m.class, small(t)), fixtures.InZone(m.draw()))
			if len(served) < len(t.Workers) {
				// Without capacity tracking, the scheduler cannot tell which of a zone's nodes the driver serves.
				zone := slices.DeleteFunc(slices.Clone(served), func(n fixtures.Node) bool { return n.Zone != zoneOf(uses[i].pod) })
				fixtures.OnNode(zone[rand.N(len(zone))])(uses[i].pod)
			}
			m.schedule(t.Within(m.patienceFor(size)), 0, uses[i], m.conflict)
		})
		m.release(m.Within(m.patienceFor(size)), uses...)
	}
}

// schedule makes the pod, records what the scheduler decides, and deletes it before it can cost a kubelet much.
func (m zoneMode) schedule(t *fixtures.T, number int, u use, owed ...*series) {
	m.try(t, number, owed, func(tr *trial) {
		start := time.Now()
		if slices.Contains(owed, m.reported) {
			start = create(tr, m.pods, u.pod)
		} else {
			tr.Create(u.pod) // These run side by side, so their lag is not that of the timed ones.
		}
		// Any other refusal, such as for a claim or a capacity that the scheduler has not seen yet, is waited out.
		verdict := m.pods.First(tr.T, u.pod.Name, "to be scheduled, or refused for its volume's node affinity", func(pod *corev1.Pod) bool {
			return isScheduled(pod) || blamesAffinity(pod) && m.keptApart(u)
		})
		discard(tr.T, u.pod)
		if !isScheduled(verdict.Object) {
			tr.record(m.conflict, 1)
			tr.time(m.reported, start, verdict.At)
			return
		}
		tr.Expect(m.reaches(zoneOf(u.pod), m.provisioned(tr.T, u.claim).Object),
			u.pod.Name+" to be scheduled only where its volume is", "it on %s", verdict.Object.Spec.NodeName)
		tr.record(m.conflict, 0)
	})
	discard(t, u.pod)
}

// keptApart confirms the scheduler's reason, which it also gives when the volume's own node is merely full.
func (m zoneMode) keptApart(u use) bool {
	changes := m.volumes.Of(u.claim.Name)
	return len(changes) > 0 && !m.reaches(zoneOf(u.pod), changes[0].Object)
}

func blamesAffinity(pod *corev1.Pod) bool {
	refusal := fixtures.SchedulerRefusal(pod)
	return slices.ContainsFunc(fixtures.VolumeAffinityConflict, func(text string) bool { return strings.Contains(refusal, text) })
}

func zoneOf(pod *corev1.Pod) string { return pod.Spec.NodeSelector[corev1.LabelTopologyZone] }

// geography is the labels of each zone's workers.
type geography map[string][]labels.Set

// reaches reports whether some worker in the zone can use the volume.
func (g geography) reaches(zone string, pv *corev1.PersistentVolume) bool {
	return slices.ContainsFunc(g[zone], func(node labels.Set) bool { return volume.CheckNodeAffinity(pv, node) == nil })
}

// chance is the share of zones that cannot use the volume: 1 − 1/zones for one that lives in a single zone.
func (g geography) chance(pv *corev1.PersistentVolume, zones []string) float64 {
	apart := slices.DeleteFunc(slices.Clone(zones), func(zone string) bool { return g.reaches(zone, pv) })
	return float64(len(apart)) / float64(len(zones))
}

// nodeLabels returns each node's labels, by its name.
func nodeLabels(t *fixtures.T) map[string]labels.Set {
	var nodes corev1.NodeList
	t.Must(t.Client.List(t.Ctx, &nodes), "list the nodes")
	all := map[string]labels.Set{}
	for _, node := range nodes.Items {
		all[node.Name] = node.Labels
	}
	return all
}
