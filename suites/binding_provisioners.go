package suites

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	storagehelpers "k8s.io/component-helpers/storage/volume"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/fixtures/pv"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/fixtures/storageclass"
)

func bindingProvisionerChecks() []Check {
	return []Check{{
		ID:            "binding-csi-attach",
		Description:   "By the time a pod runs, one VolumeAttachment shows its volume attached to that pod's node; before the pod there is none.",
		Note:          "A volume is attached to one node, when a pod there needs it. Many drivers have no such step.",
		Subject:       driver,
		Features:      features{feature.CSI, feature.Attach},
		StorageBudget: budget{Claims: 1},
		Run: func(t *T) {
			claim := pvc.CreateBound(t, storageclass.Create(t))
			volume := pv.Of(t, claim)
			fixtures.Equal(t, "the number of attachments before any pod", len(pv.Attachments(t, volume)), 0)

			pod := pods.Run(t, pods.Mount(claim))

			attachments := pv.Attachments(t, volume)
			fixtures.Equal(t, "the number of attachments", len(attachments), 1)
			fixtures.Equal(t, "the attachment's node", attachments[0].Spec.NodeName, pod.Spec.NodeName)
			fixtures.Equal(t, "the attacher", attachments[0].Spec.Attacher, t.Cluster.Driver.Name)
			fixtures.Equal(t, "the attachment's status.attached", attachments[0].Status.Attached, true)
		},
	}, {
		ID:            "binding-csi-roles",
		Description:   "Each part of a CSI driver does its job: it is registered on the node, and a volume is made, attached if need be, published, detached and deleted.",
		Subject:       driver,
		Features:      features{feature.CSI},
		StorageBudget: budget{Claims: 1},
		Run: func(t *T) {
			name := t.Cluster.Driver.Name
			claim := pvc.CreateBound(t, storageclass.Create(t, storageclass.Delete))
			volume := pv.Of(t, claim)
			source := pv.CSISource(volume)
			t.Expect(source != nil && source.Driver == name, "a CSI volume of "+name, "%v", source)

			pod := pods.Run(t, pods.Mount(claim))
			node := &storagev1.CSINode{Name: pod.Spec.NodeName}
			t.Get(node)
			t.Expect(slices.ContainsFunc(node.Spec.Drivers, func(d storagev1.CSINodeDriver) bool { return d.Name == name && d.NodeID != "" }),
				"CSINode "+node.Name+" to list "+name, "%v", node.Spec.Drivers)
			fixtures.Equal(t, "whether the volume has an attachment", len(pv.Attachments(t, volume)) > 0, t.Has(feature.Attach))
			if t.Has(feature.NodeExec) {
				pv.ExpectPublished(t, pod, volume)
			}

			t.DeleteAndWait(pod)
			pv.AwaitDetached(t, volume)
			t.DeleteAndWait(claim)
			t.AwaitDeleted(volume)
		},
	}, {
		ID:          "binding-non-csi",
		Description: "A provisioner that is not CSI is handed a claim, has its volume bound, and gets that volume back to delete.",
		Note:        "Dynamic provisioning needs no CSI. kind's own default class works without it.",
		Subject:     kubernetes,
		Run: func(t *T) {
			claim := pvc.Create(t, storageclass.Create(t, unserved))

			// The check is the provisioner, and its volume is a local one.
			volume := pv.Provision(t, claim)

			pvc.ExpectBindsTo(t, claim, volume)
			t.DeleteAndWait(claim)
			pv.AwaitPhase(t, volume, corev1.VolumeReleased)
		},
	}, {
		ID:          "binding-csi-migration",
		Description: "A claim whose class names a retired in-tree provisioner is handed to the CSI driver that replaced it.",
		Subject:     kubernetes,
		Run: func(t *T) {
			inTree, csi := uninstalledMigration(t)

			// Should the driver run after all, its provisioner refuses any claim with a selector.
			claim := pvc.Create(t, storageclass.Create(t, storageclass.WithProvisioner(inTree)), selectNoVolume)

			fixtures.Equal(t, "the provisioner for "+inTree, pvc.AwaitAnnotation(t, claim, storagehelpers.AnnStorageProvisioner), csi)
			t.AwaitEvent(claim, corev1.EventTypeNormal, "ExternalProvisioning", csi)
			pvc.ExpectPending(t, claim)
		},
	}}
}

// uninstalledMigration returns an in-tree provisioner and the CSI driver that replaced
// it. The cluster lacks that driver, so a class that names the provisioner makes no disk.
func uninstalledMigration(t *T) (inTree, csi string) {
	var drivers storagev1.CSIDriverList
	t.Must(t.Client.List(t.Ctx, &drivers), "list CSI drivers")
	installed := map[string]bool{}
	for _, driver := range drivers.Items {
		installed[driver.Name] = true
	}
	// A driver need not have a CSIDriver object.
	var nodes storagev1.CSINodeList
	t.Must(t.Client.List(t.Ctx, &nodes), "list the nodes' CSI drivers")
	for _, node := range nodes.Items {
		for _, driver := range node.Spec.Drivers {
			installed[driver.Name] = true
		}
	}
	for _, m := range []struct{ inTree, csi string }{
		{"kubernetes.io/cinder", "cinder.csi.openstack.org"},
		{"kubernetes.io/gce-pd", "pd.csi.storage.gke.io"},
		{"kubernetes.io/azure-disk", "disk.csi.azure.com"},
		{"kubernetes.io/aws-ebs", "ebs.csi.aws.com"},
	} {
		if !installed[m.csi] {
			return m.inTree, m.csi
		}
	}
	t.Unsupportedf("the cluster has the disk drivers of all four clouds, so a claim might get a disk")
	return "", ""
}
