package plimsoll

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/plimsoll/plimsoll/clusters"
	"github.com/plimsoll/plimsoll/driverfile"
	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/kube"
	"github.com/plimsoll/plimsoll/suites"
	"github.com/plimsoll/plimsoll/suites/lvm"
	"github.com/plimsoll/plimsoll/target"
)

// testedDriver is what --driver names.
type testedDriver struct {
	// Driver has a nil description for an existing cluster whose driver is left to discovery.
	clusters.Driver
	// flag names it again from any directory, and label in reports.
	flag, label string
	// suites are those that are for this driver alone.
	suites   []suites.Suite
	warnings []string
}

// loadDriver resolves --driver. With none, a cluster of ours gets the bundled driver.
func loadDriver(flag string, existingCluster bool) (testedDriver, error) {
	const hostPath = "hostpath"
	switch name := strings.ToLower(flag); {
	case name == "" && existingCluster:
		return testedDriver{}, nil
	case name == "" || name == clusters.BundledDriver:
		return testedDriver{Driver: lvm.Driver(), flag: clusters.BundledDriver, label: clusters.BundledDriver, suites: []suites.Suite{lvm.Suite()}}, nil
	case name == hostPath:
		return testedDriver{Driver: clusters.Driver{Driver: driverfile.HostPath()}, flag: hostPath, label: hostPath}, nil
	}
	file, warnings, err := driverfile.Load(flag)
	if err != nil {
		return testedDriver{}, fmt.Errorf("--driver takes lvm, hostpath or a driver file: %w", err)
	}
	if !existingCluster {
		if err := file.Installable(); err != nil {
			return testedDriver{}, err
		}
	}
	path, err := filepath.Abs(flag)
	return testedDriver{Driver: clusters.Driver{Driver: file}, flag: path, label: file.Name, warnings: warnings}, err
}

// file is the driver's description, which is empty for one that is left to discovery.
func (d testedDriver) file() driverfile.Driver {
	return ptr.Deref(d.Driver.Driver, driverfile.Driver{})
}

// describe settles the class under test, from the flag, the driver file or the cluster's default, and what the file says of it.
func (d testedDriver) describe(ctx context.Context, api *kube.Client, c *target.Cluster, class string) (err error) {
	file := d.file()
	c.Driver.Class, c.Driver.SnapshotClass, c.Driver.Declared = file.Class, file.SnapshotClass, file.Capabilities
	c.Driver.MountOption, c.Driver.MinSize, c.Driver.InlineVolumes, c.Driver.Stress = file.MountOption, file.MinSize, file.InlineVolumes, file.Stress
	if file.ExistingSnapshotClass != "" && !c.Features.Marked(feature.Snapshots) {
		c.Driver.SnapshotClass = &snapshotv1.VolumeSnapshotClass{}
		if err := api.Get(ctx, client.ObjectKey{Name: file.ExistingSnapshotClass}, c.Driver.SnapshotClass); err != nil {
			return err
		}
	}
	if class = cmp.Or(class, file.ExistingClass); class != "" || file.Class == nil {
		if c.Driver.Class, err = target.ReadClass(ctx, api, class); err != nil {
			return err
		}
	}
	if err := c.DiscoverOptionalClasses(ctx, api, file); err != nil {
		return err
	}
	return describePods(ctx, api, c, file)
}

// describeInstallation offers what may be done to a driver only on a cluster of ours.
func (d testedDriver) describeInstallation(ctx context.Context, kind *clusters.Cluster, c *target.Cluster) (err error) {
	file := d.file()
	c.Features.AddIf(file.Earlier != nil, "the driver file has no UpgradeFrom", feature.Upgrade)
	c.Driver.Downgrade = func(ctx context.Context) error { return kind.SwitchDriver(ctx, &file, file.Earlier) }
	c.Driver.Upgrade = func(ctx context.Context) error { return kind.SwitchDriver(ctx, file.Earlier, &file) }
	c.Features.AddIf(len(file.Backend) > 0, "the driver file has no Backend", feature.Backend)
	if c.Driver.BackendPods, err = clusters.PodsOf(ctx, kind.Client, file.Backend); err == nil && len(c.Driver.BackendPods) < len(file.Backend) {
		return errors.New("a workload that the driver file names under Backend is not in the cluster")
	}
	return err
}

// describePods finds the driver's own pods, and offers what this user may do with them.
func describePods(ctx context.Context, api *kube.Client, c *target.Cluster, file driverfile.Driver) (err error) {
	if c.Driver.Pods, err = clusters.PodsOf(ctx, api, file.Wait); apierrors.IsForbidden(err) {
		// The pods that were found are still evidence, but a check would take them for the whole driver.
		why := "this user may not get a workload named under Wait"
		if c.Features.MarkUnsupported(why, feature.DriverPods); file.ListVolumes != nil {
			c.Warnings = append(c.Warnings, "ListVolumes is not used, as "+why)
		}
		return nil
	} else if err != nil {
		return err
	}
	if err := c.DiscoverDriverPods(ctx, api); err != nil || file.ListVolumes == nil {
		return err
	}
	return c.ListVolumesWith(ctx, api, *file.ListVolumes)
}
