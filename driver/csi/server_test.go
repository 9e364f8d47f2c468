//go:build linux

package csi_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	spec "github.com/container-storage-interface/spec/lib/go/csi"
	"golang.org/x/sys/unix"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/plimsoll/plimsoll/driver/csi"
	"github.com/plimsoll/plimsoll/driver/filesystem"
	"github.com/plimsoll/plimsoll/driver/params"
	"github.com/plimsoll/plimsoll/driver/roottest"
	"github.com/plimsoll/plimsoll/driver/volumes"
)

const (
	mib, gib = roottest.MiB, roottest.GiB
	serveEnv = "PLIMSOLL_TEST_SERVE"
)

var must = roottest.Must

// setup is what a server process is told.
type setup struct {
	Owner, Dir string
	Groups     []volumes.GroupSpec
	// Classes holds the present cleanup of each class.
	Classes map[string]params.Cleanup
	// StopAt makes the server stop itself after each log line that holds it.
	StopAt string
	// Restricted takes CAP_SYS_RESOURCE from the server.
	Restricted bool
}

// TestMain turns the test binary into a server on request: a process of its own can be killed.
func TestMain(m *testing.M) {
	if text := os.Getenv(serveEnv); text != "" {
		fmt.Fprintln(os.Stderr, "the server ended:", serve(text))
		os.Exit(1)
	}
	m.Run()
}

type stopper string

func (s stopper) Write(line []byte) (int, error) {
	n, err := os.Stderr.Write(line)
	if s != "" && bytes.Contains(line, []byte(s)) {
		// Aimed at this thread, so that it gets no further.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err = syscall.Tgkill(os.Getpid(), syscall.Gettid(), syscall.SIGSTOP)
	}
	return n, err
}

func serve(text string) error {
	var s setup
	if err := json.Unmarshal([]byte(text), &s); err != nil {
		return err
	}
	if s.Restricted && filesystem.Ext4.GrowsMounted() {
		// The bounding set is a thread's own, and the program that the thread runs next gets no more than it.
		runtime.LockOSThread()
		if err := unix.Prctl(unix.PR_CAPBSET_DROP, unix.CAP_SYS_RESOURCE, 0, 0, 0); err != nil {
			return err
		}
		s.Restricted = false
		again, err := json.Marshal(s)
		if err = errors.Join(err, os.Setenv(serveEnv, string(again))); err != nil {
			return err
		}
		return syscall.Exec(os.Args[0], os.Args, os.Environ())
	}
	m, err := volumes.New(volumes.Options{
		Owner: s.Owner, Node: "worker", Root: s.Dir, Activation: roottest.Activation,
		Log:          slog.New(slog.NewTextHandler(stopper(s.StopAt), nil)),
		ClassCleanup: func(class string) params.Cleanup { return s.Classes[class] },
		PendingSize:  s.pendingSize,
	})
	if err != nil {
		return err
	}
	for _, g := range s.Groups {
		if _, err := m.EnsureGroup(context.Background(), g); err != nil {
			return err
		}
	}
	m.Ready()
	listener, err := new(net.ListenConfig).Listen(context.Background(), "unix", filepath.Join(s.Dir, "csi.sock"))
	if err != nil {
		return err
	}
	return csi.NewServer(m, csi.Options{
		Node: "worker", Zone: "a", Version: "test",
		ExpansionRefused: func(_ context.Context, id string, _ error) { fmt.Fprintln(os.Stderr, "refused", id) },
	}).Serve(listener)
}

// driver is a server process, and a client of it.
type driver struct {
	setup
	spec.ControllerClient
	spec.NodeClient
	t       testing.TB
	process *exec.Cmd
	conn    *grpc.ClientConn
}

// start runs a server with one group, g, of the given size.
func start(t testing.TB, size int64, pools ...volumes.Pool) *driver {
	t.Helper()
	d := &driver{t: t}
	d.Owner, d.Dir = roottest.Sandbox(t)
	d.Groups = []volumes.GroupSpec{{Name: "g", VGName: "data", Devices: []volumes.Device{{Name: "a", Directory: "/files", Size: size}}, Pools: pools}}
	must(t, os.Mkdir(d.path("bin"), 0o700))
	t.Cleanup(func() {
		if d.kill(); t.Failed() {
			t.Logf("the server's log:\n%s", d.log())
		}
	})
	d.restart()
	return d
}

func (d *driver) path(parts ...string) string {
	return filepath.Join(append([]string{d.Dir}, parts...)...)
}

func (d *driver) kill() {
	if d.process != nil {
		_, _, _ = d.process.Process.Kill(), d.process.Wait(), d.conn.Close() // It is an error to have been killed.
		d.process = nil
	}
}

// restart kills the server with SIGKILL, and starts another.
func (d *driver) restart() {
	d.t.Helper()
	d.kill()
	self, err := os.Executable()
	must(d.t, err)
	text, err := json.Marshal(d.setup)
	must(d.t, err)
	log, err := os.OpenFile(d.path("log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	must(d.t, err)
	must(d.t, os.RemoveAll(d.path("csi.sock")))
	d.conn, err = grpc.NewClient("unix://"+d.path("csi.sock"), grpc.WithTransportCredentials(insecure.NewCredentials()))
	must(d.t, err)
	d.ControllerClient, d.NodeClient = spec.NewControllerClient(d.conn), spec.NewNodeClient(d.conn)
	process := exec.CommandContext(context.Background(), self)
	process.Env = append(os.Environ(), serveEnv+"="+string(text), "TMPDIR="+d.Dir, "PATH="+d.path("bin")+":"+os.Getenv("PATH"))
	process.Stderr, process.SysProcAttr = log, &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	must(d.t, process.Start())
	d.process = process
	must(d.t, log.Close())
	d.await("the server listens", func() bool {
		if strings.Contains(d.log(), "the server ended") {
			d.t.Fatal("the server ended")
		}
		conn, err := new(net.Dialer).DialContext(d.t.Context(), "unix", d.path("csi.sock"))
		return err == nil && conn.Close() == nil
	})
}

func (d *driver) log() string {
	text, _ := os.ReadFile(d.path("log"))
	return string(text)
}

func (d *driver) await(what string, holds func() bool) {
	d.t.Helper()
	for start := time.Now(); !holds(); time.Sleep(min(time.Since(start)/8, 200*time.Millisecond)) {
		if time.Since(start) > 90*time.Second {
			d.t.Fatalf("waited in vain until %s", what)
		}
	}
}

// awaitStop waits until the server has stopped itself for the nth time.
func (d *driver) awaitStop(n int) {
	d.t.Helper()
	d.await("the server stops at "+d.StopAt, func() bool {
		logged := strings.Count(d.log(), d.StopAt) >= n
		stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", d.process.Process.Pid))
		return logged && strings.Contains(string(stat), ") T ")
	})
}

func (d *driver) proceed() { must(d.t, d.process.Process.Signal(syscall.SIGCONT)) }

// shim puts a shell script in front of a program, for the server alone. The real one is $real.
func (d *driver) shim(program, script string) {
	d.t.Helper()
	path, err := exec.LookPath(program)
	must(d.t, err)
	must(d.t, os.WriteFile(d.path("bin", program), fmt.Appendf(nil, "#!/bin/sh\nreal=%s\ncd %s\n%s\n", path, d.Dir, script), 0o700))
}

// killIn kills the server while call has it in a program, just after the script, and starts another.
func (d *driver) killIn(program, script string, call func() error) {
	d.t.Helper()
	d.shim(program, script+"\ntouch reached\nexec sleep 600")
	result := background(call)
	d.await(program+" runs", func() bool { return os.Remove(d.path("reached")) == nil })
	d.kill()
	if <-result == nil {
		d.t.Fatal("the call outlived the server")
	}
	must(d.t, os.Remove(d.path("bin", program)))
	d.restart()
}

func background(call func() error) <-chan error {
	result := make(chan error, 1)
	go func() { result <- call() }()
	return result
}
