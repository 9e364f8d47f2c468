package suites

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/plimsoll/plimsoll/driver/params"
	"github.com/plimsoll/plimsoll/driver/tools/wire"
	"github.com/plimsoll/plimsoll/fixtures"
)

// wipeMiB is the size of a volume to wipe: small, yet large beside LVM's own writes.
const wipeMiB = 16

func wipeChecks() []Check {
	return bundled([]Check{
		wipeMethod("wipe-none", params.None, 0, "With no volumeCleanup, a deleted volume is not overwritten, and none of its bytes stay even so."),
		wipeMethod("wipe-discard", params.Discard, 0, "Discard leaves none of a deleted volume's bytes, without overwriting them."),
		wipeMethod("wipe-single-pass", params.RandomFillSinglePass, 1, "RandomFillSinglePass overwrites all of a volume once before its PersistentVolume goes."),
		wipeMethod("wipe-three-pass", params.RandomFillThreePass, 3, "RandomFillThreePass overwrites all of a volume three times, each synced, before its PersistentVolume goes."),
	}, wipeClassChecks(), wipeLongChecks(), wipeThinChecks())
}

func wipeMethod(id string, method params.Cleanup, passes int64, proves string) Check {
	return Check{ID: id, Proves: proves, Run: func(t *T) {
		group, _, claim := claimToWipe(t, method, wipeMiB)
		volume := t.VolumeOf(claim)
		marker := markBlockClaim(t, group, claim)
		meter := t.MeterWrites(group)

		t.Discard(claim)

		meter.ExpectPasses(t, passes, wipeMiB*mebibyte)
		expectNoMarker(t, group, marker)
		if passes > 0 {
			t.AwaitDriverLine(group, volume, wire.LogWipePass, fmt.Sprintf("pass=%d of=%d", passes, passes))
		}
	}}
}

// claimToWipe makes a raw block claim in a group of its own, so that every write to the group is about that claim.
func claimToWipe(t *T, method params.Cleanup, mib int64) (*fixtures.Group, *fixtures.LocalClass, *corev1.PersistentVolumeClaim) {
	group := t.Group(fixtures.Files("2Gi"))
	class := t.LocalClass(fixtures.InGroups(group), fixtures.CleanedBy(method))
	return group, class, t.BoundClaim(class.Name, fixtures.RawBlock, mebibytes(mib))
}

// markBlockClaim has a pod fill the first wipeMiB of a claim with a marker, and sees that reach the backing file.
func markBlockClaim(t *T, group *fixtures.Group, claim *corev1.PersistentVolumeClaim) string {
	pod := t.RunningPod(fixtures.AsRoot, fixtures.Mount(claim))
	marker := t.Mark(pod, fixtures.DevicePath, wipeMiB*mebibyte)
	t.Remove(pod)
	expectMarkers(t, group, marker)
	return marker
}

// expectMarkers expects the wipeMiB of lines that Mark wrote.
func expectMarkers(t *T, group *fixtures.Group, marker string) {
	fixtures.Equal(t, "the number of markers on the backing store", t.Markers(group, marker), wipeMiB*mebibyte/int64(len(marker)+1))
}

func expectNoMarker(t *T, group *fixtures.Group, marker string) {
	fixtures.Equal(t, "the number of markers left on the backing store", t.Markers(group, marker), 0)
}

// wipeAfter is a check that a volume made under one method gets three passes after its class has changed.
func wipeAfter(id, proves string, method params.Cleanup, change func(*T, *fixtures.LocalClass)) Check {
	return Check{ID: id, Proves: proves, Run: func(t *T) {
		group, class, claim := claimToWipe(t, method, wipeMiB)
		change(t, class)
		meter := t.MeterWrites(group)

		t.Discard(claim)

		meter.ExpectPasses(t, 3, wipeMiB*mebibyte)
	}}
}

func wipeClassChecks() []Check {
	setTo := func(method params.Cleanup) func(*T, *fixtures.LocalClass) {
		return func(t *T, class *fixtures.LocalClass) { t.EditLocalClass(class, fixtures.CleanedBy(method)) }
	}
	return []Check{
		wipeAfter("wipe-class-deleted", "Deleting the class first does not skip the wipe.",
			params.RandomFillThreePass, func(t *T, class *fixtures.LocalClass) { t.Remove(class) }),
		wipeAfter("wipe-class-weakened", "Weakening the class first does not weaken the wipe.", params.RandomFillThreePass, setTo(params.None)),
		wipeAfter("wipe-class-strengthened", "Strengthening the class strengthens the wipe of the volumes that it has.", params.None, setTo(params.RandomFillThreePass)),
		{
			ID:     "wipe-snapshot",
			Proves: "A snapshot inherits its volume's method, and keeps it when the volume and the class are gone.",
			Needs:  needs{fixtures.Snapshots},
			Run: func(t *T) {
				group, class, claim := claimToWipe(t, params.RandomFillSinglePass, wipeMiB)
				marker := markBlockClaim(t, group, claim)
				snapshot := t.ReadySnapshot(claim)
				t.Discard(claim)
				t.Remove(class)
				expectMarkers(t, group, marker)
				meter := t.MeterWrites(group)

				t.Remove(snapshot)

				t.AwaitVolumes(group, 0)
				meter.ExpectPasses(t, 1, wipeMiB*mebibyte)
				expectNoMarker(t, group, marker)
			},
		},
	}
}

func wipeLongChecks() []Check {
	return []Check{{
		ID:      "wipe-beside-provisioning",
		Proves:  "While a volume is wiped, a claim in the same group is served, and does not get the extents under the wipe.",
		Touches: TheWholeCluster,
		Run: func(t *T) {
			group, _, claim := claimToWipe(t, params.RandomFillThreePass, 1024)
			volume, wiped := t.VolumeOf(claim), t.LogicalVolume(group, claim).Segments[0]
			plain, meter := t.LocalClass(fixtures.InGroups(group)), t.MeterWrites(group)

			t.Delete(claim)
			meter.Await(t, wipeMiB*mebibyte)
			other := t.BoundClaim(plain.Name, mebibytes(wipeMiB))
			t.AwaitGone(volume)

			t.AwaitDriverLine(group, volume, "pass=3 of=3")
			lines := t.DriverLines(group, group.Name)
			at := func(text string) int {
				return slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, text) })
			}
			made := at(other.Spec.VolumeName)
			t.Expect(made >= 0 && made < at("pass=3 of=3"), "the new volume to be made before the last pass ended", "%s", strings.Join(lines, "\n"))
			got := t.LogicalVolume(group, other).Segments[0]
			t.Expect(got.Offset >= wiped.Offset+wiped.Size, "extents past those under the wipe", "%+v beside %+v", got, wiped)
		},
	}, {
		ID:      "wipe-resumes",
		Proves:  "A wipe whose driver is killed half way goes on after the restart, and the PersistentVolume goes only when it is done.",
		Touches: TheWholeCluster,
		Run: func(t *T) {
			const size = 512 * mebibyte
			group, _, claim := claimToWipe(t, params.RandomFillThreePass, size/mebibyte)
			volume, marker, meter := t.VolumeOf(claim), markBlockClaim(t, group, claim), t.MeterWrites(group)
			awaitRestart := t.CrashDriverAfter(group, size+size/8)

			t.Discard(claim)

			awaitRestart()
			t.AwaitDriverLine(group, volume, wire.LogWipeResumed)
			written, _ := meter.Read(t)
			t.Expect(written >= 3*size, "three whole passes", "%d bytes written", written)
			expectNoMarker(t, group, marker)
			fixtures.Equal(t, "the number of logical volumes", len(t.LogicalVolumes(group)), 0)
		},
	}}
}
