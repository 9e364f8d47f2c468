package clusters

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/plimsoll/plimsoll/config"
)

func TestCheckName(t *testing.T) {
	for name, valid := range map[string]bool{
		"a": true, "0-a": true, strings.Repeat("a", 40): true, strings.Repeat("a", 41): false,
		"": false, "-a": false, "a-": false, "A": false, "a.b": false, "a_b": false, "../a": false, "a b": false, "a\n": false,
	} {
		if err := CheckName(name); (err == nil) != valid {
			t.Errorf("%q gave %v", name, err)
		}
	}
}

func TestWorkersAreDealtAmongZones(t *testing.T) {
	for _, c := range []struct {
		workers, zones int
		want           string
	}{
		{1, 1, "control-plane: worker:zone-a"},
		{3, 3, "control-plane: worker:zone-a worker:zone-b worker:zone-c"},
		{3, 2, "control-plane: worker:zone-a worker:zone-b worker:zone-a"},
	} {
		r := Record{Config: config.Config{Cluster: config.Cluster{Workers: c.workers, Zones: c.zones}}}
		var nodes []string
		for _, node := range r.KindConfig("/state").Nodes {
			nodes = append(nodes, string(node.Role)+":"+node.Labels[corev1.LabelTopologyZone])
		}
		if got := strings.Join(nodes, " "); got != c.want || len(r.nodes()) != len(nodes) {
			t.Errorf("got %q named %q, want %q", got, r.nodes(), c.want)
		}
	}
}

func TestPatchesCarryTheSettingsInEachFormat(t *testing.T) {
	r := Record{Config: config.Default()}
	r.Config.RateLimits.ControllerManager, r.Config.RateLimits.Scheduler = config.RateLimit{QPS: 20, Burst: 30}, config.RateLimit{QPS: 50, Burst: 100}
	r.Config.TimeoutScale = 100
	cluster := r.KindConfig("/state")
	got := map[string]string{}
	for _, patch := range append(cluster.KubeadmConfigPatches, cluster.Nodes[0].KubeadmConfigPatches...) {
		text, err := yaml.YAMLToJSONStrict([]byte(patch))
		var header struct{ APIVersion, Kind string }
		if err != nil || yaml.Unmarshal(text, &header) != nil {
			t.Fatalf("%v in:\n%s", err, patch)
		}
		got[strings.TrimPrefix(header.APIVersion, "kubeadm.k8s.io/")+" "+header.Kind] = string(text)
	}
	for _, c := range [][2]string{
		{"v1beta3 ClusterConfiguration", `"controllerManager":{"extraArgs":{"kube-api-burst":"30","kube-api-qps":"20",`},
		{"v1beta3 ClusterConfiguration", `"scheduler":{"extraArgs":{"kube-api-burst":"100","kube-api-qps":"50",`},
		{"v1beta4 ClusterConfiguration", `{"name":"kube-api-qps","value":"50"},{"name":"kube-api-burst","value":"100"}]`},
		{"v1beta3 ClusterConfiguration", `"election-timeout":"50000","heartbeat-interval":"5000"`},
		{"v1beta3 InitConfiguration", `"kubeletExtraArgs":{"volume-stats-agg-period":"1s"}`},
		{"v1beta4 InitConfiguration", `"kubeletExtraArgs":[{"name":"volume-stats-agg-period","value":"1s"}]`},
		{" KubeletConfiguration", `"volumeStatsAggPeriod":"1m0s"`},
	} {
		if !strings.Contains(got[c[0]], c[1]) {
			t.Errorf("%s lacks %s: %s", c[0], c[1], got[c[0]])
		}
	}
	var dns appsv1.Deployment
	if err := yaml.UnmarshalStrict([]byte(coreDNSPatch), &dns); err != nil || !cmp.Equal(dns.Spec.Replicas, new(int32(1))) {
		t.Errorf("CoreDNS's patch gave %+v, %v", dns.Spec, err)
	}
}
