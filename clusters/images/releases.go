package images

import (
	"slices"
	"sync"
)

const kubernetesModule = "k8s.io/kubernetes"

// release is a version of Kubernetes that can be built.
type release struct {
	version string
	// programs is a directory with kubeadm, the kubelet, kubectl, kube-proxy and the control plane.
	programs artifact
	// suffix gives an older release's node image a kind of its own, so that pruning one never removes another.
	suffix string
}

// releases has the default first. The others compile only Kubernetes, and take all else from the default.
var releases = sync.OnceValue(func() []release {
	all := []release{{version: pinned(kubernetesModule), programs: programs()}}
	for _, minor := range []string{"v1.36", "v1.35"} {
		module := "kubernetes-" + minor
		version := required(pins(module), kubernetesModule)
		all = append(all, release{version, compiled(module, "CGO_ENABLED=0", versionFlags(version), "tool"), "-" + minor})
	}
	return all
})

func buildableVersions() (versions []string) {
	for _, r := range releases() {
		versions = append(versions, r.version)
	}
	return versions
}

// release is the one that the options name, or else the default.
func (s *Store) release() release {
	return releases()[max(0, slices.Index(buildableVersions(), s.Kubernetes))]
}
