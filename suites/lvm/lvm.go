package lvm

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/plimsoll/plimsoll/driver/api/v1alpha1"
	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/files"
	"github.com/plimsoll/plimsoll/fixtures/nodes"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/fixtures/snapshots"
	"github.com/plimsoll/plimsoll/fixtures/storageclass"
)

// lvmFile is where the bundled driver's checks write.
const lvmFile = pods.DataDir + "/file"

func lvmChecks() []Check {
	return slices.Concat(lvmVolumeChecks(), lvmGrowthChecks(), lvmSnapshotChecks(), lvmSafetyChecks(), lvmCrashChecks(), lvmPlacementChecks(), lvmCapacityChecks())
}

func mebibytes(n int64) pvc.Option {
	return pvc.WithSize(*resource.NewQuantity(n*mebibyte, resource.BinarySI))
}

// classInNewGroup creates a group of the check's own, so that its volumes have room to grow, and a class in it.
func classInNewGroup(t *T, opts ...classOption) (*v1alpha1.LVMVolumeGroup, string) {
	group := createGroup(t, withFiles("2Gi"))
	return group, createLocalClass(t, append([]classOption{inGroups(group)}, opts...)...).Name
}

func expectMountedAs(t *T, pod *corev1.Pod, filesystem string) {
	fixtures.Equal(t, "the filesystem", files.FilesystemType(t, pod, pods.DataDir), filesystem)
}

// handGrowthToNode asks for a new size, and waits until only the node's step is left.
func handGrowthToNode(t *T, claim *corev1.PersistentVolumeClaim, size resource.Quantity) {
	pvc.Resize(t, claim, size)
	t.Await(claim, "to wait for its node", func() bool {
		return claim.Status.AllocatedResourceStatuses[corev1.ResourceStorage] == corev1.PersistentVolumeClaimNodeResizePending ||
			claim.Status.Capacity.Storage().Cmp(size) >= 0
	})
}

func growsInUse(filesystem string, need ...feature.Feature) Check {
	return Check{
		ID:          "lvm-" + filesystem + "-online",
		Description: "A mounted " + filesystem + " claim grows under its running pod, whose df shows the new size.",
		Features:    need,
		Run: func(t *T) {
			_, class := classInNewGroup(t, func(class *v1alpha1.LocalStorageClass) { class.Spec.FSType = filesystem })
			claim := pvc.CreateBound(t, class, mebibytes(300))
			pod := pods.Run(t, pods.Mount(claim))
			text, before, size := files.Write(t, pod, lvmFile), files.FilesystemSize(t, pod, pods.DataDir), resource.MustParse("600Mi")

			handGrowthToNode(t, claim, size)
			// The kubelet looks at a pod's claims when it syncs the pod: once a minute, or at a change.
			pods.Touch(t, pod)

			pvc.AwaitCapacity(t, claim, size)
			after := files.FilesystemSize(t, pod, pods.DataDir)
			t.Expect(after-before > 250*mebibyte, "df to show nearly 300Mi more", "%d bytes, then %d", before, after)
			files.Expect(t, pod, lvmFile, text)
		},
	}
}

func lvmVolumeChecks() []Check {
	return []Check{growsInUse("xfs"), growsInUse("ext4", feature.OnlineExt4), {
		ID:          "lvm-expand-odd-size",
		Description: "Expansion to 203Mi, which is no whole number of extents, finishes at 203Mi or more.",
		Run: func(t *T) {
			group, class := classInNewGroup(t)
			claim, size := pvc.CreateBound(t, class, mebibytes(100)), resource.MustParse("203Mi")

			handGrowthToNode(t, claim, size)
			pod := pods.Run(t, pods.Mount(claim))

			pvc.AwaitCapacity(t, claim, size)
			volume, filesystem := logicalVolume(t, group, claim).Size, files.FilesystemSize(t, pod, pods.DataDir)
			t.Expect(volume >= size.Value(), "a logical volume of 203Mi or more", "%d bytes", volume)
			t.Expect(filesystem > 170*mebibyte, "the filesystem to have grown with it", "%d bytes", filesystem)
		},
	}, {
		ID:          "lvm-device-size",
		Description: "A volume has the usual name, and the device under its filesystem is as large as its capacity says.",
		Run: func(t *T) {
			_, class := classInNewGroup(t)
			claim := pvc.CreateBound(t, class, mebibytes(127))

			size, capacity := sizeOfDeviceUnder(t, pods.Run(t, pods.Mount(claim)), pods.DataDir), claim.Status.Capacity.Storage().Value()

			fixtures.Equal(t, "the volume's name", claim.Spec.VolumeName, "pvc-"+string(claim.UID))
			t.Expect(size >= capacity, fmt.Sprintf("a device of at least %d bytes", capacity), "%d", size)
		},
	}, {
		ID:            "lvm-bad-parameter",
		Description:   "The refusal of an unknown class parameter names it.",
		StorageBudget: fixtures.StorageBudget{Claims: 1},
		Run: func(t *T) {
			const key = "plimsollUnknownParameter"

			claim := pvc.Create(t, storageclass.Create(t, storageclass.Immediate, storageclass.WithParameter(key, "true")))

			t.AwaitEvent(claim, corev1.EventTypeWarning, "ProvisioningFailed", key)
		},
	}, {
		ID:          "lvm-xfs-minimum",
		Description: "An xfs claim of 100Mi mounts, with its size rounded up to what xfs needs.",
		Run: func(t *T) {
			_, class := classInNewGroup(t, xfsVolumes)
			claim := pvc.CreateBound(t, class, mebibytes(100))

			expectMountedAs(t, pods.Run(t, pods.Mount(claim)), "xfs")
			fixtures.Equal(t, "the claim's capacity", claim.Status.Capacity.Storage().String(), "300Mi")
		},
	}, {
		ID:          "lvm-xfs-clone",
		Description: "An xfs claim and its clone, which has the same UUID, are mounted on one node at once, with the data.",
		Run: func(t *T) {
			_, class := classInNewGroup(t, xfsVolumes)
			source := pvc.CreateBound(t, class, mebibytes(300))
			first := pods.Run(t, pods.Mount(source))
			text := files.Write(t, first, lvmFile)

			second := pods.Run(t, pods.Mount(pvc.CreateBound(t, class, mebibytes(300), pvc.CloneOf(source))))

			files.Expect(t, second, lvmFile, text)
			files.Write(t, second, lvmFile)
			files.Expect(t, first, lvmFile, text)
		},
	}, {
		ID:          "lvm-raw-block",
		Description: "A raw block claim is a device of its logical volume's size, which starts at that volume's first extent.",
		Run: func(t *T) {
			group, class := classInNewGroup(t)
			claim := pvc.CreateBound(t, class, pvc.Block, mebibytes(18))
			pod, volume := pods.Run(t, pods.AsRoot, pods.Mount(claim)), logicalVolume(t, group, claim)

			text := files.Write(t, pod, pods.DevicePath)

			fixtures.Equal(t, "the device's size", fixtures.Number(t, pods.Sh(t, pod, `blockdev --getsize64 "$1"`, pods.DevicePath)), volume.Size)
			first := volume.Segments[0]
			stored := driverSh(t, group, `dd if="$1" bs=1 skip="$2" count="$3"`, first.File, strconv.FormatInt(first.Offset, 10), strconv.Itoa(len(text)))
			fixtures.Equal(t, "the start of the first extent", stored, text)
		},
	}, {
		ID:          "lvm-thin",
		Description: "A Thin claim holds data, and its snapshot and the restore of that are thin volumes that keep the data as it was.",
		Features:    features{thinPools, feature.Snapshots},
		Run: func(t *T) {
			group := createGroup(t, withPool("90%"))
			class := createLocalClass(t, inGroups(group), thinVolumes).Name
			claim := pvc.CreateBound(t, class, mebibytes(64))
			pod := pods.Run(t, pods.Mount(claim))
			text := files.Write(t, pod, lvmFile)
			snapshot := snapshots.CreateReady(t, claim)
			files.Write(t, pod, lvmFile)

			restored := pvc.CreateBound(t, class, mebibytes(64), pvc.RestoreOf(snapshot))

			files.Expect(t, pods.Run(t, pods.Mount(restored)), lvmFile, text)
			var thin []bool
			for _, volume := range logicalVolumes(t, group) {
				thin = append(thin, volume.Thin)
			}
			fixtures.Equal(t, "whether each logical volume is thin", fmt.Sprint(thin), "[true true true]")
		},
	}, {
		ID:            "lvm-usage",
		Description:   "The kubelet's statistics show a claim's size, used bytes and inodes.",
		ExtraTimeout:  2 * time.Minute,
		StorageBudget: fixtures.StorageBudget{Claims: 1},
		Run: func(t *T) {
			claim := pvc.CreateBound(t, storageclass.Create(t))
			pod := pods.Run(t, pods.Mount(claim))
			writeMarker(t, pod, lvmFile, t.ClaimSize.Value()/8)

			usage := nodes.AwaitUsage(t, pod, claim, uint64(t.ClaimSize.Value()/8))

			fixtures.Equal(t, "the capacity", int64(*usage.CapacityBytes), files.FilesystemSize(t, pod, pods.DataDir))
			t.Expect(*usage.UsedBytes < *usage.CapacityBytes/2, "about an eighth in use", "%d bytes", *usage.UsedBytes)
			t.Expect(*usage.InodesUsed > 0 && *usage.InodesUsed < *usage.Inodes, "some inodes in use", "%d of %d", *usage.InodesUsed, *usage.Inodes)
		},
	}}
}
