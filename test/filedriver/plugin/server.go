//go:build linux

package plugin

import (
	"context"
	"errors"
	"log/slog"
	"path"

	"github.com/container-storage-interface/spec/lib/go/csi"
	"golang.org/x/sys/unix"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/plimsoll/plimsoll/test/filedriver/fault"
)

// Name is the driver's name.
const Name = "files.plimsoll.dev"

// NewServer serves the identity service, and the services of whichever of controller and node is not nil.
func NewServer(store *Store, controller *Controller, node *Node, log *slog.Logger) *grpc.Server {
	server := grpc.NewServer(grpc.UnaryInterceptor(
		func(ctx context.Context, request any, info *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (any, error) {
			response, err := handle(ctx, request)
			if secrets := store.leakedSecrets(request); len(secrets) > 0 {
				log.Info("handled", "call", path.Base(info.FullMethod), "secrets", secrets)
			}
			if err != nil {
				log.Error("failed", "call", path.Base(info.FullMethod), "volume", volumeOf(request), "error", err)
				return nil, withCode(err)
			}
			return response, nil
		}))
	csi.RegisterIdentityServer(server, identity{})
	if controller != nil {
		csi.RegisterControllerServer(server, controller)
		csi.RegisterGroupControllerServer(server, controller)
	}
	if node != nil {
		csi.RegisterNodeServer(server, node)
	}
	return server
}

func withCode(err error) error {
	switch _, coded := status.FromError(err); {
	case coded:
		return err
	case errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		return status.FromContextError(err).Err()
	case errors.Is(err, unix.ENOSPC):
		return status.Error(codes.ResourceExhausted, err.Error())
	}
	return status.Error(codes.Internal, err.Error())
}

// volumeOf is the id of the volume that a request is about, or "".
func volumeOf(request any) string {
	switch r := request.(type) {
	case *csi.CreateVolumeRequest:
		return volumeID(r.GetName())
	case interface{ GetVolumeId() string }:
		return r.GetVolumeId()
	case interface{ GetSourceVolumeId() string }:
		return r.GetSourceVolumeId()
	}
	return ""
}

func (s *Store) leakedSecrets(request any) map[string]string {
	r, ok := request.(interface{ GetSecrets() map[string]string })
	if !ok || len(r.GetSecrets()) == 0 {
		return nil
	}
	if v, err := s.volumes.get(volumeOf(request)); err != nil || !v.has(fault.LogsSecrets) {
		return nil
	}
	return r.GetSecrets()
}
