// Package clusters makes and removes kind clusters with a storage driver on them.
package clusters

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/plimsoll/plimsoll/clusters/engine"
	"github.com/plimsoll/plimsoll/clusters/images"
	"github.com/plimsoll/plimsoll/progress"
)

// Host is a machine that can run a cluster.
type Host struct {
	Cache  string
	Engine engine.Engine
	Images *images.Store

	display *progress.Display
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
		if f.Fatal {
			errs = append(errs, fmt.Errorf("%s: %s\nRemedy: %s", f.Topic, f.Seen, f.Remedy))
		}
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
	findings := []Finding{diskSpace(h.Cache)}
	// On macOS the kernel that counts is the engine's virtual machine's, which only a running node shows.
	if runtime.GOOS == "linux" {
		findings = append(findings, kernelFindings()...)
	}
	if h.Engine, err = engine.Detect(ctx, h.Cache); err != nil {
		return h, append(findings, Finding{"engine", err.Error(),
			"install Docker, or Podman and run as root; on Debian or Ubuntu, `apt-get install podman runc iptables netavark aardvark-dns`", true})
	}
	findings = append(findings, Finding{Topic: "engine", Seen: string(h.Engine)})
	if h.Images, err = images.Open(ctx, h.Cache, h.Engine, opts, display); err != nil {
		return h, append(findings, Finding{"images", err.Error(), "change that setting", true})
	}
	return h, append(findings, imageFinding(ctx, h.Images))
}

func diskSpace(dir string) Finding {
	const need = 6
	var fs unix.Statfs_t
	if err := unix.Statfs(dir, &fs); err != nil {
		return Finding{"disk", err.Error(), "set PLIMSOLL_CACHE to another folder", true}
	}
	free := float64(fs.Bavail) * float64(fs.Bsize) / (1 << 30)
	return lacking(free < need, Finding{"disk", fmt.Sprintf("%.1f GiB free in %s", free, dir),
		fmt.Sprintf("free %d GiB there, or set PLIMSOLL_CACHE to another folder", need), true})
}

// lacking keeps f's remedy only if the lack is real.
func lacking(lack bool, f Finding) Finding {
	if !lack {
		f.Remedy, f.Fatal = "", false
	}
	return f
}

func kernelFindings() []Finding {
	present := func(ok bool) string {
		if ok {
			return "present"
		}
		return "absent"
	}
	loop, mapper := exists("/dev/loop-control") || hasModule("loop"), HasDeviceMapper()
	mayResize := engine.MayRaiseLimits(procText("/proc/self/status"))
	memory := procNumber("/proc/meminfo", "MemTotal:") / (1 << 20)
	inotify := procNumber("/proc/sys/fs/inotify/max_user_instances", "")
	// kind mounts this into every node, and Podman does not make a missing source.
	hasModules := os.MkdirAll("/lib/modules", 0o755) == nil
	cgroup := "v1"
	if exists("/sys/fs/cgroup/cgroup.controllers") {
		cgroup = "v2"
	}
	return []Finding{
		lacking(memory < 3.5, Finding{"memory", fmt.Sprintf("%.1f GiB", memory), "use a machine with 4 GiB or more", true}),
		{Topic: "cgroup", Seen: cgroup},
		lacking(!loop, Finding{"loop devices", present(loop), "use a kernel with loop devices (`modprobe loop`)", true}),
		lacking(!hasModules, Finding{"/lib/modules", present(hasModules), "run `sudo mkdir /lib/modules`", true}),
		lacking(!mapper, Finding{"device-mapper", present(mapper), "Thin volumes need a kernel that has it; all else runs on loop devices", false}),
		lacking(!mayResize, Finding{"CAP_SYS_RESOURCE", present(mayResize), "growing a mounted ext4 needs it; without it, ext4 grows at its next mount", false}),
		lacking(inotify < 256, Finding{"inotify instances", strconv.Itoa(int(inotify)),
			"for more than four nodes on this host, run `sudo sysctl fs.inotify.max_user_instances=1024`", false}),
	}
}

// hasModule counts one that is not loaded yet: the first use loads it.
func hasModule(name string) bool {
	return strings.Contains(procText("/lib/modules/"+procText("/proc/sys/kernel/osrelease")+"/modules.dep"), "/"+name+".ko")
}

func HasDeviceMapper() bool {
	return strings.Contains(procText("/proc/misc"), "device-mapper") || hasModule("dm-mod")
}

func imageFinding(ctx context.Context, store *images.Store) Finding {
	switch {
	case store.Cached():
		return Finding{Topic: "images", Seen: fmt.Sprintf("cached (%s)", store.Source)}
	case store.Source == images.Pull:
		return Finding{Topic: "images", Seen: "will be pulled"}
	}
	var missing []string
	for _, tool := range []string{"go", "mmdebstrap", "gcc", "pkg-config"} {
		if _, err := exec.LookPath(tool); err != nil {
			missing = append(missing, tool)
		}
	}
	if exec.CommandContext(ctx, "pkg-config", "--exists", "libseccomp").Run() != nil {
		missing = append(missing, "libseccomp-dev")
	}
	if len(missing) == 0 {
		return Finding{Topic: "images", Seen: "will be built, in about 10 minutes on 2 cores"}
	}
	return Finding{"images", "must be built, but this host lacks " + strings.Join(missing, ", "),
		"on Debian or Ubuntu, install Go and `apt-get install mmdebstrap gcc libc6-dev pkg-config libseccomp-dev`; elsewhere, reach a registry or set images.mirror", true}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// procText is a kernel file's text, or "" where the kernel has no such file.
func procText(path string) string {
	text, _ := os.ReadFile(path)
	return strings.TrimSpace(string(text))
}

// procNumber is the first number after key in a kernel file, or 0.
func procNumber(path, key string) (n float64) {
	_, rest, _ := strings.Cut(procText(path), key)
	_, _ = fmt.Sscan(rest, &n)
	return n
}
