package driverfile

import (
	"encoding/json"
	"errors"
	"io/fs"
	"slices"
	"strings"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/plimsoll/plimsoll/internal/yamlfile"
)

// classSource is where a StorageClass or a SnapshotClass comes from. At most one way is set, and then so is at.
type classSource struct {
	at       yamlfile.Value
	fromName bool
	existing string
	file     string
	here     folder
}

func (l *loader) classSource(source *classSource, here folder) yamlfile.Reader {
	return func(v yamlfile.Value) error {
		s := classSource{at: v, here: here}
		var existingAt, fileAt yamlfile.Value
		err := yamlfile.Keys{
			"FromName":              yamlfile.Bool(&s.fromName),
			"FromFile":              yamlfile.At(&fileAt, yamlfile.Text(&s.file)),
			"FromExistingClassName": yamlfile.At(&existingAt, objectName(&s.existing)),
		}.Else(l.unknown)(v)
		// This is upstream's order of precedence.
		if s.fromName && s.existing != "" {
			l.warn(existingAt, "not used, because FromName comes first")
			s.existing = ""
		}
		if (s.fromName || s.existing != "") && s.file != "" {
			l.warn(fileAt, "not used, because FromName and FromExistingClassName come first")
			s.file = ""
		}
		if !s.fromName && s.existing == "" && s.file == "" {
			s = classSource{}
		}
		*source = s
		return err
	}
}

func (l *loader) settleClasses() error {
	l.ExistingClass, l.ExistingSnapshotClass = l.class.existing, l.snapshotClass.existing
	if l.class.fromName {
		l.Class = &storagev1.StorageClass{Provisioner: l.Name}
	}
	if l.snapshotClass.fromName {
		l.SnapshotClass = &snapshotv1.VolumeSnapshotClass{Driver: l.Name, DeletionPolicy: snapshotv1.VolumeSnapshotContentDelete}
	}
	var classErr, snapshotErr error
	if l.class.file != "" {
		l.Class, classErr = readClass[storagev1.StorageClass](l.class, "StorageClass", "provisioner")
	}
	if l.snapshotClass.file != "" {
		l.SnapshotClass, snapshotErr = readClass[snapshotv1.VolumeSnapshotClass](l.snapshotClass, "VolumeSnapshotClass", "driver")
	}
	return errors.Join(classErr, snapshotErr)
}

// readClass finds the one object of a kind in a file, which may hold other kinds too.
func readClass[Class any](source classSource, kind, driverKey string) (*Class, error) {
	path := source.here.path(source.file)
	if _, err := fs.Stat(source.here.fsys, path); err != nil {
		// Upstream looks in the working folder, so its users' files count on that.
		if _, err := fs.Stat(source.here.fsys, source.file); err == nil {
			path = source.file
		}
	}
	found, err := readManifests(source.here.fsys, path)
	if err != nil {
		return nil, source.at.Errorf("%w", err)
	}
	found = slices.DeleteFunc(found, func(m manifest) bool { return !strings.EqualFold(m.GetKind(), kind) })
	if len(found) != 1 {
		return nil, source.at.Errorf("want one %s in %s, got %d", kind, path, len(found))
	}
	doc := found[0].at
	if parameters := doc.Get("parameters"); parameters.Given() {
		if err := yamlfile.Each(textParameter)(parameters); err != nil {
			return nil, err
		}
	}
	class := new(Class)
	unknown, err := found[0].decode(class)
	if err != nil {
		return nil, err
	}
	if len(unknown) > 0 {
		return nil, doc.Errorf("not a valid %s: %w", kind, unknown[0])
	}
	if !doc.Get(driverKey).Given() {
		return nil, doc.Errorf("the %s has no %s", kind, driverKey)
	}
	return class, nil
}

// textParameter catches the commonest mistake in a class, for which the decoder names no line.
func textParameter(_ string, v yamlfile.Value) error {
	data, err := v.JSON()
	if err == nil && json.Unmarshal(data, new(string)) != nil {
		return v.Errorf("want text: put the value in quotes")
	}
	return err
}
