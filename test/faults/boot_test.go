package faults_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// whileKindAwaitsTheBoot runs the script in place of the command by which kind follows a node's log. The node is $3.
func whileKindAwaitsTheBoot(t *testing.T, script string) {
	dir := t.TempDir()
	wrapper := fmt.Sprintf("#!/bin/sh\nengine=%q dir=%q\nif [ \"$1 $2\" = 'logs -f' ]; then\n%s\nfi\nexec \"$engine\" \"$@\"\n",
		must(exec.LookPath(string(host)))(t), dir, script)
	must(0, os.WriteFile(filepath.Join(dir, string(host)), []byte(wrapper), 0o755))(t)
	t.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH"))
}

func TestNodeThatBootsTooSlowlyForKind(t *testing.T) {
	leavesHostAsFound(t)
	whileKindAwaitsTheBoot(t, `if mkdir "$dir/once" 2>/dev/null; then exec sleep 60; fi`)

	start(t, "run", "--config", oneWorker, "--focus", "^volume-mount$", "--out", t.TempDir()).exits(0).says(`start the nodes \(([3-9]\d|\d{3})\.`)
}

func TestNodesThatNeverBoot(t *testing.T) {
	leavesHostAsFound(t)
	whileKindAwaitsTheBoot(t, `sleep 3; exit`)

	start(t, "run", "--config", oneWorker, "--focus", "^volume-mount$", "--out", t.TempDir()).exits(2).says(`did not boot within kind's 30 s, in 3 tries.*control-plane ends: .*(INFO:|OK  ])`)
}

func TestNodeThatExitsAsItBoots(t *testing.T) {
	leavesHostAsFound(t)
	whileKindAwaitsTheBoot(t, `case $3 in *-worker) sleep 3; "$engine" kill "$3" && "$engine" wait "$3"; exit ;; esac`)

	start(t, "run", "--config", oneWorker, "--focus", "^volume-mount$", "--out", t.TempDir()).exits(2).says(`-worker exited as it booted.*-worker ends: .*(INFO:|OK  ])`)
}
