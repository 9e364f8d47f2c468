package kube

import (
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Follower receives a set of objects and its changes. Either function ends the watch by returning true.
type Follower struct {
	// Listed gets the whole set: at first, and again after any gap in the watch.
	Listed func([]client.Object) bool
	// Changed gets each change, with the time at which it arrived.
	Changed func(at time.Time, obj client.Object, deleted bool) bool
}

// ErrWatchEnded means that a watch could not go on without a gap.
var ErrWatchEnded = errors.New("the watch ended")

// Follow feeds f until it is done or ctx ends. It outlives a restart of the API server.
func (c *Client) Follow(ctx context.Context, list client.ObjectList, f Follower, opts ...client.ListOption) error {
	// An API server that has just started forbids everything until it has read its roles.
	const mostRefusals = 40
	for refusals := 0; ; {
		err := c.FollowWithoutGap(ctx, list.DeepCopyObject().(client.ObjectList), f, opts...)
		if refusals++; !apierrors.IsForbidden(err) {
			refusals = 0
		}
		if err == nil || apierrors.IsBadRequest(err) || meta.IsNoMatchError(err) || refusals == mostRefusals {
			return err
		}
		select {
		case <-ctx.Done():
			if errors.Is(err, ctx.Err()) || errors.Is(err, ErrWatchEnded) {
				return ctx.Err()
			}
			return err
		case <-time.After(250 * time.Millisecond):
		}
	}
}

// FollowWithoutGap lists once, and then feeds f every change. It fails rather than miss one.
func (c *Client) FollowWithoutGap(ctx context.Context, list client.ObjectList, f Follower, opts ...client.ListOption) error {
	items, err := c.Items(ctx, list, opts...)
	if err != nil || f.Listed(items) {
		return err
	}
	watcher, err := watchtools.NewRetryWatcherWithContext(ctx, list.GetResourceVersion(), &cache.ListWatch{
		WatchFuncWithContext: func(ctx context.Context, from metav1.ListOptions) (watch.Interface, error) {
			return c.Watch(ctx, list, append([]client.ListOption{&client.ListOptions{Raw: &from}}, opts...)...)
		},
	})
	if err != nil {
		return err
	}
	defer watcher.Stop()
	for event := range watcher.ResultChan() {
		at := time.Now()
		if event.Type == watch.Error {
			return fmt.Errorf("%w: %w", ErrWatchEnded, apierrors.FromObject(event.Object))
		}
		if f.Changed(at, event.Object.(client.Object), event.Type == watch.Deleted) {
			return nil
		}
	}
	return ErrWatchEnded
}
