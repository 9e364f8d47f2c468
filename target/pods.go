package target

import (
	"context"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/kube"
)

const podsUnknown = "the driver's pods are not known: name its workloads under Wait in a driver file"

// DiscoverDriverPods offers feature.DriverPods if Driver.Pods is set, and this user may read those pods' logs.
// It withdraws feature.DriverRestarts if this user may not delete them.
func (c *Cluster) DiscoverDriverPods(ctx context.Context, api *kube.Client) error {
	why, err := c.podsOutOfReach(ctx, api, grant{"get", "pods/log", false})
	if c.Features.AddIf(why == "", why, feature.DriverPods); why != "" || err != nil || !c.Features.Has(feature.DriverRestarts) {
		return err
	}
	if why, err = c.podsOutOfReach(ctx, api, grant{"delete", "pods", false}); why != "" {
		c.Features.MarkUntestable(why, feature.DriverRestarts)
	}
	return err
}

// podsOutOfReach says why this user cannot list the driver's pods and use them as needed, or is "" if they can.
func (c *Cluster) podsOutOfReach(ctx context.Context, api *kube.Client, needed grant) (string, error) {
	namespaces := sets.New[string]()
	for _, selector := range c.Driver.Pods {
		namespaces.Insert(selector.Namespace)
	}
	if len(namespaces) == 0 {
		return podsUnknown, nil
	} else if c.Disposable {
		return "", nil
	}
	for _, namespace := range sets.List(namespaces) {
		denied, err := deniedIn(ctx, api, namespace, []grant{{"list", "pods", false}, needed})
		if err != nil {
			return "", fmt.Errorf("ask for this user's permissions: %w", err)
		} else if len(denied) > 0 {
			return fmt.Sprintf("this user may not %s in namespace %s, which has a workload named under Wait", strings.Join(denied, "; "), namespace), nil
		}
	}
	return "", nil
}
