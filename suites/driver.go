package suites

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	utilrand "k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/files"
	"github.com/plimsoll/plimsoll/fixtures/nodes"
	"github.com/plimsoll/plimsoll/fixtures/pv"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/fixtures/storageclass"
	"github.com/plimsoll/plimsoll/kube"
)

// driverChecks are about the driver's own processes and nodes. Those that look back on the whole run go
// after the checks that run side by side. Each first uses a volume, so that it has something to go on in any selection.
func driverChecks() []Check {
	return []Check{{
		ID:            "driver-no-restarts",
		Description:   "No container of the driver has restarted during the run.",
		Subject:       driver,
		Features:      features{feature.DriverPods},
		StorageBudget: budget{Claims: 1},
		Exclusive:     WholeCluster,
		Run: func(t *T) {
			claim := useAndDelete(t)
			// The API server's clock may differ from ours, and it counts whole seconds.
			began := claim.CreationTimestamp.Add(t.RunStarted.Sub(t.Started) + time.Second)

			all, err := t.Client.Pods(t.Ctx, t.Cluster.Driver.Pods...)

			t.Must(err, "list the driver's pods")
			t.Expect(len(all) > 0, "the driver to have pods", "none")
			for _, pod := range all {
				for _, status := range slices.Concat(sidecarStatuses(pod), pod.Status.ContainerStatuses) {
					if end := cmp.Or(status.State.Terminated, status.LastTerminationState.Terminated); end != nil && end.FinishedAt.After(began) {
						t.Failf("no container of the driver to end", "%s of %s end at %s: %s, exit %d", status.Name, kube.Describe(&pod), end.FinishedAt, end.Reason, end.ExitCode)
					}
				}
			}
		},
	}, {
		ID:            "driver-no-secrets-logged",
		Description:   "A Secret that the kubelet gives the driver is not in the driver's logs, or in events.",
		Subject:       driver,
		Features:      features{feature.CSI, feature.DriverPods, feature.Secrets},
		StorageBudget: budget{Claims: 1},
		Run: func(t *T) {
			value := utilrand.String(32)
			secret := &corev1.Secret{StringData: map[string]string{"plimsollCanary": value}}
			t.Create(secret)
			leaks := fixtures.OneOf{value, base64.StdEncoding.EncodeToString([]byte(value))}

			useAndDelete(t, withNodeSecret(t, secret))

			logs, err := t.Client.Logs(t.Ctx, t.Started.Add(-time.Minute), t.Cluster.Driver.Pods...)
			t.Must(err, "read the driver's logs")
			for _, log := range logs {
				t.Expect(!leaks.In(log.Text), "no log to hold the Secret's value", "it in container %s of pod %s", log.Container, log.Pod)
			}
			var events corev1.EventList
			t.Must(t.Client.List(t.Ctx, &events, client.InNamespace(t.Namespace)), "list events")
			for _, event := range events.Items {
				t.Expect(!leaks.In(event.Message), "no event to hold the Secret's value", "it in a %s event on %s", event.Reason, event.InvolvedObject.Name)
			}
		},
	}, {
		ID:            "driver-no-leftovers",
		Description:   "The nodes hold no mount, loop device or attachment of the run's deleted volumes.",
		Subject:       driver,
		Features:      features{feature.CSI, feature.NodeExec},
		StorageBudget: budget{Claims: 1},
		Exclusive:     WholeCluster,
		Run: func(t *T) {
			useAndDelete(t)

			expectNoLeftovers(t)
		},
	}}
}

// sidecarStatuses are those of the init containers that are meant to go on running.
func sidecarStatuses(pod corev1.Pod) []corev1.ContainerStatus {
	return slices.DeleteFunc(slices.Clone(pod.Status.InitContainerStatuses), func(status corev1.ContainerStatus) bool {
		return !slices.ContainsFunc(pod.Spec.InitContainers, func(c corev1.Container) bool { return c.Name == status.Name && c.RestartPolicy != nil })
	})
}

// useAndDelete takes one volume through its whole life.
func useAndDelete(t *T, opts ...storageclass.Option) *corev1.PersistentVolumeClaim {
	claim := pvc.CreateBound(t, storageclass.Create(t, append(opts, storageclass.Delete)...))
	pod := podOn(t, claim)
	files.Put(t, pod)
	release(t, pod, claim)
	pv.DeleteClaimAndWait(t, claim)
	return claim
}

// withNodeSecret gives the Secret to those of the node's calls for which the class names none.
func withNodeSecret(t *T, secret *corev1.Secret) storageclass.Option {
	return func(class *storagev1.StorageClass) {
		given := false
		for _, call := range []string{"csi.storage.k8s.io/node-stage-secret", "csi.storage.k8s.io/node-publish-secret"} {
			if class.Parameters[call+"-name"] == "" {
				class.Parameters, given = labels.Merge(class.Parameters, labels.Set{call + "-name": secret.Name, call + "-namespace": secret.Namespace}), true
			}
		}
		if !given {
			t.Unsupportedf("the class has its own Secrets for staging and publishing")
		}
	}
}

func expectNoLeftovers(t *T) {
	t.Poll("nothing to be left of the deleted volumes", func() (string, bool) {
		left := leftovers(t)
		return fmt.Sprintf("%d, such as %q", len(left), left[:min(len(left), 5)]), len(left) == 0
	})
}

// leftovers lists what names a volume of the run that no longer exists.
func leftovers(t *T) (left []string) {
	var paths []string
	for _, node := range t.Cluster.Driver.Nodes {
		paths = append(paths, pv.KubeletMounts(t, node.Name)...)
	}
	// The nodes share a kernel, and so its loop devices.
	paths = append(paths, strings.Split(nodes.Sh(t, t.Cluster.Driver.Nodes[0].Name, "grep -H . /sys/block/loop*/loop/backing_file 2>/dev/null || true"), "\n")...)
	var attachments storagev1.VolumeAttachmentList
	t.Must(t.Client.List(t.Ctx, &attachments), "list volume attachments")
	for _, attachment := range attachments.Items {
		paths = append(paths, kube.Describe(&attachment)+" of "+ptr.Deref(attachment.Spec.Source.PersistentVolumeName, ""))
	}
	for name, handle := range t.RunVolumes() {
		traces := pv.Traces(paths, name, handle)
		if len(traces) > 0 && apierrors.IsNotFound(t.TryGet(&corev1.PersistentVolume{Name: name})) {
			left = append(left, traces...)
		}
	}
	return left
}
