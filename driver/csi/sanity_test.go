//go:build linux

package csi_test

import (
	"testing"

	"github.com/kubernetes-csi/csi-test/v5/pkg/sanity"
	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"

	"github.com/plimsoll/plimsoll/driver/roottest"
	"github.com/plimsoll/plimsoll/driver/volumes"
)

// Ginkgo runs once in a process, so the types are containers of one suite.
func TestSanity(t *testing.T) {
	t.Parallel()
	drivers := map[string]*driver{"Thick": start(t, 4*gib)}
	if roottest.Activation == volumes.ActivationDeviceMapper {
		drivers["Thin"] = startThin(t)
	}
	for name, d := range drivers {
		config := sanity.NewTestConfig()
		config.Address, config.TargetPath, config.StagingPath = d.path("csi.sock"), d.path("target"), d.path("staging")
		config.TestVolumeSize, config.TestVolumeExpandSize = 32*mib, 64*mib
		config.IdempotentCount = 3
		config.TestVolumeParameters = claim{thin: name == "Thin"}.parameters()
		ginkgo.Describe(name, func() { t.Cleanup(sanity.GinkgoTest(&config).Finalize) })
	}
	gomega.RegisterFailHandler(ginkgo.Fail)
	suite, reporter := ginkgo.GinkgoConfiguration()
	suite.RandomSeed, suite.FailOnEmpty, reporter.NoColor, reporter.SilenceSkips = 1, true, true, true
	ginkgo.RunSpecs(t, "csi-sanity on "+roottest.Activation, suite, reporter)
	for _, d := range drivers {
		d.wantInLVM(0)
	}
}
