//go:build linux

package agent

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/plimsoll/plimsoll/driver/api/v1alpha1"
	"github.com/plimsoll/plimsoll/driver/controller"
	"github.com/plimsoll/plimsoll/driver/csi"
	"github.com/plimsoll/plimsoll/driver/params"
	"github.com/plimsoll/plimsoll/driver/volumes"
)

// statusDelay gathers changes of use into one write, and keeps that write off the path of the claim that caused it.
const statusDelay = 250 * time.Millisecond

// Options configure a node's agent.
type Options struct {
	// Owner is the cluster's id.
	Owner, Node, Version string
	// KubeletDir is the kubelet's root, which must have the same path here as on the node.
	KubeletDir string
	Log        *slog.Logger
}

// Run serves until the context ends.
func Run(ctx context.Context, config *rest.Config, o Options) (err error) {
	mgr, err := controller.NewManager(config, map[client.Object]cache.ByObject{
		&v1alpha1.LVMVolumeGroup{}: {Field: fields.OneTermEqualSelector(v1alpha1.NodeNameField, o.Node)},
	})
	if err != nil {
		return err
	}
	var node corev1.Node
	if err := mgr.GetAPIReader().Get(ctx, client.ObjectKey{Name: o.Node}, &node); err != nil {
		return fmt.Errorf("reading the node's zone: %w", err)
	}

	if err := mgr.GetFieldIndexer().IndexField(ctx, &corev1.PersistentVolume{}, handleIndex, handles); err != nil {
		return err
	}
	claims := expansions{cache: mgr.GetCache(), live: mgr.GetAPIReader(), events: mgr.GetEventRecorder(params.DriverName), log: o.Log}
	var changes usageChanges
	store, err := volumes.New(volumes.Options{
		Owner: o.Owner, Node: o.Node, Log: o.Log, Changed: changes.note, ClassCleanup: classCleanup(mgr.GetCache(), o.Log),
		PendingSize: claims.pendingSize,
	})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, store.Close()) }()

	r := &groups{Client: mgr.GetClient(), volumes: store, loaded: make(chan struct{}), ensured: map[string]ensured{}}
	err = builder.ControllerManagedBy(mgr).
		For(&v1alpha1.LVMVolumeGroup{}, builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		// A pass may have compared with a stale status, so each write is followed by another look.
		Watches(&v1alpha1.LVMVolumeGroup{}, handler.Funcs{
			UpdateFunc: func(_ context.Context, e event.UpdateEvent, _ queue) { changes.note(e.ObjectNew.GetName()) },
		}).
		WatchesRawSource(source.Func(changes.start)).
		WithOptions(controller.Workers(4)).
		Complete(r)
	if err := errors.Join(err, mgr.Add(manager.RunnableFunc(r.load)), addOrphans(ctx, mgr, store)); err != nil {
		return err
	}
	if _, err := mgr.GetCache().GetInformer(ctx, &storagev1.StorageClass{}); err != nil {
		return err
	}

	socket := filepath.Join(o.KubeletDir, "plugins", params.DriverName, "csi.sock")
	registry := filepath.Join(o.KubeletDir, "plugins_registry", params.DriverName+"-reg.sock")
	server := csi.NewServer(store, csi.Options{
		Node: o.Node, Zone: node.Labels[params.ZoneKey], Version: o.Version, ExpansionRefused: claims.refused,
		Provisional: policies{cache: mgr.GetCache(), live: mgr.GetAPIReader()}.deletes,
	})
	parts, ctx := errgroup.WithContext(ctx)
	parts.Go(func() error { return mgr.Start(ctx) })
	// Calls read the cache, and a new volume's PersistentVolume must be seen as soon as it exists.
	if mgr.GetCache().WaitForCacheSync(ctx) {
		parts.Go(func() error { return Serve(ctx, server, socket) })
		parts.Go(func() error { return Serve(ctx, NewRegistrar(params.DriverName, socket, o.Log), registry) })
	}
	return parts.Wait()
}

// classCleanup reads a LocalStorageClass's present cleanup from the cache.
func classCleanup(classes client.Reader, log *slog.Logger) func(string) params.Cleanup {
	return func(name string) params.Cleanup {
		var class v1alpha1.LocalStorageClass
		if err := classes.Get(context.Background(), client.ObjectKey{Name: name}, &class); client.IgnoreNotFound(err) != nil {
			log.Error("cannot read a class's cleanup, so the strongest is used", "class", name, "error", err)
			return params.RandomFillThreePass
		}
		return class.Spec.LVM.VolumeCleanup
	}
}

type queue = workqueue.TypedRateLimitingInterface[reconcile.Request]

// usageChanges passes changes of use to the reconciler. Those before its start are covered by its first pass.
type usageChanges struct{ queue atomic.Pointer[queue] }

func (c *usageChanges) start(_ context.Context, q queue) error {
	c.queue.Store(&q)
	return nil
}

func (c *usageChanges) note(group string) {
	if q := c.queue.Load(); q != nil {
		(*q).AddAfter(reconcile.Request{Name: group}, statusDelay)
	}
}
