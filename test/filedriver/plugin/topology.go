//go:build linux

package plugin

import (
	"slices"
	"strings"

	"github.com/container-storage-interface/spec/lib/go/csi"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// RegionKey is the driver's one topology key.
const RegionKey = Name + "/region"

type region string

const (
	regionOne region = "one"
	regionTwo region = "two"
)

// regionOf leaves two workers in one region, so that a volume has somewhere to move.
func regionOf(node string) region {
	if strings.HasSuffix(node, "worker3") {
		return regionTwo
	}
	return regionOne
}

func regionIn(t *csi.Topology) (r region, known bool) {
	r = region(t.GetSegments()[RegionKey])
	return r, r == regionOne || r == regionTwo
}

func (r region) other() region {
	if r == regionOne {
		return regionTwo
	}
	return regionOne
}

func (r region) topology() *csi.Topology {
	return &csi.Topology{Segments: map[string]string{RegionKey: string(r)}}
}

// chooseRegion takes the first known region, of the preferred and then of the requisite.
func chooseRegion(wanted *csi.TopologyRequirement) (region, error) {
	candidates := slices.Concat(wanted.GetPreferred(), wanted.GetRequisite())
	for _, t := range candidates {
		if r, known := regionIn(t); known {
			return r, nil
		}
	}
	if len(wanted.GetRequisite()) > 0 {
		return "", status.Errorf(codes.ResourceExhausted, "no requisite topology has %s set to %s or %s", RegionKey, regionOne, regionTwo)
	}
	return regionOne, nil
}
