package reports

import (
	"os"
	"path/filepath"
	"testing"
)

func TestClassesStandSideBySideUnderTheirNames(t *testing.T) {
	class := func(name string, status Status, seen string) Class {
		return Class{name, &Results{
			Checks:     []Check{{ID: "same", Status: Passed}, {ID: benchIO, Status: status}},
			Benchmarks: []Series{{ID: benchIO, Metric: "random-read", Unit: IOPS, Samples: []float64{float64(len(name))}}},
			Thresholds: []ThresholdResult{{Threshold: "quick", Seen: seen, Met: status == Passed}},
		}}
	}
	classes, dir := Classes{class("fast", Passed, "1 ms"), class("cheap", Failed, "<b>")}, t.TempDir()
	must(t, Write(dir, classes[0].Results))

	must(t, classes.Write(dir))

	contains(t, read(t, dir, MarkdownFile), "| Threshold | fast | cheap |", "| Random 4 KiB reads | 4 IOPS · n = 1 | 5 IOPS · n = 1 |",
		"| Check | fast | cheap |\n|---|---|---|\n| **bench-io** | **passed** | **failed** |")
	contains(t, read(t, dir, HTMLFile), `href="./cheap/report.html"`, "passed: 1 ms", "failed: &lt;b&gt;")
	if _, err := os.Stat(filepath.Join(dir, JUnitFile)); err == nil || classes.ExitCode() != 1 {
		t.Errorf("the exit code is %d, and of an earlier run's junit.xml: %v", classes.ExitCode(), err)
	}
}

func TestTheHeadlinesOfAnotherDriverAreAboutItsClass(t *testing.T) {
	r := generated(1)
	r.Environment.Driver, r.Environment.StorageClass = "ebs.csi.aws.com", "gp3"
	r.Benchmarks = append(r.Benchmarks,
		Series{ID: benchIO, Metric: "random-write", Unit: IOPS, Labels: Labels{LabelVolume: NodeDisk}, Samples: []float64{900}},
		Series{ID: benchIO, Metric: "random-write", Unit: IOPS, Labels: Labels{LabelVolume: "filesystem"}, Samples: []float64{300}})
	h := r.headlines()[2]
	contains(t, h.Value()+": "+h.Context, "300 IOPS: Filesystem; 900 IOPS on the node's disk")
	contains(t, rendered(t, r), `id="`+h.Target()+`"`)
}
