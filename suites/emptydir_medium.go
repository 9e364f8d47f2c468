package suites

import (
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/plimsoll/plimsoll/fixtures"
)

func emptyDirMediumChecks() []Check {
	return []Check{{
		ID:      "emptydir-tmpfs",
		Proves:  "An emptyDir with medium Memory is a tmpfs.",
		Subject: kubernetes,
		Run: func(t *T) {
			pod := t.RunningPod(fixtures.EmptyDir(inMemory, ""))

			fixtures.Equal(t, "the filesystem", t.FilesystemType(pod, "/data"), "tmpfs")
		},
	}, {
		ID:       "emptydir-tmpfs-default",
		Proves:   "With no sizeLimit and no memory limit, a Memory emptyDir is as large as the node's allocatable memory.",
		Surprise: "It is neither half of the node's memory nor all of it: what the kubelet reserves is left out.",
		Subject:  kubernetes,
		Needs:    needs{fixtures.NodeStatus},
		Run: func(t *T) {
			pod := t.RunningPod(fixtures.EmptyDir(inMemory, ""))

			expectAllocatableSize(t, pod)
		},
	}, {
		ID:      "emptydir-tmpfs-pod-limit",
		Proves:  "A Memory emptyDir's size is the least of allocatable memory, a limit that covers every container, and a sizeLimit above zero.",
		Subject: kubernetes,
		Needs:   needs{fixtures.NodeStatus},
		Run: func(t *T) {
			limited := t.Pod(fixtures.MemoryLimit("64Mi"), fixtures.EmptyDirAt("/none", inMemory, ""), fixtures.EmptyDirAt("/zero", inMemory, "0"),
				fixtures.EmptyDirAt("/less", inMemory, "32Mi"), fixtures.EmptyDirAt("/more", inMemory, "128Mi"))
			// One container without a limit leaves the pod without one.
			unlimited := t.Pod(fixtures.MemoryLimit("64Mi"), fixtures.EmptyDir(inMemory, "1Pi"), t.InitContainer("free", "/data", "true"))

			t.AwaitRunning(limited)
			fixtures.Equal(t, "the sizes in MiB under a 64Mi limit, for a sizeLimit of none, 0, 32Mi and 128Mi",
				t.Sh(limited, `echo $(for d; do echo $(( $(stat -f -c '%b * %S' "$d") / 1048576 )); done)`, "/none", "/zero", "/less", "/more"),
				"64 64 32 64")
			t.AwaitRunning(unlimited)
			expectAllocatableSize(t, unlimited)
		},
	}, {
		ID:      "emptydir-tmpfs-enospc",
		Proves:  "A Memory emptyDir of 20Mi has that size in df and refuses a write of 30 MiB, and its pod runs on.",
		Subject: kubernetes,
		Run: func(t *T) {
			pod := t.RunningPod(fixtures.EmptyDir(inMemory, "20Mi"))
			fixtures.Equal(t, "the volume's size", t.FilesystemSize(pod, "/data"), 20*mebibyte)

			out := t.TrySh(pod, writeZeros("/data", 30))

			t.Expect(out.Code != 0, "the write to fail", "it succeed")
			t.Contains("the write's error", out.Stderr, "No space left on device")
			fixtures.Equal(t, "the file's size", t.Number(t.Sh(pod, "stat -c %s /data/fill")), 20*mebibyte)
			t.AwaitRunning(pod)
		},
	}, {
		ID:      "emptydir-hugepages",
		Proves:  "A HugePages emptyDir is a hugetlbfs, and is not set up for a pod that asks for no huge pages.",
		Subject: kubernetes,
		Needs:   needs{fixtures.HugePages},
		Run: func(t *T) {
			node, size := nodeWithHugePages(t)
			unsized := fixtures.EmptyDir(corev1.StorageMediumHugePages, "")
			without := t.Pod(fixtures.OnNode(node), unsized)
			pod := t.RunningPod(fixtures.OnNode(node), unsized,
				fixtures.EmptyDirAt("/sized", corev1.StorageMediumHugePagesPrefix+corev1.StorageMedium(size), ""),
				fixtures.MemoryLimit("64Mi"), fixtures.Limit(corev1.ResourceName(corev1.ResourceHugePagesPrefix+size), size))

			fixtures.Equal(t, "the filesystem of medium HugePages", t.FilesystemType(pod, "/data"), "hugetlbfs")
			fixtures.Equal(t, "the filesystem of medium HugePages-"+size, t.FilesystemType(pod, "/sized"), "hugetlbfs")
			t.AwaitEvent(without, corev1.EventTypeWarning, "FailedMount", "there is no resource request for huge pages")
		},
	}}
}

func expectAllocatableSize(t *T, pod *corev1.Pod) {
	const largestPage = 64 << 10 // The kernel rounds the size up to whole pages.
	allocatable := t.NodeObject(pod.Spec.NodeName).Status.Allocatable.Memory().Value()
	expectAbout(t, "the volume's size, as the node's allocatable memory,", t.FilesystemSize(pod, "/data"), allocatable, largestPage)
}

// nodeWithHugePages returns a worker that has huge pages, and their size.
func nodeWithHugePages(t *T) (fixtures.Node, string) {
	for _, node := range t.Workers {
		for name, amount := range t.NodeObject(node.Name).Status.Allocatable {
			if size, ok := strings.CutPrefix(string(name), corev1.ResourceHugePagesPrefix); ok && !amount.IsZero() {
				return node, size
			}
		}
	}
	t.Failf("a worker with allocatable huge pages", "none")
	return fixtures.Node{}, ""
}
