package driverfile

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/plimsoll/plimsoll/examples"
	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/internal/yamlfile"
)

// The limits on a driver file and on what it names.
const (
	maxFileKiB     = 256
	maxManifestKiB = 4096
	maxRenderedKiB = 16384
	maxFiles       = 200
	maxObjects     = 1000
	maxChain       = 8
)

var hostPathFile = yamlfile.File{FS: examples.Files, Path: examples.HostPath}

// Load reads a driver file and the files that it names. There is a warning for each key that has no effect.
func Load(path string) (driver *Driver, warnings []string, err error) {
	return load(yamlfile.File{FS: yamlfile.Disk{}, Path: path})
}

// HostPath is csi-driver-host-path, as a single instance on one worker.
func HostPath() *Driver {
	driver, _, err := load(hostPathFile)
	if err != nil {
		panic(fmt.Sprintf("the built-in driver file is broken: %v", err))
	}
	return driver
}

// Installable says what d lacks for a new cluster, which has no driver and no class. An existing cluster needs neither.
func (d *Driver) Installable() error {
	switch {
	case len(d.Objects) == 0:
		return errors.New("the driver file has no Manifests or Helm chart to install: add them, or test a cluster that has the driver with --kubeconfig")
	case d.Class == nil && d.ExistingClass == "":
		return errors.New("the driver file has no StorageClass: add one, such as \"StorageClass: {FromName: true}\"")
	}
	return nil
}

// loader decodes a file over its Base, and then makes a Driver of the result.
type loader struct {
	Driver
	yamlfile.Decoder
	file driverFile
	// chain is the driver file, then its Base, and so on.
	chain     []yamlfile.File
	declared  map[feature.Feature]declaration
	extraArgs []yamlfile.Located[[]string]
	// origins are where Objects were read.
	origins map[identity]yamlfile.Node
	files   int
}

func load(source yamlfile.File) (*Driver, []string, error) {
	l, err := loadVersion(source)
	if err != nil {
		return nil, nil, err
	}
	if from := l.file.UpgradeFrom; from.Value != "" {
		// The earlier file's own UpgradeFrom is not followed, so it may have this one as its Base.
		earlier, err := loadVersion(from.File.Resolve(from.Value))
		switch {
		case err != nil:
			return nil, nil, from.Errorf("want the driver file of an earlier version: %w", err)
		case earlier.Name != l.Name:
			return nil, nil, from.Errorf("that file is for driver %s, and this one for %s", earlier.Name, l.Name)
		case len(earlier.Objects) == 0:
			return nil, nil, from.Errorf("that file has no Manifests")
		}
		l.Earlier = &earlier.Driver
		l.addImages(earlier.Images)
	}
	return &l.Driver, l.Warnings(), nil
}

func loadVersion(source yamlfile.File) (*loader, error) {
	l := &loader{Formats: formats, declared: map[feature.Feature]declaration{}, origins: map[identity]yamlfile.Node{}}
	doc, err := source.One(maxFileKiB)
	if err != nil {
		return nil, err
	}
	if l.read(doc); l.Err() != nil {
		return nil, l.Err()
	}
	if l.file.DriverInfo.Name == "" {
		return nil, fmt.Errorf("%s: DriverInfo.Name is missing: give the name of the CSI driver", source.Path)
	}
	for _, item := range l.file.Manifests {
		if err := l.addManifests(item); err != nil {
			return nil, err
		}
	}
	if helm := l.file.Helm; helm.Given() {
		if err := l.addChart(helm.Node, helm.Value); err != nil {
			return nil, err
		}
	}
	l.sortObjects()
	l.settleSettings()
	l.settleContainers()
	l.settleWait()
	l.settleInlineVolumes()
	l.settleListVolumes()
	if err := errors.Join(l.settleClasses(), l.Err()); err != nil {
		return nil, err
	}
	l.settleCapabilities()
	return l, nil
}

// read decodes a file's Base and then the file, so that its own keys win.
func (l *loader) read(doc yamlfile.Node) {
	if doc.Get("apiVersion").Key == "apiVersion" {
		l.Refuse(doc, "this is a Kubernetes manifest, not a driver file: write a driver file that lists it under Manifests")
		return
	}
	depth := len(l.chain)
	l.chain = append(l.chain, yamlfile.File{FS: doc.File.FS, Path: filepath.Clean(doc.File.Path)})
	if base := doc.Get("Base"); base.Given() {
		l.readBase(base)
	}
	l.file.DriverInfo.SupportedFsType = nil // The base's are declared already.
	l.Decode(doc, &l.file)
	l.declareFsTypes(l.file.DriverInfo.SupportedFsType, depth)
	l.declare(doc.Get("DriverInfo").Get("Capabilities"), depth)
	l.declare(doc.Get("Capabilities"), depth)
	for _, entry := range l.Entries(doc.Get("ExtraArgs")) {
		extra := yamlfile.Located[[]string]{Node: entry}
		l.Decode(entry, &extra.Value)
		l.extraArgs = append(l.extraArgs, extra)
	}
	if controller := doc.Get("SnapshotController"); controller.Given() && !l.file.SnapshotController {
		if distributed := doc.Get("DistributedSnapshotting"); distributed.Given() && l.file.DistributedSnapshotting {
			l.Refuse(controller, "contradicts DistributedSnapshotting at %s, which needs the controller", distributed.Place())
		}
		l.file.DistributedSnapshotting = false
	}
}

func (l *loader) readBase(at yamlfile.Node) {
	var name string
	l.Decode(at, &name)
	base := at.File.Resolve(name)
	if yamlfile.SameWord(name, "hostpath") {
		base = hostPathFile
	}
	if slices.Contains(l.chain, base) {
		l.Refuse(at, "the bases form a cycle: %s is already in the chain", base.Path)
	} else if len(l.chain) == maxChain {
		l.Refuse(at, "the chain of bases is longer than the limit of %d files", maxChain)
	} else if doc, err := base.One(maxFileKiB); err != nil {
		l.Refuse(at, "want hostpath or a driver file, got %s: %w", at, err)
	} else {
		l.read(doc)
	}
}

func (l *loader) settleSettings() {
	f := &l.file
	l.Name, l.MinSize, l.Stress = f.DriverInfo.Name, f.DriverInfo.SupportedSizeRange.Min, f.DriverInfo.stress()
	l.MountOption, l.SpareDevice, l.WaitTimeout = f.MountOption, f.SpareDevice, f.Timeouts.longest()
	l.SnapshotController, l.DistributedSnapshotting = f.SnapshotController || f.DistributedSnapshotting, f.DistributedSnapshotting
	l.addImages(f.Images)
	for _, mode := range f.DriverInfo.RequiredAccessModes {
		if mode.Value != corev1.ReadWriteOnce {
			l.Warn(mode.Node, "not used: ordinary claims ask for ReadWriteOnce")
		}
	}
	for _, item := range f.ExpectedFailures {
		failure := ExpectedFailure{item.Value.ID, item.Value.Reason, item.Value.MayPass, item.Place()}
		if failure.ID == "" || failure.Reason == "" {
			l.Refuse(item.Node, "an expected failure needs both an ID and a Reason")
		} else if slices.ContainsFunc(l.ExpectedFailures, func(other ExpectedFailure) bool { return other.ID == failure.ID }) {
			l.Refuse(item.Node, "%s is in the list twice", yamlfile.Quote(failure.ID))
		}
		l.ExpectedFailures = append(l.ExpectedFailures, failure)
	}
}

func (l *loader) addImages(images []string) {
	for _, image := range images {
		if image != "" && !slices.Contains(l.Images, image) {
			l.Images = append(l.Images, image)
		}
	}
}
