package job

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/plimsoll/plimsoll/clusters"
	"github.com/plimsoll/plimsoll/config"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/reports"
)

// environment is what any cluster's API says about it.
func (j *job) environment(c *fixtures.Cluster, nodes []corev1.Node) (reports.Environment, error) {
	server, err := c.Core.Discovery().ServerVersion()
	if err != nil {
		return reports.Environment{}, err
	}
	e := reports.Environment{
		Kubernetes: server.GitVersion, Driver: j.driverName(), Nodes: len(nodes), Zones: len(fixtures.Zones(c.Workers)),
		RateLimits: "plimsoll " + rate(j.config.RateLimits.Plimsoll), ClaimSize: c.Unit.String(),
	}
	for _, node := range nodes {
		if node.Name == c.Workers[0].Name {
			e.Kernel, e.Runtime = node.Status.NodeInfo.KernelVersion, node.Status.NodeInfo.ContainerRuntimeVersion
			e.CPUs = int(node.Status.Capacity.Cpu().Value())
		}
	}
	return e, nil
}

func rate(limit config.RateLimit) string {
	if limit.QPS == 0 {
		return "none"
	}
	return strconv.Itoa(limit.QPS) + "/" + strconv.Itoa(limit.Burst)
}

// machine is the kernel and hardware under a kind cluster. A node is asked, since on macOS they are not this process's.
type machine struct{ cgroup, cpu, store, status string }

// cgroupScript prints the cgroup version, on a node or in a pod.
const cgroupScript = `if [ -e /sys/fs/cgroup/cgroup.controllers ]; then echo v2; else echo v1; fi`

func probeMachine(ctx context.Context, kind *clusters.Cluster) (machine, error) {
	out, err := kind.Exec(ctx, kind.Workers()[0], "sh", "-ec", cgroupScript+`
echo "$(sed -n 's/^model name[^:]*: //p' /proc/cpuinfo | head -n 1)"
findmnt -n -o FSTYPE --target /var | tail -n 1
grep CapBnd /proc/1/status`)
	lines := strings.Split(out, "\n")
	if err != nil || len(lines) != 4 {
		return machine{}, fmt.Errorf("ask a node about its machine: %q: %w", out, err)
	}
	return machine{cgroup: lines[0], cpu: lines[1], store: lines[2], status: lines[3]}, nil
}

func (m machine) describe(e *reports.Environment, kind clusters.Record) {
	limits := kind.Config.RateLimits
	e.Cgroup, e.CPUModel, e.BackingStore = m.cgroup, m.cpu, m.store+", etcd without fsync"
	e.Engine, e.Images = string(kind.Engine), string(kind.Images)
	e.VolumeStatsAggPeriod = kind.Config.Cluster.VolumeStatsAggPeriod.String()
	e.RateLimits += ", controller-manager " + rate(limits.ControllerManager) + ", scheduler " + rate(limits.Scheduler)
}
