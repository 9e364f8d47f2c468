package drivers_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/plimsoll/plimsoll"
	"github.com/plimsoll/plimsoll/clusters/images"
	"github.com/plimsoll/plimsoll/driver/deploy"
	"github.com/plimsoll/plimsoll/driver/params"
	"github.com/plimsoll/plimsoll/feature"
	"github.com/plimsoll/plimsoll/kube"
	"github.com/plimsoll/plimsoll/reports"
	"github.com/plimsoll/plimsoll/suites"
	"github.com/plimsoll/plimsoll/suites/lvm"
	"github.com/plimsoll/plimsoll/target"
)

// bundledFile describes the bundled driver as anyone's, with the given class and capabilities.
func bundledFile(t *testing.T, class, capabilities string) string {
	return write(t, fmt.Sprintf(`
StorageClass: {FromExistingClassName: %s}
SnapshotClass: {FromName: true}
DriverInfo: {Name: %s, Capabilities: {snapshotDataSource: true, %s}}`, class, params.DriverName, capabilities))
}

// createClass gives the bundled driver another class over the default groups, for the length of the test.
func (c cluster) createClass(t *testing.T, name, fields string) string {
	c.create(t, fmt.Sprintf(`{apiVersion: storage.deckhouse.io/v1alpha1, kind: LocalStorageClass, metadata: {name: %s},
spec: {%s, lvm: {type: Thick, lvmVolumeGroups: [{labelSelector: {matchLabels: {plimsoll/default: "true"}}}]}}}`, name, fields))
	c.kubectl(t, "", "wait", "--for=condition=Ready", "lsc/"+name)
	return name
}

// TestOtherClusters sets up the bundled driver and its cluster as other people have theirs.
func TestOtherClusters(t *testing.T) {
	c := up(t, "others", "")
	for name, test := range map[string]func(*testing.T, cluster){
		"a tainted worker and a class that is Immediate and Retain": taintedWorker,
		"a node without the driver":                                 unregisteredNode,
		"fsGroupPolicy None":                                        noFSGroup,
		"a driver that rounds up":                                   roundsUp,
		"a LimitRange":                                              limitRange,
		"a class that cannot provision":                             cannotProvision,
		"an in-tree class with no CSI driver":                       inTreeClass,
		"required profiles":                                         requiredProfiles,
		"a stranger's finalizer":                                    strangersFinalizer,
		"a snapshot that its controller never lets go":              forgottenSnapshot,
		"probe":                    probeBundled,
		"a Job":                    asJob,
		"OpenShift's range of ids": rangeOfIDs,
	} {
		t.Run(name, func(t *testing.T) { test(t, c) })
	}
}

func taintedWorker(t *testing.T, c cluster) {
	node := c.name + "-worker2"
	c.kubectl(t, "", "taint", "node", node, "dedicated=x:NoSchedule")
	t.Cleanup(func() { c.kubectl(t, "", "taint", "node", node, "dedicated-") })
	class := c.createClass(t, "immediate", "reclaimPolicy: Retain, volumeBindingMode: Immediate")
	o := c.asExisting(t, plimsoll.Options{Driver: bundledFile(t, class, "pvcDataSource: true, topology: true, multipods: true"), Focus: driverChecks()})

	var plan strings.Builder
	must(0, plimsoll.DryRun(t.Context(), o, &plan))(t)

	contains(t, "the plan", plan.String(), "Node "+node+" is left out, as it has the taint dedicated=x:NoSchedule")
	run(t, o).failOnly().are(reports.Passed, "", "binding-immediate", "volume-clone", "volume-statefulset", "reclaim-delete")
}

func unregisteredNode(t *testing.T, c cluster) {
	only := func(hostname string) {
		c.kubectl(t, "", "patch", "--namespace", deploy.Namespace, "daemonset", deploy.NodeName, "--patch",
			`{"spec":{"template":{"spec":{"nodeSelector":{"kubernetes.io/hostname":`+hostname+`}}}}}`)
		c.kubectl(t, "", "rollout", "status", "--namespace", deploy.Namespace, "daemonset", deploy.NodeName)
	}
	// By name, as the plugin that stays is restarted, and so is unregistered for a moment too.
	awaitRegistered := func(nodes ...string) {
		c.sh(t, "control-plane", fmt.Sprintf(`until [ "$(kubectl get csinodes --output 'jsonpath={..nodeID}')" = %q ]; do sleep 0.2; done`, strings.Join(nodes, " ")))
	}
	only(strconv.Quote(c.name + "-worker"))
	t.Cleanup(func() {
		only("null")
		awaitRegistered(c.name+"-worker", c.name+"-worker2", c.name+"-worker3")
	})
	for _, node := range []string{"worker2", "worker3"} {
		c.sh(t, node, "rm /var/lib/kubelet/plugins_registry/*")
	}
	awaitRegistered(c.name + "-worker")

	v := run(t, c.asExisting(t, plimsoll.Options{Driver: bundledFile(t, lvm.ClassName, "RWX: true"), Focus: "^(volume-mount|volume-statefulset|access-rwx)$"}))

	v.failOnly().are(reports.Passed, "", "volume-mount", "volume-statefulset").are(reports.Unsupported, "serves one node", "access-rwx")
	contains(t, "the notes", strings.Join(v.Notes, "\n"), c.name+"-worker2 and "+c.name+"-worker3", "has not registered")
}

func noFSGroup(t *testing.T, c cluster) {
	policy := func(name string) {
		c.kubectl(t, "", "patch", "csidriver", params.DriverName, "--patch", `{"spec":{"fsGroupPolicy":"`+name+`"}}`)
	}
	policy("None")
	t.Cleanup(func() { policy("File") })
	const others = "pvcDataSource: true, controllerExpansion: true, onlineExpansion: false, multipods: true"

	declared := run(t, c.asExisting(t, plimsoll.Options{Driver: bundledFile(t, lvm.ClassName, "fsGroup: true, "+others), Focus: driverChecks()}))
	declared.failOnly("volume-fsgroup").are(reports.Passed, "", "volume-data-integrity", "snapshot-restore", "expansion-grow")
	contains(t, "the evidence", fmt.Sprint(declared.check("volume-fsgroup").Evidence), "fsGroupPolicy: None", "uid=1001", "drwxr-xr-x")

	run(t, c.asExisting(t, plimsoll.Options{Driver: bundledFile(t, lvm.ClassName, others), Focus: "^volume-(fsgroup|mount)$"})).
		failOnly().are(reports.Unsupported, "does not declare", "volume-fsgroup")
}

func roundsUp(t *testing.T, c cluster) {
	class := c.createClass(t, "xfs", "reclaimPolicy: Delete, volumeBindingMode: WaitForFirstConsumer, fsType: xfs") // 64Mi becomes 300Mi.
	const grows = "controllerExpansion: true, nodeExpansion: true, pvcDataSource: true, sizedFilesystem: true"
	checks := []string{"expansion-grow", "expansion-filesystem", "volume-expand-online", "volume-clone", "snapshot-restore", "snapshot-restore-size", "volume-filesystem-size"}
	focus := "^(" + strings.Join(checks, "|") + ")$"

	run(t, c.asExisting(t, plimsoll.Options{Driver: bundledFile(t, class, grows), Focus: focus})).failOnly().are(reports.Passed, "", checks...)

	v := run(t, c.asExisting(t, plimsoll.Options{Driver: bundledFile(t, class, grows+", offlineExpansion: false"), Focus: "^(expansion-(grow|filesystem)|volume-expand-online)$", Require: []string{"expansion"}}))
	v.failOnly().are(reports.Unsupported, "offline-expansion", "expansion-grow", "expansion-filesystem").are(reports.Passed, "", "volume-expand-online")
}

func limitRange(t *testing.T, c cluster) {
	c.create(t, `{apiVersion: v1, kind: LimitRange, metadata: {name: memory, namespace: default}, spec: {limits: [{type: Container, default: {memory: 40Mi}}]}}`)
	inDefault := suites.Suite{Discover: func(_ context.Context, _ *kube.Client, c *target.Cluster) error {
		c.Namespace = "default"
		return nil
	}}

	v := run(t, c.asExisting(t, plimsoll.Options{StorageClass: lvm.ClassName, Focus: "^emptydir-", Suites: []suites.Suite{inDefault}}))

	v.failOnly().are(reports.Unsupported, "memory limit", "emptydir-tmpfs-default").are(reports.Passed, "", "emptydir-tmpfs-pod-limit", "emptydir-memory-charge")
}

func cannotProvision(t *testing.T, c cluster) {
	c.create(t, `{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: typo}, provisioner: `+params.DriverName+`,
volumeBindingMode: WaitForFirstConsumer, parameters: {tpye: Thick}}`)
	o := c.asExisting(t, plimsoll.Options{
		StorageClass: "typo", Config: write(t, "{version: 1, timeoutScale: 0.1}"),
		Focus: "^(volume-provision|volume-data-integrity|reclaim-delete|topology-follows-pv|binding-class-arrives|binding-wffc-waits)$",
	})

	v := run(t, o).failOnly("volume-provision").are(reports.Passed, "", "binding-wffc-waits").
		are(reports.Skipped, "that volume-provision reports", "volume-data-integrity", "reclaim-delete", "topology-follows-pv", "binding-class-arrives")

	contains(t, "what was seen", v.check("volume-provision").Seen, "Warning ProvisioningFailed", "tpye")
}

func inTreeClass(t *testing.T, c cluster) {
	c.create(t, `{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: gp2}, provisioner: kubernetes.io/aws-ebs}`)

	err := plimsoll.DryRun(t.Context(), c.asExisting(t, plimsoll.Options{StorageClass: "gp2"}), io.Discard)

	contains(t, "the error", fmt.Sprint(err), "ebs.csi.aws.com, which is not installed")
}

func requiredProfiles(t *testing.T, c cluster) {
	o := plimsoll.Options{Require: []string{"core", "ephemeral"}, Focus: "^(volume-mount|access-rw|binding-csi-attach|ephemeral-claim|emptydir-(hugepages|location))"}
	run(t, c.asOurs(t, o)).failOnly().are(reports.Unsupported, "", "access-rwx", "binding-csi-attach", "emptydir-hugepages")

	o.StorageClass = lvm.ClassName
	run(t, c.asExisting(t, o)).failOnly().are(reports.Unsupported, "", "access-rwx", "emptydir-location")
}

func strangersFinalizer(t *testing.T, c cluster) {
	c.kubectl(t, `{apiVersion: storage.k8s.io/v1, kind: StorageClass, provisioner: none,
metadata: {name: held, labels: {plimsoll.dev/run: killed}, finalizers: [example.com/backup]}}`, "create", "-f", "-")
	o := c.asExisting(t, plimsoll.Options{})

	said := fmt.Sprint(plimsoll.Clean(t.Context(), o, "killed", false))

	contains(t, "the error", said, "StorageClass held", "example.com/backup")
	remedy := strings.Split(said+"``", "`")[1]
	c.sh(t, "control-plane", remedy)
	if left := c.kubectl(t, "", "get", "storageclass", "held", "--ignore-not-found"); left != "" {
		t.Errorf("after %s there is still %s", remedy, left)
	}
}

// forgottenSnapshot leaves a snapshot as the controller does when it misses the deletion of the content.
func forgottenSnapshot(t *testing.T, c cluster) {
	scale := func(replicas string) {
		c.kubectl(t, "", "scale", "--namespace", deploy.Namespace, "deployment", deploy.SnapshotControllerName, "--replicas", replicas)
		c.sh(t, "control-plane", "until [ $(kubectl get pods -A -l app="+deploy.SnapshotControllerName+" -o name | wc -l) = "+replicas+" ]; do sleep 0.2; done")
	}
	scale("0")
	t.Cleanup(func() { scale("1") })
	c.kubectl(t, `{apiVersion: snapshot.storage.k8s.io/v1, kind: VolumeSnapshot, spec: {source: {persistentVolumeClaimName: gone}},
metadata: {name: held, labels: {plimsoll.dev/run: forgot}, finalizers: [snapshot.storage.kubernetes.io/volumesnapshot-bound-protection]}}`, "create", "-f", "-")
	c.kubectl(t, "", "patch", "volumesnapshot", "held", "--subresource=status", "--type=merge", "--patch", `{"status":{"boundVolumeSnapshotContentName":"gone"}}`)

	must(0, plimsoll.Clean(t.Context(), c.asExisting(t, plimsoll.Options{}), "forgot", false))(t)

	if left := c.kubectl(t, "", "get", "volumesnapshot", "held", "--ignore-not-found"); left != "" {
		t.Errorf("there is still %s", left)
	}
}

func probeBundled(t *testing.T, c cluster) {
	class := c.createClass(t, "probed", "reclaimPolicy: Delete, volumeBindingMode: WaitForFirstConsumer, fsType: xfs")
	c.create(t, `{apiVersion: snapshot.storage.k8s.io/v1, kind: VolumeSnapshotClass, metadata: {name: probed}, deletionPolicy: Delete, driver: `+params.DriverName+`}`)

	text := must(plimsoll.Probe(t.Context(), c.asExisting(t, plimsoll.Options{StorageClass: class})))(t)

	expectProbed(t, text, "1Mi", sets.List(lvm.Driver().Capabilities.Delete(feature.Capacity))...)
}

func TestAFailedUpKeepsTheDriversLogs(t *testing.T) {
	manifest := write(t, `{apiVersion: apps/v1, kind: Deployment, metadata: {name: plugin}, spec: {selector: {matchLabels: {app: plugin}},
template: {metadata: {labels: {app: plugin}}, spec: {containers: [{name: plugin, image: `+images.Busybox+`, imagePullPolicy: Never,
command: [sh, -c, 'echo the backend is not there; sleep 1000']}]}}}}
---
{apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: csi.example.com}}`)
	o := plimsoll.Options{
		Driver: write(t, "{Manifests: ["+manifest+"], StorageClass: {FromName: true}, DriverInfo: {Name: csi.example.com}}"),
		Config: write(t, "{version: 1, cluster: {workers: 1}, timeoutScale: 0.5}"), Out: t.TempDir(), Progress: display,
	}

	results := must(plimsoll.Run(t.Context(), o))(t)

	contains(t, "the error", results.Error, "csi.example.com is registered on no node", "driver.log")
	contains(t, "the log", string(must(os.ReadFile(filepath.Join(o.Out, "driver.log")))(t)), "the backend is not there")
}
