// Package faults_test breaks real runs of the plimsoll command, and checks what they say and leave behind.
// It needs root, to make the loop device and the full disks of its own.
package faults_test

import (
	"bufio"
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/plimsoll/plimsoll/clusters/engine"
	"github.com/plimsoll/plimsoll/clusters/images"
	"github.com/plimsoll/plimsoll/internal/command"
	"github.com/plimsoll/plimsoll/reports"
)

var (
	binary, cache string
	host          engine.Engine
)

// oneWorker is a cluster that is quick to make.
const oneWorker = "testdata/one-worker.yaml"

func TestMain(m *testing.M) {
	flag.Parse()
	if testing.Short() {
		return
	}
	if err := prepare(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(m.Run())
}

func prepare() (err error) {
	ctx := context.Background()
	if binary, err = filepath.Abs("../../bin/plimsoll"); err != nil {
		return err
	}
	if _, err := command.Run(ctx, "make", "-C", "../..", "build"); err != nil {
		return err
	}
	if cache, err = images.CacheDir(); err != nil {
		return err
	}
	host, err = engine.Detect(ctx, cache)
	return err
}

func must[V any](value V, err error) func(*testing.T) V {
	return func(t *testing.T) V {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func sh(t *testing.T, name string, args ...string) string {
	t.Helper()
	return strings.TrimSpace(must(command.Run(context.Background(), name, args...))(t))
}

// process is a plimsoll under way, in a process group of its own, as under a shell.
type process struct {
	t    *testing.T
	cmd  *exec.Cmd
	done chan struct{}

	mu     sync.Mutex
	output strings.Builder
}

func start(t *testing.T, args ...string) *process {
	t.Helper()
	p := &process{t: t, cmd: command.New(t.Context(), binary, args...), done: make(chan struct{})}
	pipe := must(p.cmd.StdoutPipe())(t)
	p.cmd.Stderr = p.cmd.Stdout
	if err := p.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		defer close(p.done)
		for lines := bufio.NewScanner(pipe); lines.Scan(); {
			p.mu.Lock()
			p.output.WriteString(lines.Text() + "\n")
			p.mu.Unlock()
		}
		_ = p.cmd.Wait() // The exit code says it.
	}()
	return p
}

func (p *process) text() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.String()
}

// await returns once the process has printed something.
func (p *process) await(pattern string) *process {
	p.t.Helper()
	for re := regexp.MustCompile(pattern); !re.MatchString(p.text()); {
		select {
		case <-p.done:
			p.says(pattern)
		case <-time.After(20 * time.Millisecond):
		}
	}
	return p
}

func (p *process) signal(sig syscall.Signal) *process {
	if err := syscall.Kill(-p.cmd.Process.Pid, sig); err != nil {
		p.t.Fatal(err)
	}
	return p
}

// exits waits for the end, which must come: the limit is far beyond any that the product sets itself.
func (p *process) exits(codes ...int) *process {
	p.t.Helper()
	select {
	case <-p.done:
	case <-time.After(10 * time.Minute):
		p.t.Fatalf("%v never ended:\n%s", p.cmd.Args, p.text())
	}
	for _, code := range codes {
		if p.cmd.ProcessState.ExitCode() == code {
			return p
		}
	}
	p.t.Fatalf("%v ended with %v, want %v:\n%s", p.cmd.Args, p.cmd.ProcessState, codes, p.text())
	return p
}

func (p *process) says(pattern string) *process {
	p.t.Helper()
	if !regexp.MustCompile(pattern).MatchString(p.text()) {
		p.t.Fatalf("%v did not print %q:\n%s", p.cmd.Args, pattern, p.text())
	}
	return p
}

// statuses reads a run's results, and counts its checks by status.
func statuses(t *testing.T, out string) (*reports.Results, map[reports.Status]int) {
	t.Helper()
	results := must(reports.Load(out))(t)
	counts := map[reports.Status]int{}
	for _, check := range results.Checks {
		counts[check.Status]++
	}
	return results, counts
}

// leavesHostAsFound fails the test unless, at its end, the host has just the things that it has now.
func leavesHostAsFound(t *testing.T) {
	inventory := func() string {
		loops, _ := filepath.Glob("/sys/block/loop*/loop")
		mapped, _ := filepath.Glob("/sys/block/dm-*")
		state, _ := filepath.Glob(filepath.Join(cache, "clusters", "[a-z]*"))
		return fmt.Sprintln(loops, mapped, state,
			sh(t, string(host), "ps", "--all", "--quiet"), sh(t, string(host), "volume", "ls", "--quiet"),
			sh(t, "sh", "-c", "grep -c plimsoll /proc/mounts || true"))
	}
	before := inventory()
	t.Cleanup(func() {
		if after := inventory(); after != before {
			t.Errorf("the host had\n%s\nand now has\n%s", before, after)
		}
	})
}
