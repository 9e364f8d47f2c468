package plimsoll

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/google/renameio/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	utilrand "k8s.io/apimachinery/pkg/util/rand"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/plimsoll/plimsoll/clusters"
	"github.com/plimsoll/plimsoll/clusters/engine"
	"github.com/plimsoll/plimsoll/clusters/images"
	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/kube"
	"github.com/plimsoll/plimsoll/reports"
	"github.com/plimsoll/plimsoll/target"
)

// Up makes a cluster with the driver. The caller holds it until its Release, which leaves it running, or its Down.
// With no o.Name the cluster gets a new name, and a plain `plimsoll down` removes it once its holder has ended.
func Up(ctx context.Context, o Options) (*clusters.Cluster, error) {
	j, err := newJob(o)
	if err != nil {
		return nil, err
	}
	defer j.close()
	if err := os.MkdirAll(j.Out, 0o755); err != nil {
		return nil, err
	}
	kind, err := j.up(ctx, o.Name == "")
	if err != nil {
		return nil, err
	}
	if o.Name == "" && !o.Keep {
		return kind, nil // The file may be that of a cluster which stays.
	}
	if err := j.writeKubeconfig(kind); err != nil {
		return nil, errors.Join(err, kind.Down(ctx))
	}
	return kind, nil
}

// KubeconfigPath is where the kubeconfig goes of a cluster that Up names, or that Keep keeps.
func (o Options) KubeconfigPath() string { return filepath.Join(cmp.Or(o.Out, "out"), "kubeconfig") }

func (j *job) writeKubeconfig(kind *clusters.Cluster) error {
	return renameio.WriteFile(j.KubeconfigPath(), kind.Kubeconfig, 0o600)
}

// buildTime is what building the images and then running takes on a small machine.
const buildTime = 25 * time.Minute

func (j *job) up(ctx context.Context, ofRun bool) (*clusters.Cluster, error) {
	host, err := clusters.OpenHost(ctx, clusters.ImageOptions(j.config), j.Progress)
	if err != nil {
		return nil, err
	}
	if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) < buildTime && host.Images.Source == images.Build && !host.Images.Cached() {
		return nil, fmt.Errorf("the images are not built, and %s is too little time for that: run `make images` first", time.Until(deadline).Round(time.Second))
	}
	// A name of its own lets runs share a host.
	name, shape := cmp.Or(j.Name, clusters.DefaultName+"-"+utilrand.String(5)), j.config.Cluster
	j.Progress.Printf("cluster %s: %s in %s on %s, images by %s, driver %s",
		name, plural(shape.Workers, "worker"), plural(shape.Zones, "zone"), host.Engine, host.Images.Source, j.driver.label)
	return host.Up(ctx, clusters.Spec{Name: name, Config: j.config, Driver: j.driver.Driver, DriverName: j.driver.flag, OfRun: ofRun, LogDir: j.Out})
}

// withOwnCluster makes a cluster, or takes the one that `up` left or that the caller holds.
func (j *job) withOwnCluster(ctx context.Context, use func(s *session, stays bool) error) error {
	useKind := func(kind *clusters.Cluster, stays bool) error {
		s, err := j.openOwn(ctx, kind)
		if err != nil {
			return err
		}
		return use(s, stays)
	}
	switch {
	case j.Held != nil:
		return useKind(j.Held, false)
	case j.Cluster != "":
		cache, err := images.CacheDir()
		if err != nil {
			return err
		}
		kind, err := clusters.Open(ctx, cache, j.Cluster, j.Progress)
		if err != nil {
			return err
		}
		defer kind.Release()
		if j.Reload {
			if err := kind.Reload(ctx, j.driver.Driver); err != nil {
				return err
			}
		}
		return useKind(kind, true)
	}
	kind, err := j.up(ctx, true)
	if err != nil {
		return err
	}
	if err = useKind(kind, j.Keep); !j.Keep {
		return errors.Join(err, kind.Down(ctx))
	}
	defer kind.Release()
	j.Progress.Printf("cluster %[1]s is kept: its kubeconfig is %[2]s, and `plimsoll down --name %[1]s` removes it", kind.Name, j.KubeconfigPath())
	return errors.Join(err, j.writeKubeconfig(kind))
}

func (j *job) openOwn(ctx context.Context, kind *clusters.Cluster) (*session, error) {
	api, err := j.connect(ctx, kind.Client.REST)
	if err != nil {
		return nil, err
	}
	c := &target.Cluster{Disposable: true, NodeExecutor: kind, NodeProgram: clusters.NodeProgram, SharedDir: clusters.SharedDir}
	c.NodeSelector, c.Tolerations = j.config.Pods.Selector(), j.config.Pods.Tolerated()
	c.FioImage = func(ctx context.Context, node string) (string, error) {
		image, err := kind.LoadFio(ctx, node, j.config.Images.Fio)
		if errors.Is(err, clusters.ErrNoFio) && ctx.Err() == nil {
			err = &fixtures.UnsupportedError{Reason: err.Error()}
		}
		return image, err
	}
	c.Features.Add(slices.Concat(target.Permitted(), Allowable())...)
	c.Features.Add(feature.NodeExec, feature.NodeRestart, feature.SharedDirectory, feature.QuickEviction, feature.DiskPressure)
	c.Features.Add(feature.StaleHandles, feature.StrayVolumes, feature.Secrets, feature.PriorityClasses, feature.Fio)
	var controlPlane corev1.Node
	if err := errors.Join(c.DiscoverDefaultClass(ctx, api), c.DiscoverNodes(ctx, api), api.Get(ctx, client.ObjectKey{Name: kind.ControlPlane()}, &controlPlane)); err != nil {
		return nil, err
	}
	if err := j.driver.describeInstallation(ctx, kind, c); err != nil {
		return nil, err
	}
	c.SetStatsPeriod(kind.Config.Cluster.VolumeStatsAggPeriod)
	c.QuickNode = target.NewNode(controlPlane)
	c.QuickNode.StatsPeriod = clusters.QuickStatsPeriod
	if err := describeMachine(ctx, kind, &c.Environment); err != nil {
		return nil, err
	}
	process, err := kind.Exec(ctx, kind.ControlPlane(), "cat", "/proc/1/status")
	if err != nil {
		return nil, err
	}
	c.Features.AddIf(engine.MayRaiseLimits(process), "this host lacks CAP_SYS_RESOURCE, which growing a mounted ext4 needs", feature.OnlineExt4)
	most, err := kind.MaxParallel(ctx)
	if err != nil {
		return nil, err
	}
	s, err := j.discover(ctx, api, c, defaults{
		image: cmp.Or(kind.Config.Images.Busybox, images.Busybox), claimSize: resource.MustParse("64Mi"),
		// A provisioner that serves a claim in seconds, one at a time, keeps the last of a dozen checks waiting for a minute.
		waitTimeout: cmp.Or(min(j.driver.file().WaitTimeout, time.Minute), 3*time.Minute),
		parallel:    min(6*runtime.NumCPU(), 32),
	})
	if err == nil && most > 0 {
		if most < s.limits.Parallel {
			s.notes = append(s.notes, fmt.Sprintf("The host's fs.inotify.max_user_instances allows only %s at a time.", plural(most, "check")))
		}
		s.limits.Parallel, s.limits.Pods = min(s.limits.Parallel, most), 2*most
	}
	return s, err
}

// cgroupScript prints the cgroup version, on a node or in a pod.
const cgroupScript = `if [ -e /sys/fs/cgroup/cgroup.controllers ]; then echo v2; else echo v1; fi`

// describeMachine records the kernel and hardware under a kind cluster. A node is asked, since on macOS they are not this process's.
func describeMachine(ctx context.Context, kind *clusters.Cluster, e *reports.Environment) error {
	out, err := kind.Exec(ctx, kind.Workers()[0], kube.Shell(cgroupScript+`
echo "$(sed -n 's/^model name[^:]*: //p' /proc/cpuinfo | head -n 1)"
findmnt -n -o FSTYPE --target /var | tail -n 1`)...)
	lines := strings.Split(out, "\n")
	if err != nil || len(lines) != 3 {
		return fmt.Errorf("ask a node about its machine: %q: %w", out, err)
	}
	limits := kind.Config.RateLimits
	e.Cgroup, e.CPUModel, e.BackingStore = lines[0], lines[1], lines[2]+", etcd without fsync"
	e.Engine, e.Images = string(kind.Engine), string(kind.Images)
	e.RateLimits = ", controller-manager " + rate(limits.ControllerManager) + ", scheduler " + rate(limits.Scheduler)
	return nil
}
