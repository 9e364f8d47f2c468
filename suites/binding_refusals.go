package suites

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/plimsoll/plimsoll/fixtures"
)

func bindingRefusalChecks() []Check {
	return []Check{{
		ID:      "binding-exclusive",
		Proves:  "A second claim cannot have a bound volume, however much room the first leaves on it.",
		Subject: kubernetes,
		Run: func(t *T) {
			first, volume := t.StaticPair(t.OfUnits(4))

			second := t.Claim(volume.Spec.StorageClassName, fixtures.AskingFor(volume))

			t.AwaitEvent(second, corev1.EventTypeWarning, "FailedBinding", "already bound to a different claim")
			t.ExpectPending(second)
			expectClaimRef(t, volume, first)
		},
	}, {
		ID:       "binding-missing-class",
		Proves:   "A claim of a class that does not exist is accepted, and stays Pending with a warning that names the class.",
		Surprise: "The wait is not silent: the claim's events give the cause.",
		Subject:  kubernetes,
		Run: func(t *T) {
			claim := t.Claim(t.Name("missing"))

			awaitClassNotFound(t, claim)
			t.ExpectPending(claim)
		},
	}, {
		ID:      "binding-bad-parameter",
		Proves:  "A class parameter that the driver refuses leaves the claim Pending, with a warning from the provisioner.",
		Subject: driver,
		Needs:   needs{fixtures.StrictParameters},
		Holds:   holds{Claims: 1},
		Run: func(t *T) {
			const key = "plimsollUnknownParameter"

			claim := t.Claim(t.Class(func(class *storagev1.StorageClass) { class.Parameters[key] = "true" }))

			// The volume controller gives the same reason while the class is not yet in its cache.
			refusal := t.AwaitEventWhere(claim, "a Warning event ProvisioningFailed from the provisioner", func(e *corev1.Event) bool {
				return e.Type == corev1.EventTypeWarning && e.Reason == "ProvisioningFailed" &&
					e.Source.Component != "persistentvolume-controller" && (!t.Has(fixtures.Bundled) || strings.Contains(e.Message, key))
			})
			t.Notef("The provisioner said: %s", refusal.Object.Message)
			t.ExpectPending(claim)
		},
	}, {
		ID:      "binding-no-provisioner",
		Proves:  "A claim whose provisioner does not run waits with no warning, unless the provisioner's name is under kubernetes.io/.",
		Subject: kubernetes,
		Run: func(t *T) {
			inTree := t.Class(fixtures.ServedBy("kubernetes.io/plimsoll-unknown"))
			claim := t.Claim(t.KnownClass(unserved))
			awaitHandedOver(t, claim)

			// One sender's events arrive in order, so any warning on the first claim comes before this one.
			t.AwaitEvent(t.Claim(inTree), corev1.EventTypeWarning, "ProvisioningFailed", "no volume plugin matched")

			t.ExpectPending(claim)
			for _, e := range t.Events(claim) {
				// The controller also warns when one of its own writes meets a conflict, which says nothing of the provisioner.
				conflict := strings.Contains(e.Message, "the object has been modified")
				t.Expect(e.Type != corev1.EventTypeWarning || conflict, "no warning on the claim", "%s: %s", e.Reason, e.Message)
			}
		},
	}, {
		ID:       "binding-quota",
		Proves:   "A claim that would exceed the namespace's quota is forbidden, and no object is stored.",
		Surprise: "There is no Pending claim to look at: only the caller sees the error.",
		Subject:  kubernetes,
		Needs:    needs{fixtures.Namespaces},
		Run: func(t *T) {
			t = t.InNewNamespace()
			claim := t.NewClaim(t.Name("class"))
			t.Must(t.TryCreate(claim.DeepCopy(), client.DryRunAll), "have the claim accepted while there is no quota")
			forbidClaims(t)

			err := t.TryCreate(claim)

			t.Refused("a claim beyond the quota", err, "exceeded quota")
			fixtures.Equal(t, "the refusal's reason", apierrors.ReasonForError(err), "Forbidden")
			fixtures.Equal(t, "the answer to a read of the claim", apierrors.ReasonForError(t.TryGet(claim)), "NotFound")
		},
	}, {
		ID:      "binding-no-class",
		Proves:  `A claim of class "" that no volume matches stays Pending, is offered to no provisioner, and says why.`,
		Subject: kubernetes,
		Run: func(t *T) {
			claim := t.Claim("")

			awaitNothingForClassless(t, claim)
			t.AwaitUnschedulable(t.Pod(fixtures.Mount(claim)), unboundImmediate)

			t.ExpectPending(claim)
			t.ExpectNoAnnotations(claim, fixtures.ProvisionerAnnotation, fixtures.SelectedNodeAnnotation)
		},
	}}
}
