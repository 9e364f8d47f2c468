package suites

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/plimsoll/plimsoll/fixtures"
)

func bindingPodChecks() []Check {
	return []Check{{
		ID:       "binding-scheduler-gate",
		Proves:   "The scheduler holds back a pod whose Immediate claim is unbound, and places it once the claim binds.",
		Surprise: "The scheduler does nothing to get an Immediate claim bound. It takes part only in late binding.",
		Subject:  kubernetes,
		Run: func(t *T) {
			claim := t.Claim(t.Class(unserved))

			pod := t.Pod(fixtures.Mount(claim))

			t.AwaitUnschedulable(pod, unboundImmediate)
			t.ExpectBindsTo(claim, t.Provision(claim))
			t.AwaitPlaced(pod)
		},
	}, {
		ID:      "binding-namespace",
		Proves:  "A pod that names a claim of another namespace is accepted, but the scheduler finds no such claim.",
		Subject: kubernetes,
		Needs:   needs{fixtures.Namespaces},
		Run: func(t *T) {
			claim, _ := t.StaticPair()
			elsewhere := t.InNewNamespace()

			pod := elsewhere.Pod(fixtures.Mount(claim))

			elsewhere.AwaitUnschedulable(pod, `persistentvolumeclaim "`+claim.Name+`" not found`)
			fixtures.Equal(t, "the pod's phase", pod.Status.Phase, corev1.PodPending)
		},
	}, {
		ID:      "binding-capacity",
		Proves:  "A bound claim reports its volume's capacity, which is at least the request, and a sized filesystem bears that out.",
		Subject: driver,
		Holds:   holds{Claims: 1, Units: 2},
		Run: func(t *T) {
			// Not a round size, so that rounding down shows.
			request := *resource.NewQuantity(2*t.Unit.Value()-1<<20, resource.BinarySI)

			claim := t.Claim(t.Class(), fixtures.Sized(request))

			capacity := t.VolumeOf(claim).Spec.Capacity.Storage()
			fixtures.Equal(t, "the claim's capacity in bytes", claim.Status.Capacity.Storage().Value(), capacity.Value())
			t.Expect(capacity.Cmp(request) >= 0, "a capacity of at least "+request.String(), "%s", capacity)
			if !t.Has(fixtures.SizedFilesystem) {
				return
			}
			pod := t.RunningPod(fixtures.Mount(claim), t.WhereDriverRuns())
			// The journal and the inode tables take up to a quarter of a small filesystem.
			size, least := t.FilesystemSize(pod, fixtures.DataDir), request.Value()/4*3
			t.Expect(size >= least, fmt.Sprintf("a filesystem of at least %d bytes for a request of %s", least, &request), "%d", size)
			if t.Has(fixtures.Bundled) { // Other drivers may keep part of the device, as for an encryption header.
				size = t.SizeOfDeviceUnder(pod, fixtures.DataDir)
				t.Expect(size >= capacity.Value(), fmt.Sprintf("a device of at least %d bytes", capacity.Value()), "%d", size)
			}
		},
	}, {
		ID:      "binding-persistence",
		Proves:  "A pod that replaces another finds what that one wrote to their claim, and nothing that it wrote elsewhere.",
		Subject: driver,
		Holds:   holds{Claims: 1},
		Run: func(t *T) {
			const inLayer = "/tmp/note"
			claim := t.Claim(t.Class())
			first := t.RunningPod(fixtures.Mount(claim), t.WhereDriverRuns())
			text := t.Write(first, noteOnVolume)
			t.Write(first, inLayer)

			t.Remove(first)
			t.AwaitUnstaged(first.Spec.NodeName, t.VolumeOf(claim))
			second := t.RunningPod(fixtures.Mount(claim), t.WhereDriverRuns())

			t.ExpectFile(second, noteOnVolume, text)
			fixtures.Equal(t, inLayer+" in the second pod", t.Sh(second, `[ -e "$1" ] && echo present || echo absent`, inLayer), "absent")
		},
	}, {
		ID:      "binding-mount-options",
		Proves:  "A class's mount options are copied to its volumes, and are in force where a pod mounts one.",
		Subject: driver,
		Needs:   needs{fixtures.MountOptions},
		Holds:   holds{Claims: 1},
		Run: func(t *T) {
			want := append(slices.Clone(t.BaseClass.MountOptions), t.MountOption)
			claim := t.Claim(t.Class(func(class *storagev1.StorageClass) { class.MountOptions = want }))

			copied := t.VolumeOf(claim).Spec.MountOptions
			t.Expect(slices.Equal(copied, want), fmt.Sprintf("the volume's mount options to be %q", want), "%q", copied)

			pod := t.RunningPod(fixtures.Mount(claim), t.WhereDriverRuns())
			inForce := t.Sh(pod, `while read -r _ at _ options _; do [ "$at" != "$1" ] || echo "$options"; done </proc/mounts`, fixtures.DataDir)
			t.Expect(slices.Contains(strings.Split(inForce, ","), t.MountOption), "the pod's mount to have the option "+t.MountOption, "%q", inForce)
		},
	}}
}

// noteOnVolume is the file by which a check knows a volume's data again.
const noteOnVolume = fixtures.DataDir + "/note"
