package faults_test

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/plimsoll/plimsoll/clusters/images"
	"github.com/plimsoll/plimsoll/reports"
)

// userWith returns a kubeconfig for a new service account with a cluster role, and its token.
func (c cluster) userWith(t *testing.T, name, role string) (kubeconfig, token string) {
	c.kubectl(t, "create", "serviceaccount", name)
	c.kubectl(t, "create", "clusterrolebinding", name, "--clusterrole="+role, "--serviceaccount=default:"+name)
	token = c.kubectl(t, "create", "token", name)
	config := must(clientcmd.LoadFromFile(c.kubeconfig))(t)
	for user := range config.AuthInfos {
		config.AuthInfos[user] = &api.AuthInfo{Token: token}
	}
	kubeconfig = filepath.Join(t.TempDir(), "kubeconfig")
	if err := clientcmd.WriteToFile(*config, kubeconfig); err != nil {
		t.Fatal(err)
	}
	return kubeconfig, token
}

func TestExistingCluster(t *testing.T) {
	c := up(t, "faults-existing")
	run := func(t *testing.T, kubeconfig string, args ...string) (*process, string) {
		out := t.TempDir()
		return start(t, append([]string{"run", "--kubeconfig", kubeconfig, "--storage-class", "plimsoll", "--image", images.Busybox, "--out", out}, args...)...), out
	}
	c.apply(t, string(must(os.ReadFile("testdata/strangers.yaml"))(t)))
	c.kubectl(t, "wait", "pv", "--all", "--for=jsonpath={.status.phase}=Available")
	strangers := func() string {
		return c.kubectl(t, "get", "pv,pvc", "--all-namespaces", "--selector=stranger", "--output=jsonpath={range .items[*]}{.metadata.name} {.status.phase} {.spec.claimRef} {.spec.volumeName}; {end}")
	}

	t.Run("strangers are untouched, under the documented role", func(t *testing.T) {
		c.leavesClusterAsFound(t)
		c.apply(t, string(must(os.ReadFile("../../examples/rbac.yaml"))(t)))
		kubeconfig, token := c.userWith(t, "documented", "plimsoll")
		before := strangers()
		p, out := run(t, kubeconfig)
		p.exits(0)
		if after := strangers(); after != before || strings.Contains(after, "Bound") {
			t.Errorf("the strangers were\n%s\nand now are\n%s", before, after)
		}
		results, counts := statuses(t, out)
		if counts[reports.Passed] < 70 || len(results.Benchmarks) > 0 || strings.Contains(p.text(), "may not") {
			t.Errorf("the results have %v and %d series:\n%s", counts, len(results.Benchmarks), p.text())
		}
		if strings.Contains(p.text()+sh(t, "sh", "-c", `cat "$1"/*`, "sh", out), token) {
			t.Error("the token is in the output")
		}
		t.Log(counts)
	})
	t.Run("a dry run makes nothing", func(t *testing.T) {
		c.leavesClusterAsFound(t)
		p, _ := run(t, c.kubeconfig, "--dry-run")
		p.exits(0).says(`The most held at once: 10 claims and 20Gi`)
	})
	const retaining = "^(reclaim-retain|reclaim-rebind|reclaim-released-stays)$"
	t.Run("Ctrl-C", func(t *testing.T) {
		c.leavesClusterAsFound(t)
		p, _ := run(t, c.kubeconfig, "--focus", retaining)
		p.await("passed reclaim-retain").signal(syscall.SIGINT).exits(2).says("interrupted")
	})
	t.Run("SIGKILL, then clean", func(t *testing.T) {
		c.leavesClusterAsFound(t)
		p, _ := run(t, c.kubeconfig, "--focus", retaining)
		p.await("passed reclaim-retain").signal(syscall.SIGKILL).exits(-1)
		start(t, "clean", "--kubeconfig", c.kubeconfig).exits(0).says(`remove the \d+ objects`)
		start(t, "clean", "--kubeconfig", c.kubeconfig).exits(0).says("nothing of Plimsoll's")
	})
	t.Run("too few permissions", func(t *testing.T) {
		c.leavesClusterAsFound(t)
		editor, _ := c.userWith(t, "editor", "edit")
		p, _ := run(t, editor, "--focus", "^(emptydir-shared|binding-immediate)$")
		p.exits(0).says("may not(.|\n)*storageclasses").says("passed emptydir-shared").says("unsupported binding-immediate")
		viewer, _ := c.userWith(t, "viewer", "view")
		p, _ = run(t, viewer)
		p.exits(2).says("nothing can run.*create, patch, delete pods")
	})
	t.Run("credentials that are no longer valid", func(t *testing.T) {
		kubeconfig, _ := c.userWith(t, "gone", "cluster-admin")
		c.kubectl(t, "delete", "serviceaccount", "gone")
		p, _ := run(t, kubeconfig)
		p.exits(2).says("may have expired")
	})
	t.Run("unreachable", func(t *testing.T) {
		start(t, "down", "--name", c.name).exits(0)
		p, _ := run(t, c.kubeconfig)
		p.exits(2).says("cannot reach the API server")
	})
}
