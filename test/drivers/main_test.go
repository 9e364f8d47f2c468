// Package drivers_test holds Plimsoll to its verdicts on drivers and clusters that are not its own.
package drivers_test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/plimsoll/plimsoll"
	"github.com/plimsoll/plimsoll/clusters"
	"github.com/plimsoll/plimsoll/clusters/engine"
	"github.com/plimsoll/plimsoll/clusters/images"
	"github.com/plimsoll/plimsoll/kube"
	"github.com/plimsoll/plimsoll/progress"
	"github.com/plimsoll/plimsoll/reports"
	"github.com/plimsoll/plimsoll/suites"
)

var display = progress.New(os.Stderr)

func TestMain(m *testing.M) {
	flag.Parse()
	if testing.Short() {
		return
	}
	if err := os.Chdir("../.."); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(m.Run())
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

func write(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file.yaml")
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

// cluster is one that lasts for a test.
type cluster struct{ name, kubeconfig string }

func up(t *testing.T, name, driver string) cluster {
	o := plimsoll.Options{Name: fmt.Sprint(name, "-", os.Getpid()), Driver: driver, Out: t.TempDir(), Progress: display}
	must(plimsoll.Up(t.Context(), o))(t).Release()
	t.Cleanup(func() {
		if err := clusters.Remove(context.Background(), must(images.CacheDir())(t), o.Name, display); err != nil {
			t.Error(err)
		}
	})
	return cluster{o.Name, o.KubeconfigPath()}
}

func hostEngine(t *testing.T) engine.Engine {
	return must(engine.Detect(context.Background(), must(images.CacheDir())(t)))(t)
}

// exec runs a command on a node, such as "worker2".
func (c cluster) exec(t *testing.T, node, stdin string, argv ...string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute) // The test's own context has ended by its clean-up.
	defer cancel()
	return must(hostEngine(t).Feed(ctx, strings.NewReader(stdin), append([]string{"exec", "-i", c.name + "-" + node}, argv...)...))(t)
}

func (c cluster) sh(t *testing.T, node, script string) {
	t.Helper()
	c.exec(t, node, "", kube.Shell(script)...)
}

func (c cluster) kubectl(t *testing.T, stdin string, args ...string) string {
	t.Helper()
	return c.exec(t, "control-plane", stdin, append([]string{"kubectl"}, args...)...)
}

// create makes the objects last for the test.
func (c cluster) create(t *testing.T, manifest string) {
	t.Helper()
	c.kubectl(t, manifest, "create", "-f", "-")
	t.Cleanup(func() { c.kubectl(t, manifest, "delete", "-f", "-") })
}

// asOurs has the options use the cluster as one that `up` left.
func (c cluster) asOurs(t *testing.T, o plimsoll.Options) plimsoll.Options {
	o.Cluster, o.Progress, o.Out = c.name, display, filepath.Join("out", "drivers", t.Name())
	return o
}

// asExisting has the options use the cluster as anyone's, with small claims, and waits that suit a small machine.
func (c cluster) asExisting(t *testing.T, o plimsoll.Options) plimsoll.Options {
	o = c.asOurs(t, o)
	o.Cluster, o.Kubeconfig, o.Image = "", c.kubeconfig, images.Busybox
	if o.Config == "" {
		o.Config = write(t, "{version: 1, claimSize: 64Mi, timeoutScale: 0.4}")
	}
	return o
}

// verdicts is the results of a run that came to its end.
type verdicts struct {
	*reports.Results
	t *testing.T
}

func run(t *testing.T, o plimsoll.Options) verdicts {
	t.Helper()
	results := must(plimsoll.Run(t.Context(), o))(t)
	if results.Error != "" {
		t.Fatal(results.Error)
	}
	counts := map[reports.Status]int{}
	for _, check := range results.Checks {
		counts[check.Status]++
	}
	t.Log(counts)
	return verdicts{results, t}
}

func (v verdicts) check(id string) reports.Check {
	v.t.Helper()
	at := slices.IndexFunc(v.Checks, func(c reports.Check) bool { return c.ID == id })
	if at < 0 {
		v.t.Fatalf("the results have no %s", id)
	}
	return v.Checks[at]
}

// are expects each check to have the status, for a reason that holds the text.
func (v verdicts) are(status reports.Status, reason string, ids ...string) verdicts {
	v.t.Helper()
	for _, id := range ids {
		if c := v.check(id); c.Status != status || !strings.Contains(c.Reason, reason) {
			v.t.Errorf("%s is %s (%s), want %s (%s)", id, c.Status, c.Reason, status, reason)
		}
	}
	return v
}

// failOnly expects exactly these checks to fail, and Kubernetes not to be blamed.
func (v verdicts) failOnly(ids ...string) verdicts {
	v.t.Helper()
	v.are(reports.Failed, "", ids...)
	for _, c := range v.Checks {
		if c.Status == reports.Interrupted || c.Status == reports.Failed && (!slices.Contains(ids, c.ID) || c.Subject == reports.Kubernetes) {
			v.t.Errorf("%s, for the subject %s, is %s: %s", c.ID, c.Subject, c.Status, c.Reason)
		}
	}
	if want := min(len(ids), 1); v.ExitCode() != want {
		v.t.Errorf("the exit code is %d, want %d", v.ExitCode(), want)
	}
	return v
}

func contains(t *testing.T, what, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s does not hold %q:\n%s", what, part, text)
		}
	}
}

// driverChecks matches the portable checks that ask the driver for a volume, but for the extended ones.
func driverChecks() string {
	var ids []string
	for _, check := range suites.Portable().Checks {
		if check.StorageBudget.Claims > 0 && !check.Extended {
			ids = append(ids, check.ID)
		}
	}
	return "^(" + strings.Join(ids, "|") + ")$"
}
