package plimsoll

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/plimsoll/plimsoll/clusters/images"
	"github.com/plimsoll/plimsoll/config"
	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/kube"
	"github.com/plimsoll/plimsoll/target"
)

// reach connects to the cluster of --kubeconfig, and offers only what cannot disturb its other users.
func (j *job) reach(ctx context.Context) (*kube.Client, *target.Cluster, error) {
	config, namespace, err := kube.LoadKubeconfig(j.Kubeconfig, j.Context)
	if err != nil {
		return nil, nil, fmt.Errorf("--kubeconfig %s: %w", j.Kubeconfig, err)
	}
	api, err := j.connect(ctx, config)
	if err != nil {
		return nil, nil, err
	}
	c := &target.Cluster{NodeSelector: j.config.Pods.Selector(), Tolerations: j.config.Pods.Tolerated()}
	c.Features.MarkUnsupported("it would change the default class, which other people's claims use", feature.DefaultClass)
	c.Features.MarkUnsupported("it would put a node under disk pressure", feature.DiskPressure)
	c.Features.MarkUnsupported("it needs access to the nodes, which only a cluster that Plimsoll made gives",
		feature.NodeExec, feature.NodeRestart, feature.SharedDirectory, feature.QuickEviction)
	c.Features.MarkUnsupported("the handle of a deleted volume may since have been given to another's", feature.StaleHandles)
	c.Features.MarkUnsupported("a faulty driver could leave storage that nothing proves ours", feature.StrayVolumes)
	c.Features.MarkUnsupported("it creates a Secret or a PriorityClass, which a run does only on a cluster of its own", feature.Secrets, feature.PriorityClasses)
	c.Features.Add(feature.OnlineExt4)
	c.Features.AddIf(j.config.Images.Fio != "", "images.fio in the configuration names no image; `plimsoll images --push-fio` makes one", feature.Fio)
	c.FioImage = func(context.Context, string) (string, error) { return j.config.Images.Fio, nil }
	for _, f := range Allowable() {
		c.Features.AddIf(slices.Contains(j.Allow, string(f)), fmt.Sprintf("it could affect other people's workloads; --allow %s runs it", f), f)
	}
	groups, err := api.Core.Discovery().ServerGroups()
	if err != nil {
		return nil, nil, err
	}
	c.OpenShift = slices.ContainsFunc(groups.Groups, func(g metav1.APIGroup) bool { return g.Name == "security.openshift.io" })
	missing, err := c.DiscoverPermissions(ctx, api, namespace)
	if err == nil && len(missing) > 0 {
		j.Progress.Printf("warning: some checks cannot run, as this user may not:\n  %s", strings.Join(missing, "\n  "))
	}
	return api, c, err
}

// withExistingCluster opens a cluster that is taken to be production.
func (j *job) withExistingCluster(ctx context.Context, use func(s *session, stays bool) error) error {
	s, err := j.openExisting(ctx)
	if err != nil {
		return err
	}
	return use(s, true)
}

func (j *job) openExisting(ctx context.Context) (_ *session, err error) {
	api, c, err := j.reach(ctx)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = errors.New(api.Redact(err.Error()))
		}
	}()
	busybox, err := images.Mirrored(images.PublishedBusybox, j.config.Images.Mirror)
	if err != nil {
		return nil, err
	}
	if err := c.DiscoverNodes(ctx, api); err != nil {
		return nil, err
	}
	if c.Features.Has(feature.Pressure) {
		if err := c.DiscoverStatsPeriod(ctx, api); err != nil {
			return nil, err
		}
	}
	s, err := j.discover(ctx, api, c, defaults{
		image: cmp.Or(j.config.Images.Busybox, busybox.String()), claimSize: resource.MustParse("1Gi"), parallel: 8,
		limits: config.Limits{Claims: 10, Storage: resource.MustParse("20Gi")},
		// As in Kubernetes' own storage tests: cloud disks are slow to attach, and slower to detach.
		waitTimeout: 5 * time.Minute,
	})
	if err != nil || c.Driver.Class == nil {
		return s, err
	}
	return s, target.RefuseSharedDirectory(c.Driver.Class)
}
