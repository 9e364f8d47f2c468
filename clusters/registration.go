package clusters

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/plimsoll/plimsoll/kube"
)

// registrations are resource versions of CSINodes.
type registrations = sets.Set[string]

// registrationsOf returns those of the driver's node plugins. Each outlives its pod, until the kubelet sees the next one's socket.
func (c *Cluster) registrationsOf(ctx context.Context, selectors []kube.PodSelector) (registrations, error) {
	var nodes storagev1.CSINodeList
	pods, err := c.Client.Pods(ctx, selectors...)
	if err := cmp.Or(err, c.Client.List(ctx, &nodes)); err != nil {
		return nil, err
	}
	versions := registrations{}
	for _, node := range nodes.Items {
		if slices.ContainsFunc(pods, func(pod corev1.Pod) bool { return pod.Spec.NodeName == node.Name && kube.IsNodePlugin(&pod) }) {
			versions.Insert(node.ResourceVersion)
		}
	}
	return versions, nil
}

// awaitRegistered waits until the kubelet knows the driver on each node that runs its node plugin.
// A provisioner that is not CSI has no such plugin and no CSIDriver, and nothing to wait for.
func (c *Cluster) awaitRegistered(ctx context.Context, driver Driver, outdated registrations) error {
	limit := c.scaled(time.Minute)
	ctx, cancel := context.WithTimeoutCause(ctx, limit,
		fmt.Errorf("its pods were ready %s ago; check DriverInfo.Name against the name that the driver gives, and the registrar's log", limit))
	defer cancel()
	selectors, err := PodsOf(ctx, c.Client, driver.Wait)
	if err != nil {
		return err
	}
	return c.Await(ctx, func() (string, error) {
		var (
			drivers storagev1.CSIDriverList
			nodes   storagev1.CSINodeList
		)
		pods, err := c.Client.Pods(ctx, selectors...)
		if err := cmp.Or(err, c.Client.List(ctx, &drivers), c.Client.List(ctx, &nodes)); err != nil {
			return "", err
		}
		current := slices.DeleteFunc(nodes.Items, func(node storagev1.CSINode) bool { return outdated.Has(node.ResourceVersion) })
		return missingRegistration(driver.Name, pods, drivers.Items, current), nil
	})
}

func missingRegistration(name string, pods []corev1.Pod, drivers []storagev1.CSIDriver, nodes []storagev1.CSINode) string {
	registered := sets.New[string]()
	for _, node := range nodes {
		if slices.ContainsFunc(node.Spec.Drivers, func(d storagev1.CSINodeDriver) bool { return d.Name == name }) {
			registered.Insert(node.Name)
		}
	}
	isCSI := registered.Len() > 0 || slices.ContainsFunc(drivers, func(d storagev1.CSIDriver) bool { return d.Name == name })
	expected := nodesThatMount(pods, "plugins_registry")
	if isCSI && expected.Len() == 0 { // A plugin may reach that directory through the kubelet's whole one.
		expected = nodesThatMount(pods, "kubelet")
	}
	switch missing := sets.List(expected.Difference(registered)); {
	case len(missing) > 0:
		return fmt.Sprintf("CSI driver %s is not registered on %s", name, strings.Join(missing, ", "))
	case isCSI && registered.Len() == 0:
		return fmt.Sprintf("CSI driver %s is registered on no node", name)
	}
	return ""
}

// nodesThatMount returns the nodes on which one of the pods has a hostPath directory of that name.
func nodesThatMount(pods []corev1.Pod, directory string) sets.Set[string] {
	nodes := sets.New[string]()
	for _, pod := range pods {
		if kube.HasHostPath(&pod, directory) && pod.Spec.NodeName != "" && pod.DeletionTimestamp == nil {
			nodes.Insert(pod.Spec.NodeName)
		}
	}
	return nodes
}
