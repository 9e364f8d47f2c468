package faults_test

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/plimsoll/plimsoll/reports"
)

// bystanders makes another's loop device, engine volume and kind cluster, which must all outlive the test. It returns that cluster's name.
func bystanders(t *testing.T) string {
	const name = "faults-bystander"
	file := filepath.Join(t.TempDir(), "disk")
	sh(t, "truncate", "--size=8M", file)
	device := sh(t, "losetup", "--find", "--show", file)
	volume := sh(t, string(host), "volume", "create")
	start(t, "images").exits(0)
	image := strings.Fields(sh(t, string(host), "images", "--quiet", "localhost/plimsoll/node"))[0]
	node := sh(t, string(host), "create", "--name", name+"-control-plane", "--label", "io.x-k8s.kind.cluster="+name, image)
	t.Cleanup(func() {
		sh(t, string(host), "rm", node)
		sh(t, string(host), "volume", "rm", volume)
		sh(t, "losetup", "--detach", device)
	})
	return name
}

func TestSignalInEachPhase(t *testing.T) {
	bystanders(t)
	// Each phase starts when the line before it is printed.
	for _, phase := range []struct {
		name, after, focus string
		kept               bool
	}{
		{"nodes", `cluster \S+: 1 worker `, "^volume-block$", false},
		{"control-plane", "start the nodes", "^volume-block$", false},
		{"driver", "join the workers", "^volume-block$", false},
		{"checks", "passed volume-block ", "^(volume-block|volume-clone|lvm-xfs-clone|lvm-reuse-block|reclaim-released-stays)$", true},
		{"benchmarks", "passed binding-immediate", "^(binding-immediate|bench-wipe)$", true},
		{"teardown", "passed volume-block", "^volume-block$", true},
	} {
		for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
			t.Run(phase.name+"/"+signal.String(), func(t *testing.T) {
				leavesHostAsFound(t)
				out := t.TempDir()
				run := start(t, "run", "--config", oneWorker, "--focus", phase.focus, "--out", out).await(phase.after)
				time.Sleep(700 * time.Millisecond) // Into the phase, and past its first step.
				switch run.signal(signal); {
				case signal == syscall.SIGKILL:
					run.exits(-1)
					start(t, "down").exits(0)
				case phase.name == "teardown":
					run.exits(0) // All had passed.
				default:
					run.exits(2).says("interrupted")
				}
				results, counts := statuses(t, out)
				if phase.kept != (counts[reports.Passed] > 0) || counts[reports.Failed] > 0 {
					t.Errorf("the results have %v", counts)
				}
				if results.ExitCode() == 0 && run.cmd.ProcessState.ExitCode() != 0 {
					t.Error("the results pass, though the run did not finish")
				}
			})
		}
	}
}

func TestTwoRunsAtOnce(t *testing.T) {
	leavesHostAsFound(t)
	run := func() *process {
		return start(t, "run", "--config", oneWorker, "--focus", "^(volume-block|binding-persistence|wipe-single-pass)$", "--out", t.TempDir())
	}
	first, second := run(), run()
	second.await("start the nodes")
	start(t, "down").exits(0) // It must leave live runs alone.
	first.exits(0).says("3 passed")
	second.exits(0).says("3 passed")
}

func TestNameOfAnothersCluster(t *testing.T) {
	name := bystanders(t)
	leavesHostAsFound(t)
	start(t, "up", "--name", name, "--out", t.TempDir()).exits(2).says("is not Plimsoll's")
	start(t, "down", "--name", name).exits(2).says("left alone")
}

func smallDisk(t *testing.T) string {
	dir := t.TempDir()
	sh(t, "mount", "-t", "tmpfs", "-o", "size=4m", "small", dir)
	t.Cleanup(func() { sh(t, "umount", dir) })
	return dir
}

func TestFullDisk(t *testing.T) {
	t.Run("cache", func(t *testing.T) {
		leavesHostAsFound(t)
		t.Setenv("PLIMSOLL_CACHE", smallDisk(t))
		start(t, "run", "--out", t.TempDir()).exits(2).says(`GiB free(.|\n)*Remedy`)
	})
	t.Run("reports", func(t *testing.T) {
		out := smallDisk(t)
		leavesHostAsFound(t)
		run := start(t, "run", "--config", oneWorker, "--focus", "^volume-block$", "--out", out).await("start the nodes")
		if err := os.WriteFile(filepath.Join(out, "filler"), make([]byte, 8<<20), 0o600); err == nil {
			t.Fatal("the disk did not fill")
		}
		run.exits(2).says("no space left on device")
		if results, _ := statuses(t, out); results.ExitCode() == 0 {
			t.Error("the results on disk pass, though they are not the final ones")
		}
	})
}

func TestClusterLostForGood(t *testing.T) {
	leavesHostAsFound(t)
	out := t.TempDir()
	run := start(t, "run", "--name", "faults-lost", "--config", oneWorker, "--focus", "^(binding-|bench-bind-idle)", "--out", out).await("passed binding-")
	sh(t, string(host), "kill", "faults-lost-control-plane")
	run.exits(2).says("lost the cluster")
	if _, counts := statuses(t, out); counts[reports.Passed] == 0 || counts[reports.Interrupted] == 0 {
		t.Errorf("the results have %v", counts)
	}
}
