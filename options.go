// Package plimsoll runs a job, from options to reports: it opens a cluster, runs checks and benchmarks on
// its driver, and writes the results. The command, `go test ./suites` and other modules all call Run.
package plimsoll

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/plimsoll/plimsoll/clusters"
	"github.com/plimsoll/plimsoll/config"
	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/progress"
	"github.com/plimsoll/plimsoll/runner"
	"github.com/plimsoll/plimsoll/suites"
)

// Options are the flags of `plimsoll run`, and what only Go can give. The zero value tests the bundled driver on a new cluster.
type Options struct {
	Focus, Skip string
	Require     []string
	Full        bool
	// Out is the directory for the reports. Left out, it is "out".
	Out    string
	Config string
	// Driver is lvm, hostpath or the path of a driver file.
	Driver string

	// Name and Keep are for the cluster that the run makes.
	Name string
	Keep bool
	// Cluster names one that `up` left, to use instead.
	Cluster string
	// Reload first brings that cluster's driver up to date with its file and its images.
	Reload bool

	// These are for a cluster that Plimsoll did not make.
	Kubeconfig, Context, StorageClass, Image string
	Allow                                    []string
	Benchmarks                               bool

	// Suites run beside Plimsoll's own.
	Suites []suites.Suite
	// Held is a cluster from Up, with these same options, to use instead of making one. The caller removes it.
	Held *clusters.Cluster
	// Wrap, if set, is called in place of each check and benchmark.
	Wrap runner.Wrapper
	// Progress shows what the run is doing. Left out, that goes to standard error.
	Progress *progress.Display
	// Program is the command that reports name, to run a check again. Left out, it is "plimsoll".
	Program string
}

// Allowable lists what Options.Allow takes: the features that are held back on a cluster that is not ours.
func Allowable() []feature.Feature {
	return []feature.Feature{feature.Pressure, feature.HostPath, feature.NodeChanges, feature.DriverRestarts}
}

// LoadConfig reads a configuration file, or gives the defaults for "".
func LoadConfig(path string) (config.Config, error) {
	if path == "" {
		return config.Default(), nil
	}
	return config.Load(path)
}

func (o Options) validate() error {
	existing := o.Kubeconfig != ""
	switch {
	case !existing && (o.Context != "" || o.StorageClass != "" || o.Image != "" || len(o.Allow) > 0):
		return errors.New("--context, --storage-class, --image and --allow are for an existing cluster: name it with --kubeconfig")
	case existing && o.Cluster != "":
		return errors.New("give --kubeconfig or --cluster, not both")
	case (existing || o.Cluster != "") && (o.Keep || o.Name != "" || o.Held != nil):
		return errors.New("--keep and --name are for a cluster that the run makes")
	case existing && strings.EqualFold(o.Driver, clusters.BundledDriver):
		return errors.New("the lvm driver is installed only on clusters that Plimsoll makes; for one that `up` left, use --cluster NAME")
	case o.Reload && o.Cluster == "":
		return errors.New("--reload is for a cluster that `up` left: name it with --cluster")
	case o.Cluster != "" && o.Driver != "":
		return errors.New("--cluster tests the driver that `up` installed: leave out --driver")
	}
	for _, name := range o.Allow {
		if !slices.Contains(Allowable(), feature.Feature(name)) {
			return fmt.Errorf("--allow %q is not known: choose from %v", name, Allowable())
		}
	}
	if name := cmp.Or(o.Name, o.Cluster); name != "" {
		return clusters.CheckName(name)
	}
	return nil
}

// command is what runs against the same target again: the subcommand that is given, or else run.
func (o Options) command(subcommand ...string) []string {
	if len(subcommand) == 0 {
		subcommand = []string{"run"}
	}
	words := append([]string{cmp.Or(o.Program, "plimsoll")}, subcommand...)
	for _, flag := range [][2]string{
		{"--driver", o.Driver}, {"--config", o.Config}, {"--cluster", o.Cluster}, {"--kubeconfig", o.Kubeconfig}, {"--context", o.Context},
		{"--storage-class", o.StorageClass}, {"--image", o.Image}, {"--allow", strings.Join(o.Allow, ",")}, {"--require", strings.Join(o.Require, ",")},
	} {
		if flag[1] != "" {
			words = append(words, flag[:]...)
		}
	}
	return words
}
