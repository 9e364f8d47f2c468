package images

import (
	"archive/tar"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/plimsoll/plimsoll/internal/command"
)

func (s *Store) built() recipes {
	tools := s.node.tools()
	return recipes{
		node:               s.builtNode(),
		busybox:            builtBusybox(tools),
		tools:              tools,
		provisioner:        provisioner.built(),
		snapshotter:        snapshotter.built(),
		resizer:            resizer.built(),
		snapshotController: snapshotController.built(),
	}
}

func (s *Store) builtNode() image {
	if s.node == kindNode {
		return builtKindNode(s.release(), s.engine)
	}
	return builtSlimNode(s.release())
}

// nodeRecipe is a way to build the node image.
type nodeRecipe string

// The values of PLIMSOLL_NODE.
const (
	// slimNode is made of the host's own distribution, and starts soonest.
	slimNode nodeRecipe = "slim"
	// kindNode is made as kind makes the nodes that it publishes.
	kindNode nodeRecipe = "kind"
)

// tools serves the driver and kube-proxy, so that a node unpacks one root for both.
func (n nodeRecipe) tools() artifact {
	kind, suite := "tools-root", hostSuite()
	if n == kindNode {
		kind, suite = "kind-tools-root", kindSuite
	}
	return rootfs(kind, suite, recipe("recipes/tools.sh"), append([]string{"iptables", "nftables", "busybox-static"}, driverPackages...)...)
}

// sidecar is one of the upstream CSI programs. Its module's pinned version is also its image's tag.
type sidecar struct{ program, module string }

var (
	provisioner        = sidecar{"csi-provisioner", "external-provisioner/v6"}
	resizer            = sidecar{"csi-resizer", "external-resizer/v2"}
	snapshotter        = sidecar{"csi-snapshotter", "external-snapshotter/v8"}
	snapshotController = sidecar{"snapshot-controller", "external-snapshotter/v8"}
)

func (c sidecar) ref() string {
	return "registry.k8s.io/sig-storage/" + c.program + ":" + pinned("github.com/kubernetes-csi/"+c.module)
}

func (c sidecar) built() image {
	return assembled(c.program, c.ref(), v1.Config{Entrypoint: []string{"/" + c.program}}, []artifact{programs()},
		func(_ context.Context, j job) ([]string, error) {
			layer := filepath.Join(j.scratch, "layer.tar")
			return []string{layer}, writeLayer(layer, entry{path: c.program, file: filepath.Join(j.inputs[0], c.program)})
		})
}

func builtBusybox(tools artifact) image {
	return assembled("busybox", Busybox, v1.Config{Cmd: []string{"sh"}}, []artifact{tools},
		func(ctx context.Context, j job) ([]string, error) {
			layer, err := busyboxLayer(ctx, j.inputs[0], j.scratch)
			return []string{layer}, err
		})
}

// busyboxLayer makes a root of busybox alone, taking the program from the tools' root.
func busyboxLayer(ctx context.Context, tools, scratch string) (string, error) {
	program := filepath.Join(scratch, "busybox")
	err := read(tools, func(in io.Reader) error {
		for archive := tar.NewReader(in); ; {
			header, err := archive.Next()
			if err != nil {
				return fmt.Errorf("find busybox in %s: %w", tools, err)
			}
			if strings.HasSuffix(header.Name, "/bin/busybox") && header.Typeflag == tar.TypeReg {
				return create(program, func(out io.Writer) error { return copyAll(out, archive) })
			}
		}
	})
	if err != nil {
		return "", err
	}
	applets, err := command.Run(ctx, program, "--list")
	if err != nil {
		return "", err
	}
	entries := []entry{
		{path: "bin/busybox", file: program},
		{path: "tmp", mode: 0o1777},
		{path: "etc/passwd", text: "root:x:0:0:root:/:/bin/sh\n", mode: 0o644},
		{path: "etc/group", text: "root:x:0:\n", mode: 0o644},
	}
	for applet := range strings.FieldsSeq(applets) {
		if applet != "busybox" {
			entries = append(entries, entry{path: "bin/" + applet, link: "busybox"})
		}
	}
	layer := filepath.Join(scratch, "busybox.tar")
	return layer, writeLayer(layer, entries...)
}
