package suites

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/plimsoll/plimsoll/fixtures"
)

func bindingProvisionerChecks() []Check {
	return []Check{{
		ID:       "binding-csi-attach",
		Proves:   "By the time a pod runs, one VolumeAttachment shows its volume attached to that pod's node; before the pod there is none.",
		Surprise: "A volume is attached to one node, when a pod there needs it. Many drivers have no such step.",
		Subject:  driver,
		Needs:    needs{fixtures.CSI, fixtures.Attach},
		Holds:    holds{Claims: 1},
		Run: func(t *T) {
			claim := t.Claim(t.Class())
			volume := t.VolumeOf(claim)
			fixtures.Equal(t, "the number of attachments before any pod", len(t.AttachmentsOf(volume)), 0)

			pod := t.RunningPod(fixtures.Mount(claim), t.WhereDriverRuns())

			attachments := t.AttachmentsOf(volume)
			fixtures.Equal(t, "the number of attachments", len(attachments), 1)
			fixtures.Equal(t, "the attachment's node", attachments[0].Spec.NodeName, pod.Spec.NodeName)
			fixtures.Equal(t, "the attacher", attachments[0].Spec.Attacher, t.BaseClass.Provisioner)
			fixtures.Equal(t, "the attachment's status.attached", attachments[0].Status.Attached, true)
		},
	}, {
		ID:      "binding-csi-roles",
		Proves:  "Each part of a CSI driver does its job: it is registered on the node, and a volume is made, attached if need be, published, detached and deleted.",
		Subject: driver,
		Needs:   needs{fixtures.CSI},
		Holds:   holds{Claims: 1},
		Run: func(t *T) {
			name := t.BaseClass.Provisioner
			claim := t.Claim(t.Class())
			volume := t.VolumeOf(claim)
			t.Expect(volume.Spec.CSI != nil && volume.Spec.CSI.Driver == name, "a CSI volume of "+name, "%v", volume.Spec.CSI)

			pod := t.RunningPod(fixtures.Mount(claim), t.WhereDriverRuns())
			node := &storagev1.CSINode{ObjectMeta: metav1.ObjectMeta{Name: pod.Spec.NodeName}}
			t.Get(node)
			t.Expect(slices.ContainsFunc(node.Spec.Drivers, func(d storagev1.CSINodeDriver) bool { return d.Name == name && d.NodeID != "" }),
				"CSINode "+node.Name+" to list "+name, "%v", node.Spec.Drivers)
			fixtures.Equal(t, "whether the volume has an attachment", len(t.AttachmentsOf(volume)) > 0, t.Has(fixtures.Attach))
			if t.Has(fixtures.NodeExec) {
				t.ExpectPublished(pod, volume)
			}

			t.Remove(pod)
			t.AwaitNoAttachments(volume)
			t.Remove(claim)
			t.AwaitGone(volume)
		},
	}, {
		ID:       "binding-non-csi",
		Proves:   "A provisioner that is not CSI is handed a claim, has its volume bound, and gets that volume back to delete.",
		Surprise: "Dynamic provisioning needs no CSI. kind's own default class works without it.",
		Subject:  kubernetes,
		Run: func(t *T) {
			claim := t.Claim(t.Class(unserved))

			// The check is the provisioner, and its volume is a local one.
			volume := t.Provision(claim)

			t.ExpectBindsTo(claim, volume)
			t.Remove(claim)
			t.AwaitPhase(volume, corev1.VolumeReleased)
		},
	}, {
		ID:      "binding-csi-migration",
		Proves:  "A claim whose class names a retired in-tree provisioner is handed to the CSI driver that replaced it.",
		Subject: kubernetes,
		Run: func(t *T) {
			inTree, csi := t.UninstalledMigration()

			// Should the driver run after all, its provisioner refuses any claim with a selector.
			claim := t.Claim(t.Class(fixtures.ServedBy(inTree)), fixtures.SelectingNoVolume)

			fixtures.Equal(t, "the provisioner for "+inTree, t.AwaitAnnotation(claim, fixtures.ProvisionerAnnotation), csi)
			t.AwaitEvent(claim, corev1.EventTypeNormal, "ExternalProvisioning", csi)
			t.ExpectPending(claim)
		},
	}}
}
