package target

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/plimsoll/plimsoll/driverfile"
	"github.com/plimsoll/plimsoll/kube"
)

// ListVolumesWith has Driver.ListVolumes run a command in Driver.Pods. On an existing cluster where it cannot be run,
// that is no fault of the driver's, so ListVolumes stays nil and there is a warning.
func (c *Cluster) ListVolumesWith(ctx context.Context, api *kube.Client, command driverfile.ContainerCommand) error {
	lister := volumeLister{command, c.Driver.Pods, api}
	if !c.Disposable {
		why, err := c.podsOutOfReach(ctx, api, execGrant)
		if err != nil {
			return err
		}
		if why == "" {
			if _, err := lister.pods(ctx); err != nil {
				why = err.Error()
			}
		}
		if why != "" {
			c.Warnings = append(c.Warnings, "ListVolumes is not used, as "+why)
			return nil
		}
	}
	c.Driver.ListVolumes = lister.list
	return nil
}

// podClient is the part of kube.Client that a volumeLister uses.
type podClient interface {
	Pods(ctx context.Context, selectors ...kube.PodSelector) ([]corev1.Pod, error)
	Exec(ctx context.Context, pod *corev1.Pod, container string, argv ...string) (kube.Output, error)
}

// volumeLister asks the backend for its volumes, through the driver's pods.
type volumeLister struct {
	driverfile.ContainerCommand
	selectors []kube.PodSelector
	api       podClient
}

// pods finds the running pods that have the container. They are looked up each time, since a check may have replaced them.
func (l volumeLister) pods(ctx context.Context) ([]corev1.Pod, error) {
	pods, err := l.api.Pods(ctx, l.selectors...)
	pods = slices.DeleteFunc(pods, func(pod corev1.Pod) bool {
		return pod.Status.Phase != corev1.PodRunning || pod.DeletionTimestamp != nil ||
			!slices.ContainsFunc(pod.Spec.Containers, func(c corev1.Container) bool { return c.Name == l.Container })
	})
	if err == nil && len(pods) == 0 {
		err = fmt.Errorf("no running pod of the driver's workloads has a container named %s", l.Container)
	}
	return pods, err
}

// list returns each handle once, since every pod of a shared backend prints them all.
func (l volumeLister) list(ctx context.Context) ([]string, error) {
	pods, err := l.pods(ctx)
	if err != nil {
		return nil, err
	}
	handles := sets.New[string]()
	for _, pod := range pods {
		out, err := l.api.Exec(ctx, &pod, l.Container, l.Command...)
		if err != nil {
			return nil, fmt.Errorf("run the ListVolumes command in pod %s: %w", pod.Name, err)
		} else if out.Code != 0 {
			return nil, fmt.Errorf("the ListVolumes command exited with %d in pod %s: %s", out.Code, pod.Name, out.Stderr)
		}
		for line := range strings.Lines(out.Stdout) {
			handles.Insert(strings.TrimSpace(line))
		}
	}
	return sets.List(handles.Delete("")), nil
}
