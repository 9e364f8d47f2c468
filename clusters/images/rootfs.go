package images

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/plimsoll/plimsoll/internal/command"
)

// driverPackages are the programs that the driver runs.
var driverPackages = []string{"lvm2", "thin-provisioning-tools", "e2fsprogs", "xfsprogs", "mount", "kmod"}

// forgetSettings keeps the host's apt settings, which may hold a password, out of an image.
const forgetSettings = `--customize-hook=rm -rf "$1"/etc/apt/apt.conf.d/99mmdebstrap "$1"/etc/apt/sources.list*`

// rootfs is a tar file of a root filesystem of a Debian or Ubuntu suite, finished by a script.
func rootfs(kind, suite, script string, packages ...string) artifact {
	args := []string{
		"--quiet", "--variant=essential", "--include=" + strings.Join(packages, ","),
		"--dpkgopt=path-exclude=/usr/share/man/*", "--dpkgopt=path-exclude=/usr/share/locale/*", "--dpkgopt=path-exclude=/usr/share/info/*",
		"--dpkgopt=path-exclude=/usr/share/doc/*", "--dpkgopt=path-include=/usr/share/doc/*/copyright", "--dpkgopt=force-unsafe-io",
	}
	return artifact{kind: kind, ext: ".tar", verb: "install", make: func(ctx context.Context, j job) error {
		sources, err := aptSources(ctx, suite)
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
			[]string{"--aptopt=" + settings, "--customize-hook=" + script, forgetSettings, "--format=tar", suite, "-"}, sources)...)
		return create(j.out, func(out io.Writer) error {
			cmd.Stdout = out
			_, err := command.Output(cmd)
			return withoutPasswords(err)
		})
	}}.keyed(append([]string{suite, script}, args...)...)
}
