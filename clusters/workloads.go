package clusters

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/plimsoll/plimsoll/driverfile"
	"github.com/plimsoll/plimsoll/kube"
)

// Await asks until pending returns "". Its text says what is not so yet; an error, but for a lost connection or a timeout, ends the wait.
func (c *Cluster) Await(ctx context.Context, pending func() (string, error)) error {
	for last := "no answer"; ; {
		why, err := pending()
		timedOut := apierrors.IsTimeout(err) || utilnet.IsTimeout(err) && ctx.Err() == nil
		if timedOut || utilnet.IsConnectionRefused(err) || utilnet.IsConnectionReset(err) || utilnet.IsProbableEOF(err) {
			why, err = err.Error(), nil // The API server is starting, or starved.
		}
		if ctx.Err() == nil && (err != nil || why == "") {
			return err
		} else if why != "" {
			last = why
			c.waitingFor(why)
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("%s: %w", last, context.Cause(ctx))
		case <-time.After(c.stretched(100 * time.Millisecond)): // On a slow host, asking often would be much of the load.
		}
	}
}

// apply makes or updates objects in order. One waits for its CRD, and for any webhook that earlier ones have set up.
func (c *Cluster) apply(ctx context.Context, objects []*unstructured.Unstructured) error {
	for _, obj := range objects {
		obj = obj.DeepCopy()
		ctx, cancel := context.WithTimeout(ctx, c.scaled(2*time.Minute))
		err := c.Await(ctx, func() (string, error) {
			namespaced, err := c.Client.IsObjectNamespaced(obj)
			if meta.IsNoMatchError(err) {
				return err.Error(), nil
			}
			if namespaced && obj.GetNamespace() == "" {
				obj.SetNamespace(metav1.NamespaceDefault)
			}
			err = c.Client.Apply(ctx, client.ApplyConfigurationFromUnstructured(obj), client.FieldOwner("plimsoll"), client.ForceOwnership)
			if apierrors.IsInternalError(err) && strings.Contains(err.Error(), "failed calling webhook") {
				return err.Error(), nil
			}
			return "", err
		})
		cancel()
		if err != nil {
			return fmt.Errorf("apply %s %s: %w", obj.GetKind(), obj.GetName(), err)
		}
	}
	return nil
}

// awaitSystem waits until every node takes pods, and Services and DNS work.
func (c *Cluster) awaitSystem(ctx context.Context) error {
	if err := c.awaitNodes(ctx); err != nil {
		return err
	}
	return c.awaitWorkloads(ctx,
		driverfile.Workload{Kind: "DaemonSet", Namespace: metav1.NamespaceSystem, Name: "kube-proxy"},
		driverfile.Workload{Kind: "Deployment", Namespace: metav1.NamespaceSystem, Name: "coredns"})
}

func (c *Cluster) awaitNodes(ctx context.Context) error {
	return c.Await(ctx, func() (string, error) {
		for _, name := range c.nodes() {
			var node corev1.Node
			if err := c.Client.Get(ctx, client.ObjectKey{Name: name}, &node); err != nil {
				return "node " + name + " has not joined", client.IgnoreNotFound(err)
			}
			if slices.ContainsFunc(node.Spec.Taints, func(t corev1.Taint) bool { return strings.HasPrefix(t.Key, "node.kubernetes.io/") }) {
				return "node " + name + " is not ready", nil
			}
		}
		return "", nil
	})
}

func (c *Cluster) awaitWorkloads(ctx context.Context, workloads ...driverfile.Workload) error {
	for _, w := range workloads {
		if err := c.Await(ctx, func() (string, error) {
			state, err := inspect(ctx, c.Client, w)
			if state.unplaced != nil {
				state.ready, err = c.suitsNoNode(ctx, *state.unplaced)
			}
			if apierrors.IsNotFound(err) { // An operator may yet make it.
				return err.Error(), nil
			} else if state.ready || err != nil {
				return "", err
			}
			why, err := c.podTrouble(ctx, state.pods)
			return fmt.Sprintf("%s %s is not ready%s", w.Kind, w.Name, why), err
		}); err != nil {
			return err
		}
	}
	return nil
}

// workloadState is where a workload stands.
type workloadState struct {
	// ready is true once all of its pods are up to date and ready.
	ready bool
	pods  kube.PodSelector
	// unplaced is the pod of a DaemonSet that wants none so far.
	unplaced *corev1.PodSpec
}

func inspect(ctx context.Context, api *kube.Client, w driverfile.Workload) (state workloadState, err error) {
	key := client.ObjectKey{Namespace: w.Namespace, Name: w.Name}
	var selector *metav1.LabelSelector
	all := func(obj metav1.Object, observed int64, want int32, counts ...int32) bool {
		return observed == obj.GetGeneration() && !slices.ContainsFunc(counts, func(n int32) bool { return n != want })
	}
	switch w.Kind {
	case "DaemonSet":
		var d appsv1.DaemonSet
		err = api.Get(ctx, key, &d)
		s := d.Status
		selector, state.ready = d.Spec.Selector, s.NumberReady > 0 && all(&d, s.ObservedGeneration, s.DesiredNumberScheduled, s.NumberReady, s.UpdatedNumberScheduled)
		if err == nil && s.DesiredNumberScheduled == 0 {
			state.unplaced = &d.Spec.Template.Spec
		}
	case "StatefulSet":
		var d appsv1.StatefulSet
		if err = api.Get(ctx, key, &d); err == nil {
			selector, state.ready = d.Spec.Selector, all(&d, d.Status.ObservedGeneration, *d.Spec.Replicas, d.Status.ReadyReplicas, d.Status.UpdatedReplicas)
		}
	default:
		var d appsv1.Deployment
		if err = api.Get(ctx, key, &d); err == nil {
			s := d.Status
			selector, state.ready = d.Spec.Selector, all(&d, s.ObservedGeneration, *d.Spec.Replicas, s.ReadyReplicas, s.UpdatedReplicas, s.Replicas)
		}
	}
	state.pods = kube.PodSelector{Namespace: w.Namespace, Labels: metav1.FormatLabelSelector(selector)}
	return state, err
}

// suitsNoNode tells a DaemonSet that is meant for other nodes, such as Windows ones, from one that has not been counted yet.
func (c *Cluster) suitsNoNode(ctx context.Context, spec corev1.PodSpec) (bool, error) {
	var nodes corev1.NodeList
	err := c.Client.List(ctx, &nodes)
	wanted := nodeaffinity.GetRequiredNodeAffinity(&corev1.Pod{Spec: spec})
	return len(nodes.Items) == len(c.nodes()) && !slices.ContainsFunc(nodes.Items, func(node corev1.Node) bool {
		suits, _ := wanted.Match(&node) // The API server has vetted the terms.
		return suits
	}), err
}

// podTrouble says what holds pods back, and fails at once where waiting cannot help.
func (c *Cluster) podTrouble(ctx context.Context, selector kube.PodSelector) (why string, err error) {
	pods, err := c.Client.Pods(ctx, selector)
	if err != nil {
		return "", err
	}
	for _, pod := range pods {
		if refusal := kube.SchedulerRefusal(&pod); refusal != "" {
			why = ": " + refusal
		}
		for _, s := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
			if s.State.Waiting == nil {
				continue
			}
			why = fmt.Sprintf(": container %s of %s is in %s %s", s.Name, pod.Name, s.State.Waiting.Reason, s.State.Waiting.Message)
			if last := s.LastTerminationState.Terminated; last != nil {
				why += fmt.Sprintf("; it last ended with %d %s", last.ExitCode, last.Message)
			}
			if kube.CannotPull(s.State) {
				return "", fmt.Errorf("image %s is not on the node and cannot be pulled; list it under images in the driver file%s", s.Image, why)
			} else if s.RestartCount >= 4 {
				return "", fmt.Errorf("a pod keeps crashing%s", why)
			}
		}
	}
	return why, nil
}

// PodsOf returns how to find the pods of those workloads that exist.
func PodsOf(ctx context.Context, api *kube.Client, workloads []driverfile.Workload) (selectors []kube.PodSelector, err error) {
	for _, w := range workloads {
		state, err := inspect(ctx, api, w)
		if err == nil {
			selectors = append(selectors, state.pods)
		} else if !apierrors.IsNotFound(err) {
			return selectors, err
		}
	}
	return selectors, nil
}
