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

func (b *B) newFailoverPhases(cause string) failoverPhases {
	series := func(metric string) *Series {
		return b.NewSeries(metric, reports.Milliseconds, reports.Labels{reports.LabelCause: cause})
	}
	return failoverPhases{series("stopped"), series("running"), series("readable")}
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

	deletion := b.newFailoverPhases("deletion")
	for i := range b.Options.failoverTrials() {
		d.replace(b, i, deletion, home, deletePod)
	}
	volume := pv.Of(b.T, claim)
	reach := slices.DeleteFunc(slices.Clone(b.Cluster.Driver.Nodes), func(node target.Node) bool { return !node.Reaches(volume) })
	if len(reach) < 2 || b.Has(feature.SingleNodeVolume) {
		b.Notef("drain and node-loss are left out: the volume cannot move to another node, so its data is out of reach while its own is down.")
		return
	}
	away := func() target.Node { return nodes.OtherThan(d.Pod.Spec.NodeName, reach)[0] }
	drain := b.newFailoverPhases("drain")
	for i := range b.Options.failoverTrials() {
		d.replace(b, i, drain, away(), deletePod)
	}
	if why := whyNoNodeLoss(b, reach); why != "" {
		b.Notef("node-loss is left out: %s.", why)
		return
	}
	loss := b.newFailoverPhases("node-loss")
	for i := range min(b.Options.failoverTrials(), 3) {
		disrupt.WithNodeLost(b.T, nodes.Of(b.T, d.Pod), func() { d.replace(b, i, loss, away(), disrupt.ForceDelete) })
	}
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
func (d *database) replace(b *B, trial int, phases failoverPhases, node target.Node, end func(*fixtures.T, *corev1.Pod)) {
	b.Rest()
	old, heir := d.Pod, pods.New(b.T, pods.Mount(d.Claim), pods.OnNode(node))
	start := time.Now()
	end(b.T, old)
	phases.stopped.Add(millis(d.Pods.Deleted(b.T, old.Name).At.Sub(start)), trial, "")
	b.Create(heir)
	running := d.Pods.First(b.T, heir.Name, "to be running", kube.IsRunning)
	phases.running.Add(millis(running.At.Sub(start)), trial, "")
	d.Pod = running.Object.DeepCopy()
	d.data.Expect(b.T, d.Pod)
	phases.readable.Add(millis(time.Since(start)), trial, "")
}

func deletePod(t *fixtures.T, pod *corev1.Pod) { RequestDeletion(t, pod) }
