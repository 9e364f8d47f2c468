// Package lvm describes the bundled driver to Plimsoll, and holds the checks and the benchmark that are for it alone.
// It uses only Plimsoll's public packages.
package lvm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/plimsoll/plimsoll/bench"
	"github.com/plimsoll/plimsoll/config"
	"github.com/plimsoll/plimsoll/driver/api/v1alpha1"
	"github.com/plimsoll/plimsoll/driver/deploy"
	"github.com/plimsoll/plimsoll/driver/params"
	"github.com/plimsoll/plimsoll/driver/tools/wire"
	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/kube"
	"github.com/plimsoll/plimsoll/reports"
	"github.com/plimsoll/plimsoll/suites"
	"github.com/plimsoll/plimsoll/target"
)

// Short names for what every check's definition uses.
type (
	// Check is one thing that is proved of the driver.
	Check = suites.Check
	// T runs one check's steps.
	T        = fixtures.T
	features = []feature.Feature
)

const mebibyte = 1 << 20

// What the host may offer the driver.
const (
	// deviceMapper is device-mapper activation, and so volumes of several segments.
	deviceMapper feature.Feature = "device-mapper"
	// thinPools is device-mapper's thin target.
	thinPools feature.Feature = "thin-pools"
)

// Suite is what runs on the bundled driver beside the portable suite.
func Suite() suites.Suite {
	return suites.Suite{
		Checks:     suites.Group(reports.LVM, features{feature.Volumes, feature.RootPods}, lscChecks(), lvmChecks(), wipeChecks()),
		Benchmarks: []bench.Benchmark{wipeBenchmark()},
		Discover:   discover,
	}
}

func discover(ctx context.Context, api *kube.Client, c *target.Cluster) error {
	if err := v1alpha1.AddToScheme(api.Scheme()); err != nil {
		return err
	}
	var groups v1alpha1.LVMVolumeGroupList
	if err := api.List(ctx, &groups, client.MatchingLabels{defaultGroupLabel: "true"}); err != nil {
		return err
	} else if len(groups.Items) == 0 {
		return errors.New("the cluster has lost its default LVMVolumeGroups")
	}
	class, err := params.Parse(c.Driver.Class.Parameters)
	if err != nil {
		return err
	}
	status := groups.Items[0].Status
	c.Environment.Activation, c.Environment.VolumeType = status.Activation, string(config.Thick)
	if class.Thin {
		c.Environment.VolumeType = string(config.Thin)
	}
	c.Features.Add(deviceMapper, thinPools)
	if status.Activation != string(deviceMapper) {
		c.Features.MarkUntestable("this kernel has no device-mapper", deviceMapper, thinPools)
	} else if why := thinPoolFault(status); why != "" {
		c.Features.MarkUntestable(why, thinPools)
	}
	c.Driver.Unthrottled = true
	c.Driver.ListVolumes = func(ctx context.Context) ([]string, error) { return listVolumes(ctx, api, groups.Items) }
	return nil
}

// listVolumes asks LVM itself, and so owes nothing to what the driver believes.
func listVolumes(ctx context.Context, api *kube.Client, groups []v1alpha1.LVMVolumeGroup) (handles []string, err error) {
	plugins, err := api.Pods(ctx, kube.PodSelector{Namespace: deploy.Namespace, Labels: "app=" + deploy.NodeName})
	if err != nil {
		return nil, err
	}
	for _, group := range groups {
		at := slices.IndexFunc(plugins, func(pod corev1.Pod) bool { return pod.Spec.NodeName == group.Spec.Local.NodeName })
		if at < 0 {
			return nil, fmt.Errorf("the driver has no pod on node %s", group.Spec.Local.NodeName)
		}
		out, err := api.Exec(ctx, &plugins[at], deploy.DriverContainer, deploy.Binary, "inspect", "--dir", groupDir(&group))
		var volumes []wire.Volume
		if err := cmp.Or(err, json.Unmarshal([]byte(out.Stdout), &volumes)); err != nil {
			return nil, fmt.Errorf("inspect LVMVolumeGroup %s: %w %s", group.Name, err, out.Stderr)
		}
		for _, volume := range volumes {
			handles = append(handles, group.Name+"/"+volume.Name)
		}
	}
	return handles, nil
}
