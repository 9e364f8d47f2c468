package lvm

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"path"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	utilrand "k8s.io/apimachinery/pkg/util/rand"

	"github.com/plimsoll/plimsoll/bench"
	"github.com/plimsoll/plimsoll/driver/api/v1alpha1"
	"github.com/plimsoll/plimsoll/driver/deploy"
	"github.com/plimsoll/plimsoll/driver/params"
	"github.com/plimsoll/plimsoll/driver/tools/wire"
	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/fixtures/pv"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/reports"
)

const (
	smallVolume = "64Mi"
	// wipeTimeout allows for three passes over the large volume on a slow disk.
	wipeTimeout = 5 * time.Minute
	// markScript writes $1 at the start, in the middle and in the last block of device $2, which has $3 blocks.
	markScript    = `for block in 0 $(($3 / 2)) $(($3 - 1)); do printf %s "$1" | dd of="$2" bs=4096 seek=$block conv=notrunc,fsync; done`
	marksEach     = 3
	markBlockSize = 4096
)

// passes is what each method promises, stated apart from the driver's own count.
var passes = map[params.Cleanup]int64{params.RandomFillSinglePass: 1, params.RandomFillThreePass: 3}

func wipeBenchmark() bench.Benchmark {
	return bench.Benchmark{
		ID:          "bench-wipe",
		Description: "The speed of each cleanup method beside shred and the device's ceiling, the time until a deleted volume's space is back, and binding meanwhile.",
		Features:    features{feature.Volumes, feature.RootPods},
		ExtraTimeout: func(o bench.Options) time.Duration {
			return time.Duration(1+fillRounds(o)+reclaimRounds(o)) * wipeTimeout
		},
		Run: runWipe,
	}
}

func fillRounds(o bench.Options) int { return o.Count(o.Samples.Wipe, 2, 10) }

func reclaimRounds(o bench.Options) int { return (fillRounds(o) + 1) / 2 }

// wipes is the trials on one type of volume.
type wipes struct {
	*bench.B
	bench.Watchers
	kind v1alpha1.VolumeType
	// largeVolume is the size of the larger volumes.
	largeVolume string
	// methods lists the cleanups that a class of this type may have.
	methods []params.Cleanup
	group   *v1alpha1.LVMVolumeGroup
}

func runWipe(b *bench.B) {
	b.T = b.Within(wipeTimeout)
	r := bench.NewWatchers(b.T)
	random := []params.Cleanup{params.RandomFillSinglePass, params.RandomFillThreePass}
	thick := &wipes{B: b, Watchers: r, kind: v1alpha1.Thick, methods: append(random, params.Discard)}
	thick.largeVolume = thick.chooseLargeVolume()
	thick.timeFills()
	thick.timeReclaims()
	thick.timeBinding()
	if why := b.Cluster.Features.UnsupportedReason(thinPools); why != "" {
		b.Notef("Thin is left out: %s.", why)
		return
	}
	thin := &wipes{B: b, Watchers: r, kind: v1alpha1.Thin, methods: random, largeVolume: thick.largeVolume}
	thin.timeFills()
	thin.timeReclaims()
}

// chooseLargeVolume is 1Gi, unless this is a default run on a disk too slow to fit that in.
func (w *wipes) chooseLargeVolume() (size string) {
	if w.Options.Full {
		return "1Gi"
	}
	w.inNewGroup(func() {
		fill := w.fill(w.volume(w.class(params.None), "128Mi"), nil, wire.MethodCeiling)
		speed := inMebibytes(fill.Bytes) / fill.Seconds
		if size = largestThatFits(speed, w.Has(thinPools)); size != "1Gi" {
			w.Notef("The large volumes are of %s and not 1Gi, as the disk writes only %.0f MiB/s. --full always uses 1Gi.", size, speed)
		}
	})
	return size
}

// largestThatFits keeps a default run's writes to about a minute, at a speed in MiB/s.
func largestThatFits(speed float64, withThin bool) string {
	writes := 25.0 // Of the large volume's size, over all Thick trials.
	if withThin {
		writes += 20
	}
	switch room := 60 * speed / writes; {
	case room >= 1024:
		return "1Gi"
	case room >= 256:
		return "256Mi"
	}
	return "128Mi"
}

// inNewGroup gives steps an empty group, and removes it afterwards. That bounds the disk in use, and what a scan must read.
func (w *wipes) inNewGroup(steps func()) {
	opts := []groupOption{withFiles("8Gi")}
	if w.kind == v1alpha1.Thin {
		opts = append(opts, withPool("50%"))
	}
	w.group = createGroupOn(w.T, w.Cluster.Driver.Nodes[0], opts...)
	steps()
	w.DeleteAll()
}

func (w *wipes) class(method params.Cleanup) string {
	opts := []classOption{inGroups(w.group), withCleanup(method)}
	if w.kind == v1alpha1.Thin {
		opts = append(opts, thinVolumes)
	}
	return createLocalClass(w.T, opts...).Name
}

func (w *wipes) volume(class, size string) *corev1.PersistentVolumeClaim {
	return pvc.CreateBound(w.T, class, pvc.Block, pvc.WithSize(resource.MustParse(size)))
}

func (w *wipes) labels(method, size string) reports.Labels {
	return reports.Labels{reports.LabelMethod: method, reports.LabelType: string(w.kind), reports.LabelSize: size}
}

// holder runs a pod that has each claim at its deviceOf.
func (w *wipes) holder(claims []*corev1.PersistentVolumeClaim) *corev1.Pod {
	opts := []pods.Option{pods.AsRoot}
	for _, claim := range claims {
		opts = append(opts, pods.MountAt(claim, deviceOf(claim)))
	}
	return pods.Run(w.T, opts...)
}

func deviceOf(claim *corev1.PersistentVolumeClaim) string { return "/dev/" + claim.Name }

// fill overwrites a volume from the driver's pod. A thin one is a device only while a holder has it.
func (w *wipes) fill(claim *corev1.PersistentVolumeClaim, holder *corev1.Pod, method string) (result wire.Fill) {
	if w.kind == v1alpha1.Thick {
		name := path.Base(pv.Of(w.T, claim).Spec.CSI.VolumeHandle)
		result = driverTool[wire.Fill](w.T, w.group, "fill", "--method", method, "--name", name)
	} else {
		number := pods.Sh(w.T, holder, `printf %d:%d $(stat -Lc '0x%t 0x%T' "$1")`, deviceOf(claim))
		out := driverSh(w.T, w.group, `read -r name <"/sys/dev/block/$3/dm/name"; exec "$1" fill --method "$2" --device "/dev/mapper/$name"`,
			deploy.Binary, method, number)
		w.Must(json.Unmarshal([]byte(out), &result), "read the output of fill")
	}
	size := claim.Status.Capacity.Storage().Value()
	w.Expect(result.Bytes == size && result.Seconds > 0, fmt.Sprintf("%s to take time over %d bytes", method, size), "%+v", result)
	return result
}

func (w *wipes) timeFills() {
	w.inNewGroup(func() {
		class, sizes := w.class(params.None), []string{smallVolume, w.largeVolume}
		claims := []*corev1.PersistentVolumeClaim{w.volume(class, sizes[0]), w.volume(class, sizes[1])}
		var holder *corev1.Pod
		if w.kind == v1alpha1.Thin {
			holder = w.holder(claims)
		}
		for i, size := range sizes {
			w.timeFillsOf(claims[i], holder, size)
		}
	})
}

func (w *wipes) timeFillsOf(claim *corev1.PersistentVolumeClaim, holder *corev1.Pod, size string) {
	var methods []string
	for _, method := range w.methods {
		methods = append(methods, string(method))
	}
	methods = append(methods, wire.MethodShred, wire.MethodCeiling)
	speed, memory := map[string]*bench.Series{}, map[string]*bench.Series{}
	for _, method := range methods {
		speed[method] = w.NewSeries("fill", reports.MiBPerSecond, w.labels(method, size))
		if method != wire.MethodShred {
			memory[method] = w.NewSeries("memory", reports.MiB, w.labels(method, size))
		}
	}
	allocated := false
	for round := range w.Trials("fills of "+size, fillRounds(w.Options)) {
		for _, method := range fillOrder(methods) {
			if !allocated {
				w.fill(claim, holder, wire.MethodCeiling)
			}
			result := w.fill(claim, holder, method)
			speed[method].Add(inMebibytes(result.Bytes)/result.Seconds, round, "")
			if peak := memory[method]; peak != nil {
				peak.Add(inMebibytes(result.PeakRSS), round, "")
			}
			allocated = method != string(params.Discard)
		}
	}
}

// fillOrder shuffles the methods, so that none always follows another. Discard frees the backing, and so goes last.
func fillOrder(methods []string) []string {
	order := slices.Clone(methods)
	rand.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
	if i := slices.Index(order, string(params.Discard)); i >= 0 {
		order = append(slices.Delete(order, i, i+1), string(params.Discard))
	}
	return order
}

// deletionCase is a kind of volume whose deletion is timed.
type deletionCase struct {
	method  params.Cleanup
	size    string
	reclaim *bench.Series
}

func (w *wipes) timeReclaims() {
	var all []deletionCase
	// The large ones first, while the group has room for each in one piece.
	for _, size := range []string{w.largeVolume, smallVolume} {
		for _, method := range w.methods {
			all = append(all, deletionCase{method, size, w.NewTimedSeries("reclaim", reports.Milliseconds, w.labels(string(method), size))})
		}
	}
	for range w.Trials("deletions", reclaimRounds(w.Options)) {
		w.inNewGroup(func() { w.reclaimEach(all) })
	}
	w.Notef("%s: each volume's %d markers were in the backing file before its deletion and none was after, for %q.", w.kind, marksEach, w.methods)
}

func (w *wipes) reclaimEach(all []deletionCase) {
	classes := map[params.Cleanup]string{}
	for _, method := range w.methods {
		classes[method] = w.class(method)
	}
	var claims []*corev1.PersistentVolumeClaim
	for _, d := range all {
		claims = append(claims, w.volume(classes[d.method], d.size))
	}
	// The markers start alike, so that one scan finds them all.
	holder, stem := w.holder(claims), "plimsoll-"+utilrand.String(24)+"-"
	for _, claim := range claims {
		// A full volume: a thin wipe skips unmapped blocks, and a thick one would be timed allocating its backing.
		blocks := w.fill(claim, holder, wire.MethodCeiling).Bytes / markBlockSize
		pods.Sh(w.T, holder, markScript, stem+claim.Name+".", deviceOf(claim), strconv.FormatInt(blocks, 10))
	}
	bench.DeleteAndWait(w.T, w.Pods, holder)
	fixtures.Equal(w.T, "the number of markers in the backing file before the deletions", countMarkers(w.T, w.group, stem), int64(marksEach*len(all)))

	for _, i := range rand.Perm(len(all)) {
		meter := meterWrites(w.T, w.group)
		w.Rest()
		w.Try(w.T, 0, []*bench.Series{all[i].reclaim}, func(tr *bench.Trial) { w.TimeDeletion(tr, all[i].reclaim, claims[i]) })
		w.Release(w.T, bench.Workload{Claim: claims[i]})
		// The driver also clears what it frees, so the markers alone would go even if it skipped a pass.
		written, _ := meter.Read(w.T)
		least := passes[all[i].method] * claims[i].Status.Capacity.Storage().Value()
		w.Expect(written >= least, fmt.Sprintf("%s of %s to write %d bytes to the group's device", all[i].method, all[i].size, least), "%d", written)
	}
	if countMarkers(w.T, w.group, stem) == 0 {
		return
	}
	var kept []string
	for i, d := range all {
		if n := countMarkers(w.T, w.group, stem+claims[i].Name+"."); n > 0 {
			kept = append(kept, fmt.Sprintf("%d after %s of %s", n, d.method, d.size))
		}
	}
	w.Failf("no marker in the backing file after the deletion of "+string(w.kind)+" volumes", "%q", kept)
}

// timeBinding binds claims one at a time in a group where a wipe is under way.
func (w *wipes) timeBinding() {
	const mostEachWipe = 30
	w.ResetLag() // The wipe takes processor time from the API server too.
	bound := w.NewTimedSeries("bound-during-wipe", reports.Milliseconds, nil)
	for range w.Trials("binding", reclaimRounds(w.Options)) {
		w.inNewGroup(func() {
			wiped, class := w.volume(w.class(params.RandomFillThreePass), w.largeVolume), w.class(params.None)
			pvc.CreateBound(w.T, class, bench.SmallClaim(w.T))
			bench.RequestDeletion(w.T, wiped)
			w.Volumes.First(w.T, wiped.Name, "to release its volume", func(v *corev1.PersistentVolume) bool {
				return v.Status.Phase == corev1.VolumeReleased
			})
			// Every claim that starts during the wipe counts. Leaving out one that ends after it would hide a wipe that blocks.
			for range mostEachWipe {
				bench.Pause(w.T, 20*time.Millisecond, 80*time.Millisecond)
				if changes := w.Volumes.Of(wiped.Name); changes[len(changes)-1].Deleted {
					return
				}
				claim := pvc.New(w.T, class, bench.SmallClaim(w.T))
				w.Try(w.T, 0, []*bench.Series{bound}, func(tr *bench.Trial) {
					start := bench.Create(tr, w.Claims, claim)
					tr.Time(bound, start, w.Bound(tr.T, claim).At)
				})
			}
		})
	}
}

func inMebibytes(bytes int64) float64 { return float64(bytes) / mebibyte }
