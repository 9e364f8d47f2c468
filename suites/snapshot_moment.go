package suites

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/files"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/fixtures/snapshots"
)

func snapshotMomentChecks() []Check {
	return []Check{{
		ID:            "snapshot-under-writes",
		Description:   "A snapshot of a volume that a pod is writing to is of one moment, or is refused until the writes stop.",
		Subject:       driver,
		Features:      features{feature.Snapshots},
		Patterns:      bothModes,
		StorageBudget: budget{Claims: 2},
		Run: func(t *T) {
			source, ends := newClaim(t), counter{{"/data/before", 0}, {"/data/later", 0}}
			if t.Pattern == fixtures.Block {
				ends = counter{{pods.DevicePath, 0}, {pods.DevicePath, files.Span(t) - 1}}
			}
			writer := podOn(t, source)
			// A copy that is not of one moment needs time to show it, so data lies between the two, by place, by name and by age.
			pods.Sh(t, writer, `[ -e "$1" ] || touch "$1"`, ends[0].path)
			expectFill(t, writer, files.Path(t), min(t.ClaimSize.Value()/4, 64*mebibyte))
			ends.start(t, writer)
			snapshot := snapshots.New(t, snapshots.CreateClass(t), source)

			t.Create(snapshot)

			snapshots.AwaitAnswer(t, snapshot)
			ends.stop(t, writer)
			snapshots.AwaitReady(t, snapshot)
			ends.expectOneMoment(t, podOn(t, pvc.CreateBound(t, pvc.ClassName(source), pvc.RestoreOf(snapshot))))
		},
	}}
}

// counter is two places, to which a pod writes and syncs each number in turn. At any moment the first is level with the second, or one ahead.
type counter [2]struct {
	path  string
	block int64
}

const countScript = `(n=0
until [ -e /tmp/stop ]; do
	n=$((n + 1))
	echo $n | dd of="$1" bs=4096 seek="$2" conv=notrunc,sync,fsync
	echo $n | dd of="$3" bs=4096 seek="$4" conv=notrunc,sync,fsync
	: >/tmp/started; usleep 5000
done) >/dev/null 2>&1 &
until [ -e /tmp/started ]; do kill -0 $!; usleep 20000; done`

func (c counter) start(t *T, pod *corev1.Pod) {
	pods.Sh(t, pod, countScript, c[0].path, fmt.Sprint(c[0].block), c[1].path, fmt.Sprint(c[1].block))
}

func (counter) stop(t *T, pod *corev1.Pod) { pods.Sh(t, pod, ": >/tmp/stop") }

func (c counter) expectOneMoment(t *T, pod *corev1.Pod) {
	t = t.During(fixtures.Persistence, pod)
	var n [2]int64
	for i, place := range c {
		n[i] = fixtures.Number(t, files.ReadBlocks(t, pod, place.path, fmt.Sprint(place.block)).Stdout)
	}
	t.Expect(n[0] == n[1] || n[0] == n[1]+1, "two counts that were synced in turn to be of one moment", "%d and %d", n[0], n[1])
}
