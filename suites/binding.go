package suites

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/plimsoll/plimsoll/fixtures"
)

func bindingChecks() []Check {
	return slices.Concat(
		bindingClassChecks(), bindingImmediateChecks(), bindingRefusalChecks(),
		bindingLateChecks(), bindingPodChecks(), bindingProvisionerChecks(),
	)
}

// unserved makes a class that of a provisioner that does not run, so that its claims take no storage.
var unserved = fixtures.ServedBy(fixtures.AbsentProvisioner)

// The scheduler's words for a pod whose Immediate claim has no volume yet.
const unboundImmediate = "pod has unbound immediate PersistentVolumeClaims"

// awaitHandedOver waits until the volume controller says that it left the claim to an external provisioner.
func awaitHandedOver(t *T, claim *corev1.PersistentVolumeClaim) {
	t.AwaitEvent(claim, corev1.EventTypeNormal, "ExternalProvisioning")
}

// awaitHeldForConsumer waits until the volume controller says that it will not act before a pod is scheduled.
func awaitHeldForConsumer(t *T, claim *corev1.PersistentVolumeClaim) {
	t.AwaitEvent(claim, corev1.EventTypeNormal, "WaitForFirstConsumer", "waiting for first consumer to be created before binding")
}

// awaitClassNotFound waits until the volume controller has found the claim neither a volume nor its class.
func awaitClassNotFound(t *T, claim *corev1.PersistentVolumeClaim) {
	t.AwaitEvent(claim, corev1.EventTypeWarning, "ProvisioningFailed",
		`storageclass.storage.k8s.io "`+fixtures.ClassNameOf(claim)+`" not found`)
}

// awaitNothingForClassless waits until the volume controller has found no volume for a classless claim.
func awaitNothingForClassless(t *T, claim *corev1.PersistentVolumeClaim) {
	t.AwaitEvent(claim, corev1.EventTypeNormal, "FailedBinding", "no persistent volumes available for this claim and no storage class is set")
}
