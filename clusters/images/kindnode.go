package images

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/plimsoll/plimsoll/clusters/engine"
	"github.com/plimsoll/plimsoll/internal/command"
)

// kindSuite, kindPackages and kindHooks follow images/base/Dockerfile in kind's module.
const (
	kindSuite = "trixie"
	kindHooks = `{"createContainer":[{"path":"/kind/bin/mount-product-files.sh"}]}`
)

var kindPackages = []string{
	"systemd", "conntrack", "iptables", "nftables", "iproute2", "ethtool", "util-linux", "mount", "kmod",
	"libseccomp2", "pigz", "fuse-overlayfs", "nfs-common", "open-iscsi", "e2fsprogs", "bash", "ca-certificates", "curl", "jq", "procps",
}

// builtKindNode is a node image made as kind makes those that it publishes, with its images in /var but not unpacked.
func builtKindNode(r release, e engine.Engine) image {
	// Debian's image, which kind starts from, has an awk, and kind compiles the CNI plugins.
	root := rootfs("kind-node-root", kindSuite, recipe("recipes/node.sh"), slices.Concat(kindPackages, []string{"mawk", "containernetworking-plugins"})...)
	return assembledNode("kind-node", r, root, kindNode.tools(), func(ctx context.Context, n nodeParts) ([]string, error) {
		entries, err := n.files(ctx, json.RawMessage(kindHooks))
		if err != nil {
			return nil, err
		}
		packed, err := n.kubeadmImages(ctx)
		if err != nil {
			return nil, err
		}
		files, store := filepath.Join(n.scratch, "layer.tar"), filepath.Join(n.scratch, "var.tar")
		return []string{files, store}, errors.Join(writeLayer(files, entries...), n.importImages(ctx, e, packed, store))
	}, recipe("kindnode.go"), recipe("recipes/import-images.sh"))
}

// importImages writes a layer with containerd's store, holding the images. containerd runs in a container, to leave the host alone.
func (n nodeParts) importImages(ctx context.Context, e engine.Engine, packed []entry, out string) (err error) {
	shell, err := busyboxLayer(ctx, n.tools, n.scratch)
	if err != nil {
		return err
	}
	container := fmt.Sprintf("plimsoll-import-%d", os.Getpid())
	base := "localhost/plimsoll/import:" + container
	if _, err := e.Run(ctx, "import", shell, base); err != nil {
		return err
	}
	defer func() {
		_, removed := e.Run(context.WithoutCancel(ctx), "rm", "--force", container)
		_, untagged := e.Run(context.WithoutCancel(ctx), "rmi", base)
		err = errors.Join(err, removed, untagged)
	}()
	// The layer comes on standard output, which the engine must not copy to its log.
	args := []string{
		"run", "--name", container, "--network", "none", "--log-driver", "none", "--security-opt", "label=disable",
		"--volume", n.shared + ":/programs:ro", "--volume", n.scratch + ":/images:ro",
		base, "/bin/sh", "-c", recipe("recipes/import-images.sh"), "sh",
	}
	for _, archive := range packed {
		args = append(args, "/images/"+filepath.Base(archive.file))
	}
	return create(out, func(layer io.Writer) error {
		cmd := command.New(ctx, string(e), args...)
		cmd.Stdout = layer
		_, err := command.Output(cmd)
		return err
	})
}
