package target

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	authorizationv1 "k8s.io/api/authorization/v1"

	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/kube"
)

// grant is the verbs needed on one resource, which is written as for `kubectl auth can-i`.
type grant struct {
	verbs, resource string
	clusterWide     bool
}

const (
	readVerbs = "get list watch"
	ownVerbs  = readVerbs + " create patch delete"
)

var (
	namespaceGrants = []grant{
		{"create delete list watch", "namespaces", true}, {"create", "serviceaccounts", false}, {ownVerbs, "resourcequotas", false},
	}
	execGrant = grant{"get create", "pods/exec", false}
	podGrants = []grant{{ownVerbs, "pods", false}, execGrant, {"list watch", "events", false}}
	// Without a class of our own a claim could bind another's volume, so these go together.
	volumeGrants = []grant{
		{ownVerbs, "persistentvolumeclaims", false}, {ownVerbs, "persistentvolumes", true},
		{ownVerbs, "storageclasses.storage.k8s.io", true}, {ownVerbs, "statefulsets.apps", false},
		{readVerbs, "csidrivers.storage.k8s.io", true}, {readVerbs, "csinodes.storage.k8s.io", true}, {"get list", "nodes", true},
		{readVerbs, "volumeattachments.storage.k8s.io", true}, {"list watch", "events", true},
	}
	snapshotGrants = []grant{
		{ownVerbs, "volumesnapshots.snapshot.storage.k8s.io", false}, {ownVerbs, "volumesnapshotclasses.snapshot.storage.k8s.io", true},
		{readVerbs, "volumesnapshotcontents.snapshot.storage.k8s.io", true},
	}
	kubeletGrants = []grant{{"get", "nodes/proxy", true}, {"list", "nodes", true}}
	featureGrants = map[feature.Feature][]grant{
		feature.Snapshots: snapshotGrants,
		feature.GroupSnapshots: slices.Concat(snapshotGrants, []grant{
			{ownVerbs, "volumegroupsnapshots.groupsnapshot.storage.k8s.io", false}, {ownVerbs, "volumegroupsnapshotclasses.groupsnapshot.storage.k8s.io", true},
			{readVerbs, "volumegroupsnapshotcontents.groupsnapshot.storage.k8s.io", true},
		}),
		feature.SnapshotContents: {{"create patch delete", "volumesnapshotcontents.snapshot.storage.k8s.io", true}},
		feature.VolumeAttributes: {{ownVerbs, "volumeattributesclasses.storage.k8s.io", true}},
		feature.PodResize:        {{"patch", "pods/resize", false}},
		feature.Capacity:         {{readVerbs, "csistoragecapacities.storage.k8s.io", true}},
		feature.NodeChanges:      {{"patch", "nodes", true}},
		feature.NodeStatus:       {{"get list", "nodes", true}},
		feature.Pressure:         kubeletGrants,
	}
)

// DiscoverPermissions offers the features that are only a matter of permission, marks those that the user may not use,
// and returns the missing permissions. A user who may not create namespaces works in fallback.
func (c *Cluster) DiscoverPermissions(ctx context.Context, api *kube.Client, fallback string) (missing []string, err error) {
	require := func(grants []grant, features ...feature.Feature) bool {
		denied, failed := deniedIn(ctx, api, c.Namespace, grants)
		if failed != nil {
			err = fmt.Errorf("ask for this user's permissions: %w", failed)
		}
		if len(denied) > 0 {
			c.Features.MarkUntestable("this user may not "+strings.Join(denied, "; "), features...)
		}
		missing = append(missing, denied...)
		return len(denied) == 0
	}
	if !require(namespaceGrants, feature.Namespaces, feature.RootPods, feature.HostPath) {
		c.Namespace = fallback
	}
	if !require(podGrants) && err == nil {
		return missing, fmt.Errorf("nothing can run, as this user may not %s", strings.Join(missing, "; "))
	}
	require(volumeGrants, append(feature.Capabilities(), feature.Volumes, feature.CSI, feature.DriverOnTwoNodes, feature.DriverPods)...)
	for f, grants := range featureGrants {
		if !c.Features.Marked(f) {
			require(grants, f)
		}
	}
	// The usual role leaves this out, as it opens every kubelet, so a required profile can go without it.
	denied, failed := deniedIn(ctx, api, c.Namespace, kubeletGrants)
	c.Features.AddIf(len(denied) == 0 && failed == nil, "this user may not get nodes/proxy", feature.KubeletStats)
	c.Features.Add(Permitted()...)
	slices.Sort(missing)
	return slices.Compact(missing), err
}

// Permitted lists the features that any cluster offers to a user who has the permissions.
func Permitted() []feature.Feature {
	return []feature.Feature{
		feature.Volumes, feature.Namespaces, feature.NodeStatus, feature.PodResize, feature.RootPods,
		feature.KubeletStats, feature.SnapshotContents,
	}
}

// deniedIn returns, as "create, delete pods", what the user may not do of each grant. The namespace "" stands for all.
func deniedIn(ctx context.Context, api *kube.Client, namespace string, grants []grant) ([]string, error) {
	lines := make([]string, len(grants))
	var group errgroup.Group
	for i, g := range grants {
		group.Go(func() error {
			var ask authorizationv1.ResourceAttributes
			ask.Resource, ask.Subresource, _ = strings.Cut(g.resource, "/")
			ask.Resource, ask.Group, _ = strings.Cut(ask.Resource, ".")
			if !g.clusterWide {
				ask.Namespace = namespace
			}
			var verbs []string
			for ask.Verb = range strings.FieldsSeq(g.verbs) {
				review := &authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: new(ask)}}
				if err := api.Create(ctx, review); err != nil {
					return err
				}
				if !review.Status.Allowed {
					verbs = append(verbs, ask.Verb)
				}
			}
			if len(verbs) > 0 {
				lines[i] = strings.Join(verbs, ", ") + " " + g.resource
			}
			return nil
		})
	}
	err := group.Wait()
	return slices.DeleteFunc(lines, func(line string) bool { return line == "" }), err
}
