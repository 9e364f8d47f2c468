//go:build linux

package plugin

import (
	"context"

	"github.com/container-storage-interface/spec/lib/go/csi"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/plimsoll/plimsoll/test/filedriver/fault"
)

// The values of the one mutable parameter, which changes only the record.
const (
	tierStandard = "standard"
	tierFast     = "fast"
)

// ControllerModifyVolume sets a volume's mutable parameters.
func (c *Controller) ControllerModifyVolume(ctx context.Context, r *csi.ControllerModifyVolumeRequest) (*csi.ControllerModifyVolumeResponse, error) {
	if r.GetVolumeId() == "" {
		return nil, missing("volume_id")
	}
	return &csi.ControllerModifyVolumeResponse{}, c.store.volumes.update(ctx, r.GetVolumeId(), func(v *volume) error {
		if v.has(fault.RefusesModify) {
			return errBroken
		}
		if v.has(fault.ModifySticksAfterBad) && v.History.BadModify {
			return status.Error(codes.InvalidArgument, "an earlier modification was invalid")
		}
		if err := v.modify(r.GetMutableParameters()); err != nil {
			v.History.BadModify = true
			return err
		}
		if v.has(fault.ModifyLosesData) {
			return c.store.empty(v)
		}
		return nil
	})
}

func (v *volume) modify(parameters map[string]string) error {
	if v.has(fault.AcceptsBadAttributes) {
		return nil
	}
	if err := checkKeys(parameters, tierKey); err != nil {
		return err
	}
	if tier, set := parameters[tierKey]; set {
		if tier != tierStandard && tier != tierFast {
			return status.Errorf(codes.InvalidArgument, "parameter %s is %q, and not %s or %s", tierKey, tier, tierStandard, tierFast)
		}
		v.Tier = tier
	}
	return nil
}
