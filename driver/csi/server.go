//go:build linux

// Package csi serves a node's volumes over the Container Storage Interface.
package csi

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"path"
	"strings"
	"time"

	spec "github.com/container-storage-interface/spec/lib/go/csi"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/plimsoll/plimsoll/driver/params"
	"github.com/plimsoll/plimsoll/driver/volumes"
)

// Options describe the node that a server runs on.
type Options struct {
	// Zone may be empty.
	Node, Zone, Version string
	// Provisional reports whether a new volume is to be collected if it never gets a PersistentVolume. It may be nil.
	Provisional func(ctx context.Context, name string, parameters map[string]string) bool
	// ExpansionRefused is told why a volume stays at its size until its next mount, or longer. It may be nil.
	ExpansionRefused func(ctx context.Context, id string, cause error)
}

func (o Options) topology() *spec.Topology {
	segments := map[string]string{params.NodeKey: o.Node}
	if o.Zone != "" {
		segments[params.ZoneKey] = o.Zone
	}
	return &spec.Topology{Segments: segments}
}

// within reports whether the node is in the topology. Keys that are not the driver's do not count.
func (o Options) within(t *spec.Topology) bool {
	for key, own := range o.topology().GetSegments() {
		if value, ok := t.GetSegments()[key]; ok && value != own {
			return false
		}
	}
	return true
}

// NewServer serves the Identity, Controller and Node services for the Manager's volumes.
func NewServer(m *volumes.Manager, o Options) *grpc.Server {
	s := grpc.NewServer(grpc.UnaryInterceptor(intercept(m.Log())))
	spec.RegisterIdentityServer(s, &identity{version: o.Version})
	spec.RegisterControllerServer(s, &controller{volumes: m, Options: o})
	spec.RegisterNodeServer(s, &node{volumes: m, Options: o})
	return s
}

// kinds gives the code of each kind of failure. Any other is Internal.
var kinds = []struct {
	err  error
	code codes.Code
}{
	{volumes.ErrNotLoaded, codes.Unavailable},
	{volumes.ErrNotFound, codes.NotFound},
	{volumes.ErrConflict, codes.AlreadyExists},
	{volumes.ErrNoSpace, codes.ResourceExhausted},
	{volumes.ErrInvalid, codes.InvalidArgument},
	{volumes.ErrCapability, codes.InvalidArgument},
	{volumes.ErrOutOfRange, codes.OutOfRange},
	{volumes.ErrInUse, codes.FailedPrecondition},
	{volumes.ErrUnsupported, codes.FailedPrecondition},
	{context.DeadlineExceeded, codes.DeadlineExceeded},
	{context.Canceled, codes.Canceled},
}

func toStatus(err error) error {
	if _, ok := status.FromError(err); ok {
		return err
	}
	for _, kind := range kinds {
		if errors.Is(err, kind.err) {
			return status.Error(kind.code, err.Error())
		}
	}
	return status.Error(codes.Internal, err.Error())
}

// intercept gives errors their codes, and logs each call that changes something. It logs no request, which may hold secrets.
func intercept(log *slog.Logger) grpc.UnaryServerInterceptor {
	return func(ctx context.Context, request any, info *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (any, error) {
		start := time.Now()
		response, err := handle(ctx, request)
		err = toStatus(err)
		method := path.Base(info.FullMethod)
		if strings.Contains(method, "Get") || strings.HasPrefix(method, "List") || strings.HasPrefix(method, "Validate") || method == "Probe" {
			return response, err
		}
		attributes := []any{"method", method, "volume", subject(request, response), "duration", time.Since(start)}
		if err != nil {
			log.Warn("csi call", append(attributes, "error", err)...)
		} else {
			log.Info("csi call", attributes...)
		}
		return response, err
	}
}

// subject is the id that a call was about, or the name if the call failed to make one.
func subject(request, response any) string {
	switch r := request.(type) {
	case *spec.CreateVolumeRequest:
		made, _ := response.(*spec.CreateVolumeResponse)
		return cmp.Or(made.GetVolume().GetVolumeId(), r.GetName())
	case *spec.CreateSnapshotRequest:
		made, _ := response.(*spec.CreateSnapshotResponse)
		return cmp.Or(made.GetSnapshot().GetSnapshotId(), r.GetName())
	case *spec.DeleteSnapshotRequest:
		return r.GetSnapshotId()
	case interface{ GetVolumeId() string }:
		return r.GetVolumeId()
	default:
		return ""
	}
}
