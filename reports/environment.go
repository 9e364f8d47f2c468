package reports

import (
	"cmp"
	"strconv"
)

type fact struct{ Name, Value string }

// facts lists every field, set or not, so that two lists line up.
func (e Environment) facts() []fact {
	return []fact{
		{"Driver", e.Driver},
		{"Provisioner", e.Provisioner},
		{"Storage class", e.StorageClass},
		{"Volume type", e.VolumeType},
		{"Activation", e.Activation},
		{"Backing store", e.BackingStore},
		{"Claim size", e.ClaimSize},
		{"Kubernetes", e.Kubernetes},
		{"Nodes", positive(e.Nodes)},
		{"Zones", positive(e.Zones)},
		{"Runtime", e.Runtime},
		{"Engine", e.Engine},
		{"Images", e.Images},
		{"Kernel", e.Kernel},
		{"cgroup", e.Cgroup},
		{"CPU model", e.CPUModel},
		{"CPUs", positive(e.CPUs)},
		{"Client rate limits", e.RateLimits},
		{"volumeStatsAggPeriod", e.VolumeStatsAggPeriod},
		{"Plimsoll", e.Plimsoll},
	}
}

func positive(n int) string {
	if n <= 0 {
		return ""
	}
	return strconv.Itoa(n)
}

// target reads "lvm on Kubernetes v1.37.2".
func (e Environment) target() string {
	return brief(cmp.Or(joinSet(" on ", e.Driver, around("Kubernetes ", e.Kubernetes, "")), "an unknown cluster"))
}

// setting is the few facts that most affect the figures.
func (e Environment) setting() string {
	counted := func(n int, noun string) string {
		if n <= 0 {
			return ""
		}
		return plural(n, noun)
	}
	return brief(joinSet(" · ",
		joinSet(" in ", counted(e.Nodes, "node"), counted(e.Zones, "zone")),
		counted(e.CPUs, "CPU"), e.Engine, around("cgroup ", e.Cgroup, ""), around("", e.Activation, " activation")))
}
