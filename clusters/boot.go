package clusters

import (
	"context"
	_ "embed"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/plimsoll/plimsoll/clusters/images"
)

var (
	//go:embed node.sh
	nodeScript string
	//go:embed containerd.sh
	containerdScript string
)

const (
	containerdDropIns = "containerd.service.d"
	// containerdDropIn also lets the boot end before containerd is up: kind allows a boot 30 s, however slow the host.
	containerdDropIn = `[Unit]
DefaultDependencies=no
After=basic.target
Conflicts=shutdown.target
Before=shutdown.target
[Service]
ExecStartPre=/bin/sh ` + filesMount + `/containerd.sh
`
)

// onEachNode works on all nodes side by side.
func (c *Cluster) onEachNode(ctx context.Context, work func(ctx context.Context, node string) error) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, node := range c.nodes() {
		group.Go(func() error { return work(ctx, node) })
	}
	return group.Wait()
}

// prepareNodes gives the nodes their loop devices and their network.
func (c *Cluster) prepareNodes(ctx context.Context) error {
	addresses, err := c.Engine.Run(ctx, append([]string{"inspect", "--format", "{{range .NetworkSettings.Networks}}{{.IPAddress}}{{end}}"}, c.nodes()...)...)
	if err != nil {
		return err
	}
	return c.onEachNode(ctx, func(ctx context.Context, node string) error {
		args := []string{"exec", "--privileged", "-i", node, "sh", "-s", strconv.Itoa(slices.Index(c.nodes(), node))}
		_, err := c.Engine.Feed(ctx, strings.NewReader(nodeScript), append(args, strings.Fields(addresses)...)...)
		return err
	})
}

// startControlPlane runs kubeadm while the nodes load the driver's images. Those follow the control plane's own,
// which its kubelet waits for, and so fill the time in which the API server starts and the processors are half idle.
func (c *Cluster) startControlPlane(ctx context.Context, driver Manifests) error {
	load, err := c.imageLoader(driver)
	if err != nil {
		return err
	}
	if err := c.prepareNodes(ctx); err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return c.initControlPlane(ctx) })
	group.Go(func() error {
		// The kubelet makes this directory as it starts. Asking systemd would keep a slow host busy.
		if _, err := c.Exec(ctx, c.ControlPlane(), "sh", "-c", "until [ -d /var/lib/kubelet/pods ]; do sleep 0.2; done"); err != nil {
			return err
		}
		return c.onEachNode(ctx, load)
	})
	return group.Wait()
}

func (c *Cluster) initControlPlane(ctx context.Context) error {
	if _, err := c.Exec(ctx, c.ControlPlane(), "kubeadm", "init", "--config=/kind/kubeadm.conf", "--skip-token-print"); err != nil {
		return err
	}
	kubeconfig, err := c.provider().KubeConfig(c.Name, false)
	if err != nil {
		return err
	}
	return c.connect([]byte(kubeconfig))
}

// importScript unpacks with the snapshotter that kind's entrypoint chose for the host's filesystem.
const importScript = `snapshotter=$(sed -n 's/^ *snapshotter = "\(.*\)"/\1/p' /etc/containerd/config.toml | head -n 1)
for file; do ctr --namespace k8s.io images import --local --snapshotter "$snapshotter" "$file"; done`

// imageLoader puts the images in the directory that the nodes have mounted, and
// returns what loads a node's share. That spares a copy through the engine for each node.
func (c *Cluster) imageLoader(driver Manifests) (func(ctx context.Context, node string) error, error) {
	for _, image := range slices.Concat(driver.ControlPlaneImages, driver.WorkerImages) {
		if err := images.Link(image.File, filepath.Join(c.dir, "files", filepath.Base(image.File))); err != nil {
			return nil, err
		}
	}
	return func(ctx context.Context, node string) error {
		share := driver.WorkerImages
		if node == c.ControlPlane() {
			share = driver.ControlPlaneImages
		}
		argv := []string{"sh", "-ec", importScript, "sh"}
		for _, image := range share {
			argv = append(argv, path.Join(filesMount, filepath.Base(image.File)))
		}
		_, err := c.Exec(ctx, node, argv...)
		return err
	}, nil
}

// awaitSignature waits until the controller manager has signed what a worker discovers. kubeadm would wait too, in steps of 5 s.
func (c *Cluster) awaitSignature(ctx context.Context) error {
	return c.Await(ctx, func() (string, error) {
		var info corev1.ConfigMap
		err := c.Client.Get(ctx, client.ObjectKey{Namespace: metav1.NamespacePublic, Name: "cluster-info"}, &info)
		for key := range info.Data {
			if strings.HasPrefix(key, "jws-kubeconfig-") {
				return "", nil
			}
		}
		return "the controller manager has not signed cluster-info", client.IgnoreNotFound(err)
	})
}

func (c *Cluster) joinWorkers(ctx context.Context) error {
	if err := c.awaitSignature(ctx); err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	for _, node := range c.Workers() {
		group.Go(func() error {
			if _, err := c.Exec(ctx, node, "kubeadm", "join", "--config=/kind/kubeadm.conf"); err != nil {
				return fmt.Errorf("%s: %w", node, err)
			}
			return nil
		})
	}
	return group.Wait()
}
