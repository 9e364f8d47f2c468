// Package controller is the bundled driver's central half. It keeps a StorageClass for each LocalStorageClass, picks
// nodes for the claims that the scheduler does not place, and publishes capacity for those that it does. It also sends
// pre-provisioned snapshots to their nodes.
package controller

import (
	"context"
	"errors"
	"time"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/plimsoll/plimsoll/driver/api/v1alpha1"
	"github.com/plimsoll/plimsoll/driver/deploy"
)

// Run serves until the context ends.
func Run(ctx context.Context, config *rest.Config) error {
	mgr, err := NewManager(config, map[client.Object]cache.ByObject{
		&storagev1.CSIStorageCapacity{}: {Namespaces: map[string]cache.Config{deploy.Namespace: {}}},
	})
	if err != nil {
		return err
	}
	if err := errors.Join(addClasses(mgr), addPlacement(mgr), addCapacity(mgr), addResizerWatch(mgr), addContents(mgr)); err != nil {
		return err
	}
	return mgr.Start(ctx)
}

// NewManager gives a manager as both halves of the driver want it: with no rate limit, no leader and no open port.
func NewManager(config *rest.Config, scopes map[client.Object]cache.ByObject) (manager.Manager, error) {
	scheme := runtime.NewScheme()
	types := runtime.NewSchemeBuilder(corev1.AddToScheme, storagev1.AddToScheme, snapshotv1.AddToScheme, v1alpha1.AddToScheme)
	if err := types.AddToScheme(scheme); err != nil {
		return nil, err
	}
	config = rest.CopyConfig(config)
	config.QPS = -1
	shutdown := 2 * time.Second
	return manager.New(config, manager.Options{
		Scheme:                  scheme,
		Cache:                   cache.Options{ByObject: scopes, DefaultTransform: cache.TransformStripManagedFields()},
		Metrics:                 metrics.Options{BindAddress: "0"},
		GracefulShutdownTimeout: &shutdown,
	})
}

// Workers gives the options for a controller with n workers, whose retries start soon and never grow far apart.
func Workers(n int) controller.Options {
	return controller.Options{
		MaxConcurrentReconciles: n,
		RateLimiter:             workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](20*time.Millisecond, 10*time.Second),
	}
}

// Outcome ends a pass. An object that changed or went meanwhile is no error: the first gets another pass.
func Outcome(err error) (reconcile.Result, error) {
	if apierrors.IsConflict(err) {
		return reconcile.Result{RequeueAfter: 50 * time.Millisecond}, nil
	}
	return reconcile.Result{}, client.IgnoreNotFound(err)
}

func request(name string) reconcile.Request {
	return reconcile.Request{Name: name}
}
