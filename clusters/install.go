package clusters

import (
	"context"

	"github.com/plimsoll/plimsoll/clusters/images"
	"github.com/plimsoll/plimsoll/driverfile"
)

// installation is a driver: the images that nodes must hold, and how it is put on the cluster.
type installation struct {
	controlPlane, workers []images.Image
	// apply runs as soon as the API server answers, and await once the workers have joined.
	apply, await func(context.Context) error
}

// installation gets the images for a cluster with a driver, which is nil for the bundled one.
func (h *Host) installation(ctx context.Context, c *Cluster, driver *driverfile.Driver) (set images.Set, install installation, err error) {
	// A missing image should not be found only after a long build.
	var named, busybox []images.Image
	if driver != nil {
		if named, err = h.Images.Named(ctx, driver.Images...); err != nil {
			return set, install, err
		}
	}
	if override := c.Config.Images.Busybox; override != "" {
		if busybox, err = h.Images.Named(ctx, override); err != nil {
			return set, install, err
		}
	}
	if set, err = h.Images.Get(ctx); err != nil {
		return set, install, err
	}
	if install = c.bundled(set); driver != nil {
		install = c.thirdParty(driver, set, named)
	}
	busybox = append(busybox, set.Busybox)
	install.controlPlane, install.workers = append(install.controlPlane, busybox...), append(install.workers, busybox...)
	return set, install, nil
}

// Install puts a driver on a running cluster: another beside those that it has, or with nil a new build of the bundled one.
func (h *Host) Install(ctx context.Context, c *Cluster, driver *driverfile.Driver) error {
	_, install, err := h.installation(ctx, c, driver)
	if err != nil {
		return err
	}
	load, err := c.imageLoader(install)
	if err != nil {
		return err
	}
	if err := c.onEachNode(ctx, load); err != nil {
		return err
	}
	if err := install.apply(ctx); err != nil {
		return err
	}
	return install.await(ctx)
}
