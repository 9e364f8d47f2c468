package driverfile

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/plimsoll/plimsoll/examples"
	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/internal/yamlfile"
)

// The limits on a driver file and on what it names.
const (
	maxFileKiB     = 256
	maxManifestKiB = 4096
	maxFiles       = 200
	maxObjects     = 1000
	maxItems       = 100
)

// Load reads a driver file and the files that it names. There is a warning for each key that has no effect.
func Load(path string) (driver *Driver, warnings []string, err error) {
	return load(yamlfile.Disk{}, path)
}

// HostPath is csi-driver-host-path, as a single instance on one worker.
func HostPath() *Driver {
	driver, _, err := load(examples.Files, examples.HostPath)
	if err != nil {
		panic(fmt.Sprintf("the built-in driver file is broken: %v", err))
	}
	return driver
}

// Installable says what d lacks for a new cluster, which has no driver and no class. An existing cluster needs neither.
func (d *Driver) Installable() error {
	switch {
	case len(d.Objects) == 0:
		return errors.New("the driver file has no Manifests to install: add them, or test a cluster that has the driver with --kubeconfig")
	case d.Class == nil && d.ExistingClass == "":
		return errors.New("the driver file has no StorageClass: add one, such as \"StorageClass: {FromName: true}\"")
	}
	return nil
}

// loader gathers a file's keys, over those of its Base, and then settles what depends on several of them.
type loader struct {
	Driver
	warnings []string

	class, snapshotClass classSource
	declared             map[feature.Feature]declaration
	// origins are where Objects were read.
	origins   map[identity]yamlfile.Value
	files     int
	extraArgs []extraArgs
	// supportedOptions is DriverInfo.SupportedMountOption.
	supportedOptions   []string
	supportedOptionsAt yamlfile.Value
}

// folder is where a driver file is, and so what its paths are relative to.
type folder struct {
	fsys fs.FS
	dir  string
}

func (f folder) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(f.dir, name)
}

func load(fsys fs.FS, path string) (*Driver, []string, error) {
	l := &loader{declared: map[feature.Feature]declaration{}, origins: map[identity]yamlfile.Value{}}
	if err := l.read(fsys, path); err != nil {
		return nil, nil, err
	}
	if l.Name == "" {
		return nil, nil, fmt.Errorf("%s: DriverInfo.Name is missing: give the name of the CSI driver", path)
	}
	if err := errors.Join(l.settleClasses(), l.settleContainers()); err != nil {
		return nil, nil, err
	}
	l.settleCapabilities()
	l.sortObjects()
	l.settleWait()
	return &l.Driver, l.warnings, nil
}

func (l *loader) read(fsys fs.FS, path string) error {
	doc, err := yamlfile.One(fsys, path, maxFileKiB)
	if err != nil {
		return err
	}
	if doc.Get("apiVersion").Given() {
		return doc.Errorf("this is a Kubernetes manifest, not a driver file: write a driver file that lists it under Manifests")
	}
	// Base goes first wherever it is written, so that the file's own keys win.
	if err := (yamlfile.Keys{"Base": l.readBase}).Else(func(yamlfile.Value, string) error { return nil })(doc); err != nil {
		return err
	}
	return l.keys(folder{fsys, filepath.Dir(path)})(doc)
}

func (l *loader) readBase(v yamlfile.Value) error {
	if err := yamlfile.Enum(new(string), "hostpath")(v); err != nil {
		return err
	}
	return l.read(examples.Files, examples.HostPath)
}

func (l *loader) warn(v yamlfile.Value, format string, args ...any) {
	l.warnings = append(l.warnings, v.Sprintf(format, args...))
}
