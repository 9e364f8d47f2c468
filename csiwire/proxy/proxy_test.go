package proxy

import (
	"context"
	"fmt"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/container-storage-interface/spec/lib/go/csi"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"

	"github.com/plimsoll/plimsoll/csiwire"
)

// scripted answers its nth CreateVolume, from 1, with what create returns.
type scripted struct {
	csi.UnimplementedControllerServer
	calls  atomic.Int32
	create func(n int32) (*csi.Volume, error)
}

func (s *scripted) CreateVolume(context.Context, *csi.CreateVolumeRequest) (*csi.CreateVolumeResponse, error) {
	volume, err := s.create(s.calls.Add(1))
	return &csi.CreateVolumeResponse{Volume: volume}, err
}

func connect(t *testing.T, server *grpc.Server) *grpc.ClientConn {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	conn, err := grpc.NewClient("passthrough:///"+listener.Addr().String(), grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

func TestWhatTheCallerHearsAndWhatIsRecorded(t *testing.T) {
	sound := func(int32) (*csi.Volume, error) { return &csi.Volume{VolumeId: "v", CapacityBytes: 100}, nil }
	another := func(n int32) (*csi.Volume, error) { return &csi.Volume{VolumeId: fmt.Sprint("v", n)}, nil }
	secondFails := func(code codes.Code) func(int32) (*csi.Volume, error) {
		return func(n int32) (*csi.Volume, error) {
			if n == 2 {
				return nil, status.Error(code, "no, said hunter2")
			}
			return sound(n)
		}
	}
	for name, c := range map[string]struct {
		mode            csiwire.Mode
		create          func(int32) (*csi.Volume, error)
		heard, recorded string
	}{
		"a sound driver":             {csiwire.Pass, sound, "v", "OK"},
		"too small, with no id":      {csiwire.Pass, func(int32) (*csi.Volume, error) { return &csi.Volume{CapacityBytes: 99}, nil }, "", "OK required-fields sizes"},
		"an error with no message":   {csiwire.Pass, func(int32) (*csi.Volume, error) { return nil, status.Error(codes.Internal, "") }, "Internal,Internal", "Internal error-codes; Internal error-codes"},
		"a repeat":                   {csiwire.Repeat, sound, "v", "OK; OK"},
		"a repeat that is refused":   {csiwire.Repeat, secondFails(codes.AlreadyExists), "v", "OK; AlreadyExists no, said [redacted] idempotency"},
		"a repeat that must wait":    {csiwire.Repeat, secondFails(codes.Aborted), "v", "OK; Aborted no, said [redacted]"},
		"a lost reply":               {csiwire.Lose, sound, "DeadlineExceeded,v", "OK; OK"},
		"a lost reply makes another": {csiwire.Lose, another, "DeadlineExceeded,v2", "OK; OK idempotency"},
		"a late reply":               {csiwire.Delay, sound, "v", "OK; OK"},
	} {
		t.Run(name, func(t *testing.T) {
			driver := grpc.NewServer()
			csi.RegisterControllerServer(driver, &scripted{create: c.create})
			var mu sync.Mutex
			var heard, recorded []string
			caller := csi.NewControllerClient(connect(t, New(connect(t, driver), c.mode, func(call csiwire.Call) {
				mu.Lock()
				defer mu.Unlock()
				line := strings.TrimSpace(call.Code + " " + call.Message)
				for _, v := range call.Violations {
					line += " " + string(v.Rule)
				}
				recorded = append(recorded, line)
			})))

			for range 2 {
				answer, err := caller.CreateVolume(t.Context(), &csi.CreateVolumeRequest{
					Name: "claim", CapacityRange: &csi.CapacityRange{RequiredBytes: 100}, Secrets: map[string]string{"password": "hunter2"},
				})
				if err == nil {
					heard = append(heard, answer.GetVolume().GetVolumeId())
					break
				}
				heard = append(heard, status.Code(err).String())
			}

			mu.Lock()
			defer mu.Unlock()
			if strings.Join(heard, ",") != c.heard || strings.Join(recorded, "; ") != c.recorded {
				t.Errorf("the caller heard %q and the record is %q, want %q and %q", heard, recorded, c.heard, c.recorded)
			}
		})
	}
}
