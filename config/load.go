package config

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/plimsoll/plimsoll/internal/yamlfile"
)

// The limits that more than one key shares, or that a message names.
const (
	maxFileKiB       = 64
	maxWorkers       = 9
	maxSamples       = 10000
	maxRate          = 100000
	oldestKubernetes = "v1.32.0"
)

// Load reads a configuration file over the defaults. Its error has a line for each mistake.
func Load(path string) (Config, error) {
	doc, err := yamlfile.One(yamlfile.Disk{}, path, maxFileKiB)
	if err != nil {
		return Config{}, err
	}
	c := Default()
	if err := c.read(doc); err != nil {
		return Config{}, err
	}
	return c, nil
}

func (c *Config) read(doc yamlfile.Value) error {
	var format string
	var storage yamlfile.Value
	err := yamlfile.Keys{
		"version": yamlfile.Enum(&format, "1"),
		"cluster": c.Cluster.read,
		"lvm": yamlfile.Keys{
			"type":            yamlfile.Enum(&c.LVM.Type, Thick, Thin),
			"volumeGroupSize": yamlfile.Size(&c.LVM.VolumeGroupSize, "1Gi", "1Ti"),
		}.Strict(),
		"images": yamlfile.Keys{
			"mirror":  yamlfile.Scalar(&c.Images.Mirror, "host[:port][/prefix], with no https://", parseMirror),
			"busybox": yamlfile.Image(&c.Images.Busybox),
		}.Strict(),
		"rateLimits": yamlfile.Keys{
			"controllerManager": c.RateLimits.ControllerManager.reader(1),
			"scheduler":         c.RateLimits.Scheduler.reader(1),
			"plimsoll":          c.RateLimits.Plimsoll.reader(0),
		}.Strict(),
		"samples": yamlfile.Keys{
			"bind":      yamlfile.Int(&c.Samples.Bind, 0, maxSamples),
			"zone":      yamlfile.IntOrZero(&c.Samples.Zone, 30, maxSamples),
			"oom":       yamlfile.Int(&c.Samples.OOM, 0, maxSamples),
			"evict":     yamlfile.Int(&c.Samples.Evict, 0, maxSamples),
			"wipe":      yamlfile.Int(&c.Samples.Wipe, 0, maxSamples),
			"burst":     yamlfile.Int(&c.Samples.Burst, 0, maxSamples),
			"lifecycle": yamlfile.Int(&c.Samples.Lifecycle, 0, maxSamples),
		}.Strict(),
		"bursts":    c.readBursts,
		"claimSize": yamlfile.SizeOrZero(&c.ClaimSize, "1Mi", "1Ti"),
		"limits": yamlfile.Keys{
			"claims":  yamlfile.Int(&c.Limits.Claims, 0, 10000),
			"storage": yamlfile.At(&storage, yamlfile.SizeOrZero(&c.Limits.Storage, "1Mi", "100Ti")),
		}.Strict(),
		"timeoutScale": yamlfile.Float(&c.TimeoutScale, 0.1, 100),
		"parallel":     yamlfile.Int(&c.Parallel, 0, 128),
	}.Strict()(doc)
	switch {
	case err != nil:
		return err
	case format == "":
		return doc.Errorf("version is missing: add the line \"version: 1\"")
	case !c.Limits.Storage.IsZero() && c.Limits.Storage.Cmp(c.ClaimSize) < 0:
		return storage.Want("room for one claim of claimSize (%s)", &c.ClaimSize)
	}
	return nil
}

func (c *Cluster) read(v yamlfile.Value) error {
	var zones yamlfile.Value
	err := yamlfile.Keys{
		"workers":              yamlfile.Int(&c.Workers, 1, maxWorkers),
		"zones":                yamlfile.At(&zones, yamlfile.Int(&c.Zones, 1, maxWorkers)),
		"kubernetes":           yamlfile.Scalar(&c.Kubernetes, "vX.Y.Z, from "+oldestKubernetes+" on", parseKubernetes),
		"nodeImage":            yamlfile.Image(&c.NodeImage),
		"volumeStatsAggPeriod": yamlfile.Duration(&c.VolumeStatsAggPeriod, time.Second, 10*time.Minute),
	}.Strict()(v)
	if err == nil && zones.Given() && c.Zones > c.Workers {
		return zones.Want("no more zones than workers (%d)", c.Workers)
	}
	c.Zones = min(c.Zones, c.Workers)
	return err
}

func (r *RateLimit) reader(least int) yamlfile.Reader {
	return func(v yamlfile.Value) error {
		var burst yamlfile.Value
		err := yamlfile.Keys{
			"qps":   yamlfile.Int(&r.QPS, least, maxRate),
			"burst": yamlfile.At(&burst, yamlfile.Int(&r.Burst, least, 2*maxRate)),
		}.Strict()(v)
		switch {
		case err != nil:
			return err
		case r.QPS == 0 && r.Burst > 0:
			return burst.Errorf("a burst limits nothing without qps")
		case !burst.Given() || r.Burst == 0:
			r.Burst = 2 * r.QPS
		}
		return nil
	}
}

func (c *Config) readBursts(v yamlfile.Value) error {
	c.Bursts = nil
	err := yamlfile.List(10, func(item yamlfile.Value) error {
		var claims int
		if err := yamlfile.Int(&claims, 1, 1000)(item); err != nil {
			return err
		}
		if slices.Contains(c.Bursts, claims) {
			return item.Errorf("%d is in the list twice", claims)
		}
		c.Bursts = append(c.Bursts, claims)
		return nil
	})(v)
	if err == nil && len(c.Bursts) == 0 {
		return v.Errorf("the list is empty; to run no burst, use --skip")
	}
	return err
}

func parseKubernetes(text string) (string, bool) {
	if text == "" {
		return "", true
	}
	parsed, err := version.ParseSemantic(strings.ToLower(text))
	if err != nil || parsed.Major() != 1 || parsed.PreRelease() != "" || parsed.BuildMetadata() != "" {
		return "", false
	}
	return "v" + parsed.String(), parsed.AtLeast(version.MustParseSemantic(oldestKubernetes))
}

var mirrorShape = regexp.MustCompile(`^[[:alnum:]][[:alnum:].-]*(:\d{1,5})?(/[a-z0-9][a-z0-9._-]*)*$`)

func parseMirror(text string) (string, bool) {
	mirror := strings.TrimSuffix(text, "/")
	return mirror, text == "" || mirrorShape.MatchString(mirror)
}
