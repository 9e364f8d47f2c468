package suites

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/files"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/fixtures/pv"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/fixtures/storageclass"
)

func bindingPodChecks() []Check {
	return []Check{{
		ID:          "binding-scheduler-gate",
		Description: "The scheduler holds back a pod whose Immediate claim is unbound, and places it once the claim binds.",
		Note:        "The scheduler does nothing to get an Immediate claim bound. It takes part only in WaitForFirstConsumer.",
		Subject:     kubernetes,
		Run: func(t *T) {
			claim := pvc.Create(t, storageclass.Create(t, unserved))

			pod := pods.Create(t, pods.Mount(claim))

			pods.AwaitUnschedulable(t, pod, unboundImmediate)
			pvc.ExpectBindsTo(t, claim, pv.Provision(t, claim))
			pods.AwaitScheduled(t, pod)
		},
	}, {
		ID:          "binding-namespace",
		Description: "A pod that names a claim of another namespace is accepted, but the scheduler finds no such claim.",
		Subject:     kubernetes,
		Features:    features{feature.Namespaces},
		Run: func(t *T) {
			claim, _ := pv.CreateBound(t)
			elsewhere := t.InNewNamespace()

			pod := pods.Create(elsewhere, pods.Mount(claim))

			pods.AwaitUnschedulable(elsewhere, pod, `persistentvolumeclaim "`+claim.Name+`" not found`)
			fixtures.Equal(t, "the pod's phase", pod.Status.Phase, corev1.PodPending)
		},
	}, {
		ID:            "binding-capacity",
		Description:   "A bound claim reports its volume's capacity, which is at least the request, and a sized filesystem bears that out.",
		Subject:       driver,
		StorageBudget: budget{Claims: 1, Units: 2},
		Run: func(t *T) {
			// Not a round size, so that rounding down shows.
			request := *resource.NewQuantity(2*t.ClaimSize.Value()-1<<20, resource.BinarySI)

			claim := pvc.CreateBound(t, storageclass.Create(t), pvc.WithSize(request))

			capacity := pv.Of(t, claim).Spec.Capacity.Storage()
			fixtures.Equal(t, "the claim's capacity in bytes", claim.Status.Capacity.Storage().Value(), capacity.Value())
			t.Expect(capacity.Cmp(request) >= 0, "a capacity of at least "+request.String(), "%s", capacity)
			if !t.Has(feature.SizedFilesystem) {
				return
			}
			pod := pods.Run(t, pods.Mount(claim))
			// The journal and the inode tables take up to a quarter of a small filesystem.
			size, least := files.FilesystemSize(t, pod, pods.DataDir), request.Value()/4*3
			t.Expect(size >= least, fmt.Sprintf("a filesystem of at least %d bytes for a request of %s", least, &request), "%d", size)
		},
	}, {
		ID:            "binding-persistence",
		Description:   "A pod that replaces another finds what that one wrote to their claim, and nothing that it wrote elsewhere.",
		Subject:       driver,
		StorageBudget: budget{Claims: 1},
		Owns:          fixtures.Persistence,
		Run: func(t *T) {
			const inLayer = "/tmp/note"
			claim := pvc.Create(t, storageclass.Create(t))
			first := pods.Run(t, pods.Mount(claim))
			text := files.Write(t, first, noteOnVolume)
			files.Write(t, first, inLayer)

			release(t, first, claim)
			second := pods.Run(t, pods.Mount(claim))

			files.Expect(t, second, noteOnVolume, text)
			fixtures.Equal(t, inLayer+" in the second pod", pods.Sh(t, second, `[ -e "$1" ] && echo present || echo absent`, inLayer), "absent")
		},
	}, {
		ID:            "binding-mount-options",
		Description:   "A class's mount options are copied to its volumes, and are in force where a pod mounts one.",
		Subject:       driver,
		Features:      features{feature.MountOptions},
		StorageBudget: budget{Claims: 1},
		Run: func(t *T) {
			want := append(slices.Clone(t.Cluster.Driver.Class.MountOptions), t.Cluster.Driver.MountOption)
			claim := pvc.CreateBound(t, storageclass.Create(t, func(class *storagev1.StorageClass) { class.MountOptions = want }))

			copied := pv.Of(t, claim).Spec.MountOptions
			t.Expect(slices.Equal(copied, want), fmt.Sprintf("the volume's mount options to be %q", want), "%q", copied)

			pod := pods.Run(t, pods.Mount(claim))
			expectMountOption(t, pod, claim, t.Cluster.Driver.MountOption)
		},
	}}
}

// noteOnVolume is the file by which a check knows a volume's data again.
const noteOnVolume = pods.DataDir + "/note"

// expectMountOption looks in the pod, and then on its node for an option that the runtime may have cleared.
func expectMountOption(t *T, pod *corev1.Pod, claim *corev1.PersistentVolumeClaim, option string) {
	inForce := strings.Split(pods.Sh(t, pod, `while read -r _ at _ options _; do [ "$at" != "$1" ] || echo "$options"; done </proc/mounts`, pods.DataDir), ",")
	if !slices.Contains(inForce, option) && slices.Contains([]string{"noexec", "nosuid", "nodev"}, option) {
		if !t.Has(feature.NodeExec) || !t.Has(feature.CSI) {
			t.Unsupportedf("the container runtime may have cleared %s: name a MountOption such as noatime", option)
		}
		inForce = pv.PublishedOptions(t, pod, claim)
	}
	t.Expect(slices.Contains(inForce, option), "the pod's mount to have the option "+option, "%q", inForce)
}
