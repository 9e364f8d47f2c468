//go:build linux

package agent

import (
	"fmt"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/plimsoll/plimsoll/driver/api/v1alpha1"
	"github.com/plimsoll/plimsoll/driver/controller"
	"github.com/plimsoll/plimsoll/driver/deploy"
	"github.com/plimsoll/plimsoll/driver/volumes"
)

func specOf(group *v1alpha1.LVMVolumeGroup) (volumes.GroupSpec, error) {
	spec := volumes.GroupSpec{Name: group.Name, VGName: group.Spec.ActualVGNameOnTheNode}
	for _, d := range group.Spec.FileDevices {
		spec.Devices = append(spec.Devices, volumes.Device{Name: d.Name, Directory: deploy.PathInPod(d.Directory), Size: d.Size.Value()})
	}
	for _, p := range group.Spec.ThinPools {
		pool, err := poolOf(p)
		if err != nil {
			return spec, fmt.Errorf("thin pool %q: %w", p.Name, err)
		}
		spec.Pools = append(spec.Pools, pool)
	}
	return spec, nil
}

func poolOf(p v1alpha1.ThinPool) (pool volumes.Pool, err error) {
	pool.Name = p.Name
	if pool.AllocationLimit, err = strconv.Atoi(strings.TrimSuffix(p.AllocationLimit, "%")); err != nil {
		return pool, err
	}
	if percent, ok := strings.CutSuffix(p.Size, "%"); ok {
		pool.Percent, err = strconv.Atoi(percent)
		return pool, err
	}
	size, err := resource.ParseQuantity(p.Size)
	pool.Size = size.Value()
	return pool, err
}

// setUsage copies a group's use into its status.
func setUsage(group *v1alpha1.LVMVolumeGroup, use volumes.GroupStatus) {
	status := &group.Status
	status.VGName, status.Volumes = use.VGName, int32(use.Volumes)
	status.VGSize, status.VGFree = quantity(use.Size), quantity(use.Free)
	status.LargestVolume, status.LargestContiguous = quantity(use.Largest), quantity(use.LargestContiguous)

	status.ThinPools = nil
	reason := v1alpha1.ReasonReconciled
	var causes []string
	for _, p := range use.Pools {
		status.ThinPools = append(status.ThinPools, v1alpha1.ThinPoolStatus{
			Name: p.Name, Ready: p.Ready, Message: v1alpha1.Message(p.Cause),
			ActualSize: quantity(p.Size), UsedSize: quantity(p.Used), AllocatedSize: quantity(p.Allocated), AvailableSpace: quantity(p.Available),
		})
		if !p.Ready {
			reason, causes = v1alpha1.ReasonReconcileFailed, append(causes, p.Name+": "+p.Cause)
		}
	}
	if len(use.Pools) > 0 {
		meta.SetStatusCondition(&status.Conditions, controller.Condition(v1alpha1.ConditionThinPoolsReady, group, reason, strings.Join(causes, "; ")))
	}
}

func quantity(bytes int64) resource.Quantity {
	return *resource.NewQuantity(bytes, resource.BinarySI)
}
