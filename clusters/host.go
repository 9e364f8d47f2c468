// Package clusters makes and removes kind clusters with a storage driver on them.
package clusters

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"

	"github.com/plimsoll/plimsoll/clusters/engine"
	"github.com/plimsoll/plimsoll/clusters/images"
	"github.com/plimsoll/plimsoll/progress"
)

// Host is a machine that can run a cluster.
type Host struct {
	Cache  string
	Engine engine.Engine
	Images *images.Store

	engineInfo engine.Info
	display    *progress.Display
}

// Finding is the answer to one question about the host.
type Finding struct {
	Topic, Seen string
	// Remedy is set when something is lacking.
	Remedy string
	// Fatal is a lack that stops a run. Any other only limits one.
	Fatal bool
}

// OpenHost returns the host, or why it cannot run a cluster and what to do about it.
func OpenHost(ctx context.Context, opts images.Options, display *progress.Display) (*Host, error) {
	host, findings := Examine(ctx, opts, display)
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	var errs []error
	for _, f := range findings {
		errs = append(errs, f.err())
	}
	return host, errors.Join(errs...)
}

// Examine probes each ability that a cluster needs. The host is usable only if no finding is fatal.
func Examine(ctx context.Context, opts images.Options, display *progress.Display) (*Host, []Finding) {
	h := &Host{display: display}
	var err error
	if h.Cache, err = images.CacheDir(); err != nil {
		return h, []Finding{{"cache", err.Error(), "set PLIMSOLL_CACHE", true}}
	}
	cache := cacheFinding(h.Cache, checkWritable(h.Cache))
	findings := []Finding{cache, cacheSpaceFinding(h.Cache)}
	// On macOS the kernel that counts is the engine's virtual machine's, which only a running node shows.
	if runtime.GOOS == "linux" {
		findings = append(findings, kernelFindings()...)
	}
	// The engine's settings and the images are kept in the cache, and would only fail for the same cause.
	if cache.Fatal {
		return h, findings
	}
	if h.Engine, err = engine.Detect(ctx, h.Cache); err != nil {
		return h, append(findings, detectFinding(err))
	}
	if h.engineInfo, err = h.Engine.Info(ctx, h.Cache); err != nil {
		return h, append(findings, Finding{"engine", err.Error(), fmt.Sprintf("repair the engine, so that `%s info` works", h.Engine), true})
	}
	findings = append(findings, h.engineFinding(), h.storageFinding(), h.networkFinding(ctx))
	if h.Images, err = images.Open(ctx, h.Cache, h.Engine, opts, display); err != nil {
		return h, append(findings, Finding{"images", err.Error(), "see the cause above, and the manual's quick start under Images", true})
	}
	return h, append(findings, imageFinding(ctx, h.Images))
}

func detectFinding(err error) Finding {
	if errors.Is(err, engine.ErrCannotWriteSettings) {
		return Finding{"cache", err.Error(), writableCacheRemedy, true}
	}
	return Finding{"engine", err.Error(),
		"install Docker, or Podman and run as root; on Debian or Ubuntu, `apt-get install podman runc iptables netavark aardvark-dns`", true}
}

// lacking keeps f's remedy only if the lack is real.
func lacking(lack bool, f Finding) Finding {
	if !lack {
		f.Remedy, f.Fatal = "", false
	}
	return f
}

// err is nil unless the finding is fatal.
func (f Finding) err() error {
	if !f.Fatal {
		return nil
	}
	return fmt.Errorf("%s: %s\nRemedy: %s", f.Topic, f.Seen, f.Remedy)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
