package controller

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/plimsoll/plimsoll/driver/api/v1alpha1"
	"github.com/plimsoll/plimsoll/driver/params"
)

// offer is what one node has for a class, in bytes, as it last reported.
type offer struct {
	node          string
	group         params.Group
	free, largest int64
}

// offers gives an offer for each of the class's groups that exists.
func offers(ctx context.Context, cache client.Reader, class params.Class) ([]offer, error) {
	var all []offer
	for _, g := range class.Groups {
		group := &v1alpha1.LVMVolumeGroup{}
		if err := cache.Get(ctx, client.ObjectKey{Name: g.Name}, group); client.IgnoreNotFound(err) != nil {
			return nil, err
		} else if err == nil {
			all = append(all, offerOf(group, g.Pool, class.Contiguous))
		}
	}
	return all, nil
}

func offerOf(group *v1alpha1.LVMVolumeGroup, pool string, contiguous bool) offer {
	o := offer{node: group.Spec.Local.NodeName, group: params.Group{Name: group.Name, Pool: pool}}
	status := &group.Status
	switch {
	case status.Phase != v1alpha1.GroupReady || group.DeletionTimestamp != nil:
	case pool != "":
		for _, p := range status.ThinPools {
			if p.Name == pool && p.Ready {
				o.free, o.largest = p.AvailableSpace.Value(), p.AvailableSpace.Value()
			}
		}
	case contiguous:
		o.free, o.largest = status.VGFree.Value(), status.LargestContiguous.Value()
	default:
		o.free, o.largest = status.VGFree.Value(), status.LargestVolume.Value()
	}
	return o
}
