package faults_test

import (
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/plimsoll/plimsoll"
	"github.com/plimsoll/plimsoll/clusters/images"
	"github.com/plimsoll/plimsoll/fixtures"
	"github.com/plimsoll/plimsoll/fixtures/pvc"
	"github.com/plimsoll/plimsoll/fixtures/storageclass"
	"github.com/plimsoll/plimsoll/internal/command"
	"github.com/plimsoll/plimsoll/progress"
	"github.com/plimsoll/plimsoll/reports"
	"github.com/plimsoll/plimsoll/suites"
)

// cluster is one that `up` made, and that lasts for a test.
type cluster struct{ name, kubeconfig string }

func up(t *testing.T, name string) cluster {
	leavesHostAsFound(t)
	out := t.TempDir()
	t.Cleanup(func() { sh(t, binary, "down", "--name", name) })
	start(t, "up", "--name", name, "--config", oneWorker, "--out", out).exits(0)
	return cluster{name, filepath.Join(out, "kubeconfig")}
}

func (c cluster) kubectl(t *testing.T, args ...string) string {
	t.Helper()
	return sh(t, string(host), append([]string{"exec", c.name + "-control-plane", "kubectl"}, args...)...)
}

func (c cluster) apply(t *testing.T, manifest string) {
	t.Helper()
	cmd := command.New(t.Context(), string(host), "exec", "-i", c.name+"-control-plane", "kubectl", "apply", "-f", "-")
	cmd.Stdin = strings.NewReader(manifest)
	must(command.Output(cmd))(t)
}

// leavesClusterAsFound fails the test unless, at its end, the cluster has the same objects and logical volumes as now.
func (c cluster) leavesClusterAsFound(t *testing.T) {
	inventory := func() string {
		return c.kubectl(t, "get", "--all-namespaces", "--output=name", "namespaces,pvc,pv,storageclasses,volumesnapshotclasses,volumesnapshotcontents,lsc,lvg") +
			c.kubectl(t, "exec", "--namespace=plimsoll-system", "daemonset/plimsoll-node", "--", "plimsoll-driver", "inspect", "--dir", "/var/lib/plimsoll/default")
	}
	before := inventory()
	t.Cleanup(func() {
		if after := inventory(); after != before {
			t.Errorf("the cluster had\n%s\nand now has\n%s", before, after)
		}
	})
}

func TestFaultsOnARunningCluster(t *testing.T) {
	c := up(t, "faults-running")
	run := func(t *testing.T, focus string) (*process, string) {
		out := t.TempDir()
		return start(t, "run", "--cluster", c.name, "--focus", focus, "--out", out), out
	}
	// After a restart a check may fail or be cut off, but then the exit code and the results must both say so.
	endsTruthfully := func(t *testing.T, p *process, out string) {
		p.exits(0, 1, 2)
		results, counts := statuses(t, out)
		if results.ExitCode() != p.cmd.ProcessState.ExitCode() || results.Error != "" || counts[reports.Unsupported] > 0 {
			t.Errorf("the results have %v:\n%s", counts, p.text())
		}
		t.Log(counts)
	}
	const some = "^(binding-persistence|binding-immediate|volume-block|volume-clone|reclaim-rebind|reclaim-released-stays)$"

	t.Run("services and DNS work", func(t *testing.T) {
		c.kubectl(t, "run", "lookup", "--image="+images.Busybox, "--image-pull-policy=Never", "--restart=Never", "--", "nslookup", "kubernetes.default.svc.cluster.local")
		c.kubectl(t, "wait", "pod/lookup", "--for=jsonpath={.status.phase}=Succeeded")
		c.kubectl(t, "delete", "pod/lookup")
	})
	t.Run("its name is in use", func(t *testing.T) {
		start(t, "up", "--name", c.name, "--out", t.TempDir()).exits(2).says("exists: remove it with")
	})
	t.Run("a check panics or hangs", func(t *testing.T) {
		c.leavesClusterAsFound(t)
		check := func(id string, run func(*suites.T)) suites.Check {
			return suites.Check{ID: id, Profile: reports.Core, StorageBudget: fixtures.StorageBudget{Claims: 1}, Run: func(t *suites.T) {
				pvc.CreateBound(t, storageclass.Create(t, storageclass.Retain))
				run(t)
			}}
		}
		display := progress.New(io.Discard)
		defer display.Close()
		results := must(plimsoll.Run(t.Context(), plimsoll.Options{Cluster: c.name, Out: t.TempDir(), Focus: "^(panics|hangs|passes)$", Config: "testdata/impatient.yaml", Progress: display, Suites: []suites.Suite{{Checks: []suites.Check{
			check("panics", func(*suites.T) { panic("on purpose") }),
			check("hangs", func(*suites.T) { <-t.Context().Done() }),
			check("passes", func(*suites.T) {}),
		}}}}))(t)
		ours := slices.DeleteFunc(slices.Clone(results.Checks), func(c reports.Check) bool { return c.Status == reports.Skipped })
		for i, want := range []string{"failed panic: on purpose", "failed it hung", "passed "} {
			if got := string(ours[i].Status) + " " + ours[i].Reason; !strings.HasPrefix(got, want) {
				t.Errorf("got %q, want %q", got, want)
			}
		}
		if results.ExitCode() != 1 || len(ours[0].Evidence) == 0 {
			t.Errorf("exit code %d %s, with evidence %v", results.ExitCode(), results.Error, ours[0].Evidence)
		}
	})
	t.Run("the driver is killed before its volumes have PersistentVolumes", func(t *testing.T) { collectsOnlyTheOrphan(t, c) })
	t.Run("the API server restarts", func(t *testing.T) {
		c.leavesClusterAsFound(t)
		p, out := run(t, some)
		p.await("passed binding-immediate")
		sh(t, string(host), "exec", c.name+"-control-plane", "sh", "-c", "kill -KILL $(pidof kube-apiserver)")
		endsTruthfully(t, p, out)
	})
	t.Run("a worker restarts", func(t *testing.T) {
		c.leavesClusterAsFound(t)
		p, out := run(t, some)
		p.await("passed binding-immediate")
		sh(t, string(host), "restart", "-t", "0", c.name+"-worker")
		endsTruthfully(t, p, out)
	})
	t.Run("the backing store is full", func(t *testing.T) {
		c.kubectl(t, "exec", "--namespace=plimsoll-system", "daemonset/plimsoll-node", "--", "sh", "-ec",
			"mkdir -p /var/lib/plimsoll/checks; mount -t tmpfs -o size=6m small /var/lib/plimsoll/checks")
		out := t.TempDir()
		start(t, "run", "--cluster", c.name, "--config", "testdata/impatient.yaml", "--focus", "^wipe-single-pass$", "--out", out).exits(1, 2).says("FAILED wipe-single-pass")
	})
}
