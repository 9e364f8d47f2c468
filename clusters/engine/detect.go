package engine

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/google/renameio/v2"
)

// Candidates lists the engines to try: the one that PLIMSOLL_ENGINE names, or both.
func Candidates() ([]Engine, error) {
	switch e := Engine(strings.ToLower(os.Getenv("PLIMSOLL_ENGINE"))); e {
	case "":
		return []Engine{Docker, Podman}, nil
	case Docker, Podman:
		return []Engine{e}, nil
	default:
		return nil, fmt.Errorf("PLIMSOLL_ENGINE is %q: set it to docker or podman", e)
	}
}

// ErrCannotWriteSettings is a fault of the directory given to Detect or Reach, and not of an engine.
var ErrCannotWriteSettings = errors.New("cannot write Podman's settings")

// Detect returns the first engine that can run a kind node. Its settings, if it needs any, go in dir.
func Detect(ctx context.Context, dir string) (Engine, error) {
	candidates, err := Candidates()
	if err != nil {
		return "", err
	}
	var causes []string
	for _, e := range candidates {
		err := e.Reach(ctx, dir)
		if err == nil {
			err = e.probePrivileged(ctx, dir)
		}
		if err == nil || ctx.Err() != nil {
			return e, context.Cause(ctx)
		}
		if errors.Is(err, ErrCannotWriteSettings) {
			return "", err
		}
		causes = append(causes, fmt.Sprintf("%s: %v", e, err))
	}
	return "", fmt.Errorf("no container engine works here\n%s", strings.Join(causes, "\n"))
}

// Reach checks that the engine answers and runs as root, and sets up what it needs.
func (e Engine) Reach(ctx context.Context, dir string) error {
	if _, err := exec.LookPath(string(e)); err != nil {
		return errors.New("not installed")
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	format := "{{.ServerVersion}} {{.SecurityOptions}}"
	if e == Podman {
		if err := configurePodman(dir); err != nil {
			return err
		}
		if e.isLocalPodman() {
			if os.Geteuid() != 0 {
				return errRootless
			}
			return nil // A local Podman has no daemon, and `podman info` takes a second.
		}
		format = "{{if .Host.Security.Rootless}}rootless{{end}}"
	}
	info, err := e.Run(ctx, "info", "--format", format)
	switch {
	case err != nil || strings.HasPrefix(info, "["):
		return errors.New("its daemon does not answer this user; start it, and join the docker group")
	case strings.Contains(info, "rootless"):
		return errRootless
	}
	return nil
}

var errRootless = errors.New("it is rootless, and so cannot make loop devices; use the system's Docker, or Podman as root")

// probePrivileged starts a privileged container from an empty image. Exit 127,
// no such command, shows that all before the command worked. A pass is remembered until the host reboots.
func (e Engine) probePrivileged(ctx context.Context, dir string) error {
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id") // Empty on macOS.
	passed := filepath.Join(dir, string(e)+".works")
	if known, err := os.ReadFile(passed); err == nil && bytes.Equal(known, boot) {
		return nil
	}
	image := fmt.Sprintf("localhost/plimsoll/probe:%d", os.Getpid())
	if _, err := e.Feed(ctx, bytes.NewReader(make([]byte, 1024)), "import", "-", image); err != nil {
		return err
	}
	_, err := e.Run(ctx, "run", "--rm", "--privileged", "--network", "none", image, "/absent")
	if _, err := e.Run(context.WithoutCancel(ctx), "rmi", "--force", image); err != nil {
		return err
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 127 {
		return fmt.Errorf("it cannot start a privileged container: %w", err)
	}
	_ = os.WriteFile(passed, boot, 0o644) // Without it, the next run only probes again.
	return nil
}

// MayRaiseLimits reports whether a process, given its /proc/PID/status, can hold CAP_SYS_RESOURCE.
func MayRaiseLimits(status string) bool {
	const capSysResource = 24
	_, rest, _ := strings.Cut(status, "CapBnd:\t")
	mask, _, _ := strings.Cut(rest, "\n")
	caps, err := strconv.ParseUint(mask, 16, 64)
	return err != nil || caps&(1<<capSysResource) != 0
}

// configurePodman gives Podman the settings that this host needs, unless the user has a file of their own.
// They go through the environment, as that is all that kind passes on.
func configurePodman(dir string) error {
	var conf string
	status, _ := os.ReadFile("/proc/self/status") // Empty on macOS, where Podman runs in a machine of its own.
	if !MayRaiseLimits(string(status)) {
		const rlimitNproc = 6
		var files, procs syscall.Rlimit
		if err := errors.Join(syscall.Getrlimit(syscall.RLIMIT_NOFILE, &files), syscall.Getrlimit(rlimitNproc, &procs)); err != nil {
			return err
		}
		conf = fmt.Sprintf("[containers]\ndefault_ulimits = [\"nofile=%[1]d:%[1]d\", \"nproc=%[2]d:%[2]d\"]\n", files.Max, min(procs.Max, 32768))
	}
	// crun refuses a host that mounts both cgroup versions with controllers in each.
	if controllers, _ := os.ReadFile("/sys/fs/cgroup/unified/cgroup.controllers"); len(bytes.TrimSpace(controllers)) > 0 {
		if _, err := exec.LookPath("runc"); err != nil {
			return errors.New("this host's mix of cgroup v1 and v2 needs runc; install it")
		}
		conf += "[engine]\nruntime = \"runc\"\n"
	}
	if conf == "" || os.Getenv("CONTAINERS_CONF") != "" {
		return nil
	}
	path := filepath.Join(dir, "containers.conf")
	if known, _ := os.ReadFile(path); string(known) != conf {
		if err := renameio.WriteFile(path, []byte(conf), 0o644); err != nil {
			return fmt.Errorf("%w: %w", ErrCannotWriteSettings, err)
		}
	}
	return os.Setenv("CONTAINERS_CONF", path)
}
