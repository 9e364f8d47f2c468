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

// builtNode is a node image that kind can use like its own.
func builtNode() image {
	root := rootfs("node-root", recipe("recipes/node.sh"), "systemd", "conntrack", "iptables", "nftables", "iproute2", "ethtool",
		"mount", "kmod", "libseccomp2", "procps", "mawk", "ca-certificates", "containernetworking-plugins")
	config := v1.Config{Env: []string{"container=docker"}, StopSignal: "SIGRTMIN+3", Entrypoint: []string{"/usr/local/bin/entrypoint", "/sbin/init"}}
	return assembled("node", "", config, []artifact{root, programs(), runc(), builtTools()}, func(ctx context.Context, j job) ([]string, error) {
		bin := func(name string) string { return filepath.Join(j.inputs[1], name) }
		entries := []entry{
			{path: "usr/local/sbin/runc", file: filepath.Join(j.inputs[2], "runc")},
			{path: "kind/version", text: kubernetesVersion(), mode: 0o644},
			{path: "kind/manifests/default-storage.yaml", text: "{apiVersion: v1, kind: Namespace, metadata: {name: local-path-storage}}\n", mode: 0o644},
			{path: "kind/bin/load-images.sh", text: recipe("recipes/load-images.sh")},
			// A step, not an ordering: that would hold up the boot too, though the kubelet does not start then.
			{path: "etc/systemd/system/kubelet.service.d/20-images.conf", mode: 0o644,
				text: "[Service]\nExecStartPre=/bin/systemctl start load-images\nTimeoutStartSec=infinity\n"},
			{path: "etc/systemd/system/load-images.service", text: recipe("recipes/load-images.service"), mode: 0o644},
		}
		for _, unit := range []string{"containerd", "kubelet", "undo-mount-hacks", "load-images"} {
			entries = append(entries, entry{path: "etc/systemd/system/multi-user.target.wants/" + unit + ".service", link: "../" + unit + ".service"})
		}
		for _, program := range []string{
			"usr/bin/kubeadm", "usr/bin/kubelet", "usr/bin/kubectl",
			"usr/local/bin/containerd", "usr/local/bin/containerd-shim-runc-v2", "usr/local/bin/ctr",
		} {
			entries = append(entries, entry{path: program, file: bin(path.Base(program))})
		}
		spec, err := baseSpec(ctx, bin("ctr"))
		if err != nil {
			return nil, err
		}
		fromKind, err := kindFiles(ctx, j.scratch)
		if err != nil {
			return nil, err
		}
		packed, err := kubeadmImages(ctx, bin, j.inputs[3], j.scratch)
		if err != nil {
			return nil, err
		}
		layer := filepath.Join(j.scratch, "layer.tar")
		return []string{j.inputs[0], layer}, writeLayer(layer, slices.Concat(entries, []entry{spec}, fromKind, packed)...)
	}, kindversion.Version(), recipe("node.go"), recipe("recipes/load-images.sh"), recipe("recipes/load-images.service"))
}

// sandboxImage is the name that kind's containerd configuration gives the pause image.
const sandboxImage = "registry.k8s.io/pause:3.10"

// kindFiles is the entrypoint and the systemd units of the kind release that we link.
func kindFiles(ctx context.Context, scratch string) ([]entry, error) {
	version, _, _ := strings.Cut(kindversion.Version(), "-")
	dir, err := moduleDir(ctx, scratch, "sigs.k8s.io/kind@v"+version)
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
func baseSpec(ctx context.Context, ctr string) (entry, error) {
	text, err := command.Run(ctx, ctr, "oci", "spec")
	if err != nil {
		return entry{}, err
	}
	var spec, process map[string]json.RawMessage
	if err := errors.Join(json.Unmarshal([]byte(text), &spec), json.Unmarshal(spec["process"], &process)); err != nil {
		return entry{}, err
	}
	delete(process, "rlimits")
	if spec["process"], err = json.Marshal(process); err != nil {
		return entry{}, err
	}
	edited, err := json.Marshal(spec)
	return entry{path: "etc/containerd/cri-base.json", text: string(edited), mode: 0o644}, err
}

// kubeadmImages makes each image that kubeadm will ask for, under the name that it will use.
func kubeadmImages(ctx context.Context, bin func(string) string, tools, scratch string) ([]entry, error) {
	list, err := command.Run(ctx, bin("kubeadm"), "config", "images", "list", "--kubernetes-version", kubernetesVersion())
	if err != nil {
		return nil, err
	}
	busybox, err := busyboxLayer(ctx, tools, scratch)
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
			role, base = "node", []string{tools}
		case "etcd":
			source = "server" // Go names a program after its package.
		}
		if source != "" {
			layer := filepath.Join(scratch, program+"-layer.tar")
			if err := writeLayer(layer, entry{path: config.Entrypoint[0], file: bin(source)}, entry{path: "tmp", mode: 0o1777}); err != nil {
				return nil, err
			}
			base = append(base, layer)
		}
		file := filepath.Join(scratch, program+".tar")
		if err := writeImage(file, ref, config, base...); err != nil {
			return nil, err
		}
		entries = append(entries, entry{path: fmt.Sprintf("kind/images/%s/%s.tar", role, program), file: file, mode: 0o644})
	}
	return entries, nil
}
