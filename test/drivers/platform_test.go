package drivers_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plimsoll/plimsoll"
	"github.com/plimsoll/plimsoll/clusters/images"
	"github.com/plimsoll/plimsoll/internal/command"
	"github.com/plimsoll/plimsoll/reports"
	"github.com/plimsoll/plimsoll/suites/lvm"
)

// asJob follows docs/own-cluster.md with the example's files.
func asJob(t *testing.T, c cluster) {
	const image = "localhost/plimsoll/job:dev"
	read := func(path string) string { return string(must(os.ReadFile(path))(t)) }
	bin := t.TempDir()
	build := command.New(t.Context(), "go", "build", "-o", bin, "./cmd/plimsoll")
	build.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS=linux")
	must(command.Output(build))(t)
	buildImage(t, image, read("examples/job/Dockerfile"), bin)
	archive := filepath.Join(bin, "image.tar")
	must(hostEngine(t).Run(t.Context(), "save", "--output", archive, image))(t)
	c.exec(t, "worker", read(archive), "ctr", "--namespace", "k8s.io", "images", "import", "--local", "-")
	c.create(t, read("examples/rbac.yaml"))

	c.create(t, strings.NewReplacer(
		"registry.example.com/plimsoll:1", image, "busybox:1.37", images.Busybox, "kubernetes.io/os: linux", "kubernetes.io/hostname: "+c.name+"-worker",
		"- --out=/out", "- --out=/out\n            - --focus=^volume-mount$\n            - --storage-class="+lvm.ClassName+"\n            - --image="+images.Busybox,
	).Replace(read("examples/job/job.yaml")))

	c.sh(t, "control-plane", `
until kubectl -n plimsoll logs --follow job/plimsoll -c run; do sleep 5; done
pod=$(kubectl -n plimsoll get pods -l job-name=plimsoll -o jsonpath={..metadata.name})
kubectl -n plimsoll cp -c report "$pod:/out" /var/out
kubectl -n plimsoll exec "$pod" -c report -- touch /out/copied
kubectl -n plimsoll wait --for=condition=Complete --timeout=2m job/plimsoll`)
	results := must(reports.Load(write(t, c.exec(t, "control-plane", "", "cat", "/var/out/results.json"))))(t)
	verdicts{results, t}.failOnly().are(reports.Passed, "", "volume-mount")
}

// openShiftRules has OpenShift's API group, gives each namespace a range of ids as it is created, and admits only pods that keep to it.
const openShiftRules = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: securitycontextconstraints.security.openshift.io},
spec: {group: security.openshift.io, scope: Cluster, names: {kind: SecurityContextConstraints, plural: securitycontextconstraints},
versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}
---
{apiVersion: admissionregistration.k8s.io/v1, kind: MutatingAdmissionPolicy, metadata: {name: ids}, spec: {reinvocationPolicy: Never,
matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [namespaces]}]},
mutations: [{patchType: ApplyConfiguration, applyConfiguration: {
expression: 'Object{metadata: Object.metadata{annotations: {"openshift.io/sa.scc.uid-range": "1000680000/10000"}}}'}}]}}
---
{apiVersion: admissionregistration.k8s.io/v1, kind: MutatingAdmissionPolicyBinding, metadata: {name: ids}, spec: {policyName: ids}}
---
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: ids}, spec: {
matchConstraints: {namespaceSelector: {matchExpressions: [{key: plimsoll.dev/run, operator: Exists}]},
resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]},
validations: [{message: the user is out of range, expression: 'object.spec.securityContext.runAsUser / 10000 == 100068'},
{reason: Forbidden, expression: 'object.spec.securityContext.fsGroup == 1000680000'}]}}
---
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: ids}, spec: {policyName: ids, validationActions: [Deny]}}`

func rangeOfIDs(t *testing.T, c cluster) {
	c.create(t, openShiftRules)
	c.sh(t, "control-plane", "until kubectl create namespace x --dry-run=server -o yaml | grep -q uid-range; do sleep 0.5; done")
	o := c.asExisting(t, plimsoll.Options{StorageClass: lvm.ClassName, Focus: "^volume-(mount|statefulset|fsgroup|fsgroup-always)$"})

	run(t, o).failOnly().are(reports.Passed, "", "volume-mount", "volume-statefulset", "volume-fsgroup-always").
		are(reports.Unsupported, "a second fsGroup", "volume-fsgroup")

	o.Config = write(t, "{version: 1, pods: {user: 1000}}")
	contains(t, "the error", must(plimsoll.Run(t.Context(), o))(t).Error, "the user is out of range")
}
