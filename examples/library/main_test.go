package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/e2e-framework/pkg/env"
	"sigs.k8s.io/e2e-framework/pkg/envconf"
	"sigs.k8s.io/e2e-framework/pkg/features"

	"github.com/plimsoll/plimsoll"
	"github.com/plimsoll/plimsoll/e2e"
	"github.com/plimsoll/plimsoll/reports"
	"github.com/plimsoll/plimsoll/suites"
)

var (
	// ids are this module's two, and one of Plimsoll's.
	ids     = []string{rename.ID, podStart.ID, "volume-provision"}
	harness = e2e.Harness{Options: plimsoll.Options{
		Suites: []suites.Suite{suite},
		Focus:  "^(" + strings.Join(ids, "|") + ")$",
		// With -kubeconfig, benchmarks run only when asked for.
		Benchmarks: true,
	}}
	environment env.Environment
)

func TestMain(m *testing.M) {
	harness.AddFlags(flag.CommandLine)
	var err error
	if environment, err = harness.NewEnvironment(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
	environment.Setup(harness.Setup).Finish(harness.Finish)
	os.Exit(harness.Run(environment, m))
}

// TestOwnFeature is an ordinary e2e-framework test, which knows nothing of how its cluster was created.
func TestOwnFeature(t *testing.T) {
	environment.Test(t, features.New("zones").
		Assess("the nodes are in several zones", func(ctx context.Context, t *testing.T, cfg *envconf.Config) context.Context {
			var nodes corev1.NodeList
			if err := cfg.Client().Resources().List(ctx, &nodes); err != nil {
				t.Fatal(err)
			}
			zones := map[string]bool{}
			for _, node := range nodes.Items {
				if zone := node.Labels[corev1.LabelTopologyZone]; zone != "" {
					zones[zone] = true
				}
			}
			if len(zones) < 2 {
				t.Errorf("the zones are %v, want two or more", zones)
			}
			return ctx
		}).Feature())
}

func TestStorage(t *testing.T) {
	harness.Test(t, environment)

	results, err := reports.Load(harness.Options.Out)
	if err != nil {
		t.Fatal(err)
	}
	for _, id := range ids {
		at := slices.IndexFunc(results.Checks, func(c reports.Check) bool { return c.ID == id })
		if at < 0 {
			t.Errorf("%s has no entry for %s", results.Source, id)
		} else if c := results.Checks[at]; c.Status != reports.Passed {
			t.Errorf("%s is %s, want passed: %s", id, c.Status, c.Reason)
		}
	}
	if !slices.ContainsFunc(results.Benchmarks, func(s reports.Series) bool { return s.ID == podStart.ID && len(s.Samples) > 0 }) {
		t.Errorf("%s has no samples of %s", results.Source, podStart.ID)
	}
}
