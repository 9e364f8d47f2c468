package driverfile

import (
	"errors"
	"slices"
	"strings"

	groupsnapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumegroupsnapshot/v1"
	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/plimsoll/plimsoll/internal/yamlfile"
)

func (l *loader) settleClasses() error {
	var classErr, snapshotErr error
	l.Class, l.ExistingClass, classErr = chooseClass(l, l.file.StorageClass, "StorageClass", "provisioner",
		&storagev1.StorageClass{Provisioner: l.Name})
	l.SnapshotClass, l.ExistingSnapshotClass, snapshotErr = chooseClass(l, l.file.SnapshotClass, "VolumeSnapshotClass", "driver",
		&snapshotv1.VolumeSnapshotClass{Driver: l.Name, DeletionPolicy: snapshotv1.VolumeSnapshotContentDelete})
	l.settleGroupSnapshotClass()
	l.settleAttributesClass()
	return errors.Join(classErr, snapshotErr)
}

func (l *loader) settleGroupSnapshotClass() {
	var err error
	source := l.file.GroupSnapshotClass
	l.GroupSnapshotClass, l.ExistingGroupSnapshotClass, err = chooseClass(l, source, "VolumeGroupSnapshotClass", "driver",
		&groupsnapshotv1.VolumeGroupSnapshotClass{Driver: l.Name, DeletionPolicy: snapshotv1.VolumeSnapshotContentDelete})
	l.warnUnreadable(source.Node, err)
	if class := l.GroupSnapshotClass; class != nil {
		// The beta versions have the same fields.
		class.APIVersion = groupsnapshotv1.SchemeGroupVersion.String()
	}
}

func (l *loader) settleAttributesClass() {
	const needsParameter = "not used: a VolumeAttributesClass needs at least one parameter"
	var err error
	source := l.file.VolumeAttributesClass
	if source.Value.FromName {
		// Upstream ignores it too, and goes on to the other two keys.
		l.Warn(source.Get("FromName"), needsParameter+", so give FromFile or FromExistingClassName")
		source.Value.FromName = false
	}
	l.AttributesClass, l.ExistingAttributesClass, err = chooseClass[storagev1.VolumeAttributesClass](l, source, "VolumeAttributesClass", "driverName", nil)
	l.warnUnreadable(source.Node, err)
	switch class := l.AttributesClass; {
	case class == nil:
	case len(class.Parameters) == 0:
		l.Warn(source.Get("FromFile"), needsParameter)
		l.AttributesClass = nil
	default:
		// v1beta1 has the same fields.
		class.APIVersion = storagev1.SchemeGroupVersion.String()
	}
}

// warnUnreadable lets a run go on without a class that few checks need. Upstream, too, reads its file only in the tests that use it.
func (l *loader) warnUnreadable(at yamlfile.Node, err error) {
	if err != nil {
		l.Warn(at, "not used: %s", strings.TrimPrefix(err.Error(), at.Errorf("").Error()))
	}
}

// chooseClass gives a class, the name of an existing one, or neither, in upstream's order of precedence.
func chooseClass[Class any](l *loader, source yamlfile.Located[classSource], kind, driverKey string, fromName *Class) (class *Class, existing string, err error) {
	s := source.Value
	if s.FromName && s.FromExistingClassName != "" {
		l.Warn(source.Get("FromExistingClassName"), "not used, because FromName comes first")
	}
	if (s.FromName || s.FromExistingClassName != "") && s.FromFile != "" {
		l.Warn(source.Get("FromFile"), "not used, because FromName and FromExistingClassName come first")
	}
	if s.FromName {
		return fromName, "", nil
	}
	if s.FromExistingClassName == "" && s.FromFile != "" {
		class, err = readClass[Class](source.Node, s.FromFile, kind, driverKey)
	}
	return class, s.FromExistingClassName, err
}

// readClass finds the one object of a kind in a file, which may hold other kinds too.
func readClass[Class any](at yamlfile.Node, path, kind, driverKey string) (*Class, error) {
	file := at.File.Resolve(path)
	// Upstream looks in the working directory, so its users' files count on that.
	if inWorkingDir := (yamlfile.File{FS: file.FS, Path: path}); !exists(file) && exists(inWorkingDir) {
		file = inWorkingDir
	}
	found, err := readManifests(file)
	if err != nil {
		return nil, at.Errorf("%w", err)
	}
	found = slices.DeleteFunc(found, func(m manifest) bool { return !strings.EqualFold(m.GetKind(), kind) })
	if len(found) != 1 {
		return nil, at.Errorf("want one %s in %s, got %d", kind, file.Path, len(found))
	}
	doc := found[0].at
	// This is the commonest mistake in a class, and the decoder names no line for it.
	for _, parameter := range doc.Get("parameters").Children {
		if _, isText := parameter.Plain().(string); parameter.Given() && !isText {
			return nil, parameter.Errorf("want text: put the value in quotes")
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
