package images

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/plimsoll/plimsoll/internal/command"
)

// driverPackages are the programs that the driver runs.
var driverPackages = []string{"lvm2", "thin-provisioning-tools", "e2fsprogs", "xfsprogs", "mount", "kmod"}

// hostSuite is the host's release, such as bookworm.
func hostSuite() string {
	release, _ := os.ReadFile("/etc/os-release") // Without it there is no suite, which rootfs reports.
	_, rest, _ := strings.Cut(string(release), "VERSION_CODENAME=")
	suite, _, _ := strings.Cut(rest, "\n")
	return strings.Trim(suite, `"`)
}

// forgetSettings keeps the host's apt settings, which may hold a password, out of an image.
const forgetSettings = `--customize-hook=rm -rf "$1"/etc/apt/apt.conf.d/99mmdebstrap "$1"/etc/apt/sources.list*`

// rootfs is a tar file of a root filesystem made from the host's own apt sources, and finished by a script.
func rootfs(kind, script string, packages ...string) artifact {
	args := []string{
		"--quiet", "--variant=essential", "--include=" + strings.Join(packages, ","),
		"--dpkgopt=path-exclude=/usr/share/man/*", "--dpkgopt=path-exclude=/usr/share/locale/*", "--dpkgopt=path-exclude=/usr/share/info/*",
		"--dpkgopt=path-exclude=/usr/share/doc/*", "--dpkgopt=path-include=/usr/share/doc/*/copyright", "--dpkgopt=force-unsafe-io",
	}
	return artifact{kind: kind, ext: ".tar", verb: "install", make: func(ctx context.Context, j job) error {
		sources, err := aptSources(ctx)
		if err != nil {
			return err
		}
		proxies, err := command.Run(ctx, "apt-config", "dump", "Acquire::http", "Acquire::https")
		if err != nil {
			return err
		}
		settings := filepath.Join(j.scratch, "apt.conf")
		if err := os.WriteFile(settings, []byte(proxies), 0o600); err != nil {
			return err
		}
		// The script is passed as text, since a user namespace may not be able to read the cache.
		cmd := command.New(ctx, "mmdebstrap", slices.Concat(args,
			[]string{"--aptopt=" + settings, "--customize-hook=" + script, forgetSettings, "--format=tar", hostSuite(), "-"}, sources)...)
		return create(j.out, func(out io.Writer) error {
			cmd.Stdout = out
			_, err := command.Output(cmd)
			return err
		})
	}}.keyed(append([]string{hostSuite(), script}, args...)...)
}

// aptSources lists the host's sources for its own distribution, leaving out third parties'.
func aptSources(ctx context.Context) ([]string, error) {
	targets, err := command.Run(ctx, "apt-get", "indextargets", "--format", "$(ORIGIN) $(REPO_URI) $(RELEASE) $(COMPONENT)", "Created-By: Packages")
	if err != nil {
		return nil, err
	}
	var sources []string
	for line := range strings.Lines(targets) {
		f := strings.Fields(line)
		if len(f) == 4 && (f[0] == "Debian" || f[0] == "Ubuntu") && (f[3] == "main" || f[3] == "universe") && !strings.HasSuffix(f[2], "-backports") {
			keyring := "/usr/share/keyrings/" + strings.ToLower(f[0]) + "-archive-keyring.gpg"
			sources = append(sources, fmt.Sprintf("deb [signed-by=%s] %s %s %s", keyring, f[1], f[2], f[3]))
		}
	}
	if len(sources) == 0 || hostSuite() == "" {
		return nil, errors.New("apt knows no Debian or Ubuntu archive: run `apt-get update`")
	}
	slices.Sort(sources)
	return slices.Compact(sources), nil
}
