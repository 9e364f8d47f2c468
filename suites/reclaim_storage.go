package suites

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/fixtures/pv"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/fixtures/storageclass"
	"github.com/plimsoll/plimsoll/kube"
)

func reclaimStorageChecks() []Check {
	return []Check{{
		ID:            "reclaim-storage-gone",
		Description:   "A deleted volume's data cannot be had through a static volume with its handle.",
		Subject:       driver,
		Features:      features{feature.CSI, feature.StaleHandles},
		Patterns:      bothModes,
		StorageBudget: budget{Claims: 1},
		Run: func(t *T) {
			claim := pvc.CreateBound(t, storageclass.Create(t, storageclass.Delete))
			volume, data := pv.Of(t, claim), seed(t, claim)

			pv.DeleteClaimAndWait(t, claim)

			pod := pods.Create(t, pods.Mount(claimOfStaticVolume(t, t.Name("class"), pv.SameStorageAs(volume))))
			t.Poll(kube.Describe(pod)+" to be refused the volume, or to run", func() (string, bool) {
				t.Get(pod)
				return fixtures.State(t, pod), kube.IsRunning(pod) || slices.ContainsFunc(t.Events(pod), isRefusedMount)
			})
			if kube.IsRunning(pod) {
				data.ExpectAbsent(t.During(fixtures.Deletion, claim), pod)
				t.Notef("The driver served an empty volume for the old handle.")
			}
		},
	}, {
		ID:            "reclaim-while-provisioning",
		Description:   "Claims that are deleted while they are being provisioned leave no volume.",
		Subject:       driver,
		Features:      features{feature.CSI, feature.StrayVolumes},
		StorageBudget: budget{Claims: 4},
		Exclusive:     WholeCluster,
		Run: func(t *T) {
			if t.Cluster.Driver.ListVolumes == nil {
				t.Unsupportedf("it needs a driver file with ListVolumes, as no object would name such a volume")
			}
			class, before := storageclass.Create(t, storageclass.Delete), backendVolumes(t)

			t.Together(3, func(t *T, _ int) {
				claim := pvc.New(t, class)
				pvc.SelectNode(t, claim)
				t.Create(claim)
				t.During(fixtures.Provisioning, claim).AwaitEvent(claim, corev1.EventTypeNormal, "Provisioning")
				t.DeleteAndWait(claim)
			})

			// By the time that a later claim has come and gone, the driver has answered for these.
			later := pvc.CreateBound(t, class)
			pv.DeleteClaimAndWait(t, later)
			t.During(fixtures.Deletion, later).Poll("the claims' volumes to be gone", func() (string, bool) {
				left := append(pv.OfClass(t, class), sets.List(backendVolumes(t).Difference(before))...)
				return fmt.Sprintf("%q", left), len(left) == 0
			})
		},
	}}
}

// isRefusedMount tells the driver's final word from the kubelet's own failures, as when its cache is behind.
func isRefusedMount(e *corev1.Event) bool {
	return fixtures.IsMountFailure(e) && strings.Contains(e.Message, "rpc error") && fixtures.IsFinal(e)
}

// backendVolumes returns the handles that the backend holds. The driver must have ListVolumes.
func backendVolumes(t *T) sets.Set[string] {
	handles, err := t.Cluster.Driver.ListVolumes(t.Ctx)
	t.Must(err, "list the backend's volumes")
	return sets.New(handles...)
}
