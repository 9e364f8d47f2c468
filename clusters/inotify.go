package clusters

import (
	"context"
	"fmt"
	"runtime"
	"strconv"

	"github.com/plimsoll/plimsoll/internal/command"
)

// The kernel limits each user's inotify instances, and every node's are root's. On cgroup v2 containerd takes one for each
// container, a pod's sandbox included. When none is left it only logs an error, and never reports that container's OOM kill.
const (
	// systemd, containerd, the kubelet and kube-proxy watch files on every node, and the control plane watches its certificates.
	workerWatchers, controlPlaneWatchers = 10, 20
	// The containers of an idle node, with the bundled driver.
	workerContainers, controlPlaneContainers = 6, 17
	// instancesPerCheck covers a pod for a check at work, and one for the waiting checks that run beside it.
	instancesPerCheck = 4
	// spareInstances are for checks with several pods, and for pods that are still terminating.
	spareInstances = 8
	// ampleInstances is a limit that does not slow a run of the default size on any host.
	ampleInstances = 256
)

const (
	inotifyLimitFile = "/proc/sys/fs/inotify/max_user_instances"
	// countInotifyScript counts root's instances in the processes that it may read. Some end as it runs.
	countInotifyScript = `find /proc/[0-9]*/fd -user 0 -lname anon_inode:inotify 2>/dev/null | wc -l`
)

// inotify is the state of a kernel's inotify instances.
type inotify struct {
	limit, used int
	cgroupV2    bool
}

// localInotify leaves out what is in use. Its limit is 0 if the kernel does not say.
func localInotify() inotify {
	return inotify{limit: int(procNumber(inotifyLimitFile, "")), cgroupV2: hasCgroupV2()}
}

// need is what a cluster of so many nodes takes, with one check at work.
func (i inotify) need(nodes int) int {
	need := controlPlaneWatchers + (nodes-1)*workerWatchers
	if i.cgroupV2 {
		need += controlPlaneContainers + (nodes-1)*workerContainers + instancesPerCheck
	}
	return need
}

func (i inotify) remedy() string {
	return fmt.Sprintf("run `sudo sysctl fs.inotify.max_user_instances=%d` where the engine runs", max(1024, 2*i.limit))
}

// finding is fatal only if even the smallest cluster cannot fit.
func (i inotify) finding() Finding {
	const topic, fewestNodes = "inotify instances", 2
	switch {
	case i.limit == 0:
		return Finding{Topic: topic, Seen: "unknown"}
	case i.limit < i.need(fewestNodes):
		return Finding{topic, fmt.Sprintf("%d, and the smallest cluster needs about %d", i.limit, i.need(fewestNodes)), i.remedy(), true}
	case i.limit >= ampleInstances:
		return Finding{Topic: topic, Seen: strconv.Itoa(i.limit)}
	}
	nodes := fewestNodes
	for i.need(nodes+1) <= i.limit {
		nodes++
	}
	gain := "for more nodes, "
	if i.cgroupV2 {
		gain = "for more nodes, or more checks at once, "
	}
	return Finding{topic, fmt.Sprintf("%d, enough for about %d nodes", i.limit, nodes), gain + i.remedy(), false}
}

func (i inotify) checkFits(nodes int) error {
	if i.limit == 0 || i.used+i.need(nodes) <= i.limit {
		return nil
	}
	return fmt.Errorf("too few inotify instances: %d nodes need about %d, and %d of the %d are free\nRemedy: %s, lower cluster.workers, or remove another cluster",
		nodes, i.need(nodes), max(i.limit-i.used, 0), i.limit, i.remedy())
}

// checkInotify refuses a cluster of so many nodes, the control plane included, if it would run out of inotify instances.
// Only root can see what other clusters use, and only MaxParallel can see into a virtual machine.
func (h *Host) checkInotify(ctx context.Context, nodes int) error {
	if runtime.GOOS != "linux" || !h.engineInfo.Local {
		return nil
	}
	state := localInotify()
	text, err := command.Run(ctx, "sh", "-c", countInotifyScript)
	if err != nil {
		return err
	}
	if _, err := fmt.Sscan(text, &state.used); err != nil {
		return fmt.Errorf("cannot read a count of inotify instances from %q: %w", text, err)
	}
	return state.checkFits(nodes)
}

func (i inotify) maxParallel() (int, error) {
	free := i.limit - i.used
	if free < instancesPerCheck {
		return 0, fmt.Errorf("too few inotify instances: %d of the %d are in use, which leaves too few for a check's pods\nRemedy: %s, or remove another cluster",
			i.used, i.limit, i.remedy())
	}
	return max(1, (free-spareInstances)/instancesPerCheck), nil
}

// MaxParallel returns how many checks may be at work at once within the kernel's
// inotify instances, or 0 if those set no bound. Call it while the cluster is idle.
func (c *Cluster) MaxParallel(ctx context.Context) (int, error) {
	text, err := c.Exec(ctx, c.ControlPlane(), "sh", "-ec", "cat "+inotifyLimitFile+"; stat -f -c %T /sys/fs/cgroup")
	if err != nil {
		return 0, err
	}
	var state inotify
	var cgroupFS string
	if _, err := fmt.Sscan(text, &state.limit, &cgroupFS); err != nil {
		return 0, fmt.Errorf("cannot read the limit on inotify instances from %q: %w", text, err)
	}
	if cgroupFS != "cgroup2fs" {
		return 0, nil
	}
	// A node sees only its own processes, but the host's and other clusters' count against the same limit.
	text, err = c.Engine.Run(ctx, "run", "--rm", "--privileged", "--pid", "host", "--network", "none", "--entrypoint", "sh", c.NodeImage, "-c", countInotifyScript)
	if err != nil {
		return 0, err
	}
	if _, err := fmt.Sscan(text, &state.used); err != nil {
		return 0, fmt.Errorf("cannot read a count of inotify instances from %q: %w", text, err)
	}
	return state.maxParallel()
}
