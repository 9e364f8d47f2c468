package lvm

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/plimsoll/plimsoll/driver/api/v1alpha1"
	"github.com/plimsoll/plimsoll/driver/params"
	"github.com/plimsoll/plimsoll/driver/tools/wire"
	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/fixtures/pv"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/fixtures/snapshots"
	"github.com/plimsoll/plimsoll/suites"
)

// wipeMiB is the size of a volume to wipe: small, yet large beside LVM's own writes.
const wipeMiB = 16

func wipeChecks() []Check {
	return slices.Concat([]Check{
		wipeMethod("wipe-none", params.None, 0, "With no volumeCleanup, a deleted volume is not overwritten, and none of its bytes stay even so."),
		wipeMethod("wipe-discard", params.Discard, 0, "Discard leaves none of a deleted volume's bytes, without overwriting them."),
		wipeMethod("wipe-single-pass", params.RandomFillSinglePass, 1, "RandomFillSinglePass overwrites all of a volume once before its PersistentVolume goes."),
		wipeMethod("wipe-three-pass", params.RandomFillThreePass, 3, "RandomFillThreePass overwrites all of a volume three times, each synced, before its PersistentVolume goes."),
	}, wipeClassChecks(), wipeLongChecks(), wipeThinChecks())
}

func wipeMethod(id string, method params.Cleanup, passes int64, description string) Check {
	return Check{ID: id, Description: description, Run: func(t *T) {
		group, _, claim := claimToWipe(t, method, wipeMiB)
		volume := pv.Of(t, claim)
		marker := markBlockClaim(t, group, claim)
		meter := meterWrites(t, group)

		pv.DeleteClaimAndWait(t, claim)

		meter.ExpectPasses(t, passes, wipeMiB*mebibyte)
		expectNoMarker(t, group, marker)
		if passes > 0 {
			awaitDriverLine(t, group, volume, wire.LogWipePass, fmt.Sprintf("pass=%d of=%d", passes, passes))
		}
	}}
}

// claimToWipe creates a raw block claim in a group of its own, so that every write to the group is about that claim.
func claimToWipe(t *T, method params.Cleanup, mib int64) (*v1alpha1.LVMVolumeGroup, *v1alpha1.LocalStorageClass, *corev1.PersistentVolumeClaim) {
	group := createGroup(t, withFiles("2Gi"))
	class := createLocalClass(t, inGroups(group), withCleanup(method))
	return group, class, pvc.CreateBound(t, class.Name, pvc.Block, mebibytes(mib))
}

// markBlockClaim has a pod fill the first wipeMiB of a claim with a marker, and sees that reach the backing file.
func markBlockClaim(t *T, group *v1alpha1.LVMVolumeGroup, claim *corev1.PersistentVolumeClaim) string {
	pod := pods.Run(t, pods.AsRoot, pods.Mount(claim))
	marker := writeMarker(t, pod, pods.DevicePath, wipeMiB*mebibyte)
	t.DeleteAndWait(pod)
	expectMarkers(t, group, marker)
	return marker
}

// expectMarkers expects the wipeMiB of lines that writeMarker wrote.
func expectMarkers(t *T, group *v1alpha1.LVMVolumeGroup, marker string) {
	fixtures.Equal(t, "the number of markers on the backing store", countMarkers(t, group, marker), wipeMiB*mebibyte/int64(len(marker)+1))
}

func expectNoMarker(t *T, group *v1alpha1.LVMVolumeGroup, marker string) {
	fixtures.Equal(t, "the number of markers left on the backing store", countMarkers(t, group, marker), 0)
}

// wipeAfter is a check that a volume made under one method gets three passes after its class has changed.
func wipeAfter(id, description string, method params.Cleanup, change func(*T, *v1alpha1.LocalStorageClass)) Check {
	return Check{ID: id, Description: description, Run: func(t *T) {
		group, class, claim := claimToWipe(t, method, wipeMiB)
		change(t, class)
		meter := meterWrites(t, group)

		pv.DeleteClaimAndWait(t, claim)

		meter.ExpectPasses(t, 3, wipeMiB*mebibyte)
	}}
}

func wipeClassChecks() []Check {
	setTo := func(method params.Cleanup) func(*T, *v1alpha1.LocalStorageClass) {
		return func(t *T, class *v1alpha1.LocalStorageClass) { editLocalClass(t, class, withCleanup(method)) }
	}
	return []Check{
		wipeAfter("wipe-class-deleted", "Deleting the class first does not skip the wipe.",
			params.RandomFillThreePass, func(t *T, class *v1alpha1.LocalStorageClass) { t.DeleteAndWait(class) }),
		wipeAfter("wipe-class-weakened", "Weakening the class first does not weaken the wipe.", params.RandomFillThreePass, setTo(params.None)),
		wipeAfter("wipe-class-strengthened", "Strengthening the class strengthens the wipe of the volumes that it has.", params.None, setTo(params.RandomFillThreePass)),
		{
			ID:          "wipe-snapshot",
			Description: "A snapshot inherits its volume's method, and keeps it when the volume and the class are gone.",
			Features:    features{feature.Snapshots},
			Run: func(t *T) {
				group, class, claim := claimToWipe(t, params.RandomFillSinglePass, wipeMiB)
				marker := markBlockClaim(t, group, claim)
				snapshot := snapshots.CreateReady(t, claim)
				pv.DeleteClaimAndWait(t, claim)
				t.DeleteAndWait(class)
				expectMarkers(t, group, marker)
				meter := meterWrites(t, group)

				snapshots.Delete(t, snapshot)

				awaitVolumes(t, group, 0)
				meter.ExpectPasses(t, 1, wipeMiB*mebibyte)
				expectNoMarker(t, group, marker)
			},
		},
	}
}

func wipeLongChecks() []Check {
	return []Check{{
		ID:          "wipe-beside-provisioning",
		Description: "While a volume is wiped, a claim in the same group is served, and does not get the extents under the wipe.",
		Exclusive:   suites.WholeCluster,
		Run: func(t *T) {
			group, _, claim := claimToWipe(t, params.RandomFillThreePass, 1024)
			volume, wiped := pv.Of(t, claim), logicalVolume(t, group, claim).Segments[0]
			plain, meter := createLocalClass(t, inGroups(group)), meterWrites(t, group)

			t.Delete(claim)
			meter.Await(t, wipeMiB*mebibyte)
			other := pvc.CreateBound(t, plain.Name, mebibytes(wipeMiB))
			t.AwaitDeleted(volume)

			awaitDriverLine(t, group, volume, "pass=3 of=3")
			lines := driverLines(t, group, group.Name)
			at := func(text string) int {
				return slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, text) })
			}
			made := at(other.Spec.VolumeName)
			t.Expect(made >= 0 && made < at("pass=3 of=3"), "the new volume to be made before the last pass ended", "%s", strings.Join(lines, "\n"))
			got := logicalVolume(t, group, other).Segments[0]
			t.Expect(got.Offset >= wiped.Offset+wiped.Size, "extents past those under the wipe", "%+v beside %+v", got, wiped)
		},
	}, {
		ID:          "wipe-resumes",
		Description: "A wipe whose driver is killed half way goes on after the restart, and the PersistentVolume goes only when it is done.",
		Exclusive:   suites.WholeCluster,
		Run: func(t *T) {
			const size = 512 * mebibyte
			group, _, claim := claimToWipe(t, params.RandomFillThreePass, size/mebibyte)
			volume, marker, meter := pv.Of(t, claim), markBlockClaim(t, group, claim), meterWrites(t, group)
			awaitRestart := crashDriverAfter(t, group, size+size/8)

			pv.DeleteClaimAndWait(t, claim)

			awaitRestart()
			awaitDriverLine(t, group, volume, wire.LogWipeResumed)
			written, _ := meter.Read(t)
			t.Expect(written >= 3*size, "three whole passes", "%d bytes written", written)
			expectNoMarker(t, group, marker)
			fixtures.Equal(t, "the number of logical volumes", len(logicalVolumes(t, group)), 0)
		},
	}}
}
