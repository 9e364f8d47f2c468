// Package agent is the bundled driver's half on each node. It keeps the node's LVMVolumeGroups, serves CSI, and
// registers with the kubelet.
package agent

import (
	"context"
	"errors"
	"io/fs"
	"net"
	"os"
	"path/filepath"

	"google.golang.org/grpc"
)

// Serve runs a gRPC server on a Unix socket until the context ends. Calls under way are cancelled, and their callers retry.
func Serve(ctx context.Context, server *grpc.Server, socket string) error {
	if err := os.MkdirAll(filepath.Dir(socket), 0o750); err != nil {
		return err
	}
	if err := os.Remove(socket); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: socket, Net: "unix"})
	if err != nil {
		return err
	}
	// By the time that this process ends, the path may be its successor's socket.
	listener.SetUnlinkOnClose(false)
	defer context.AfterFunc(ctx, server.Stop)()
	if err := server.Serve(listener); !errors.Is(err, grpc.ErrServerStopped) {
		return err
	}
	return nil
}
