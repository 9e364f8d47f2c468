package proxy

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/container-storage-interface/spec/lib/go/csi"
	"github.com/google/renameio/v2"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"

	"github.com/plimsoll/plimsoll/csiwire"
)

// podProxy serves the CSI sockets of one pod.
type podProxy struct {
	dir, uid, node, driver string
	// mode is "" where the driver's own callers are to be left alone.
	mode    csiwire.Mode
	started csiwire.Started

	mu    sync.Mutex
	calls *os.File
}

// Main runs the proxy for one pod on this node, until its directory is removed.
// With a mode it takes the place of the pod's CSI sockets for good, so the pod must be replaced afterwards.
func Main(ctx context.Context, args []string) error {
	p, flags := &podProxy{}, flag.NewFlagSet("csi-proxy", flag.ContinueOnError)
	flags.StringVar(&p.dir, "dir", "", "the directory for its files")
	flags.StringVar(&p.uid, "pod", "", "the pod's UID")
	flags.StringVar(&p.node, "node", "", "this node's name")
	flags.StringVar(&p.driver, "driver", "", "the CSI driver's name")
	flags.StringVar((*string)(&p.mode), "mode", "", "what to do to the calls of the driver's callers")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if p.dir == "" || p.uid == "" {
		return errors.New("csi-proxy needs --dir and --pod")
	}
	if err := p.start(ctx); err != nil {
		p.started.Error = err.Error()
	}
	text, _ := json.Marshal(p.started) // It has only plain fields.
	marker := filepath.Join(p.dir, p.uid+csiwire.StartedSuffix)
	for err := renameio.WriteFile(marker, text, 0o644); err == nil && ctx.Err() == nil; _, err = os.Stat(marker) {
		time.Sleep(200 * time.Millisecond)
	}
	return nil
}

func (p *podProxy) start(ctx context.Context) (err error) {
	if p.calls, err = os.Create(filepath.Join(p.dir, p.uid+csiwire.CallsSuffix)); err != nil {
		return err
	}
	processes := processesOf(p.uid)
	for _, owner := range processes {
		for _, socket := range owner.listeners() {
			if err := p.serve(ctx, socket); err != nil {
				return err
			}
		}
	}
	if p.mode == "" || len(p.started.Endpoints) == 0 {
		return nil
	}
	// The kubelet connects anew for each call, but a sidecar keeps the connection that it has.
	for _, container := range sidecars(processes) {
		for _, member := range container {
			_ = syscall.Kill(member.id(), syscall.SIGKILL) // It may have gone with its parent.
		}
		p.started.Restarted++
	}
	return nil
}

// serve passes over a socket that is not the driver's.
func (p *podProxy) serve(ctx context.Context, socket string) error {
	endpoint, isDriver := p.describe(ctx, socket)
	if !isDriver {
		return nil
	}
	endpoint.Socket = filepath.Join(p.dir, fmt.Sprintf("%.8s-%d.sock", p.uid, len(p.started.Endpoints)))
	p.started.Endpoints = append(p.started.Endpoints, endpoint)
	if p.mode == "" {
		return p.listen(endpoint.Socket, socket, csiwire.Pass)
	}
	// The driver's socket keeps a second name, and ours takes its first in one step, so that no caller finds none.
	behind, ours := socket+".driver", socket+".proxy"
	_, _ = os.Remove(behind), os.Remove(ours) // An earlier proxy may have left them.
	if err := os.Link(socket, behind); err != nil {
		return err
	}
	if err := p.listen(ours, behind, p.mode); err != nil {
		return err
	}
	info, err := os.Stat(behind)
	if err != nil {
		return err
	}
	owner := info.Sys().(*syscall.Stat_t)
	return errors.Join(os.Chown(ours, int(owner.Uid), int(owner.Gid)), os.Chmod(ours, info.Mode().Perm()), os.Rename(ours, socket))
}

func dial(socket string) (*grpc.ClientConn, error) {
	return grpc.NewClient("unix://"+socket, grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithAuthority("localhost"))
}

func (p *podProxy) describe(ctx context.Context, socket string) (endpoint csiwire.Endpoint, isDriver bool) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	conn, err := dial(socket)
	if err != nil {
		return endpoint, false
	}
	defer func() { _ = conn.Close() }()
	// A service that the socket lacks gives an error, and with it an empty answer.
	info, _ := csi.NewIdentityClient(conn).GetPluginInfo(ctx, &csi.GetPluginInfoRequest{})
	controller, _ := csi.NewControllerClient(conn).ControllerGetCapabilities(ctx, &csi.ControllerGetCapabilitiesRequest{})
	node, _ := csi.NewNodeClient(conn).NodeGetInfo(ctx, &csi.NodeGetInfoRequest{})
	creates := slices.ContainsFunc(controller.GetCapabilities(), func(c *csi.ControllerServiceCapability) bool {
		return c.GetRpc().GetType() == csi.ControllerServiceCapability_RPC_CREATE_DELETE_VOLUME
	})
	// A socket that is there for one sidecar may advertise all that the driver does. No driver creates a volume with no name.
	_, err = csi.NewControllerClient(conn).CreateVolume(ctx, &csi.CreateVolumeRequest{})
	return csiwire.Endpoint{Controller: creates && status.Code(err) != codes.Unimplemented, Node: node != nil}, info.GetName() == p.driver
}

func (p *podProxy) listen(socket, driver string, mode csiwire.Mode) error {
	conn, err := dial(driver)
	if err != nil {
		return err
	}
	listener, err := net.Listen("unix", socket)
	if err != nil {
		return err
	}
	go func() { _ = New(conn, mode, p.record).Serve(listener) }() // It ends with the process.
	return nil
}

func (p *podProxy) record(call csiwire.Call) {
	call.Node = p.node
	p.mu.Lock()
	defer p.mu.Unlock()
	_ = json.NewEncoder(p.calls).Encode(call) // A check that misses its calls says so.
}
