package bench

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/disrupt"
	"github.com/plimsoll/plimsoll/fixtures/files"
	"github.com/plimsoll/plimsoll/fixtures/nodes"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/fixtures/pv"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/fixtures/storageclass"
	"github.com/plimsoll/plimsoll/kube"
	"github.com/plimsoll/plimsoll/reports"
	"github.com/plimsoll/plimsoll/target"
)

func failover() Benchmark {
	return Benchmark{
		ID:            "bench-failover",
		Description:   "The time from a pod's deletion, a drain or a node's loss until a new pod has read the volume's data.",
		Features:      []feature.Feature{feature.Volumes},
		StorageBudget: func(Options) fixtures.StorageBudget { return claimsOfOneUnit(1) },
		ExtraTimeout:  func(o Options) time.Duration { return time.Duration(o.failoverTrials()+1) * 15 * time.Minute },
		Extended:      true,
		Run:           runFailover,
	}
}

func (o Options) failoverTrials() int { return o.Count(o.Samples.Failover, 3, 10) }

// database is a volume with data, and the pod that has it now.
type database struct {
	Watchers
	Workload
	data files.Data
}

// failoverPhases each run from the same start.
type failoverPhases struct{ stopped, running, readable *Series }

// failOver makes n trials of one cause. One that times out is counted, and fails the benchmark.
func failOver(b *B, cause string, n int, trial func(*Trial, failoverPhases)) {
	series := func(metric string) *Series {
		return b.NewSeries(metric, reports.Milliseconds, reports.Labels{reports.LabelCause: cause})
	}
	phases := failoverPhases{series("stopped"), series("running"), series("readable")}
	for i := range b.Trials(cause, n) {
		b.Rest()
		b.Try(b.T, i, []*Series{phases.stopped, phases.running, phases.readable}, func(tr *Trial) { trial(tr, phases) })
		b.Expect(phases.readable.Timeouts == 0, "the data to be readable again after each "+cause, "trial %d time out", i+1)
	}
}

func runFailover(b *B) {
	home, found := nodes.WithNeighbour(b.T)
	if !found {
		home = b.Cluster.Driver.Nodes[0]
	}
	claim := pvc.Create(b.T, CreateClass(b.T, storageclass.WaitForFirstConsumer))
	d := &database{Watchers: NewWatchers(b.T), Claim: claim}
	d.Pod = pods.Run(b.T, pods.Mount(claim), pods.OnNode(home))
	d.data = files.Put(b.T, d.Pod)

	trials := b.Options.failoverTrials()
	failOver(b, "deletion", trials, func(tr *Trial, p failoverPhases) { d.replace(tr, p, home, deletePod) })
	volume := pv.Of(b.T, claim)
	reach := slices.DeleteFunc(slices.Clone(b.Cluster.Driver.Nodes), func(node target.Node) bool { return !node.Reaches(volume) })
	if len(reach) < 2 || b.Has(feature.SingleNodeVolume) {
		b.Notef("drain and node-loss are left out: the volume cannot move to another node, so its data is out of reach while its own is down.")
		return
	}
	away := func() target.Node { return nodes.OtherThan(d.Pod.Spec.NodeName, reach)[0] }
	failOver(b, "drain", trials, func(tr *Trial, p failoverPhases) { d.replace(tr, p, away(), deletePod) })
	if why := whyNoNodeLoss(b, reach); why != "" {
		b.Notef("node-loss is left out: %s.", why)
		return
	}
	failOver(b, "node-loss", min(trials, 3), func(tr *Trial, p failoverPhases) {
		disrupt.WithNodeLost(tr.T, nodes.Of(tr.T, d.Pod), func() { d.replace(tr, p, away(), disrupt.ForceDelete) })
	})
}

func whyNoNodeLoss(b *B, reach []target.Node) string {
	if why := b.Cluster.Features.UnsupportedReason(feature.NodeRestart, feature.DriverPods); why != "" {
		return why
	}
	if !b.Options.Full {
		return "it is measured only with --full"
	}
	if slices.ContainsFunc(reach, func(node target.Node) bool { return disrupt.HasController(b.T, node) }) {
		return "the driver's controller or backend runs on one of the volume's nodes"
	}
	return ""
}

// replace ends the pod and, once it is gone, starts another on the node, as a StatefulSet does.
func (d *database) replace(tr *Trial, phases failoverPhases, node target.Node, end func(*fixtures.T, *corev1.Pod)) {
	old, heir := d.Pod, pods.New(tr.T, pods.Mount(d.Claim), pods.OnNode(node))
	start := time.Now()
	end(tr.T, old)
	tr.Time(phases.stopped, start, d.Pods.Deleted(tr.T, old.Name).At)
	tr.Create(heir)
	running := d.Pods.First(tr.T, heir.Name, "to be running", kube.IsRunning)
	tr.Time(phases.running, start, running.At)
	d.Pod = running.Object.DeepCopy()
	d.data.Expect(tr.T, d.Pod)
	tr.Time(phases.readable, start, time.Now())
}

func deletePod(t *fixtures.T, pod *corev1.Pod) { RequestDeletion(t, pod) }
