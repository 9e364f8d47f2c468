//go:build linux

package plugin

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/container-storage-interface/spec/lib/go/csi"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/plimsoll/plimsoll/test/filedriver/fault"
)

// DeleteVolume deletes a volume that no node has attached.
func (c *Controller) DeleteVolume(ctx context.Context, r *csi.DeleteVolumeRequest) (*csi.DeleteVolumeResponse, error) {
	id := r.GetVolumeId()
	if id == "" {
		return nil, missing("volume_id")
	}
	if _, forgotten := c.unforgiving.LoadAndDelete(id); forgotten {
		return nil, status.Errorf(codes.NotFound, "volume %s does not exist", id)
	}
	var takesCopies bool
	err := c.exclusively(id, func() error {
		err := c.store.volumes.with(ctx, id, func(v *volume) error {
			takesCopies = v.has(fault.DeleteTakesCopies)
			if v.has(fault.DeleteNotFound) && len(v.Attached) == 0 {
				c.unforgiving.Store(id, struct{}{})
			}
			return c.delete(v)
		})
		if isNotFound(err) { // An interrupted call may have left the image.
			return c.store.volumes.delete(id)
		}
		return err
	})
	if err == nil && takesCopies {
		err = errors.Join(c.store.emptyCopies(ctx, func(s source) bool { return s == source{Volume: id} }), c.store.emptySnapshots(ctx, id))
	}
	return &csi.DeleteVolumeResponse{}, err
}

func (c *Controller) delete(v *volume) error {
	if len(v.Attached) > 0 {
		return status.Errorf(codes.FailedPrecondition, "volume %s is attached to %s", v.ID, strings.Join(v.Attached, ", "))
	}
	if v.has(fault.LeaksVolume) {
		return nil
	}
	image := c.store.volumes.image(v.ID)
	err := errors.Join(c.store.releaseIfUnused(v), removeFile(c.store.stagedImage(v)))
	if v.has(fault.LeaksLoop) {
		// The image keeps a name, by which the cluster's tear-down finds the device.
		err = errors.Join(err, relink(image, c.store.scratchImage("leaked", v.ID, v.Created.String())))
	}
	if v.has(fault.ReusesDirty) {
		c.mixing.Lock()
		defer c.mixing.Unlock()
		err = errors.Join(err, relink(image, c.store.dirtyImage(v)))
	}
	if err != nil {
		return err
	}
	return c.store.volumes.delete(v.ID)
}

func relink(image, name string) error { return errors.Join(removeFile(name), os.Link(image, name)) }
