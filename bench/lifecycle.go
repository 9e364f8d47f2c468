package bench

import (
	"strconv"
	"time"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/reports"
)

// snapshotUnits is what a source, its snapshot and a restore hold.
const snapshotUnits = 3

func lifecycle() Benchmark {
	return Benchmark{
		ID:       "bench-lifecycle",
		Measures: "The time to expand a volume, to snapshot it, to restore the snapshot, and to delete a volume.",
		Needs:    []fixtures.Feature{fixtures.Volumes},
		Holds: func(o Options) fixtures.Holding {
			holds := fixtures.Holding{Claims: max(1, o.expansionBatch()), Units: max(1, 2*o.expansionBatch())}
			if o.roomForSnapshots() {
				holds.Claims, holds.Units = max(holds.Claims, 2), max(holds.Units, snapshotUnits)
			}
			return holds
		},
		Takes: func(o Options) time.Duration { return time.Duration(o.lifecycleTrials()+2) * 5 * time.Minute },
		Run:   runLifecycle,
	}
}

func (o Options) lifecycleTrials() int { return o.count(o.Samples.Lifecycle, 3, 10) }

// expansionBatch is how many volumes are made ready together. Each is expanded once, as some clouds allow no more.
func (o Options) expansionBatch() int { return min(o.room(2), o.lifecycleTrials()+1, 6) }

func (o Options) roomForSnapshots() bool { return o.room(1) >= 2 && o.room(snapshotUnits) >= 1 }

func runLifecycle(b *B) {
	r, class := newRig(b.T), b.Class()
	timeDeletion(b, r, class)
	switch why := b.Lacks(fixtures.Expansion); {
	case why != "":
		b.Notef("expand is left out: %s.", why)
	case b.Options.expansionBatch() == 0:
		b.Notef("expand is left out: the cap has no room for a claim to grow.")
	default:
		timeExpansion(b, r, class)
	}
	switch why := b.Lacks(fixtures.Snapshots); {
	case why != "":
		b.Notef("snapshot and restore are left out: %s.", why)
	case !b.Options.roomForSnapshots():
		b.Notef("snapshot and restore are left out: the cap has no room for a volume, its snapshot and a restore.")
	default:
		timeSnapshots(b, r, class)
	}
}

// timeDeletion uses volumes that were never mounted, so that no unmount or detach is timed with it.
func timeDeletion(b *B, r rig, class string) {
	deleted := b.watched("delete", reports.Milliseconds, nil)
	for i := warmUp; i < b.Options.lifecycleTrials(); i++ {
		claim := b.BoundClaim(class)
		b.rest()
		b.try(b.T, i, []*series{deleted}, func(tr *trial) { r.reclaim(tr, deleted, claim) })
		r.release(b.T, use{claim: claim})
	}
}

func timeExpansion(b *B, r rig, class string) {
	expanded := b.watched("expand", reports.Milliseconds, nil)
	online := true
	var opts []fixtures.ClaimOption
	switch {
	case b.Has(fixtures.OnlineExpansion):
		b.Notef("expand is of a mounted filesystem.")
	case b.Has(fixtures.Bundled):
		opts = append(opts, fixtures.RawBlock)
		b.Notef("expand is of a raw block volume in use: %s.", b.Lacks(fixtures.OnlineExpansion))
	default:
		online = false
		b.Notef("expand is of an unused volume, and includes the mount if the node has to finish it.")
	}
	number := warmUp
	for _, size := range batches(b.Options.lifecycleTrials()+1, b.Options.expansionBatch()) {
		uses := make([]use, size)
		b.Together(size, func(t *fixtures.T, i int) {
			uses[i] = newUse(t, t.BoundClaim(class, opts...))
			if online {
				t.Create(uses[i].pod)
				t.AwaitRunning(uses[i].pod)
			}
		})
		for _, u := range uses {
			b.rest()
			b.try(b.T, number, []*series{expanded}, func(tr *trial) { expand(tr, r, expanded, u, online) })
			if !online {
				r.release(b.T, u) // Its pod may still be starting.
			}
			number++
		}
		r.release(b.T, uses...)
	}
}

func expand(tr *trial, r rig, expanded *series, u use, online bool) {
	size := u.claim.Status.Capacity.Storage().DeepCopy()
	size.Add(tr.Unit)
	grown := func(c *corev1.PersistentVolumeClaim) bool { return c.Status.Capacity.Storage().Cmp(size) >= 0 }
	larger := u.claim.DeepCopy()
	fixtures.Sized(size)(larger)
	start := tr.write(func() {
		tr.Must(tr.Client.Patch(tr.Ctx, larger, client.MergeFrom(u.claim)), "resize "+u.claim.Name)
	}, func() time.Time {
		return r.claims.First(tr.T, u.claim.Name, "to show its new request", func(c *corev1.PersistentVolumeClaim) bool {
			return c.Spec.Resources.Requests.Storage().Cmp(size) == 0
		}).At
	})
	resized := r.claims.First(tr.T, u.claim.Name, "to be resized by the controller", func(c *corev1.PersistentVolumeClaim) bool {
		return grown(c) || fixtures.NeedsNodeResize(c)
	})
	switch {
	case grown(resized.Object):
	case online:
		// The kubelet looks at a volume's size only when it syncs the pod: each minute or so, or when the pod changes.
		touched := u.pod.DeepCopy()
		metav1.SetMetaDataAnnotation(&touched.ObjectMeta, probeAnnotation, "resized")
		tr.Must(tr.Client.Patch(tr.Ctx, touched, client.MergeFrom(u.pod)), "annotate "+u.pod.Name)
	default:
		tr.Create(u.pod)
	}
	tr.time(expanded, start, r.claims.First(tr.T, u.claim.Name, "to have a capacity of "+size.String(), grown).At)
}

func timeSnapshots(b *B, r rig, class string) {
	taken, restored := b.watched("snapshot", reports.Milliseconds, nil), b.watched("restore", reports.Milliseconds, nil)
	snapshots, snapshotClass := fixtures.Record[*snapshotv1.VolumeSnapshot](b.T), b.SnapshotClass()
	source := b.BoundClaim(class)
	pod := b.RunningPod(fixtures.Mount(source))
	kibibytes := strconv.FormatInt(min(b.Unit.Value()/8, 16*mebibyte)>>10, 10)
	for i := warmUp; i < b.Options.lifecycleTrials(); i++ {
		// Fresh data each time, or an incremental snapshot would have nothing to do.
		b.Sh(pod, `dd if=/dev/urandom of="$1/data" bs=1024 count="$2" conv=fsync`, fixtures.DataDir, kibibytes)
		snapshot := b.NewSnapshot(snapshotClass, source)
		restore := b.NewClaim(class, fixtures.RestoreOf(snapshot), fixtures.Sized(*source.Status.Capacity.Storage()))
		b.rest()
		b.try(b.T, i, []*series{taken, restored}, func(tr *trial) {
			start := create(tr, snapshots, snapshot)
			tr.time(taken, start, snapshots.First(tr.T, snapshot.Name, "to be ready to use", fixtures.IsReady).At)
			b.rest()
			start = create(tr, r.claims, restore)
			tr.time(restored, start, r.bound(tr.T, restore).At)
		})
		r.release(b.T, use{claim: restore})
		remove(b.T, snapshots, snapshot)
	}
}
