// Package config is the optional configuration file: its settings, their defaults and their limits.
package config

import (
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
)

// Config is every setting of a run. The tags give each setting's key in the file, and its limits.
type Config struct {
	Cluster    Cluster    `key:"cluster"`
	LVM        LVM        `key:"lvm"`
	Images     Images     `key:"images"`
	RateLimits RateLimits `key:"rateLimits"`
	Samples    Samples    `key:"samples"`
	// Bursts are the numbers of claims that the burst benchmark makes at once.
	Bursts []int `key:"bursts" range:"1 to 1000" items:"10" replace:"true"`
	// ClaimSize is the size of an ordinary claim. Zero leaves it to the run.
	ClaimSize resource.Quantity `key:"claimSize" range:"1Mi to 1Ti" or:"0"`
	Limits    Limits            `key:"limits"`
	Pods      Pods              `key:"pods"`
	// Thresholds are in reports.ThresholdForm.
	Thresholds []string `key:"thresholds" format:"threshold"`
	// TimeoutScale multiplies every timeout.
	TimeoutScale float64 `key:"timeoutScale" range:"0.1 to 100"`
	// Parallel is how many checks run side by side. Zero leaves it to the run.
	Parallel int `key:"parallel" range:"0 to 128"`
}

// Cluster is the shape of a cluster that Plimsoll makes.
type Cluster struct {
	Workers int `key:"workers" range:"1 to 9"`
	Zones   int `key:"zones" range:"1 to 9"`
	// Kubernetes is vX.Y.Z, or "" for the version that Plimsoll was built for.
	Kubernetes string `key:"kubernetes" format:"kubernetes"`
	// NodeImage replaces the kind node image, unless it is "".
	NodeImage            string        `key:"nodeImage" format:"image"`
	VolumeStatsAggPeriod time.Duration `key:"volumeStatsAggPeriod" range:"1s to 10m"`
}

// LVMType is how the bundled driver allocates volumes.
type LVMType string

// The kinds of logical volume.
const (
	Thick LVMType = "Thick"
	Thin  LVMType = "Thin"
)

// LVM sets up the bundled driver.
type LVM struct {
	Type LVMType `key:"type" oneof:"Thick Thin"`
	// VolumeGroupSize is the size of the volume group on each worker.
	VolumeGroupSize resource.Quantity `key:"volumeGroupSize" range:"1Gi to 1Ti"`
}

// Images says where images come from. An empty field changes nothing.
type Images struct {
	// Mirror is host[:port][/prefix], and replaces every registry.
	Mirror  string `key:"mirror" format:"mirror"`
	Busybox string `key:"busybox" format:"image"`
	// Fio is any image that has fio and a shell.
	Fio string `key:"fio" format:"image"`
}

// Pods says where the pods under test run, and as whom.
type Pods struct {
	// NodeSelector has labels, each as key=value.
	NodeSelector []string `key:"nodeSelector" format:"label"`
	// Tolerations has taints, each as key[=value][:effect].
	Tolerations []string `key:"tolerations" format:"taint"`
	// User is their user, group and fsGroup. Zero leaves it to the run.
	User int `key:"user" range:"0 to 2147480000"`
}

// RateLimits are the limits of the API clients that a benchmark's result depends on.
type RateLimits struct {
	ControllerManager RateLimit `key:"controllerManager"`
	Scheduler         RateLimit `key:"scheduler"`
	Plimsoll          RateLimit `key:"plimsoll"`
}

// RateLimit is a token bucket. The zero value is no limit; otherwise both fields are positive.
type RateLimit struct {
	QPS   int `key:"qps" range:"0 to 100000"`
	Burst int `key:"burst" range:"0 to 200000"`
}

// Samples are the benchmarks' sample counts. Zero leaves a count to its benchmark.
type Samples struct {
	Bind      int `key:"bind" range:"0 to 10000"`
	Burst     int `key:"burst" range:"0 to 10000"`
	Zone      int `key:"zone" range:"30 to 10000" or:"0"`
	OOM       int `key:"oom" range:"0 to 10000"`
	Evict     int `key:"evict" range:"0 to 10000"`
	Wipe      int `key:"wipe" range:"0 to 10000"`
	Lifecycle int `key:"lifecycle" range:"0 to 10000"`
	IO        int `key:"io" range:"0 to 100"`
	Failover  int `key:"failover" range:"0 to 10000"`
}

// Limits cap what a run holds at once. Zero leaves a cap to the run.
type Limits struct {
	Claims  int               `key:"claims" range:"0 to 10000"`
	Storage resource.Quantity `key:"storage" range:"1Mi to 100Ti" or:"0"`
}

// Default is the configuration of a run that has no file.
func Default() Config {
	lifted := RateLimit{QPS: 2000, Burst: 4000}
	return Config{
		Cluster:      Cluster{Workers: 3, Zones: 3, VolumeStatsAggPeriod: time.Minute},
		LVM:          LVM{Type: Thick, VolumeGroupSize: resource.MustParse("16Gi")},
		RateLimits:   RateLimits{ControllerManager: lifted, Scheduler: lifted},
		Bursts:       []int{10, 100},
		TimeoutScale: 1,
	}
}
