package bench

import (
	"bufio"
	"io"
	"math/rand/v2"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/cgroup"
	"github.com/plimsoll/plimsoll/fixtures/nodes"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/reports"
)

const (
	oomLimit = "64Mi"
	// stateWindow is how long a pod's states are followed. It covers the kubelet's first back-off, of 10 s.
	stateWindow = 15 * time.Second
	// outlivesLimit is how long a node waits for an emptyDir to go, before scaling.
	outlivesLimit = time.Minute
)

// The writer is the container's only process, since cgroup v1 kills one process and not the container.
const (
	// onTrigger waits for triggerScript. /dev/shm outlives a container, so a restarted one finds the FIFO and only idles.
	onTrigger     = "mkfifo /dev/shm/go 2>/dev/null || { " + pods.Idle + "; exit; }\nread -r _ </dev/shm/go\n"
	overfill      = onTrigger + "exec dd if=/dev/zero of=" + pods.DataDir + "/fill bs=1048576 count=100"
	triggerScript = `until [ -p /dev/shm/go ]; do sleep 0.05; done; exec 4>/dev/shm/go; sleep "$1"; echo now; echo >&4`

	// holdLifeline opens a FIFO that the kernel closes at the moment that the writer dies.
	holdLifeline = "mkfifo " + pods.DataDir + "/alive; exec 3>" + pods.DataDir + "/alive\n"
	// outlivesScript runs on the node. It prints the hundredths of a second from that moment until $1 is gone, or until $2.
	outlivesScript = `now() { read -r up _ </proc/uptime; now=${up%.*}${up#*.}; }
until [ -p "$1/alive" ]; do [ -d "$1" ]; sleep 0.05; done
timeout "$3" cat "$1/alive"
now; start=$now
while [ -e "$1" ] && [ $((now - start)) -lt "$2" ]; do sleep 0.02; now; done
echo $((now - start))`
)

func emptyDirOOM() Benchmark {
	return Benchmark{
		ID:          "bench-emptydir-oom",
		Description: "What a write to a Memory emptyDir costs and where it ends: the time to OOMKilled, the states that follow, and the memory still charged.",
		Features:    []feature.Feature{feature.Pressure},
		ExtraTimeout: func(o Options) time.Duration {
			return 10*time.Minute + time.Duration(o.killTrials()+o.restartTrials())*time.Minute
		},
		Run: runEmptyDirOOM,
	}
}

func (o Options) killTrials() int { return o.Count(o.Samples.OOM, 3, 20) }

func (o Options) restartTrials() int { return min(o.killTrials(), o.Count(0, 2, 6)) }

// memoryBench is bench-emptydir-oom under way.
type memoryBench struct {
	*B
	pods *fixtures.History[*corev1.Pod]
}

func runEmptyDirOOM(b *B) {
	m := memoryBench{b, fixtures.Record[*corev1.Pod](b.T)}
	if why := b.Cluster.Features.UnsupportedReason(feature.NodeExec); why != "" {
		b.Notef("charged and outlives are left out: %s.", why)
	}
	m.timeKills()
	finish := m.followRestarts()
	// These two time nothing, so they fill the wait for the kubelet's back-off.
	m.compareMedia()
	m.sweep()
	finish()
}

// writers starts n pods, each of which then waits for its trigger.
func (m memoryBench) writers(n int, opts ...pods.Option) []*corev1.Pod {
	writers := make([]*corev1.Pod, n)
	m.Together(n, func(t *fixtures.T, i int) {
		writers[i] = pods.New(t, append([]pods.Option{pods.EmptyDir(corev1.StorageMediumMemory, ""), pods.MemoryLimit(oomLimit)}, opts...)...)
		Create(&Trial{T: t, lag: m.lag}, m.pods, writers[i])
		pods.AwaitRunning(t, writers[i])
	})
	return writers
}

// fire starts the pod's writer and returns when: the script says so just before, so that its set-up is not timed.
func fire(t *fixtures.T, pod *corev1.Pod) time.Time {
	replies, out := io.Pipe()
	defer func() { _ = replies.Close() }() // Closing a pipe cannot fail.
	go func() {
		// The kubelet looks at its containers once a second, hence the random pause.
		// The script may share the writer's fate, so only a failure before its reply counts.
		_ = out.CloseWithError(pods.Stream(t, pod, out, triggerScript, strconv.FormatFloat(rand.Float64(), 'f', 3, 64)))
	}()
	reply, err := bufio.NewReader(replies).ReadString('\n')
	start := time.Now()
	t.Must(err, "start the writer in "+pod.Name)
	fixtures.Equal(t, "the trigger's reply", reply, "now\n")
	return start
}

// killed waits for the end of the pod's first container, which must be the OOM killer's doing.
func (m memoryBench) killed(t *fixtures.T, pod *corev1.Pod) time.Time {
	at, end := m.ended(t, pod)
	t.Expect(wasOOMKilled(end), "the writer in "+pod.Name+" to be OOMKilled", "%s, exit %d: %s", end.Reason, end.ExitCode, end.Message)
	if end.Reason != oomKilled {
		t.Notef("The runtime gave one OOM kill the reason %s, with exit %d.", end.Reason, end.ExitCode)
	}
	return at
}

func (m memoryBench) ended(t *fixtures.T, pod *corev1.Pod) (time.Time, *corev1.ContainerStateTerminated) {
	change := m.pods.First(t, pod.Name, "to have its writer end", func(p *corev1.Pod) bool { return pods.EarliestEnd(p) != nil })
	return change.At, pods.EarliestEnd(change.Object)
}

func (m memoryBench) latest(pod *corev1.Pod) *corev1.Pod {
	changes := m.pods.Of(pod.Name)
	return changes[len(changes)-1].Object
}

func (m memoryBench) timeKills() {
	kills := m.NewTimedSeries("oom-killed", reports.Milliseconds, nil)
	roles, script := 1, overfill
	var outlives *Series
	if m.Has(feature.NodeExec) {
		outlives = m.NewSeries("outlives", reports.Milliseconds, nil)
		roles, script = 2, holdLifeline+overfill
	}
	for _, size := range m.batches("OOM kills", m.Options.killTrials(), m.Options.podBatch(), 0) {
		for _, pod := range m.writers(size, pods.Script(script)) {
			m.Together(roles, func(t *fixtures.T, role int) {
				if role == 1 {
					timeRemoval(t, outlives, pod)
					return
				}
				m.Try(t, 0, []*Series{kills}, func(tr *Trial) {
					start := fire(tr.T, pod)
					tr.Time(kills, start, m.killed(tr.T, pod))
				})
				if pods.EarliestEnd(m.latest(pod)) == nil {
					RequestDeletion(t, pod) // That ends the writer, for which the node is waiting.
				}
			})
			DeleteAndWait(m.T, m.pods, pod)
		}
	}
}

// timeRemoval times, on the node's clock, how long the pod's emptyDir outlives its writer.
func timeRemoval(t *fixtures.T, outlives *Series, pod *corev1.Pod) {
	const hundredth = 10 * time.Millisecond
	// Longer than the trial's own waits, so that a writer that does not die is the trial's timeout.
	lifetime := 3 * t.WaitTimeout
	limit := int64(t.Scaled(outlivesLimit) / hundredth)
	took := fixtures.Number(t, nodes.Sh(t.Within(lifetime+2*outlivesLimit), pod.Spec.NodeName, outlivesScript,
		nodes.EmptyDirPath(pod, pod.Spec.Volumes[0].Name), strconv.FormatInt(limit, 10), strconv.Itoa(int(t.Scaled(lifetime).Seconds())+1)))
	if took >= limit {
		outlives.timeOut()
		return
	}
	outlives.Add(millis(time.Duration(took)*hundredth), 0, "")
}

// followRestarts overfills pods that the kubelet restarts. The function that it returns records their states.
func (m memoryBench) followRestarts() (finish func()) {
	states := m.NewTimedSeries("state", reports.Milliseconds, nil, Grouped)
	owed := []*Series{states}
	var charged *Series
	if m.Has(feature.NodeExec) {
		charged = m.NewSeries("charged", reports.MiB, nil)
		owed = append(owed, charged)
	}
	writers := m.writers(m.Options.restartTrials(), pods.Script(overfill), pods.Restarting)
	starts := map[int]time.Time{}
	for i, pod := range writers {
		m.Try(m.T, i, owed, func(tr *Trial) {
			start := fire(tr.T, pod)
			m.killed(tr.T, pod)
			m.loops(tr.T, pod) // After this the pod is quiet, one way or the other.
			if charged != nil {
				tr.Record(charged, mebibytes(cgroup.PodMemory(tr.T, pod).Usage))
			}
			starts[i] = start
		})
	}
	return func() {
		for i, pod := range writers {
			start, fired := starts[i]
			if !fired {
				continue
			}
			end := start.Add(m.Scaled(stateWindow))
			m.happens(until(m.T, end), pod, func(p *corev1.Pod) bool { return stateOf(p) == crashLoop })
			for _, s := range statesEntered(m.pods.Of(pod.Name), start, end) {
				states.Add(millis(s.at.Sub(start)), i, s.name)
			}
		}
	}
}

// loops reports whether the container that replaces a killed one, and only idles, fails too.
func (m memoryBench) loops(t *fixtures.T, pod *corev1.Pod) bool {
	m.pods.First(t, pod.Name, "to be restarted", func(p *corev1.Pod) bool { return failedAgain(p) || pods.MainStatus(p).RestartCount > 0 })
	return m.happens(t.Within(3*time.Second), pod, failedAgain)
}

// happens waits for something that may rightly not happen.
func (m memoryBench) happens(t *fixtures.T, pod *corev1.Pod, ok func(*corev1.Pod) bool) bool {
	err := t.Do(func(t *fixtures.T) { m.pods.First(t, pod.Name, "to stay watched", ok) })
	if !timedOut(err) {
		t.Must(err, "follow "+pod.Name)
	}
	return err == nil
}
