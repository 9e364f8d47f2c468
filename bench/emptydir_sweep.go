package bench

import (
	"cmp"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/cgroup"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/reports"
)

// cell is one point of the sweep. Sizes are in MiB, and a sizeLimit of 0 is none.
type cell struct{ written, limit, sizeLimit int }

// cells keeps what is written well clear of each limit, where the writer's own memory would decide the outcome.
func cells(full bool) []cell {
	written, limits, sizeLimits := []int{16, 100}, []int{64, 128}, []int{32, 0}
	if full {
		written, limits, sizeLimits = []int{16, 48, 100, 200}, []int{64, 128, 256}, []int{32, 160, 0}
	}
	var all []cell
	for _, w := range written {
		for _, l := range limits {
			for _, s := range sizeLimits {
				all = append(all, cell{w, l, s})
			}
		}
	}
	return all
}

// quantity is a number of MiB as Kubernetes writes it, or "" for 0.
func quantity(mebibytes int) string {
	if mebibytes == 0 {
		return ""
	}
	return fmt.Sprintf("%dMi", mebibytes)
}

// countingWriter writes with the shell's own echo, so that it stays the only process. What it prints after each
// MiB comes back as the container's termination message, which needs no access to the node. Restarted, it idles.
func countingWriter(mebibytes int) string {
	return fmt.Sprintf(`file=%s/fill; if [ -e $file ]; then %s; exit; fi
exec 3>$file; line=x; while [ ${#line} -lt 65536 ]; do line=$line$line; done; line=${line#x}
n=0; while [ $n -lt %d ]; do
	for _ in 0 1 2 3 4 5 6 7 8 9 a b c d e f; do echo "$line" >&3 || exit 1; done
	n=$((n + 1)); echo $n
done`, pods.DataDir, pods.Idle, mebibytes)
}

func (m memoryBench) sweep() {
	grid := cells(m.Options.Full)
	for first, n := range m.batches("sweep", len(grid), m.Options.podBatch(), 0) {
		batch := grid[first : first+n]
		all := make([]*Series, len(batch))
		for i, c := range batch {
			all[i] = m.NewSeries("sweep", reports.MiB, reports.Labels{
				reports.LabelWritten: quantity(c.written), reports.LabelLimit: quantity(c.limit),
				reports.LabelSizeLimit: cmp.Or(quantity(c.sizeLimit), "none"),
			})
		}
		m.Together(len(batch), func(t *fixtures.T, i int) {
			c := batch[i]
			pod := pods.Create(t, pods.Script(countingWriter(c.written)), pods.MemoryLimit(quantity(c.limit)),
				pods.EmptyDir(corev1.StorageMediumMemory, quantity(c.sizeLimit)),
				func(pod *corev1.Pod) { pod.Spec.RestartPolicy = corev1.RestartPolicyOnFailure })
			m.Try(t, 0, all[i:i+1], func(tr *Trial) {
				written, outcome := m.outcome(tr.T, pod, c)
				tr.recordAs(all[i], float64(written), outcome)
			})
			DeleteAndWait(t, m.pods, pod)
		})
	}
}

func (m memoryBench) outcome(t *fixtures.T, pod *corev1.Pod, c cell) (written int, outcome string) {
	_, end := m.ended(t, pod)
	switch {
	case end.ExitCode == 0:
		return c.written, "fine"
	case !wasOOMKilled(end):
		t.Expect(strings.Contains(end.Message, "No space left"), "the writer in "+pod.Name+" to finish, run out of space or be OOMKilled",
			"%s, exit %d: %s", end.Reason, end.ExitCode, end.Message)
		outcome = "ENOSPC"
	case m.loops(t, pod):
		outcome = "restart-loop"
	default:
		outcome = oomKilled
	}
	written = progress(end.Message)
	t.Expect(written > 0, "the termination message of "+pod.Name+" to say how much was written", "%q", end.Message)
	return written, outcome
}

// compareMedia writes the same 50 MiB to each medium, and records how the container's counters rise.
func (m memoryBench) compareMedia() {
	media := []corev1.StorageMedium{corev1.StorageMediumMemory, corev1.StorageMediumDefault}
	var shmem, cache []*Series
	for _, medium := range media {
		label := reports.Labels{reports.LabelMedium: cmp.Or(string(medium), "disk")}
		shmem, cache = append(shmem, m.NewSeries("shmem", reports.MiB, label)), append(cache, m.NewSeries("page-cache", reports.MiB, label))
	}
	m.Together(len(media), func(t *fixtures.T, i int) {
		pod := pods.Run(t, pods.EmptyDir(media[i], ""), pods.MemoryLimit("128Mi"))
		for number := range m.Options.Count(0, 1, 6) {
			if number > 0 {
				pods.Sh(t, pod, `rm "$1/fill"`, pods.DataDir)
			}
			before := cgroup.ContainerMemory(t, pod)
			pods.Sh(t, pod, `dd if=/dev/zero of="$1/fill" bs=1048576 count=50`, pods.DataDir)
			after := cgroup.ContainerMemory(t, pod)
			shmem[i].Add(mebibytes(after.Shmem-before.Shmem), number, "")
			cache[i].Add(mebibytes((after.Cache-after.Shmem)-(before.Cache-before.Shmem)), number, "")
		}
		RequestDeletion(t, pod)
	})
}
