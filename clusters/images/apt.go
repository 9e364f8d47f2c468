package images

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/plimsoll/plimsoll/internal/command"
)

// hostSuite is the host's release, such as bookworm.
func hostSuite() string {
	release, _ := os.ReadFile("/etc/os-release") // Without it there is no suite, which aptSources reports.
	_, rest, _ := strings.Cut(string(release), "VERSION_CODENAME=")
	suite, _, _ := strings.Cut(rest, "\n")
	return strings.Trim(suite, `"`)
}

func keyring(origin string) string {
	return "/usr/share/keyrings/" + strings.ToLower(origin) + "-archive-keyring.gpg"
}

// aptSources lists the sources for a suite: the host's own, or one of Debian's.
func aptSources(ctx context.Context, suite string) ([]string, error) {
	targets, err := command.Run(ctx, "apt-get", "indextargets", "--format", "$(ORIGIN) $(REPO_URI) $(RELEASE) $(COMPONENT)", "Created-By: Packages")
	if err != nil {
		return nil, err
	}
	return sourcesFor(suite, hostSuite(), targets)
}

// sourcesFor leaves out third parties' archives. Another suite than the host's comes from the host's Debian mirrors.
// Ubuntu has none, and the empty list then leaves the choice to mmdebstrap.
func sourcesFor(suite, host, targets string) ([]string, error) {
	var sources []string
	for line := range strings.Lines(targets) {
		f := strings.Fields(line)
		if len(f) != 4 {
			continue
		}
		origin, uri, release, component := f[0], f[1], f[2], f[3]
		if origin != "Debian" && origin != "Ubuntu" || component != "main" && component != "universe" || strings.HasSuffix(release, "-backports") {
			continue
		}
		if suite != host {
			if origin != "Debian" {
				continue
			}
			// The host may name its release by an alias, such as stable-security.
			base, _, _ := strings.Cut(release, "-")
			release = suite + strings.TrimPrefix(release, base)
		}
		sources = append(sources, fmt.Sprintf("deb [signed-by=%s] %s %s %s", keyring(origin), uri, release, component))
	}
	if suite == host && (len(sources) == 0 || host == "") {
		return nil, errors.New("apt knows no Debian or Ubuntu archive: run `apt-get update`")
	}
	slices.Sort(sources)
	return slices.Compact(sources), nil
}

func checkDebianKeyring() error {
	if _, err := os.Stat(keyring("Debian")); err != nil {
		return fmt.Errorf("PLIMSOLL_NODE=kind needs Debian's archive keys, from `apt-get install debian-archive-keyring`: %w", err)
	}
	return nil
}

// oldestLVM brought --devices, which the driver gives to every command.
const oldestLVM = "2.03.12"

var upstreamVersion = regexp.MustCompile(`(?m)^Version: (?:\d+:)?(\d+\.\d+\.\d+)`)

// checkHostLVM refuses a distribution whose LVM the driver cannot use.
func checkHostLVM(ctx context.Context) error {
	// A host whose apt cannot answer fails later, with a better message, as it installs the first package.
	record, _ := command.Run(ctx, "apt-cache", "show", "--no-all-versions", "lvm2")
	found := upstreamVersion.FindStringSubmatch(record)
	if found == nil || slices.Compare(versionNumbers(found[1]), versionNumbers(oldestLVM)) >= 0 {
		return nil
	}
	return fmt.Errorf("built images take LVM from this host's distribution, whose %s lacks the --devices option of LVM %s: "+
		"set PLIMSOLL_IMAGES=pull, with a registry or images.mirror, or build on Debian 12, Ubuntu 24.04 or newer", found[1], oldestLVM)
}

func versionNumbers(version string) (numbers []int) {
	for part := range strings.SplitSeq(version, ".") {
		n, _ := strconv.Atoi(part) // Each part is digits.
		numbers = append(numbers, n)
	}
	return numbers
}
