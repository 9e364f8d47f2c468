// Package sanity runs Kubernetes' csi-sanity on a node, against a driver where it is deployed.
package sanity

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/kubernetes-csi/csi-test/v5/pkg/sanity"
	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"
	"github.com/onsi/gomega"

	"github.com/plimsoll/plimsoll/csiwire"
)

// workDir is beside the kubelet's own staging paths, so a plugin that stages can reach it.
const workDir = "/var/lib/kubelet/plugins/kubernetes.io/csi/plimsoll-sanity"

type ignoredT struct{}

func (ignoredT) Fail() {}

// Main takes a csiwire.SanityJob as JSON, and the file to which it writes each csiwire.SanitySpec.
func Main(args []string) error {
	if len(args) != 2 {
		return errors.New("usage: csi-sanity JOB FILE")
	}
	var job csiwire.SanityJob
	if err := errors.Join(json.Unmarshal([]byte(args[0]), &job), os.MkdirAll(workDir, 0o750)); err != nil {
		return err
	}
	// A failed test may leave a mount, which must not be in the next run's way.
	dir, err := os.MkdirTemp(workDir, "")
	if err != nil {
		return err
	}
	config := sanity.NewTestConfig()
	config.Address, config.ControllerAddress = "unix://"+job.NodeSocket, "unix://"+job.ControllerSocket
	config.TargetPath, config.StagingPath = filepath.Join(job.PodDir, "sanity"), filepath.Join(dir, "staging")
	config.TestVolumeSize, config.TestVolumeExpandSize, config.IdempotentCount = job.Size, 2*job.Size, 2
	config.TestVolumeParameters, config.TestSnapshotParameters, config.TestVolumeMutableParameters = job.Parameters, job.SnapshotParameters, job.MutableParameters
	text, err := json.Marshal(run(&config))
	return errors.Join(err, os.WriteFile(args[1], text, 0o644))
}

func run(config *sanity.TestConfig) (specs []csiwire.SanitySpec) {
	defer sanity.GinkgoTest(config).Finalize()
	gomega.RegisterFailHandler(ginkgo.Fail)
	ginkgo.ReportAfterEach(func(r ginkgo.SpecReport) {
		if r.State == types.SpecStatePassed || r.Failed() {
			specs = append(specs, csiwire.SanitySpec{Group: r.ContainerHierarchyTexts[0], Name: r.FullText(), Failure: brief(r.FailureMessage())})
		}
	})
	suite, reporter := ginkgo.GinkgoConfiguration()
	suite.RandomSeed, reporter.NoColor = 1, true
	if len(config.TestVolumeMutableParameters) == 0 { // A driver may refuse to change nothing.
		suite.SkipStrings = []string{`ModifyVolume \[`}
	}
	ginkgo.RunSpecs(ignoredT{}, "csi-sanity", suite, reporter)
	return specs
}

// dump matches what Gomega prints of an error beside its text: its type and address, and its fields.
var dump = regexp.MustCompile(`<\*[\w.]+ \| 0x\w+>: | \{ \w+: .* \} occurred`)

func brief(failure string) string {
	return dump.ReplaceAllString(strings.Join(strings.Fields(failure), " "), "")
}
