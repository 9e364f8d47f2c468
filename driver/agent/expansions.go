//go:build linux

package agent

import (
	"context"
	"log/slog"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/plimsoll/plimsoll/driver/params"
)

const (
	// handleIndex finds the driver's PersistentVolumes by volume id.
	handleIndex = "spec.csi.volumeHandle"
	// lookupTimeout bounds what a slow API server adds to a CSI call.
	lookupTimeout = 10 * time.Second
)

func handles(object client.Object) []string {
	if source := object.(*corev1.PersistentVolume).Spec.CSI; source != nil && source.Driver == params.DriverName {
		return []string{source.VolumeHandle}
	}
	return nil
}

// expansions connects a volume's expansion with its claim.
type expansions struct {
	cache, live client.Reader
	events      events.EventRecorder
	log         *slog.Logger
}

// claim returns the claim that is bound to a volume, or nil.
func (e expansions) claim(ctx context.Context, id string) *corev1.PersistentVolumeClaim {
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	var list corev1.PersistentVolumeList
	err := e.cache.List(ctx, &list, client.MatchingFields{handleIndex: id})
	for _, pv := range list.Items {
		if ref := pv.Spec.ClaimRef; ref != nil {
			claim := &corev1.PersistentVolumeClaim{}
			err = e.live.Get(ctx, client.ObjectKey{Namespace: ref.Namespace, Name: ref.Name}, claim)
			if err == nil && claim.Spec.VolumeName == pv.Name && claim.Status.Phase == corev1.ClaimBound {
				return claim
			}
		}
	}
	if client.IgnoreNotFound(err) != nil {
		e.log.Warn("cannot read a volume's claim", "volume", id, "error", err)
	}
	return nil
}

// pendingSize is the size that the kubelet is going to ask for, or 0 if the claim is not being expanded.
func (e expansions) pendingSize(ctx context.Context, id string) int64 {
	claim := e.claim(ctx, id)
	if claim == nil {
		return 0
	}
	size := claim.Spec.Resources.Requests.Storage()
	if claim.Status.AllocatedResourceStatuses[corev1.ResourceStorage] != "" { // A later request waits for this one.
		size = claim.Status.AllocatedResources.Storage()
	}
	if size.Cmp(*claim.Status.Capacity.Storage()) <= 0 {
		return 0
	}
	return size.Value()
}

// refused records a Warning on the claim. The kubelet records none for FailedPrecondition.
func (e expansions) refused(ctx context.Context, id string, cause error) {
	if claim := e.claim(ctx, id); claim != nil {
		e.events.Eventf(claim, nil, corev1.EventTypeWarning, "VolumeResizeFailed", "NodeExpandVolume", "%v", cause)
	}
}
