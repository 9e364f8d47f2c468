package drivers_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/plimsoll/plimsoll"
	"github.com/plimsoll/plimsoll/driverfile"
	"github.com/plimsoll/plimsoll/reports"
	"github.com/plimsoll/plimsoll/test/filedriver"
)

// chartFiles turn the file driver's manifests into a chart, beside a kustomization.
var chartFiles = map[string]string{
	"chart/Chart.yaml":  "{apiVersion: v2, name: files, version: 1.0.0}",
	"chart/values.yaml": "{image: none, colour: none}",
	"chart/templates/more.yaml": `{apiVersion: v1, kind: ConfigMap, metadata: {name: from-chart}, data: {colour: {{ .Values.colour }} }}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: uninstaller, annotations: {helm.sh/hook: pre-delete}}}
---
{apiVersion: batch/v1, kind: Job, metadata: {name: setup, annotations: {helm.sh/hook: post-install}}, spec: {template: {spec: {restartPolicy: Never,
containers: [{name: setup, image: {{ .Values.image | quote }}, command: [sleep, "10"]}]}}}}`,
	"ci.yaml":                    "colour: green",
	"overlay/kustomization.yaml": "{namespace: storage, configMapGenerator: [{name: from-overlay, literals: [colour=blue], options: {disableNameSuffixHash: true}}]}",
}

// TestAChartIsInstalledAndReloaded needs helm, and kustomize or kubectl.
func TestAChartIsInstalledAndReloaded(t *testing.T) {
	const tag = "localhost/plimsoll/reloaded:dev"
	dir := t.TempDir()
	prepared, _, err := driverfile.Load(must(filedriver.Prepare(t.Context(), ".", dir))(t))
	must(0, err)(t)
	put := func(name, text string) string {
		path := filepath.Join(dir, name)
		must(0, os.MkdirAll(filepath.Dir(path), 0o755))(t)
		return must(path, os.WriteFile(path, []byte(text), 0o644))(t)
	}
	for name, text := range chartFiles {
		put(name, text)
	}
	for _, path := range must(filepath.Glob(filepath.Join(dir, "manifests", "*")))(t) {
		text := strings.ReplaceAll(string(must(os.ReadFile(path))(t)), prepared.Images[0], "{{ .Values.image }}")
		text = regexp.MustCompile(`(?m)^(metadata: .*), namespace: [\w-]+`).ReplaceAllString(text, "$1")
		put("chart/templates/"+filepath.Base(path), regexp.MustCompile(`namespace: [\w-]+`).ReplaceAllString(text, "namespace: storage"))
	}
	file := put("chart.yaml", fmt.Sprintf(`
Helm: {Chart: chart, Namespace: storage, ValuesFiles: [ci.yaml], Values: {image: %[1]q}}
Manifests: [overlay]
Images: [%[1]q, %[2]s]
SnapshotController: true
StorageClass: {FromFile: storageclass.yaml}
DriverInfo: {Name: %[3]s}`, tag, strings.Join(prepared.Images[1:], ", "), prepared.Name))
	build := func(version string) {
		buildImage(t, tag, "FROM "+prepared.Images[0]+"\nENV VERSION="+version, t.TempDir())
	}
	build("1")

	c := up(t, "chart", file)

	maps := c.kubectl(t, "", "get", "configmaps", "--namespace", "storage", "--output", "jsonpath={range .items[*]}{.metadata.name}={.data.colour} {end}")
	if contains(t, "the config maps", maps, "from-chart=green", "from-overlay=blue"); strings.Contains(maps, "uninstaller") {
		t.Error("a hook of deletion was installed")
	}
	contains(t, "the hook", c.kubectl(t, "", "get", "job", "--namespace", "storage", "setup"), "Complete")
	o := c.asOurs(t, plimsoll.Options{Focus: "^volume-mount$", Reload: true})
	for _, version := range []string{"2", "1"} {
		build(version)
		run(t, o).failOnly().are(reports.Passed, "", "volume-mount")
		contains(t, "the plugin's environment", c.kubectl(t, "", "exec", "--namespace", "storage", "daemonset/filedriver-node", "--", "env"), "VERSION="+version)
	}
}

// buildImage has the engine hold an image for the length of the test.
func buildImage(t *testing.T, tag, dockerfile, dir string) {
	host := hostEngine(t)
	must(host.Run(t.Context(), "build", "--file", write(t, dockerfile), "--tag", tag, dir))(t)
	id := host.ImageID(t.Context(), tag)
	t.Cleanup(func() { _, _ = host.Run(context.Background(), "rmi", id) }) // Two builds may give one image.
}
