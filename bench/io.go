package bench

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/files"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/fixtures/storageclass"
	"github.com/plimsoll/plimsoll/reports"
)

// ioUnits is the size of the claim. fio works on half of it, up to 4 GiB.
func (o Options) ioUnits() int { return min(4, max(1, cmp.Or(o.MaxUnits, 4))) }

func readWrite() Benchmark {
	return Benchmark{
		ID:               "bench-io",
		Description:      "fio's fdatasync latency, random 4 KiB reads and writes, and sequential throughput.",
		Features:         []feature.Feature{feature.Volumes, feature.Fio},
		OptionalFeatures: fixtures.Block.Features(),
		StorageBudget:    func(o Options) fixtures.StorageBudget { return fixtures.StorageBudget{Claims: 1, Units: o.ioUnits()} },
		ExtraTimeout:     func(o Options) time.Duration { return 20*time.Minute + time.Duration(o.ioTrials())*3*time.Minute },
		Extended:         true,
		Run:              runIO,
	}
}

func (o Options) ioTrials() int { return o.Count(o.Samples.IO, 3, 10) }

type ioJob struct {
	metric  string
	unit    reports.Unit
	flags   string
	samples func(fioReport) []float64
}

func ioJobs(o Options) []ioJob {
	direct := fmt.Sprintf(" --direct=1 --ioengine=libaio --time_based --runtime=%dms --ramp_time=100ms", o.Count(0, 500, 5000))
	return []ioJob{
		// As a database writes its log: into room that it has filled before, and through the page cache.
		{"fdatasync", reports.Milliseconds, "--rw=write --bs=8k --ioengine=psync --fdatasync=1 --number_ios=500 --runtime=30s", fioReport.syncs},
		{"random-read", reports.IOPS, "--rw=randread --bs=4k --iodepth=16" + direct, fioReport.iops},
		{"random-write", reports.IOPS, "--rw=randwrite --bs=4k --iodepth=16" + direct, fioReport.iops},
		{"sequential-read", reports.MiBPerSecond, "--rw=read --bs=1M --iodepth=4" + direct, fioReport.throughput},
		{"sequential-write", reports.MiBPerSecond, "--rw=write --bs=1M --iodepth=4" + direct, fioReport.throughput},
	}
}

func runIO(b *B) {
	r, node, class := NewWatchers(b.T), b.Cluster.Driver.Nodes[0], CreateClass(b.T, storageclass.WaitForFirstConsumer)
	image, err := b.Cluster.FioImage(b.Ctx, node.Name)
	b.Must(err, "get an image with fio")
	size := b.Size(b.Options.ioUnits())
	span := min(size.Value()/2/mebibyte, 4096)
	b.Notef("fio works on %d MiB of a claim of %s. A cache below the volume may hold all of that.", span, &size)
	onVolume := func(t *fixtures.T, volume string, opts ...pvc.Option) {
		w := newWorkload(t, pvc.Create(t, class, append(opts, pvc.WithSize(size))...), pods.OnNode(node), pods.Image(image))
		t.Create(w.Pod)
		pods.AwaitRunning(t, w.Pod)
		measureIO(b, t, w.Pod, volume, span)
		r.Release(t, w)
	}
	onVolume(b.T, "filesystem")
	if b.Uses(feature.Block) && b.Uses(feature.RootPods) {
		onVolume(b.WithPattern(fixtures.Block), "block", pvc.Block)
	}
	if b.Cluster.Disposable {
		measureIO(b, b.T, pods.Run(b.T, pods.EmptyDir(corev1.StorageMediumDefault, ""), pods.OnNode(node), pods.Image(image)), reports.NodeDisk, span)
	}
}

// measureIO runs the jobs in turn, so that a drift of the backend's speed falls on all alike.
func measureIO(b *B, t *fixtures.T, pod *corev1.Pod, volume string, span int64) {
	fio := func(t *fixtures.T, flags string) fioReport {
		// Fresh random data defeats compression and deduplication, and fresh offsets a cache.
		all := fmt.Sprintf("--name=plimsoll --output-format=json+ --refill_buffers --randrepeat=0 --filename=%s --size=%dM %s", files.Path(t), span, flags)
		out := pods.Exec(t, pod, pod.Spec.Containers[0].Name, append([]string{"fio"}, strings.Fields(all)...)...)
		t.Expect(out.Code == 0, "fio "+all+" to succeed", "exit %d: %s %.300s", out.Code, out.Stderr, out.Stdout)
		report, err := parseFio(out.Stdout)
		t.Must(err, "read fio's output")
		return report
	}
	// A block that was never written is read without touching the disk.
	fio(t.WithExtraTimeout(10*time.Minute), "--rw=write --bs=1M --direct=1 --ioengine=libaio --iodepth=4 --end_fsync=1")
	jobs := ioJobs(b.Options)
	series := make([]*Series, len(jobs))
	for i, job := range jobs {
		series[i] = b.NewSeries(job.metric, job.unit, reports.Labels{reports.LabelVolume: volume}, Grouped)
	}
	for trial := range b.Trials(volume, b.Options.ioTrials()) {
		for i, job := range jobs {
			for _, sample := range job.samples(fio(t.WithExtraTimeout(time.Minute), job.flags)) {
				series[i].Add(sample, trial, "")
			}
		}
	}
}
