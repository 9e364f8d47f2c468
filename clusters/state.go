package clusters

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"

	"github.com/plimsoll/plimsoll/clusters/engine"
	"github.com/plimsoll/plimsoll/clusters/images"
	"github.com/plimsoll/plimsoll/config"
)

// DefaultName is the cluster of `up` and `down`.
const DefaultName = "plimsoll"

// BundledDriver is the bundled driver's name in a Record. It marks its own loop devices.
const BundledDriver = "lvm"

// Where each node finds the two directories of the cluster's state.
const (
	filesMount = "/plimsoll/files"
	// SharedDir is one directory that every node sees.
	SharedDir = "/plimsoll/shared"
	// ownerMount, followed by the owner, is a mount whose name shows in the engine's account of a node.
	ownerMount = "/plimsoll/owner-"
	// helper is the driver's program, in a node or in the sweeper's container.
	helper = filesMount + "/plimsoll-driver"
	// NodeProgram is that program, for those who run commands on the nodes.
	NodeProgram = helper
)

// Record is what is written down before anything is made, so that `down` can undo a killed run.
type Record struct {
	Name string
	// Owner is random. It marks the cluster's containers and kernel devices, which a name alone could not prove ours.
	Owner  string
	Engine engine.Engine
	// NodeImage is the name of the nodes' image, and NodeFile where to load it from again, if anywhere.
	NodeImage, NodeFile string
	Images              images.Source
	Config              config.Config
	// Driver is the --driver that was installed.
	Driver string
	// OfRun marks a cluster that `run` made, which a plain `down` also removes once that run has ended.
	OfRun bool
}

// ControlPlane is the control plane node's name.
func (r Record) ControlPlane() string { return r.Name + "-control-plane" }

// APIServer is where a pod on the nodes' network reaches the API server without kube-proxy.
func (r Record) APIServer() string { return r.ControlPlane() + ":6443" }

// Workers are the workers' names, as kind gives them.
func (r Record) Workers() []string {
	names := []string{r.Name + "-worker"}
	for i := 2; i <= r.Config.Cluster.Workers; i++ {
		names = append(names, fmt.Sprintf("%s-worker%d", r.Name, i))
	}
	return names
}

func (r Record) nodes() []string { return append([]string{r.ControlPlane()}, r.Workers()...) }

var validName = regexp.MustCompile(`^[a-z0-9]([a-z0-9-]{0,38}[a-z0-9])?$`)

// CheckName refuses a name that cannot be a cluster's.
func CheckName(name string) error {
	if !validName.MatchString(name) {
		return fmt.Errorf("cluster name %q must be 1 to 40 lower-case letters, digits and inner hyphens", name)
	}
	return nil
}

func stateDir(cache, name string) string { return filepath.Join(cache, "clusters", name) }

// KubeconfigPath is where a cluster keeps its kubeconfig, once it is whole.
func KubeconfigPath(cache, name string) string {
	return filepath.Join(stateDir(cache, name), "kubeconfig")
}

var errBusy = errors.New("is in use by another plimsoll that is still running")

// lockState takes a cluster's name for this process. The kernel frees it if the process is killed.
func lockState(dir string) (*flock.Flock, error) {
	if err := CheckName(filepath.Base(dir)); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return nil, err
	}
	lock := flock.New(dir + ".lock")
	locked, err := lock.TryLock()
	if err == nil && !locked {
		err = fmt.Errorf("cluster %s %w", filepath.Base(dir), errBusy)
	}
	return lock, err
}

// unlockState frees the name, and removes the lock's file if the cluster is gone.
func unlockState(dir string, lock *flock.Flock) {
	if !exists(dir) {
		_ = os.Remove(lock.Path()) // An empty file that stays does no harm.
	}
	_ = lock.Close()
}

func writeRecord(dir string, r Record) error {
	text, err := json.Marshal(&r)
	if err != nil {
		return err
	}
	// Only this user may reach the kubeconfig, and the shared directory that pods write to as root.
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return renameio.WriteFile(filepath.Join(dir, "record.json"), text, 0o600)
}

func readRecord(dir string) (r Record, err error) {
	text, err := os.ReadFile(filepath.Join(dir, "record.json"))
	if err == nil {
		err = json.Unmarshal(text, &r)
	}
	return r, err
}
