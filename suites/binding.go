package suites

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/fixtures/storageclass"
)

func bindingChecks() []Check {
	return slices.Concat(
		bindingClassChecks(), bindingImmediateChecks(), bindingRefusalChecks(),
		bindingWFFCChecks(), bindingPodChecks(), bindingProvisionerChecks(),
	)
}

// unserved makes a class that of a provisioner that does not run, so that its claims take no storage.
var unserved = storageclass.WithProvisioner(storageclass.AbsentProvisioner)

// staticOnly makes a class one that has no provisioner.
var staticOnly = storageclass.WithProvisioner(storageclass.NoProvisioner)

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
		`storageclass.storage.k8s.io "`+pvc.ClassName(claim)+`" not found`)
}

// awaitNothingForClassless waits until the volume controller has found no volume for a classless claim.
func awaitNothingForClassless(t *T, claim *corev1.PersistentVolumeClaim) {
	t.AwaitEvent(claim, corev1.EventTypeNormal, "FailedBinding", "no persistent volumes available for this claim and no storage class is set")
}
