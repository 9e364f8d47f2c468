package clusters

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"strings"

	"github.com/plimsoll/plimsoll/clusters/engine"
)

func kernelFindings() []Finding {
	k := readKernel()
	loop := exists("/dev/loop-control") || k.hasModule("loop")
	mayResize := engine.MayRaiseLimits(procText("/proc/self/status"))
	memory := procNumber("/proc/meminfo", "MemTotal:") / (1 << 20)
	// kind mounts this into every node, and Podman does not make a missing source.
	hasModules := os.MkdirAll("/lib/modules", 0o755) == nil
	cgroup := "v1"
	if hasCgroupV2() {
		cgroup = "v2"
	}
	return []Finding{
		lacking(memory < 3.5, Finding{"memory", fmt.Sprintf("%.1f GiB", memory), "use a machine with 4 GiB or more", true}),
		{Topic: "cgroup", Seen: cgroup},
		lacking(!loop, Finding{"loop devices", present(loop), "use a kernel with loop devices (`modprobe loop`)", true}),
		lacking(!hasModules, Finding{"/lib/modules", present(hasModules), "run `sudo mkdir /lib/modules`", true}),
		k.deviceMapperFinding(),
		lacking(!mayResize, Finding{"CAP_SYS_RESOURCE", present(mayResize), "growing a mounted ext4 needs it; without it, ext4 grows at its next mount", false}),
		localInotify().finding(),
	}
}

func present(ok bool) string {
	if ok {
		return "present"
	}
	return "absent"
}

func hasCgroupV2() bool { return exists("/sys/fs/cgroup/cgroup.controllers") }

// kernel shows which drivers a kernel has, to any user.
type kernel struct{ root fs.FS }

func readKernel() kernel { return kernel{os.DirFS("/")} }

func (k kernel) text(path string) string {
	text, _ := fs.ReadFile(k.root, path) // A kernel without modules has no lists of them.
	return strings.TrimSpace(string(text))
}

// hasModule counts one that is loaded, built in, or installed: the first use loads it.
func (k kernel) hasModule(name string) bool {
	if _, err := fs.Stat(k.root, "sys/module/"+strings.ReplaceAll(name, "-", "_")); err == nil {
		return true
	}
	dir, file := "lib/modules/"+k.text("proc/sys/kernel/osrelease"), "/"+name+".ko"
	return strings.Contains(k.text(dir+"/modules.builtin"), file) || strings.Contains(k.text(dir+"/modules.dep"), file)
}

func (k kernel) hasDeviceMapper() bool {
	return strings.Contains(k.text("proc/misc"), "device-mapper") || k.hasModule("dm-mod")
}

func (k kernel) hasThinTarget() bool { return k.hasModule("dm-thin-pool") }

const thinTargetRemedy = "install the kernel's dm-thin-pool module and run `sudo modprobe dm-thin-pool`"

func (k kernel) deviceMapperFinding() Finding {
	if !k.hasDeviceMapper() {
		return Finding{"device-mapper", "absent", "Thin volumes need a kernel that has it; all else runs on loop devices", false}
	}
	if !k.hasThinTarget() {
		return Finding{"device-mapper", "present, without the thin-pool target", "for Thin volumes, " + thinTargetRemedy, false}
	}
	return Finding{Topic: "device-mapper", Seen: "present"}
}

func (k kernel) checkThin() error {
	switch {
	case !k.hasDeviceMapper():
		return errors.New("lvm.type is Thin, which needs device-mapper, and this kernel has none: use Thick")
	case !k.hasThinTarget():
		return errors.New("lvm.type is Thin, which needs device-mapper's thin-pool target, and this kernel has none: use Thick, or " + thinTargetRemedy)
	}
	return nil
}

// CheckThin refuses a host whose kernel cannot create Thin volumes. On macOS only a running node can tell.
func CheckThin() error {
	if runtime.GOOS != "linux" {
		return nil
	}
	return readKernel().checkThin()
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
