package suites

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	storagehelpers "k8s.io/component-helpers/storage/volume"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/fixtures/pv"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/fixtures/storageclass"
)

func bindingRefusalChecks() []Check {
	return []Check{{
		ID:          "binding-exclusive",
		Description: "A second claim cannot have a bound volume, however much room the first leaves on it.",
		Subject:     kubernetes,
		Run: func(t *T) {
			first, volume := pv.CreateBound(t, withUnits(t, 4))

			second := pvc.Create(t, volume.Spec.StorageClassName, pvc.WithVolumeName(volume))

			t.AwaitEvent(second, corev1.EventTypeWarning, "FailedBinding", "already bound to a different claim")
			pvc.ExpectPending(t, second)
			expectClaimRef(t, volume, first)
		},
	}, {
		ID:          "binding-missing-class",
		Description: "A claim of a class that does not exist is accepted, and stays Pending with a warning that names the class.",
		Note:        "The wait is not silent: the claim's events give the cause.",
		Subject:     kubernetes,
		Run: func(t *T) {
			claim := pvc.Create(t, t.Name("missing"))

			awaitClassNotFound(t, claim)
			pvc.ExpectPending(t, claim)
		},
	}, {
		ID:            "binding-bad-parameter",
		Description:   "A class parameter that the driver refuses leaves the claim Pending, with a warning from the provisioner.",
		Subject:       driver,
		Features:      features{feature.StrictParameters},
		StorageBudget: budget{Claims: 1},
		Run: func(t *T) {
			claim := pvc.New(t, storageclass.Create(t, storageclass.WithParameter("plimsollUnknownParameter", "true")))
			pvc.SelectNode(t, claim)

			t.Create(claim)

			t.Expect(awaitRefusal(t, claim) != "", "the provisioner to refuse an unknown parameter", "it provision the claim")
			pvc.ExpectPending(t, claim)
		},
	}, {
		ID:          "binding-no-provisioner",
		Description: "A claim whose provisioner does not run waits with no warning, unless the provisioner's name is under kubernetes.io/.",
		Subject:     kubernetes,
		Run: func(t *T) {
			inTree := storageclass.Create(t, storageclass.WithProvisioner("kubernetes.io/plimsoll-unknown"))
			claim := pvc.Create(t, storageclass.CreateAndSync(t, unserved))
			awaitHandedOver(t, claim)

			// One sender's events arrive in order, so any warning on the first claim comes before this one.
			t.AwaitEvent(pvc.Create(t, inTree), corev1.EventTypeWarning, "ProvisioningFailed", "no volume plugin matched")

			pvc.ExpectPending(t, claim)
			for _, e := range t.Events(claim) {
				// The controller also warns when one of its own writes meets a conflict, which says nothing of the provisioner.
				conflict := strings.Contains(e.Message, "the object has been modified")
				t.Expect(e.Type != corev1.EventTypeWarning || conflict, "no warning on the claim", "%s: %s", e.Reason, e.Message)
			}
		},
	}, {
		ID:          "binding-quota",
		Description: "A claim that would exceed the namespace's quota is forbidden, and no object is stored.",
		Note:        "There is no Pending claim to look at: only the caller sees the error.",
		Subject:     kubernetes,
		Features:    features{feature.Namespaces},
		Run: func(t *T) {
			t = t.InNewNamespace()
			claim := pvc.New(t, t.Name("class"))
			t.Must(t.TryCreate(claim.DeepCopy(), client.DryRunAll), "have the claim accepted while there is no quota")
			forbidClaims(t)

			err := t.TryCreate(claim)

			t.Refused("a claim beyond the quota", err, "exceeded quota")
			fixtures.Equal(t, "the refusal's reason", apierrors.ReasonForError(err), "Forbidden")
			fixtures.Equal(t, "the answer to a read of the claim", apierrors.ReasonForError(t.TryGet(claim)), "NotFound")
		},
	}, {
		ID:          "binding-no-class",
		Description: `A claim of class "" that no volume matches stays Pending, is offered to no provisioner, and says why.`,
		Subject:     kubernetes,
		Run: func(t *T) {
			claim := pvc.Create(t, "")

			awaitNothingForClassless(t, claim)
			pods.AwaitUnschedulable(t, pods.Create(t, pods.Mount(claim)), unboundImmediate)

			pvc.ExpectPending(t, claim)
			expectNoAnnotations(t, claim, storagehelpers.AnnStorageProvisioner, storagehelpers.AnnSelectedNode)
		},
	}}
}
