package lvm

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/plimsoll/plimsoll/driver/api/v1alpha1"
	"github.com/plimsoll/plimsoll/driver/deploy"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/pods"
	"github.com/plimsoll/plimsoll/kube"
)

// driverPod waits until the bundled driver's pod runs on the group's node, and returns it.
func driverPod(t *T, group *v1alpha1.LVMVolumeGroup) (pod *corev1.Pod) {
	node := group.Spec.Local.NodeName
	t.Poll("the driver to run on node "+node, func() (string, bool) {
		var list corev1.PodList
		t.Must(t.Client.List(t.Ctx, &list, client.InNamespace(deploy.Namespace),
			client.MatchingLabels{"app": deploy.NodeName}, client.MatchingFields{"spec.nodeName": node}), "list the driver's pods")
		if len(list.Items) != 1 {
			return fmt.Sprintf("%d pods", len(list.Items)), false
		}
		pod = &list.Items[0]
		return fixtures.State(t, pod), kube.IsRunning(pod) && pod.DeletionTimestamp == nil
	})
	return pod
}

// driverSh runs a script that must succeed in the driver's container on the group's node, and returns its output.
func driverSh(t *T, group *v1alpha1.LVMVolumeGroup, script string, args ...string) string {
	return pods.Sh(t, driverPod(t, group), script, args...) // The driver's container is the first.
}

// driverTool runs one of the driver's maintenance subcommands on the group's files, and decodes what it prints.
func driverTool[V any](t *T, group *v1alpha1.LVMVolumeGroup, subcommand string, flags ...string) (result V) {
	out := driverSh(t, group, `exec "$@"`, slices.Concat([]string{deploy.Binary, subcommand, "--dir", groupDir(group)}, flags)...)
	if out != "" {
		t.Must(json.Unmarshal([]byte(out), &result), "read the output of "+subcommand)
	}
	return result
}

// driverLines returns the lines that hold text, oldest first, of what the present driver process on the group's node
// has logged during the check.
func driverLines(t *T, group *v1alpha1.LVMVolumeGroup, text string) []string {
	options := &corev1.PodLogOptions{Container: deploy.DriverContainer, SinceTime: &metav1.Time{Time: t.Started}}
	log, err := t.Client.Core.CoreV1().Pods(deploy.Namespace).GetLogs(driverPod(t, group).Name, options).DoRaw(t.Ctx)
	t.Must(err, "read the driver's log")
	return slices.DeleteFunc(strings.Split(string(log), "\n"), func(line string) bool { return !strings.Contains(line, text) })
}

// awaitDriverLine waits until the driver on the group's node logs a line about a volume that holds all the texts.
func awaitDriverLine(t *T, group *v1alpha1.LVMVolumeGroup, volume *corev1.PersistentVolume, texts ...string) {
	t.Poll(fmt.Sprintf("the driver to log %q for %s", texts, kube.Describe(volume)), func() (string, bool) {
		lines := driverLines(t, group, volume.Spec.CSI.VolumeHandle)
		return strings.Join(lines, "\n"), slices.ContainsFunc(lines, func(line string) bool {
			return !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(line, text) })
		})
	})
}

// crashDriverAfter has the driver die, with no chance to tidy up, once it has written that many more bytes to the group.
// The function that it returns waits until the kubelet has started it again. The check must have the whole cluster to itself.
func crashDriverAfter(t *T, group *v1alpha1.LVMVolumeGroup, bytes int64) (awaitRestart func()) {
	pod, meter := driverPod(t, group), meterWrites(t, group)
	before := driverRestarts(pod)
	// A fresh pod spares the next crash the kubelet's back-off, and later work the restart of a sidecar.
	t.Defer(func(t *T) {
		t.DeleteAndWait(pod)
		driverPod(t, group)
	})
	// The kernel drops a SIGKILL for process 1 from its own container. Go exits at once on SIGQUIT.
	pods.Sh(t, pod, "("+awaitSectors+"; kill -QUIT 1) >/dev/null 2>&1 &", meter.stat, strconv.FormatInt(meter.sectorsAfter(bytes), 10))
	return func() {
		t.Await(pod, "to have restarted its driver", func() bool { return driverRestarts(pod) > before })
	}
}

func driverRestarts(pod *corev1.Pod) int32 {
	for _, c := range pod.Status.ContainerStatuses {
		if c.Name == deploy.DriverContainer {
			return c.RestartCount
		}
	}
	return 0
}
