package config_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/plimsoll/plimsoll/config"
)

func load(t *testing.T, text string) (config.Config, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "c.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return config.Load(path)
}

func TestKeysChangeOnlyTheirOwnSettings(t *testing.T) {
	for text, change := range map[string]func(*config.Config){
		"": func(*config.Config) {},
		"cluster:\nlvm: {}\nclaimSize: 0\nsamples: {zone: 0}\nimages: {mirror: '', busybox: ''}": func(*config.Config) {},
		"cluster: {workers: 2}":           func(c *config.Config) { c.Cluster.Workers, c.Cluster.Zones = 2, 2 },
		"cluster: {workers: 9}":           func(c *config.Config) { c.Cluster.Workers = 9 },
		"cluster: {zones: 5, workers: 5}": func(c *config.Config) { c.Cluster.Workers, c.Cluster.Zones = 5, 5 },
		"cluster: {kubernetes: 1.32.0, nodeImage: 'kindest/node:v1.32.0', volumeStatsAggPeriod: 1s}": func(c *config.Config) {
			c.Cluster.Kubernetes, c.Cluster.NodeImage, c.Cluster.VolumeStatsAggPeriod = "v1.32.0", "kindest/node:v1.32.0", time.Second
		},
		"LVM: {Type: THIN, volume-group-size: 1Ti}": func(c *config.Config) {
			c.LVM = config.LVM{Type: config.Thin, VolumeGroupSize: resource.MustParse("1Ti")}
		},
		"images: {mirror: 'mirror.example.com:5000/a/b/', busybox: busybox}": func(c *config.Config) {
			c.Images = config.Images{Mirror: "mirror.example.com:5000/a/b", Busybox: "busybox"}
		},
		"rateLimits: {controllerManager: {qps: 20}, scheduler: {burst: 7}, plimsoll: {qps: 5, burst: 6}}": func(c *config.Config) {
			c.RateLimits.ControllerManager = config.RateLimit{QPS: 20, Burst: 40}
			c.RateLimits.Scheduler.Burst = 7
			c.RateLimits.Plimsoll = config.RateLimit{QPS: 5, Burst: 6}
		},
		"samples: {bind: 1, burst: 2, zone: 30, oom: 3, evict: 4, wipe: 5, lifecycle: 6}": func(c *config.Config) {
			c.Samples = config.Samples{Bind: 1, Burst: 2, Zone: 30, OOM: 3, Evict: 4, Wipe: 5, Lifecycle: 6}
		},
		"bursts: 1000": func(c *config.Config) { c.Bursts = []int{1000} },
		"claimSize: 1Gi\nlimits: {claims: 4, storage: 8Gi}": func(c *config.Config) {
			c.ClaimSize, c.Limits = resource.MustParse("1Gi"), config.Limits{Claims: 4, Storage: resource.MustParse("8Gi")}
		},
		"timeoutScale: 0.1\nparallel: 128": func(c *config.Config) { c.TimeoutScale, c.Parallel = 0.1, 128 },
	} {
		want := config.Default()
		change(&want)
		got, err := load(t, "version: 1\n"+text)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: error %v, difference:\n%s", text, err, diff)
		}
	}
}

func TestWrongSettingsAreRefusedWithTheirPlace(t *testing.T) {
	for text, want := range map[string]string{
		"cluster:\n  wrokers: 2":                 "c.yaml:3: cluster.wrokers: unknown key; did you mean workers?",
		"cluster: {workers: 0}":                  "cluster.workers: want a whole number from 1 to 9",
		"cluster: {workers: 10}":                 "cluster.workers: want",
		"cluster:\n  workers: 2\n  zones: 3":     "c.yaml:4: cluster.zones: want no more zones than workers (2)",
		"cluster: {kubernetes: v1.31.9}":         "cluster.kubernetes: want vX.Y.Z, from v1.32.0 on",
		"cluster: {kubernetes: 1.40}":            `got "1.40"`,
		"cluster: {nodeImage: --privileged}":     "cluster.nodeImage: want an image",
		"cluster: {volumeStatsAggPeriod: 11m}":   "from 1s to 10m",
		"lvm: {type: thinn}":                     "lvm.type: want Thick or Thin",
		"lvm: {volumeGroupSize: 1023Mi}":         "from 1Gi to 1Ti",
		"images: {mirror: 'https://m.example'}":  "images.mirror: want host[:port][/prefix]",
		"images: {busybox: 'busy box'}":          "images.busybox: want an image",
		"rateLimits: {scheduler: {qps: 0}}":      "rateLimits.scheduler.qps: want",
		"rateLimits: {plimsoll: {burst: 5}}":     "rateLimits.plimsoll.burst: a burst limits nothing",
		"samples: {zone: 29}":                    "samples.zone: want 0, or a whole number from 30",
		"bursts:\n- 10\n- 1001":                  "c.yaml:4: bursts[1]: want a whole number from 1 to 1000",
		"bursts: [5, 5]":                         "5 is in the list twice",
		"bursts: []":                             "the list is empty",
		"bursts: [1,2,3,4,5,6,7,8,9,10,11]":      "more than the limit of 10",
		"claimSize: 2Gi\nlimits: {storage: 1Gi}": "c.yaml:3: limits.storage: want room for one claim of claimSize (2Gi)",
		"timeoutScale: NaN":                      "timeoutScale: want a number from 0.1 to 100",
		"timeoutScale: 1,5":                      `got "1,5"`,
		"pods: {tolerations: [a:Sometimes]}":     "pods.tolerations[0]: want key[=value][:effect]",
		"pods: {nodeSelector: pool}":             "want key=value",
		"thresholds: [fdatasync under 10ms]":     "thresholds[0]: want BENCHMARK METRIC",
		"parallel: 129":                          "parallel: want a whole number from 0 to 128",
	} {
		if _, err := load(t, "version: 1\n"+text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func TestVersionMustBeOne(t *testing.T) {
	for text, want := range map[string]string{"parallel: 1": "version is missing", "version: 2": `c.yaml:1: version: want 1, got "2"`} {
		if _, err := load(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func TestExample(t *testing.T) {
	got, err := config.Load("../examples/config.yaml")
	if err != nil || got.Cluster.Workers != 4 || got.RateLimits.ControllerManager != (config.RateLimit{QPS: 20, Burst: 30}) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestManualShowsTheDefaults(t *testing.T) {
	manual, err := os.ReadFile("../docs/configuration.md")
	if err != nil {
		t.Fatal(err)
	}
	_, block, _ := strings.Cut(string(manual), "```yaml\n")
	block, _, _ = strings.Cut(block, "```")
	got, err := load(t, block)
	if diff := cmp.Diff(config.Default(), got); err != nil || diff != "" {
		t.Errorf("error %v, difference:\n%s", err, diff)
	}
}
