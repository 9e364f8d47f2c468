package clusters

import (
	"context"
	"slices"
	"strconv"

	"github.com/plimsoll/plimsoll/clusters/images"
	"github.com/plimsoll/plimsoll/driverfile"
)

// SpareDevice is where each worker has the empty block device that a driver file asks for.
const SpareDevice = "/dev/plimsoll-spare"

func (c *Cluster) thirdParty(driver *driverfile.Driver, set images.Set, named []images.Image) installation {
	workloads := driver.Wait
	// A manifest may tolerate the control plane, so every node gets the images.
	install := installation{controlPlane: slices.Clone(named), workers: slices.Clone(named)}
	if driver.SnapshotController {
		install.controlPlane = append(install.controlPlane, set.SnapshotController)
		workloads = append(slices.Clone(workloads), snapshotController)
	}
	install.apply = func(ctx context.Context) error {
		if !driver.SpareDevice.IsZero() {
			for _, worker := range c.Workers() {
				const script = `device=$("$1" attach --owner "$2" --file /var/lib/plimsoll-spare --size "$3"); ln -s "$device" "$4"`
				size := strconv.FormatInt(driver.SpareDevice.Value(), 10)
				if _, err := c.Exec(ctx, worker, "sh", "-ec", script, "sh", helper, c.Owner, size, SpareDevice); err != nil {
					return err
				}
			}
		}
		if driver.SnapshotController {
			if err := c.applySnapshotController(ctx, set, false); err != nil {
				return err
			}
		}
		return c.apply(ctx, driver.Objects)
	}
	install.await = func(ctx context.Context) error {
		// A DaemonSet counts only the nodes that take pods, and would look ready too soon.
		if err := c.awaitNodes(ctx); err != nil {
			return err
		}
		if err := c.awaitWorkloads(ctx, workloads...); err != nil {
			return err
		}
		return c.awaitRegistered(ctx, driver.Name, 1)
	}
	return install
}
