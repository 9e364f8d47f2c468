package bench

import (
	"strconv"
	"time"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/fixtures/snapshots"
	"github.com/plimsoll/plimsoll/reports"
)

// snapshotUnits is what a source, its snapshot and a restore hold.
const snapshotUnits = 3

func lifecycle() Benchmark {
	return Benchmark{
		ID:          "bench-lifecycle",
		Description: "The time to expand a volume, to snapshot it, to restore the snapshot, and to delete a volume.",
		Features:    []feature.Feature{feature.Volumes},
		StorageBudget: func(o Options) fixtures.StorageBudget {
			budget := fixtures.StorageBudget{Claims: max(1, o.expansionBatch()), Units: max(1, 2*o.expansionBatch())}
			if o.roomForSnapshots() {
				budget.Claims, budget.Units = max(budget.Claims, 2), max(budget.Units, snapshotUnits)
			}
			return budget
		},
		ExtraTimeout: func(o Options) time.Duration { return time.Duration(o.lifecycleTrials()+2) * 5 * time.Minute },
		Run:          runLifecycle,
	}
}

func (o Options) lifecycleTrials() int { return o.Count(o.Samples.Lifecycle, 3, 10) }

// expansionBatch is how many volumes are made ready together. Each is expanded once, as some clouds allow no more.
func (o Options) expansionBatch() int { return min(o.room(2), o.lifecycleTrials()+1, 6) }

func (o Options) roomForSnapshots() bool { return o.room(1) >= 2 && o.room(snapshotUnits) >= 1 }

func runLifecycle(b *B) {
	r, class := NewWatchers(b.T), CreateClass(b.T, immediateIfOffered(b.T), func(class *storagev1.StorageClass) {
		class.AllowVolumeExpansion = new(b.Has(feature.Expansion))
	})
	timeDeletion(b, r, class)
	switch why := b.Cluster.Features.UnsupportedReason(feature.Expansion); {
	case why != "":
		b.Notef("expand is left out: %s.", why)
	case !b.Has(feature.OnlineExpansion) && !b.Has(feature.OfflineExpansion):
		b.Notef("expand is left out: %s.", b.Cluster.Features.UnsupportedReason(feature.OnlineExpansion))
	case b.Options.expansionBatch() == 0:
		b.Notef("expand is left out: the cap has no room for a claim to grow.")
	default:
		timeExpansion(b, r, class)
	}
	switch why := b.Cluster.Features.UnsupportedReason(feature.Snapshots); {
	case why != "":
		b.Notef("snapshot and restore are left out: %s.", why)
	case !b.Options.roomForSnapshots():
		b.Notef("snapshot and restore are left out: the cap has no room for a volume, its snapshot and a restore.")
	default:
		timeSnapshots(b, r, class)
	}
}

// timeDeletion uses volumes that were never mounted, so that no unmount or detach is timed with it.
func timeDeletion(b *B, r Watchers, class string) {
	deleted := b.NewTimedSeries("delete", reports.Milliseconds, nil)
	for i := range b.warmTrials("delete", b.Options.lifecycleTrials()) {
		claim := pvc.CreateBound(b.T, class)
		b.Rest()
		b.Try(b.T, i, []*Series{deleted}, func(tr *Trial) { r.TimeDeletion(tr, deleted, claim) })
		r.Release(b.T, Workload{Claim: claim})
	}
}

func timeExpansion(b *B, r Watchers, class string) {
	kind, online := "unused", b.Has(feature.OnlineExpansion)
	var opts []pvc.Option
	switch {
	case online && !b.Has(feature.OnlineExt4) && b.Has(feature.Block):
		kind, opts = "block", append(opts, pvc.Block)
		b.Notef("expand is of a raw block volume in use: %s.", b.Cluster.Features.UnsupportedReason(feature.OnlineExt4))
	case online:
		kind = "filesystem"
	default:
		b.Notef("expand is of an unused volume, and includes the mount if the node has to finish it.")
	}
	expanded := b.NewTimedSeries("expand", reports.Milliseconds, reports.Labels{reports.LabelVolume: kind})
	number := WarmUp
	for _, size := range b.batches("expand", b.Options.lifecycleTrials()+1, b.Options.expansionBatch(), b.Options.TimeBudget) {
		workloads := make([]Workload, size)
		b.Together(size, func(t *fixtures.T, i int) {
			workloads[i] = newWorkload(t, pvc.CreateBound(t, class, opts...))
			if online {
				t.Create(workloads[i].Pod)
				pods.AwaitRunning(t, workloads[i].Pod)
			}
		})
		for _, u := range workloads {
			b.Rest()
			b.Try(b.T, number, []*Series{expanded}, func(tr *Trial) { expand(tr, r, expanded, u, online) })
			if !online {
				r.Release(b.T, u) // Its pod may still be starting.
			}
			number++
		}
		r.Release(b.T, workloads...)
	}
}

func expand(tr *Trial, r Watchers, expanded *Series, u Workload, online bool) {
	size := u.Claim.Status.Capacity.Storage().DeepCopy()
	size.Add(tr.ClaimSize)
	grown := func(c *corev1.PersistentVolumeClaim) bool { return c.Status.Capacity.Storage().Cmp(size) >= 0 }
	larger := u.Claim.DeepCopy()
	pvc.WithSize(size)(larger)
	start := tr.Write(func() {
		tr.Must(tr.Client.Patch(tr.Ctx, larger, client.MergeFrom(u.Claim)), "resize "+u.Claim.Name)
	}, func() time.Time {
		return r.Claims.First(tr.T, u.Claim.Name, "to show its new request", func(c *corev1.PersistentVolumeClaim) bool {
			return c.Spec.Resources.Requests.Storage().Cmp(size) == 0
		}).At
	})
	resized := r.Claims.First(tr.T, u.Claim.Name, "to be resized by the controller", func(c *corev1.PersistentVolumeClaim) bool {
		return grown(c) || pvc.NeedsNodeResize(c)
	})
	switch {
	case grown(resized.Object):
	case online:
		// The kubelet looks at a volume's size only when it syncs the pod: each minute or so, or when the pod changes.
		touched := u.Pod.DeepCopy()
		metav1.SetMetaDataAnnotation(&touched.ObjectMeta, probeAnnotation, "resized")
		tr.Must(tr.Client.Patch(tr.Ctx, touched, client.MergeFrom(u.Pod)), "annotate "+u.Pod.Name)
	default:
		tr.Create(u.Pod)
	}
	tr.Time(expanded, start, r.Claims.First(tr.T, u.Claim.Name, "to have a capacity of "+size.String(), grown).At)
}

func timeSnapshots(b *B, r Watchers, class string) {
	taken, restored := b.NewTimedSeries("snapshot", reports.Milliseconds, nil), b.NewTimedSeries("restore", reports.Milliseconds, nil)
	history, snapshotClass := fixtures.Record[*snapshotv1.VolumeSnapshot](b.T), snapshots.CreateClass(b.T)
	source := pvc.CreateBound(b.T, class)
	pod := pods.Run(b.T, pods.Mount(source))
	kibibytes := strconv.FormatInt(min(b.ClaimSize.Value()/8, 16*mebibyte)>>10, 10)
	for i := range b.warmTrials("snapshot and restore", b.Options.lifecycleTrials()) {
		// Fresh data each time, or an incremental snapshot would have nothing to do.
		pods.Sh(b.T, pod, `dd if=/dev/urandom of="$1/data" bs=1024 count="$2" conv=fsync`, pods.DataDir, kibibytes)
		snapshot := snapshots.New(b.T, snapshotClass, source)
		restore := pvc.New(b.T, class, pvc.RestoreOf(snapshot), pvc.WithSize(*source.Status.Capacity.Storage()))
		b.Rest()
		b.Try(b.T, i, []*Series{taken, restored}, func(tr *Trial) {
			start := Create(tr, history, snapshot)
			tr.Time(taken, start, history.First(tr.T, snapshot.Name, "to be ready to use", snapshots.IsReady).At)
			pvc.SelectNode(tr.T, restore)
			b.Rest()
			start = Create(tr, r.Claims, restore)
			tr.Time(restored, start, r.Bound(tr.T, restore).At)
		})
		r.Release(b.T, Workload{Claim: restore})
		snapshots.Delete(b.T, snapshot)
	}
}
