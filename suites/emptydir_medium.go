package suites

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelpers "k8s.io/component-helpers/resource"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/files"
	"github.com/plimsoll/plimsoll/fixtures/nodes"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/target"
)

func emptyDirMediumChecks() []Check {
	return []Check{{
		ID:          "emptydir-tmpfs",
		Description: "An emptyDir with medium Memory is a tmpfs.",
		Subject:     kubernetes,
		Run: func(t *T) {
			pod := pods.Run(t, pods.EmptyDir(inMemory, ""))

			fixtures.Equal(t, "the filesystem", files.FilesystemType(t, pod, "/data"), "tmpfs")
		},
	}, {
		ID:          "emptydir-tmpfs-default",
		Description: "With no sizeLimit and no memory limit, a Memory emptyDir is as large as the node's allocatable memory.",
		Note:        "It is neither half of the node's memory nor all of it: what the kubelet reserves is left out.",
		Subject:     kubernetes,
		Features:    features{feature.NodeStatus},
		Run: func(t *T) {
			pod := pods.Run(t, pods.EmptyDir(inMemory, ""))

			if limit := admittedMemoryLimit(pod); limit != nil {
				t.Unsupportedf("the cluster gives every pod a memory limit, of %s here", limit)
			}
			expectUnlimitedSize(t, pod)
		},
	}, {
		ID:          "emptydir-tmpfs-pod-limit",
		Description: "A Memory emptyDir's size is the least of allocatable memory, a limit that covers every container, and a sizeLimit above zero.",
		Subject:     kubernetes,
		Features:    features{feature.NodeStatus},
		Run: func(t *T) {
			limited := pods.Create(t, pods.MemoryLimit("64Mi"), pods.EmptyDirAt("/none", inMemory, ""), pods.EmptyDirAt("/zero", inMemory, "0"),
				pods.EmptyDirAt("/less", inMemory, "32Mi"), pods.EmptyDirAt("/more", inMemory, "128Mi"))
			// One container without a limit leaves the pod without one.
			unlimited := pods.Create(t, pods.MemoryLimit("64Mi"), pods.EmptyDir(inMemory, "1Pi"), pods.InitContainer(t, "free", "/data", "true"))

			pods.AwaitRunning(t, limited)
			fixtures.Equal(t, "the sizes in MiB under a 64Mi limit, for a sizeLimit of none, 0, 32Mi and 128Mi",
				pods.Sh(t, limited, `echo $(for d; do echo $(( $(stat -f -c '%b * %S' "$d") / 1048576 )); done)`, "/none", "/zero", "/less", "/more"),
				"64 64 32 64")
			pods.AwaitRunning(t, unlimited)
			expectUnlimitedSize(t, unlimited)
		},
	}, {
		ID:          "emptydir-tmpfs-enospc",
		Description: "A Memory emptyDir of 20Mi has that size in df and refuses a write of 30 MiB, and its pod runs on.",
		Subject:     kubernetes,
		Run: func(t *T) {
			pod := pods.Run(t, pods.EmptyDir(inMemory, "20Mi"), pods.MemoryLimit("64Mi"))
			fixtures.Equal(t, "the volume's size", files.FilesystemSize(t, pod, "/data"), 20*mebibyte)

			out := pods.TrySh(t, pod, writeZeros("/data", 30))

			t.Expect(out.Code != 0, "the write to fail", "it succeed")
			t.Contains("the write's error", out.Stderr, "No space left on device")
			fixtures.Equal(t, "the file's size", fixtures.Number(t, pods.Sh(t, pod, "stat -c %s /data/fill")), 20*mebibyte)
			pods.AwaitRunning(t, pod)
		},
	}, {
		ID:          "emptydir-hugepages",
		Description: "A HugePages emptyDir is a hugetlbfs, and is not set up for a pod that asks for no huge pages.",
		Subject:     kubernetes,
		Features:    features{feature.HugePages},
		Run: func(t *T) {
			node, size := nodeWithHugePages(t)
			unsized := pods.EmptyDir(corev1.StorageMediumHugePages, "")
			without := pods.Create(t, pods.OnNode(node), unsized)
			pod := pods.Run(t, pods.OnNode(node), unsized,
				pods.EmptyDirAt("/sized", corev1.StorageMediumHugePagesPrefix+corev1.StorageMedium(size), ""),
				pods.MemoryLimit("64Mi"), pods.Limit(corev1.ResourceName(corev1.ResourceHugePagesPrefix+size), size))

			fixtures.Equal(t, "the filesystem of medium HugePages", files.FilesystemType(t, pod, "/data"), "hugetlbfs")
			fixtures.Equal(t, "the filesystem of medium HugePages-"+size, files.FilesystemType(t, pod, "/sized"), "hugetlbfs")
			t.AwaitEvent(without, corev1.EventTypeWarning, "FailedMount", "there is no resource request for huge pages")
		},
	}}
}

// admittedMemoryLimit is the pod's limit after any defaults of a LimitRange, or nil if a container has none.
func admittedMemoryLimit(pod *corev1.Pod) *resource.Quantity {
	if slices.ContainsFunc(slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers), func(c corev1.Container) bool { return c.Resources.Limits.Memory().IsZero() }) {
		return nil
	}
	limits := resourcehelpers.PodLimits(pod, resourcehelpers.PodResourcesOptions{})
	return limits.Memory()
}

// expectUnlimitedSize expects a volume as large as the node's allocatable memory, or as a limit that the cluster gave the pod.
func expectUnlimitedSize(t *T, pod *corev1.Pod) {
	const largestPage = 64 << 10 // The kernel rounds the size up to whole pages.
	want, as := nodes.Get(t, pod.Spec.NodeName).Status.Allocatable.Memory().Value(), "the node's allocatable memory"
	if limit := admittedMemoryLimit(pod); limit != nil && limit.Value() < want {
		want, as = limit.Value(), "the limit that the cluster gave the pod"
	}
	expectAbout(t, "the volume's size, as "+as+",", files.FilesystemSize(t, pod, "/data"), want, largestPage)
}

// nodeWithHugePages returns a worker that has huge pages, and their size.
func nodeWithHugePages(t *T) (target.Node, string) {
	for _, node := range t.Cluster.Workers {
		for name, amount := range nodes.Get(t, node.Name).Status.Allocatable {
			if size, ok := strings.CutPrefix(string(name), corev1.ResourceHugePagesPrefix); ok && !amount.IsZero() {
				return node, size
			}
		}
	}
	t.Failf("a worker with allocatable huge pages", "none")
	return target.Node{}, ""
}
