//go:build linux

package agent

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/plimsoll/plimsoll/driver/volumes"
)

const (
	orphanSweep = 10 * time.Second
	// orphanGrace is far longer than external-provisioner takes to create a volume's PersistentVolume.
	orphanGrace = 30 * time.Second
	// keepDelay spares an LVM command for each empty volume that is soon staged or deleted, as most are.
	keepDelay = time.Minute
)

// orphans collects the provisional volumes that never got a PersistentVolume. external-provisioner remembers an
// unfinished creation in memory alone, so it forgets the volume if it is killed and the claim is deleted.
type orphans struct {
	volumes *volumes.Manager
	// live is the API server itself: no volume is deleted on the word of a cache.
	live client.Reader
	// suspects holds since when each provisional volume has had no PersistentVolume. Only sweep uses it.
	suspects map[string]time.Time

	mu sync.Mutex
	// described holds when each volume was first seen to have a PersistentVolume, until the volume records that.
	described map[string]time.Time
}

func newOrphans(store *volumes.Manager, live client.Reader) *orphans {
	return &orphans{volumes: store, live: live, described: map[string]time.Time{}}
}

func addOrphans(ctx context.Context, mgr manager.Manager, store *volumes.Manager) error {
	o := newOrphans(store, mgr.GetAPIReader())
	informer, err := mgr.GetCache().GetInformer(ctx, &corev1.PersistentVolume{})
	if err != nil {
		return err
	}
	observe := func(object any) {
		if id, retained := o.observe(object.(*corev1.PersistentVolume), time.Now()); id != "" {
			go func() { o.report(ctx, o.keepAtOnce(ctx, id, retained)) }()
		}
	}
	_, err = informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{AddFunc: observe, UpdateFunc: func(_, object any) { observe(object) }})
	return errors.Join(err, mgr.Add(manager.RunnableFunc(o.run)))
}

func (o *orphans) run(ctx context.Context) error {
	for ctx.Err() == nil {
		o.report(ctx, o.sweep(ctx, time.Now()))
		select {
		case <-ctx.Done():
		case <-time.After(orphanSweep):
		}
	}
	return nil
}

func (o *orphans) report(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil {
		o.volumes.Log().Error("cannot keep or collect a provisional volume", "error", err)
	}
}

// keepAtOnce keeps a volume that is retained or holds data. Any PersistentVolume can be retained and deleted while the
// driver is down, because every node's provisioner takes its finalizer off one whose policy has become Retain.
func (o *orphans) keepAtOnce(ctx context.Context, id string, retained bool) error {
	if retained {
		return o.volumes.Keep(ctx, id)
	}
	return o.volumes.KeepCopy(ctx, id)
}

// observe notes that a volume has a PersistentVolume.
func (o *orphans) observe(pv *corev1.PersistentVolume, now time.Time) (id string, retained bool) {
	ids := handles(pv)
	if len(ids) == 0 {
		return "", false
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if _, ok := o.described[ids[0]]; !ok {
		o.described[ids[0]] = now
	}
	return ids[0], pv.Spec.PersistentVolumeReclaimPolicy != corev1.PersistentVolumeReclaimDelete
}

func (o *orphans) isDescribed(id string) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	_, ok := o.described[id]
	return ok
}

func (o *orphans) sweep(ctx context.Context, now time.Time) error {
	failures := o.keepDescribed(ctx, now)
	ids, err := o.volumes.Provisional(ctx)
	if err != nil {
		return errors.Join(failures, err)
	}
	suspects := map[string]time.Time{}
	for _, id := range slices.DeleteFunc(ids, o.isDescribed) {
		since, ok := o.suspects[id]
		if !ok {
			since = now
		}
		if suspects[id] = since; now.Sub(since) >= orphanGrace {
			failures = errors.Join(failures, o.collect(ctx, id, now))
		}
	}
	o.suspects = suspects
	return failures
}

func (o *orphans) keepDescribed(ctx context.Context, now time.Time) (failures error) {
	o.mu.Lock()
	described := maps.Clone(o.described)
	o.mu.Unlock()
	for id, since := range described {
		if now.Sub(since) < keepDelay {
			// The first attempt to keep a copy may have failed.
			failures = errors.Join(failures, o.volumes.KeepCopy(ctx, id))
			continue
		}
		if err := o.volumes.Keep(ctx, id); err != nil {
			failures = errors.Join(failures, err)
			continue
		}
		o.mu.Lock()
		delete(o.described, id)
		o.mu.Unlock()
	}
	return failures
}

// collect asks for the claim first. A PersistentVolume that comes after the claim has gone is released at once.
func (o *orphans) collect(ctx context.Context, id string, now time.Time) error {
	var claims corev1.PersistentVolumeClaimList
	if err := o.live.List(ctx, &claims); err != nil {
		return err
	}
	if slices.ContainsFunc(claims.Items, func(c corev1.PersistentVolumeClaim) bool { return volumePrefix+string(c.UID) == path.Base(id) }) {
		return nil
	}
	var list corev1.PersistentVolumeList
	if err := o.live.List(ctx, &list); err != nil {
		return err
	}
	for i := range list.Items {
		o.observe(&list.Items[i], now)
	}
	if o.isDescribed(id) {
		return nil
	}
	return o.volumes.Collect(ctx, id)
}
