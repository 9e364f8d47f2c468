// Package published_test takes the path that most users take, as far as that can be done with no registry in reach:
// a node that is made as kind makes its own, and every image pulled.
package published_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plimsoll/plimsoll"
	"github.com/plimsoll/plimsoll/clusters"
	"github.com/plimsoll/plimsoll/clusters/images"
	"github.com/plimsoll/plimsoll/progress"
	"github.com/plimsoll/plimsoll/reports"
	"github.com/plimsoll/plimsoll/test/mirror"
)

var skip = flag.String("skip-ids", "^bench-", "leave out the ids that match this regexp")

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestThePullPathOnKindsOwnNode(t *testing.T) {
	if testing.Short() {
		t.Skip("-short leaves out all that needs a cluster")
	}
	display := progress.New(os.Stderr)
	defer display.Close()
	t.Setenv("PLIMSOLL_IMAGES", "build")
	t.Setenv("PLIMSOLL_NODE", "kind")
	host, err := clusters.OpenHost(t.Context(), images.Options{}, display)
	must(t, err)
	built, err := host.Images.Get(t.Context())
	must(t, err)
	packed := t.TempDir()
	must(t, mirror.Pack(built, packed))
	address, err := mirror.Serve(t.Context(), packed)
	must(t, err)

	t.Setenv("PLIMSOLL_IMAGES", "pull")
	t.Setenv("PLIMSOLL_NODE", "")
	t.Setenv("PLIMSOLL_CACHE", t.TempDir())
	config := filepath.Join(t.TempDir(), "config.yaml")
	must(t, os.WriteFile(config, fmt.Appendf(nil, "{version: 1, cluster: {nodeImage: %q}, images: {mirror: %q}}", mirror.Node, address), 0o644))
	o := plimsoll.Options{Config: config, Skip: *skip, Out: "../../out/published", Progress: display}
	if o.Held, err = plimsoll.Up(t.Context(), o); err != nil {
		t.Fatal(err)
	}
	defer func() {
		must(t, o.Held.Down(t.Context()))
		_, err := host.Engine.Run(t.Context(), "rmi", o.Held.NodeImage)
		must(t, err)
	}()
	release, err := o.Held.Exec(t.Context(), o.Held.ControlPlane(), "cat", "/etc/os-release")
	must(t, err)

	results, err := plimsoll.Run(t.Context(), o)

	must(t, err)
	must(t, reports.PrintSummary(os.Stdout, results))
	if results.ExitCode() != 0 || results.Environment.Images != string(images.Pull) || !strings.Contains(release, "trixie") {
		t.Errorf("exit code %d, with images by %s, on a node of:\n%s", results.ExitCode(), results.Environment.Images, release)
	}
}
