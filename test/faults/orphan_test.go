package faults_test

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

// collectsOnlyTheOrphan leaves a volume of each reclaim policy with no claim and no PersistentVolume, and no provisioner that remembers them.
func collectsOnlyTheOrphan(t *testing.T, c cluster) {
	volumes := func() string {
		return c.kubectl(t, "exec", "--namespace=plimsoll-system", "daemonset/plimsoll-node", "--", "plimsoll-driver", "inspect", "--dir", "/var/lib/plimsoll/default")
	}
	await := func(what string, ok func() bool) {
		t.Helper()
		for deadline := time.Now().Add(3 * time.Minute); !ok(); time.Sleep(time.Second) {
			if time.Now().After(deadline) {
				t.Fatalf("expected %s; the volumes are %s", what, volumes())
			}
		}
	}
	const refusal = `{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: no-volumes}, spec: {
  matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [persistentvolumes]}]}, validations: [{expression: "false"}]}}
---
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: no-volumes}, spec: {policyName: no-volumes, validationActions: [Deny]}}`
	c.apply(t, refusal)
	await("admission to refuse a volume", func() bool {
		const volume = `{apiVersion: v1, kind: PersistentVolume, metadata: {name: v}, spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1}, hostPath: {path: /v}}}`
		_, err := host.Feed(t.Context(), strings.NewReader(volume), "exec", "-i", c.name+"-control-plane", "kubectl", "create", "--dry-run=server", "-f", "-")
		return err != nil && strings.Contains(err.Error(), "no-volumes")
	})
	names := map[string]string{}
	for _, policy := range []string{"Retain", "Delete"} {
		name := strings.ToLower(policy)
		c.apply(t, fmt.Sprintf(`{apiVersion: storage.deckhouse.io/v1alpha1, kind: LocalStorageClass, metadata: {name: %[1]s},
  spec: {reclaimPolicy: %[2]s, volumeBindingMode: Immediate, lvm: {type: Thick, lvmVolumeGroups: [{name: %[3]s-worker}]}}}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: %[1]s}, spec: {storageClassName: %[1]s, accessModes: [ReadWriteOnce], resources: {requests: {storage: 8Mi}}}}`,
			name, policy, c.name))
		names[policy] = c.kubectl(t, "get", "pvc", name, "--output=jsonpath={.metadata.uid}")
		await("a logical volume for the claim", func() bool { return strings.Contains(volumes(), names[policy]) })
	}

	c.kubectl(t, "delete", "pvc", "retain", "delete")
	c.kubectl(t, "delete", "pod", "--namespace=plimsoll-system", "--selector=app=plimsoll-node")
	c.kubectl(t, "rollout", "status", "--namespace=plimsoll-system", "daemonset/plimsoll-node")
	c.kubectl(t, "delete", "validatingadmissionpolicy,validatingadmissionpolicybinding", "no-volumes")

	await("the volume of the Delete class to be collected", func() bool { return !strings.Contains(volumes(), names["Delete"]) })
	if !strings.Contains(volumes(), names["Retain"]) {
		t.Errorf("the retained volume, which is older, is gone: %s", volumes())
	}
	c.kubectl(t, "delete", "lsc", "retain", "delete")
}
