package suites

import (
	"slices"
	"strings"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/pv"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/fixtures/snapshots"
	"github.com/plimsoll/plimsoll/fixtures/storageclass"
)

func snapshotChecks() []Check {
	return slices.Concat(snapshotTakingChecks(), snapshotRestoreChecks(),
		extended(copyChecks(restores()), snapshotLifeChecks(), snapshotMomentChecks(), groupSnapshotChecks()))
}

func snapshotTakingChecks() []Check {
	return []Check{{
		ID:            "snapshot-prerequisites",
		Description:   "The three parts that snapshots need are at work: their API is served, the controller makes a content, and the driver fills it.",
		Subject:       driver,
		Features:      features{feature.Snapshots},
		StorageBudget: budget{Claims: 1},
		Run: func(t *T) {
			served, err := t.Client.Core.Discovery().ServerResourcesForGroupVersion(snapshotv1.SchemeGroupVersion.String())
			t.Must(err, "find the snapshot API")
			for _, name := range []string{"volumesnapshots", "volumesnapshotcontents", "volumesnapshotclasses"} {
				found := slices.ContainsFunc(served.APIResources, func(r metav1.APIResource) bool { return r.Name == name })
				t.Expect(found, "the API server to serve "+name, "no such resource")
			}
			claim := pvc.CreateBound(t, storageclass.Create(t))
			snapshot := snapshots.New(t, snapshots.CreateClass(t), claim)

			t.Create(snapshot)

			content := snapshots.ContentOf(t, snapshot)
			fixtures.Equal(t, "the content's driver", content.Spec.Driver, pv.Of(t, claim).Spec.CSI.Driver)
			t.During(fixtures.Snapshotting, snapshot).Await(content, "to get a handle from the driver", func() bool {
				return content.Status != nil && ptr.Deref(content.Status.SnapshotHandle, "") != ""
			})
		},
	}, {
		ID:            "snapshot-ready",
		Description:   "A snapshot of a bound claim becomes ready to use, and is bound both ways to a content for that claim's volume.",
		Subject:       driver,
		Features:      features{feature.Snapshots},
		StorageBudget: budget{Claims: 1},
		Owns:          fixtures.Snapshotting,
		Run: func(t *T) {
			claim := pvc.CreateBound(t, storageclass.Create(t))

			snapshot := snapshots.CreateReady(t, claim)

			content := snapshots.ContentOf(t, snapshot)
			fixtures.Equal(t, "the UID that the content names", content.Spec.VolumeSnapshotRef.UID, snapshot.UID)
			fixtures.Equal(t, "the content's source", ptr.Deref(content.Spec.Source.VolumeHandle, ""), pv.Of(t, claim).Spec.CSI.VolumeHandle)
			t.Expect(content.Status != nil && ptr.Deref(content.Status.ReadyToUse, false), "the content to be ready to use", "it not ready")
		},
	}, {
		ID:            "snapshot-class",
		Description:   "A snapshot uses the class that it names, or else its driver's one default; with no default or with two it gets an error.",
		Subject:       kubernetes,
		Features:      features{feature.Snapshots, feature.DefaultClass},
		StorageBudget: budget{Claims: 1},
		Exclusive:     DefaultSnapshotClass,
		Run: func(t *T) {
			asDefault := func(class *snapshotv1.VolumeSnapshotClass) {
				class.Annotations = map[string]string{"snapshot.storage.kubernetes.io/is-default-class": "true"}
			}
			claim := pvc.CreateBound(t, storageclass.Create(t))
			classless := snapshots.New(t, "", claim)
			t.Create(classless)
			awaitSnapshotError(t, classless, "cannot find default snapshot class")

			only := snapshots.CreateClass(t, asDefault)
			expectSnapshotClass(t, classless, only)

			// The controller learns of classes in order, so once it has used the later one it knows of both defaults.
			snapshots.CreateClass(t, asDefault)
			plain := snapshots.CreateClass(t)
			named := snapshots.New(t, plain, claim)
			t.Create(named)
			expectSnapshotClass(t, named, plain)

			torn := snapshots.New(t, "", claim)
			t.Create(torn)
			awaitSnapshotError(t, torn, "2 default snapshot classes were found")
			// While it exists, an unready snapshot keeps the controller's finalizer on the claim.
			t.DeleteAndWait(torn)
		},
	}}
}

func expectSnapshotClass(t *T, snapshot *snapshotv1.VolumeSnapshot, class string) {
	snapshots.AwaitReady(t, snapshot)
	fixtures.Equal(t, "the content's class", ptr.Deref(snapshots.ContentOf(t, snapshot).Spec.VolumeSnapshotClassName, ""), class)
}

func awaitSnapshotError(t *T, snapshot *snapshotv1.VolumeSnapshot, text string) {
	t.Await(snapshot, "to report that "+text, func() bool {
		return snapshot.Status != nil && snapshot.Status.Error != nil && strings.Contains(ptr.Deref(snapshot.Status.Error.Message, ""), text)
	})
}
