package probe

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/plimsoll/plimsoll/driverfile"
	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/reports"
	"github.com/plimsoll/plimsoll/suites"
	"github.com/plimsoll/plimsoll/target"
)

func TestEachTrialHasACheckThatNeedsItsCapability(t *testing.T) {
	checks := suites.Portable().Checks
	for _, trial := range append(slices.Concat(rounds...), largerClone) {
		if !slices.ContainsFunc(checks, func(c suites.Check) bool { return c.ID == trial.check && slices.Contains(c.Features, trial.capability) }) {
			t.Errorf("no check %s lists %s among its features", trial.check, trial.capability)
		}
	}
}

func TestACloneStandsInForARestore(t *testing.T) {
	for status, want := range map[reports.Status]trial{reports.Passed: largerRestore, reports.Failed: largerClone, reports.Unsupported: largerClone} {
		f := Findings{outcomes: map[feature.Feature]reports.Check{feature.Snapshots: {Status: status}}}
		if got := f.adapt(rounds[1]); !slices.Contains(got, want) || len(got) != len(rounds[1]) {
			t.Errorf("snapshots %s: got %v", status, got)
		}
	}
}

var reasons = []string{
	"", "it timed out", "a\n    block: true\n# b", "a\r    RWX: true", "a\u2028Base: x\u0085---\u2029", "# \x00\x1b[2J\x7f\t\ufeff\xff\ufffe",
	`"${HOME}" *a &b {{`, strings.Repeat("é\n", 2000),
}

// randomFindings returns findings, and the capabilities that their file must declare.
func randomFindings(seed uint64, driver target.Driver) (Findings, sets.Set[feature.Feature]) {
	random, found := rand.New(rand.NewPCG(seed, 0)), sets.New[feature.Feature]()
	f := Findings{driver: driver, minSize: resource.MustParse(sizes[random.IntN(len(sizes))]), outcomes: map[feature.Feature]reports.Check{}}
	for _, trial := range slices.Concat(rounds...) {
		status := []reports.Status{reports.Passed, reports.Passed, reports.Failed, reports.Unsupported, reports.Skipped}[random.IntN(5)]
		f.outcomes[trial.capability] = reports.Check{ID: trial.check, Status: status, Reason: reasons[random.IntN(len(reasons))]}
		if status == reports.Passed {
			found.Insert(trial.capability)
		}
	}
	if found.Delete(feature.ResizeFromSource); found.HasAny(feature.Snapshots, feature.Clone) && f.outcomes[feature.ResizeFromSource].Status != reports.Failed {
		found.Insert(feature.ResizeFromSource)
	}
	if found.HasAny(feature.OnlineExpansion, feature.OfflineExpansion) {
		return f, found.Insert(feature.Expansion)
	}
	return f, found.Delete(feature.NodeExpansion)
}

const baseFile = `StorageClass: {FromName: true}
SnapshotClass: {FromName: true}
GroupSnapshotClass: {FromName: true}
VolumeAttributesClass: {FromExistingClassName: gold}
InlineVolumes: [{Shared: true}]
MountOption: nodev
Capabilities: {groupSnapshot: true, ext4: false}
DriverInfo:
  Name: csi.example.com
  SupportedFsType: {xfs: {}}
  Capabilities: {block: true, RWX: true, controllerExpansion: true, nodeExpansion: true, snapshotDataSource: true, pvcDataSource: false}
`

func TestDriverFileDeclaresWhatWasFound(t *testing.T) {
	existing := metav1.ObjectMeta{Name: "standard", UID: "1"}
	for name, c := range map[string]struct {
		base                 string
		class, snapshotClass metav1.ObjectMeta
	}{
		"existing classes":  {"", existing, existing},
		"no snapshot class": {"", existing, metav1.ObjectMeta{}},
		"a base":            {base: `./my "base" #1.yaml`},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			write := func(name string, text []byte) string {
				if err := os.WriteFile(filepath.Join(dir, name), text, 0o600); err != nil {
					t.Fatal(err)
				}
				return filepath.Join(dir, name)
			}
			if c.base != "" {
				write(c.base, []byte(baseFile))
			}
			for seed := range uint64(40) {
				f, want := randomFindings(seed, target.Driver{
					Name: "csi.example.com", MountOption: "noatime",
					Class: &storagev1.StorageClass{ObjectMeta: c.class}, SnapshotClass: &snapshotv1.VolumeSnapshotClass{ObjectMeta: c.snapshotClass},
				})
				if c.base != "" {
					if want.Insert(feature.InlineVolumes, feature.VolumeAttributes); want.Has(feature.Snapshots) {
						want.Insert(feature.GroupSnapshots)
					}
				}
				text := f.DriverFile(c.base)
				got, warnings, err := driverfile.Load(write("driver.yaml", text))
				if err != nil || len(warnings) > 0 {
					t.Fatalf("seed %d: got %v and the warnings %q for\n%s", seed, err, warnings, text)
				}
				if !got.Capabilities.Equal(want) {
					t.Fatalf("seed %d: the file is wrong about %v:\n%s", seed, sets.List(got.Capabilities.SymmetricDifference(want)), text)
				}
				if got.Name != f.driver.Name || !got.MinSize.Equal(f.minSize) || got.ExistingClass != c.class.Name || (got.Class != nil) != (c.base != "") ||
					want.Has(feature.Snapshots) && got.ExistingSnapshotClass != c.snapshotClass.Name || want.Has(feature.MountOptions) && got.MountOption != "noatime" {
					t.Fatalf("seed %d: got %+v from\n%s", seed, got, text)
				}
			}
		})
	}
}
