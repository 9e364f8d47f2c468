package images

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/v1"

	"github.com/plimsoll/plimsoll/clusters/engine"
	"github.com/plimsoll/plimsoll/internal/command"
)

var debianPath = strings.TrimPrefix(publishedDebian, "docker.io/")

// standInDebian is this host's shell, with scripts in the places of Debian's package tools.
func standInDebian(t *testing.T, dpkg, apt string) v1.Image {
	entries := []entry{
		{path: "bin/sh", file: "/bin/sh"},
		{path: "bin/dpkg", text: "#!/bin/sh\n" + dpkg}, {path: "bin/apt-get", text: "#!/bin/sh\n" + apt}, {path: "bin/rm", text: "#!/bin/sh\n"},
	}
	libraries, err := command.Run(t.Context(), "ldd", "/bin/sh")
	must(t, err)
	for _, library := range regexp.MustCompile(`/\S+`).FindAllString(libraries, -1) {
		entries = append(entries, entry{path: library, file: library})
	}
	layer, base := filepath.Join(t.TempDir(), "layer.tar"), Image{Name: "stand-in:1", File: filepath.Join(t.TempDir(), "image.tar")}
	must(t, writeLayer(layer, entries...))
	must(t, writeImage(base.File, base.Name, v1.Config{}, layer))
	return load(t, base)
}

func TestToolsAreInstalledByTheEngine(t *testing.T) {
	if testing.Short() {
		t.Skip("needs a container engine")
	}
	t.Setenv("CONTAINERS_CONF", os.Getenv("CONTAINERS_CONF")) // Detect may set it.
	e, err := engine.Detect(t.Context(), t.TempDir())
	must(t, err)
	for _, c := range []struct{ name, dpkg, apt, log, refusal string }{
		{name: "packages present", dpkg: "exit 0"},
		{name: "packages absent", dpkg: "exit 1", log: "update\ninstall -y --no-install-recommends " + strings.Join(driverPackages, " ") + "\n"},
		{name: "apt fails", dpkg: "exit 1", apt: "echo archive $0 unreachable >&2; exit 100", refusal: "archive /bin/apt-get unreachable"},
	} {
		t.Run(c.name, func(t *testing.T) {
			m := newMirror(t)
			m.push(debianPath, standInDebian(t, c.dpkg, cmp.Or(c.apt, `echo "$@" >>/apt.log`)))
			s := m.open(e)
			driver, _, err := s.Driver(t.Context())
			if c.refusal != "" {
				refused(t, err, c.refusal)
				if left := m.cached("*tools*"); len(left) > 0 {
					t.Errorf("left %q", left)
				}
			} else {
				must(t, err)
				if log := fileIn(t, driver, "apt.log"); log != c.log || fileIn(t, driver, "bin/dpkg") == "" {
					t.Errorf("apt was run with %q, want %q on top of the base image", log, c.log)
				}
			}
			base := localName(s.recipes().tools.needs[0])
			containers, err := e.Run(t.Context(), "ps", "--all", "--format", "{{.Image}}")
			must(t, err)
			if e.ImageID(t.Context(), base) != "" || strings.Contains(containers, base) {
				t.Errorf("%s, or a container of it, is left in %s", base, e)
			}
		})
	}
}

func TestAptIsToldOfTheProxyAndKeepsItsPassword(t *testing.T) {
	if testing.Short() {
		t.Skip("needs a container engine")
	}
	t.Setenv("CONTAINERS_CONF", os.Getenv("CONTAINERS_CONF")) // Detect may set it.
	e, err := engine.Detect(t.Context(), t.TempDir())
	must(t, err)
	// Go sends nothing for loopback through a proxy, and the stand-in for apt connects to nothing.
	setProxy(t, "HTTP_PROXY", "http://me:hunter2@proxy.test:3128")
	t.Setenv("NO_PROXY", "near.test")

	m := newMirror(t)
	m.push(debianPath, standInDebian(t, "exit 1", `echo "${http_proxy#*@} $no_proxy" >/apt.log`))
	driver, _, err := m.open(e).Driver(t.Context())
	must(t, err)
	if log := fileIn(t, driver, "apt.log"); log != "proxy.test:3128 near.test\n" {
		t.Errorf("apt was told %q", log)
	}
	content, err := os.ReadFile(driver.File)
	must(t, err)
	if strings.Contains(string(content), "hunter2") {
		t.Error("the driver's image holds the password")
	}

	m = newMirror(t)
	m.push(debianPath, standInDebian(t, "exit 1", `echo "cannot use $http_proxy" >&2; exit 100`))
	_, _, err = m.open(e).Driver(t.Context())
	if refused(t, err, "cannot use http://me:xxxxx@proxy.test:3128"); err != nil && strings.Contains(err.Error(), "hunter2") {
		t.Errorf("the error holds the password: %v", err)
	}
}
