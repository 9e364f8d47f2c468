package driverfile

import (
	"slices"
	"testing"
)

func TestAChartsOutputIsTakenAsHelmInstallsIt(t *testing.T) {
	rendered, err := readRendered("helm", `Pulled: registry.example.com/chart:1
Digest: sha256:00
---
# Source: chart/templates/account.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: plugin
  labels: {app: one, app: two}
---
# Source: chart/templates/nothing.yaml
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: plugin, annotations: {helm.sh/hook: pre-install}}}
---
{apiVersion: batch/v1, kind: Job, metadata: {generateName: setup-, namespace: other, annotations: {helm.sh/hook: "post-install,post-upgrade"}}}
---
{apiVersion: batch/v1, kind: Job, metadata: {name: uninstall, annotations: {helm.sh/hook: pre-delete}}}
`)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, m := range asInstalled(rendered, "storage") {
		got = append(got, m.GetNamespace()+"/"+m.GetName()+m.GetLabels()["app"])
	}
	if want := []string{"storage/plugintwo", "other/setup-hook"}; !slices.Equal(got, want) || rendered[0].at.File.Path != "chart/templates/account.yaml" {
		t.Errorf("got %q from %s, want %q", got, rendered[0].at.File.Path, want)
	}
}
