package config

import (
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/plimsoll/plimsoll/internal/yamlfile"
	"github.com/plimsoll/plimsoll/reports"
)

const (
	maxFileKiB       = 64
	oldestKubernetes = "v1.32.0"
)

var formats = map[string]yamlfile.Format{
	"image":      yamlfile.Image,
	"kubernetes": {Want: "vX.Y.Z, from " + oldestKubernetes + " on", Valid: supportedKubernetes},
	"threshold": {Want: reports.ThresholdForm, Valid: func(text string) bool {
		_, err := reports.ParseThreshold(text)
		return err == nil
	}},
	"label": {Want: "key=value, such as pool=storage", Valid: labelForm.MatchString},
	"taint": {Want: "key[=value][:effect], such as dedicated=db:NoSchedule", Valid: taintForm.MatchString},
	"mirror": {
		Want:  "host[:port][/prefix], with no https://",
		Valid: regexp.MustCompile(`^[[:alnum:]][[:alnum:].-]*(:\d{1,5})?(/[a-z0-9][a-z0-9._-]*)*/?$`).MatchString,
	},
}

type configFile struct {
	Version string `key:"version" oneof:"1"`
	Config  `key:",squash"`
}

// Schema is the JSON Schema of a configuration file.
func Schema() *yamlfile.Schema {
	schema := yamlfile.SchemaOf[configFile](&yamlfile.Decoder{Formats: formats}, "Plimsoll configuration", nil)
	schema.Required = []string{"version"}
	return schema
}

// Load reads a configuration file over the defaults. Its error has a line for each mistake.
func Load(path string) (Config, error) {
	doc, err := yamlfile.File{FS: yamlfile.Disk{}, Path: path}.One(maxFileKiB)
	if err != nil {
		return Config{}, err
	}
	file := configFile{Config: Default()}
	d := &yamlfile.Decoder{Formats: formats}
	if d.Decode(doc, &file); d.Err() != nil {
		return Config{}, d.Err()
	}
	if file.Version == "" {
		d.Refuse(doc, "version is missing: add the line \"version: 1\"")
	}
	if file.settle(d, doc); d.Err() != nil {
		return Config{}, d.Err()
	}
	return file.Config, nil
}

// settle checks and fills in what a tag cannot express.
func (c *Config) settle(d *yamlfile.Decoder, doc yamlfile.Node) {
	if zones := doc.Get("cluster").Get("zones"); zones.Given() && c.Cluster.Zones > c.Cluster.Workers {
		d.Refuse(zones, "want no more zones than workers (%d), got %s", c.Cluster.Workers, zones)
	}
	if storage := doc.Get("limits").Get("storage"); !c.Limits.Storage.IsZero() && c.Limits.Storage.Cmp(c.ClaimSize) < 0 {
		d.Refuse(storage, "want room for one claim of claimSize (%s), got %s", &c.ClaimSize, storage)
	}
	if len(c.Bursts) == 0 {
		d.Refuse(doc.Get("bursts"), "the list is empty; to run no burst, use --skip")
	}
	for i, claims := range c.Bursts {
		if slices.Contains(c.Bursts[:i], claims) {
			d.Refuse(doc.Get("bursts"), "%d is in the list twice", claims)
		}
	}
	c.RateLimits.ControllerManager.settle(d, doc.Get("rateLimits").Get("controllerManager"), 1)
	c.RateLimits.Scheduler.settle(d, doc.Get("rateLimits").Get("scheduler"), 1)
	c.RateLimits.Plimsoll.settle(d, doc.Get("rateLimits").Get("plimsoll"), 0)
	c.Cluster.Zones = min(c.Cluster.Zones, c.Cluster.Workers)
	c.Images.Mirror = strings.TrimSuffix(c.Images.Mirror, "/")
	if c.Cluster.Kubernetes != "" {
		c.Cluster.Kubernetes = "v" + strings.TrimLeft(c.Cluster.Kubernetes, "vV")
	}
}

func (r *RateLimit) settle(d *yamlfile.Decoder, at yamlfile.Node, least int) {
	switch qps, burst := at.Get("qps"), at.Get("burst"); {
	case r.QPS < least:
		d.Refuse(qps, "want at least %d, got %s", least, qps)
	case r.Burst < least:
		d.Refuse(burst, "want at least %d, got %s", least, burst)
	case r.QPS == 0 && r.Burst > 0:
		d.Refuse(burst, "a burst limits nothing without qps")
	case !burst.Given() || r.Burst == 0:
		r.Burst = 2 * r.QPS
	}
}

func supportedKubernetes(text string) bool {
	parsed, err := version.ParseSemantic(strings.ToLower(text))
	return err == nil && parsed.Major() == 1 && parsed.PreRelease() == "" && parsed.BuildMetadata() == "" &&
		parsed.AtLeast(version.MustParseSemantic(oldestKubernetes))
}
