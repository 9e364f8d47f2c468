package scripts_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// bareHost is a checkout on a host with no build tools. Its plimsoll would build unless it is given a configuration, and its apt only prints.
func bareHost(t *testing.T) (root string) {
	root = t.TempDir()
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	must(os.CopyFS(filepath.Join(root, "scripts"), os.DirFS(".")))
	must(os.Mkdir(filepath.Join(root, "bin"), 0o755))
	for name, script := range map[string]string{
		"plimsoll": `[ "$*" = "doctor --config=mirror.yaml" ] && echo "ok images will be pulled" && exit; echo "FAILS images lacks mmdebstrap"; exit 2`,
		"apt-get":  `echo "apt-get $*"`,
		"sudo":     `"$@"`,
	} {
		must(os.WriteFile(filepath.Join(root, "bin", name), []byte("#!/bin/sh\n"+script), 0o755))
	}
	for _, name := range []string{"dirname", "env", "grep", "sort", "tr"} {
		path, err := exec.LookPath(name)
		must(err)
		must(os.Symlink(path, filepath.Join(root, "bin", name)))
	}
	return root
}

func TestBuildToolsAreInstalledOnlyForABuild(t *testing.T) {
	root := bareHost(t)
	for _, c := range []struct {
		images, flags string
		installs      bool
	}{
		{"", "", true},
		{"", "--full --config mirror.yaml", false},
		{"auto", "--config=mirror.yaml", false},
		{"pull", "", false},
		{"build", "--config=mirror.yaml", true},
		{"build", "--kubeconfig own", false},
		{"", "--cluster=plimsoll", false},
	} {
		cmd := exec.CommandContext(t.Context(), "bash", append([]string{filepath.Join(root, "scripts/packages.sh"), "images", "--"}, strings.Fields(c.flags)...)...)
		cmd.Env = []string{"PATH=" + filepath.Join(root, "bin"), "HOME=" + root, "PLIMSOLL_IMAGES=" + c.images}
		out, err := cmd.CombinedOutput()
		if err != nil || strings.Contains(string(out), "apt-get install") != c.installs || !c.installs && len(out) > 0 {
			t.Errorf("%+v gave %v:\n%s", c, err, out)
		}
	}
}
