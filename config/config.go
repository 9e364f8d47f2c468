// Package config is the optional configuration file: its settings, their defaults and their limits.
package config

import (
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
)

// Config is every setting of a run. Its fields are named after the file's keys.
type Config struct {
	Cluster    Cluster
	LVM        LVM
	Images     Images
	RateLimits RateLimits
	Samples    Samples
	// Bursts are the numbers of claims that the burst benchmark makes at once.
	Bursts []int
	// ClaimSize is the size of an ordinary claim. Zero leaves it to the run.
	ClaimSize resource.Quantity
	Limits    Limits
	// TimeoutScale multiplies every timeout.
	TimeoutScale float64
	// Parallel is how many checks run side by side. Zero leaves it to the run.
	Parallel int
}

// Cluster is the shape of a cluster that Plimsoll makes.
type Cluster struct {
	Workers int
	Zones   int
	// Kubernetes is vX.Y.Z, or "" for the version that Plimsoll was built for.
	Kubernetes string
	// NodeImage replaces the kind node image, unless it is "".
	NodeImage            string
	VolumeStatsAggPeriod time.Duration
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
	Type LVMType
	// VolumeGroupSize is the size of the volume group on each worker.
	VolumeGroupSize resource.Quantity
}

// Images says where images come from. An empty field changes nothing.
type Images struct {
	// Mirror is host[:port][/prefix], and replaces every registry.
	Mirror  string
	Busybox string
}

// RateLimits are the limits of the API clients that a benchmark's result depends on.
type RateLimits struct {
	ControllerManager RateLimit
	Scheduler         RateLimit
	Plimsoll          RateLimit
}

// RateLimit is a token bucket. The zero value is no limit; otherwise both fields are positive.
type RateLimit struct{ QPS, Burst int }

// Samples are the benchmarks' sample counts. Zero leaves a count to its benchmark.
type Samples struct{ Bind, Burst, Zone, OOM, Evict, Wipe, Lifecycle int }

// Limits cap what a run holds at once. Zero leaves a cap to the run.
type Limits struct {
	Claims  int
	Storage resource.Quantity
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
