package images

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// offerLVM stands in for a distribution with that version of lvm2.
func offerLVM(t *testing.T, version string) {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "apt-cache"), []byte("#!/bin/sh\necho Package: lvm2\necho Version: "+version+"\n"), 0o755))
	t.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH"))
}

func TestOldLVMIsRefusedBeforeABuild(t *testing.T) {
	for version, old := range map[string]bool{
		"2.03.11-2.1ubuntu4": true, "2.02.187-1": true, "1:2.03.07-1": true,
		"2.03.12-1": false, "2.03.16-3ubuntu3": false, "2.04.0-1": false, "unknown": false,
	} {
		t.Run(version, func(t *testing.T) {
			m := newMirror(t)
			offerLVM(t, version)
			m.open(noEngine) // A pull takes nothing from the host.
			t.Setenv("PLIMSOLL_IMAGES", "build")
			_, err := Open(t.Context(), m.cache, noEngine, Options{}, nil)
			if old {
				refused(t, err, "--devices", oldestLVM, "PLIMSOLL_IMAGES=pull")
			} else {
				must(t, err)
			}
		})
	}
}

func TestSourcesAreTheHostsOwnMirrors(t *testing.T) {
	const (
		debian = "Debian http://m.test/d/ bookworm main\nDebian http://m.test/s/ stable-security main\n" +
			"Debian http://m.test/d/ bookworm-backports main\nAcme http://acme.test/ bookworm main\n"
		ubuntu = "Ubuntu http://m.test/u/ noble universe\nUbuntu http://m.test/u/ noble multiverse\n"
	)
	deb := func(origin, rest string) string {
		return "deb [signed-by=" + keyring(origin) + "] http://m.test/" + rest
	}
	for _, c := range []struct {
		suite, host, targets string
		want                 []string
	}{
		{"bookworm", "bookworm", debian, []string{deb("Debian", "d/ bookworm main"), deb("Debian", "s/ stable-security main")}},
		{"trixie", "bookworm", debian, []string{deb("Debian", "d/ trixie main"), deb("Debian", "s/ trixie-security main")}},
		{"noble", "noble", ubuntu, []string{deb("Ubuntu", "u/ noble universe")}},
		{"trixie", "noble", ubuntu, nil},
	} {
		if got, err := sourcesFor(c.suite, c.host, c.targets); err != nil || !slices.Equal(got, c.want) {
			t.Errorf("%s on %s gave %q, %v; want %q", c.suite, c.host, got, err, c.want)
		}
	}
	_, err := sourcesFor("bookworm", "bookworm", "")
	refused(t, err, "apt-get update")
}
