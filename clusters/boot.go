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

// prepareNodes readies all nodes side by side, and calls next, if given, for each as it is done.
func (c *Cluster) prepareNodes(ctx context.Context, next func(ctx context.Context, node string) error) error {
	addresses, err := c.Engine.Run(ctx, append([]string{"inspect", "--format", "{{range .NetworkSettings.Networks}}{{.IPAddress}}{{end}}"}, c.nodes()...)...)
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	for i, node := range c.nodes() {
		group.Go(func() error {
			args := append([]string{"exec", "--privileged", "-i", node, "sh", "-s", strconv.Itoa(i)}, strings.Fields(addresses)...)
			if _, err := c.Engine.Feed(ctx, strings.NewReader(nodeScript), args...); err != nil || next == nil {
				return err
			}
			return next(ctx, node)
		})
	}
	return group.Wait()
}

// startControlPlane runs kubeadm while the nodes load the driver's images.
func (c *Cluster) startControlPlane(ctx context.Context, driver installation) error {
	load, err := c.imageLoader(driver)
	if err != nil {
		return err
	}
	return c.prepareNodes(ctx, func(ctx context.Context, node string) error {
		group, ctx := errgroup.WithContext(ctx)
		group.Go(func() error { return load(ctx, node) })
		if node == c.ControlPlane() {
			group.Go(func() error {
				if _, err := c.Exec(ctx, node, "kubeadm", "init", "--config=/kind/kubeadm.conf", "--skip-token-print"); err != nil {
					return err
				}
				kubeconfig, err := c.provider().KubeConfig(c.Name, false)
				if err != nil {
					return err
				}
				return c.connect([]byte(kubeconfig))
			})
		}
		return group.Wait()
	})
}

// importScript unpacks with the snapshotter that kind's entrypoint chose for the host's filesystem.
const importScript = `snapshotter=$(sed -n 's/^ *snapshotter = "\(.*\)"/\1/p' /etc/containerd/config.toml | head -n 1)
for file; do ctr --namespace k8s.io images import --local --snapshotter "$snapshotter" "$file"; done`

// imageLoader puts the images in the folder that the nodes have mounted, and
// returns what loads a node's share. That spares a copy through the engine for each node.
func (c *Cluster) imageLoader(driver installation) (func(ctx context.Context, node string) error, error) {
	for _, image := range slices.Concat(driver.controlPlane, driver.workers) {
		if err := images.Link(image.File, filepath.Join(c.dir, "files", filepath.Base(image.File))); err != nil {
			return nil, err
		}
	}
	return func(ctx context.Context, node string) error {
		share := driver.workers
		if node == c.ControlPlane() {
			share = driver.controlPlane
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
	return await(ctx, func() (string, error) {
		var info corev1.ConfigMap
		err := c.client.Get(ctx, client.ObjectKey{Namespace: metav1.NamespacePublic, Name: "cluster-info"}, &info)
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
