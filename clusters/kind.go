package clusters

import (
	"fmt"
	"path/filepath"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/kind/pkg/apis/config/v1alpha4"

	"github.com/plimsoll/plimsoll/config"
)

// QuickStatsPeriod is the control plane kubelet's volumeStatsAggPeriod, so that one cluster shows eviction at two periods.
const QuickStatsPeriod = time.Second

// coreDNSPatch runs one replica, where its image is, and spares it the waits for kube-proxy and for its next probe.
const coreDNSPatch = `
spec:
  replicas: 1
  template:
    spec:
      nodeSelector: {node-role.kubernetes.io/control-plane: ""}
      containers:
      - name: coredns
        readinessProbe: {periodSeconds: 1, timeoutSeconds: 10, failureThreshold: 30}
        livenessProbe: null
        env:
        - {name: KUBERNETES_SERVICE_HOST, valueFrom: {fieldRef: {fieldPath: status.hostIP}}}
        - {name: KUBERNETES_SERVICE_PORT, value: "6443"}
`

// componentPatch keeps the kubelet from probing a part of the control plane, or killing it for being slow, which on a busy
// host only makes it slower.
func componentPatch(name, cpu string) stateFile {
	return stateFile{"patches/" + name + ".yaml", "spec: {containers: [{name: " + name + `, livenessProbe: null, startupProbe: null, readinessProbe: null,
  resources: {requests: {cpu: ` + cpu + `}}}]}
`}
}

// KindConfig is the cluster as kind sees it, with its state in dir.
func (r Record) KindConfig(dir string) *v1alpha4.Cluster {
	node := func(role v1alpha4.NodeRole) v1alpha4.Node {
		return v1alpha4.Node{Role: role, Image: r.NodeImage, ExtraMounts: []v1alpha4.Mount{
			{HostPath: filepath.Join(dir, "files"), ContainerPath: filesMount, Readonly: true},
			{HostPath: filepath.Join(dir, "files"), ContainerPath: ownerMount + r.Owner, Readonly: true},
			{HostPath: filepath.Join(dir, "files", containerdDropIns), ContainerPath: "/etc/systemd/system/" + containerdDropIns, Readonly: true},
			{HostPath: filepath.Join(dir, "shared"), ContainerPath: SharedDir},
		}}
	}
	nodes := []v1alpha4.Node{node(v1alpha4.ControlPlaneRole)}
	// A flag, because kubeadm gives every node the control plane's kubelet configuration.
	nodes[0].KubeadmConfigPatches = kubeadmPatches(func(args func(...arg) string, _ bool) string {
		return "kind: InitConfiguration\npatches: {directory: " + filesMount + "/patches}\nnodeRegistration: {kubeletExtraArgs: " +
			args(arg{"volume-stats-agg-period", QuickStatsPeriod.String()}) + "}"
	})
	for i := range r.Config.Cluster.Workers {
		worker := node(v1alpha4.WorkerRole)
		worker.Labels = map[string]string{corev1.LabelTopologyZone: fmt.Sprintf("zone-%c", 'a'+i%r.Config.Cluster.Zones)}
		nodes = append(nodes, worker)
	}
	return &v1alpha4.Cluster{
		Kind: "Cluster", APIVersion: "kind.x-k8s.io/v1alpha4",
		Nodes: nodes,
		// Routes between the nodes need no image, so built and published nodes have the same network.
		Networking: v1alpha4.Networking{DisableDefaultCNI: true},
		KubeadmConfigPatches: append(kubeadmPatches(r.controlPlanePatch),
			r.timeoutsPatch("InitConfiguration"), r.timeoutsPatch("JoinConfiguration"),
			// A volume is mounted, and detached, only once the node's status shows its use, which by default takes up to 10 s.
			fmt.Sprintf("kind: KubeletConfiguration\nfailCgroupV1: false\nvolumeStatsAggPeriod: %s\nnodeStatusUpdateFrequency: %s\nnodeStatusReportFrequency: 5m",
				r.Config.Cluster.VolumeStatsAggPeriod, min(r.stretched(time.Second), 10*time.Second))),
	}
}

func (r Record) controlPlanePatch(args func(...arg) string, v4 bool) string {
	limited := func(limit config.RateLimit, more ...arg) string {
		return args(append([]arg{{"leader-elect", "false"}, {"kube-api-qps", fmt.Sprint(limit.QPS)}, {"kube-api-burst", fmt.Sprint(limit.Burst)}}, more...)...)
	}
	limits := r.Config.RateLimits
	// etcd gives up on a request after 5 s and two election timeouts, which it allows up to 50 s.
	election := min(r.stretched(time.Second), 50*time.Second).Milliseconds()
	patch := fmt.Sprintf("kind: ClusterConfiguration\napiServer: {extraArgs: %s}\ncontrollerManager: {extraArgs: %s}\nscheduler: {extraArgs: %s}\netcd: {local: {extraArgs: %s}}",
		args(arg{"enable-priority-and-fairness", "false"}, arg{"max-requests-inflight", "0"}, arg{"max-mutating-requests-inflight", "0"},
			arg{"request-timeout", r.stretched(time.Minute).String()},
			// Only the request queues need these counts, which list every kind of object each minute.
			arg{"etcd-count-metric-poll-period", "0"}),
		limited(limits.ControllerManager, arg{"node-monitor-grace-period", r.stretched(50 * time.Second).String()}), limited(limits.Scheduler),
		// etcd shares one disk with the volumes under test, whose syncs would otherwise be in every figure.
		args(arg{"unsafe-no-fsync", "true"}, arg{"election-timeout", fmt.Sprint(election)}, arg{"heartbeat-interval", fmt.Sprint(election / 10)}))
	if v4 {
		patch += "\nencryptionAlgorithm: ECDSA-P256"
	}
	return patch
}

// timeoutsPatch stretches kubeadm's own waits by timeoutScale. Only its newer format has them.
func (r Record) timeoutsPatch(kind string) string {
	return fmt.Sprintf("apiVersion: kubeadm.k8s.io/v1beta4\nkind: %s\ntimeouts: {kubernetesAPICall: %[2]s, "+
		"controlPlaneComponentHealthCheck: %[2]s, kubeletHealthCheck: %[2]s, tlsBootstrap: %[2]s, discovery: %[2]s}", kind, r.scaled(4*time.Minute))
}

type arg struct{ name, value string }

// kubeadmPatches writes a patch for both kubeadm formats that kind uses, which spell arguments differently.
func kubeadmPatches(patch func(args func(...arg) string, v4 bool) string) []string {
	spelt := func(open, format, end string) func(...arg) string {
		return func(args ...arg) string {
			parts := make([]string, len(args))
			for i, a := range args {
				parts[i] = fmt.Sprintf(format, a.name, a.value)
			}
			return open + strings.Join(parts, ", ") + end
		}
	}
	return []string{
		"apiVersion: kubeadm.k8s.io/v1beta3\n" + patch(spelt("{", "%s: %q", "}"), false),
		"apiVersion: kubeadm.k8s.io/v1beta4\n" + patch(spelt("[", "{name: %s, value: %q}", "]"), true),
	}
}
