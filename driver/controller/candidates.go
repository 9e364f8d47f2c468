package controller

import (
	"context"
	"slices"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/plimsoll/plimsoll/driver/params"
	"github.com/plimsoll/plimsoll/internal/topology"
)

// candidates gives the nodes to which a claim may go. Where none can serve it, they are those that can say why.
func (r *placement) candidates(ctx context.Context, sc *storagev1.StorageClass, source string) ([]offer, error) {
	class, _ := params.Parse(sc.Parameters) // Bad parameters give no groups, and a node reports them on the claim.
	all, err := offers(ctx, r, class)
	if err != nil {
		return nil, err
	}
	if source != "" {
		if i := slices.IndexFunc(all, func(o offer) bool { return o.node == source }); i >= 0 {
			return all[i : i+1], nil
		}
		return []offer{{node: source}}, nil
	}
	var nodes corev1.NodeList
	if err := r.List(ctx, &nodes, client.HasLabels{params.NodeKey}, client.UnsafeDisableDeepCopy); err != nil {
		return nil, err
	}
	return eligible(all, nodes.Items, sc.AllowedTopologies), nil
}

// eligible keeps the offers of allowed nodes, and of those the ones that can take a pod if there are any. With no such
// offer, it gives an empty one for each allowed node.
func eligible(all []offer, nodes []corev1.Node, topologies []corev1.TopologySelectorTerm) []offer {
	var usable, unusable, empty []offer
	for i := range nodes {
		node := &nodes[i]
		if !topology.Allows(topologies, node.Labels) {
			continue
		}
		switch at := slices.IndexFunc(all, func(o offer) bool { return o.node == node.Name }); {
		case at < 0:
			empty = append(empty, offer{node: node.Name})
		case takesPods(node):
			usable = append(usable, all[at])
		default:
			unusable = append(unusable, all[at])
		}
	}
	switch {
	case len(usable) > 0:
		return usable
	case len(unusable) > 0:
		return unusable
	}
	return empty
}

func takesPods(node *corev1.Node) bool {
	return !node.Spec.Unschedulable && slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
		return c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue
	})
}

// sourceNode gives the node of a claim's source, or "" if it has none or that has no node yet. The claim then goes to
// any node, which reports what the source lacks, and gives the claim back once the source turns out to be elsewhere.
func (r *placement) sourceNode(ctx context.Context, claim *corev1.PersistentVolumeClaim) (node string, err error) {
	source := claim.Spec.DataSource
	if source == nil {
		return "", nil
	}
	key := client.ObjectKey{Namespace: claim.Namespace, Name: source.Name}
	switch source.Kind {
	case "PersistentVolumeClaim":
		node, err = r.claimNode(ctx, key)
	case "VolumeSnapshot":
		node, err = r.snapshotNode(ctx, key)
	}
	return node, client.IgnoreNotFound(err)
}

func (r *placement) claimNode(ctx context.Context, key client.ObjectKey) (string, error) {
	var claim corev1.PersistentVolumeClaim
	if err := r.Get(ctx, key, &claim); err != nil || claim.Spec.VolumeName == "" {
		return "", err
	}
	var pv corev1.PersistentVolume
	if err := r.live.Get(ctx, client.ObjectKey{Name: claim.Spec.VolumeName}, &pv); err != nil {
		return "", err
	}
	if pv.Spec.NodeAffinity == nil || pv.Spec.NodeAffinity.Required == nil {
		return "", nil
	}
	for _, term := range pv.Spec.NodeAffinity.Required.NodeSelectorTerms {
		for _, e := range term.MatchExpressions {
			if e.Key == params.NodeKey && e.Operator == corev1.NodeSelectorOpIn && len(e.Values) == 1 {
				return e.Values[0], nil
			}
		}
	}
	return "", nil
}

func (r *placement) snapshotNode(ctx context.Context, key client.ObjectKey) (string, error) {
	var snapshot snapshotv1.VolumeSnapshot
	if err := r.live.Get(ctx, key, &snapshot); err != nil || snapshot.Status == nil || snapshot.Status.BoundVolumeSnapshotContentName == nil {
		return "", err
	}
	var content snapshotv1.VolumeSnapshotContent
	err := r.live.Get(ctx, client.ObjectKey{Name: *snapshot.Status.BoundVolumeSnapshotContentName}, &content)
	return content.Labels[snapshotNodeLabel], err
}
