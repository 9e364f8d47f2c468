package images

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	kindversion "sigs.k8s.io/kind/pkg/cmd/kind/version"

	"github.com/plimsoll/plimsoll/internal/command"
)

// builtSlimNode is a node image that kind can use like its own. Its images stay outside /var until the kubelet starts.
func builtSlimNode(r release) image {
	root := rootfs("node-root", hostSuite(), recipe("recipes/node.sh"), "systemd", "conntrack", "iptables", "nftables", "iproute2", "ethtool",
		"mount", "kmod", "libseccomp2", "procps", "mawk", "ca-certificates", "containernetworking-plugins")
	return assembledNode("node", r, root, slimNode.tools(), func(ctx context.Context, n nodeParts) ([]string, error) {
		entries, err := n.files(ctx, nil)
		if err != nil {
			return nil, err
		}
		packed, err := n.kubeadmImages(ctx)
		if err != nil {
			return nil, err
		}
		layer := filepath.Join(n.scratch, "layer.tar")
		return []string{layer}, writeLayer(layer, slices.Concat(entries, packed, []entry{
			{path: "kind/bin/load-images.sh", text: recipe("recipes/load-images.sh")},
			// A step, not an ordering: that would hold up the boot too, though the kubelet does not start then.
			{path: "etc/systemd/system/kubelet.service.d/20-images.conf", mode: 0o644,
				text: "[Service]\nExecStartPre=/bin/systemctl start load-images\nTimeoutStartSec=infinity\n"},
			{path: "etc/systemd/system/load-images.service", text: recipe("recipes/load-images.service"), mode: 0o644},
			enabled("load-images"),
		})...)
	}, recipe("recipes/load-images.sh"), recipe("recipes/load-images.service"))
}

// nodeParts are what a node image is assembled from.
type nodeParts struct {
	version string
	// kubernetes is a directory with that version's programs, and shared one with containerd, etcd and CoreDNS.
	kubernetes, shared   string
	runc, tools, scratch string
}

// assembledNode is root with the layers from compose on top.
func assembledNode(kind string, r release, root, tools artifact, compose func(context.Context, nodeParts) ([]string, error), inputs ...string) image {
	config := v1.Config{Env: []string{"container=docker"}, StopSignal: "SIGRTMIN+3", Entrypoint: []string{"/usr/local/bin/entrypoint", "/sbin/init"}}
	needs := []artifact{root, r.programs, programs(), runc(), tools}
	return assembled(kind+r.suffix, "", config, needs, func(ctx context.Context, j job) ([]string, error) {
		layers, err := compose(ctx, nodeParts{
			version: r.version, kubernetes: j.inputs[1], shared: j.inputs[2],
			runc: filepath.Join(j.inputs[3], "runc"), tools: j.inputs[4], scratch: j.scratch,
		})
		return append([]string{j.inputs[0]}, layers...), err
	}, append(inputs, kindversion.Version(), recipe("node.go"))...)
}

// program is the path of a compiled program.
func (n nodeParts) program(name string) string {
	if strings.HasPrefix(name, "kube") {
		return filepath.Join(n.kubernetes, name)
	}
	return filepath.Join(n.shared, name)
}

// files is what every node has besides its packages and images. hooks, which may be nil, run in each container.
func (n nodeParts) files(ctx context.Context, hooks json.RawMessage) ([]entry, error) {
	spec, err := baseSpec(ctx, n.program("ctr"), hooks)
	if err != nil {
		return nil, err
	}
	entries := []entry{
		spec, enabled("containerd"), enabled("kubelet"), enabled("undo-mount-hacks"),
		{path: "usr/local/sbin/runc", file: n.runc},
		{path: "kind/version", text: n.version, mode: 0o644},
		{path: "kind/manifests/default-storage.yaml", text: "{apiVersion: v1, kind: Namespace, metadata: {name: local-path-storage}}\n", mode: 0o644},
	}
	for _, program := range []string{
		"usr/bin/kubeadm", "usr/bin/kubelet", "usr/bin/kubectl",
		"usr/local/bin/containerd", "usr/local/bin/containerd-shim-runc-v2", "usr/local/bin/ctr",
	} {
		entries = append(entries, entry{path: program, file: n.program(path.Base(program))})
	}
	fromKind, err := kindFiles(ctx, n.scratch)
	return append(entries, fromKind...), err
}

// enabled is the link that `systemctl enable` makes.
func enabled(unit string) entry {
	return entry{path: "etc/systemd/system/multi-user.target.wants/" + unit + ".service", link: "../" + unit + ".service"}
}

// sandboxImage is the name that kind's containerd configuration gives the pause image.
const sandboxImage = "registry.k8s.io/pause:3.10"

// kindSource is the directory of the kind release that we link.
func kindSource(ctx context.Context, scratch string) (string, error) {
	version, _, _ := strings.Cut(kindversion.Version(), "-")
	return moduleDir(ctx, scratch, "sigs.k8s.io/kind@v"+version)
}

// kindFiles is kind's entrypoint and systemd units.
func kindFiles(ctx context.Context, scratch string) ([]entry, error) {
	dir, err := kindSource(ctx, scratch)
	if err != nil {
		return nil, err
	}
	var entries []entry
	files := os.DirFS(filepath.Join(dir, "images/base/files"))
	err = fs.WalkDir(files, ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		text, err := fs.ReadFile(files, name)
		e := entry{path: name, text: string(text), mode: 0o644}
		if path.Base(path.Dir(name)) == "bin" {
			e.mode = 0o755
		}
		entries = append(entries, e)
		return err
	})
	return entries, err
}

// baseSpec is containerd's default container, less the limits that a host may not be able to grant.
func baseSpec(ctx context.Context, ctr string, hooks json.RawMessage) (entry, error) {
	text, err := command.Run(ctx, ctr, "oci", "spec")
	if err != nil {
		return entry{}, err
	}
	var spec, process map[string]json.RawMessage
	if err := errors.Join(json.Unmarshal([]byte(text), &spec), json.Unmarshal(spec["process"], &process)); err != nil {
		return entry{}, err
	}
	if hooks != nil {
		spec["hooks"] = hooks
	}
	delete(process, "rlimits")
	if spec["process"], err = json.Marshal(process); err != nil {
		return entry{}, err
	}
	edited, err := json.Marshal(spec)
	return entry{path: "etc/containerd/cri-base.json", text: string(edited), mode: 0o644}, err
}

// kubeadmImages makes each image that kubeadm will ask for, under the name that it will use.
func (n nodeParts) kubeadmImages(ctx context.Context) ([]entry, error) {
	list, err := command.Run(ctx, n.program("kubeadm"), "config", "images", "list", "--kubernetes-version", n.version)
	if err != nil {
		return nil, err
	}
	busybox, err := busyboxLayer(ctx, n.tools, n.scratch)
	if err != nil {
		return nil, err
	}
	var entries []entry
	for ref := range strings.FieldsSeq(list) {
		program, _, _ := strings.Cut(path.Base(ref), ":")
		role, source, base := "control-plane", program, []string(nil)
		config := v1.Config{Entrypoint: []string{"/usr/local/bin/" + program}}
		switch program {
		case "pause":
			role, source, base, ref = "node", "", []string{busybox}, sandboxImage
			config = v1.Config{Entrypoint: []string{"/bin/sleep", "2147483647"}, User: "65535:65535"}
		case "kube-proxy":
			role, base = "node", []string{n.tools}
		case "etcd":
			source = "server" // Go names a program after its package.
		}
		if source != "" {
			layer := filepath.Join(n.scratch, program+"-layer.tar")
			if err := writeLayer(layer, entry{path: config.Entrypoint[0], file: n.program(source)}, entry{path: "tmp", mode: 0o1777}); err != nil {
				return nil, err
			}
			base = append(base, layer)
		}
		file := filepath.Join(n.scratch, program+".tar")
		if err := writeImage(file, ref, config, base...); err != nil {
			return nil, err
		}
		entries = append(entries, entry{path: fmt.Sprintf("kind/images/%s/%s.tar", role, program), file: file, mode: 0o644})
	}
	return entries, nil
}
