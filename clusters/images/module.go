package images

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/plimsoll/plimsoll/internal/command"
)

const ownModule = "github.com/plimsoll/plimsoll"

// ownSource is the root of Plimsoll's module, given the compiler's name for a file of this package, and the build info or nil.
func ownSource(ctx context.Context, file string, info *debug.BuildInfo, workDir string) (string, error) {
	// A trimmed path is relative, and a vendored copy has no go.mod.
	root := filepath.Join(file, "../../..")
	if _, err := os.Stat(filepath.Join(root, "go.mod")); err == nil && filepath.IsAbs(root) {
		return root, nil
	}
	switch linked := linkedModule(info); {
	case filepath.IsAbs(linked.Path):
		return linked.Path, nil
	case semver.IsValid(linked.Version) && !strings.HasSuffix(linked.Version, "+dirty"):
		return moduleDir(ctx, workDir, linked.Path+"@"+linked.Version)
	}
	// A checkout, a workspace or a relative replacement has no version, so only the working directory's module knows where it is.
	out, err := command.Run(ctx, "go", "list", "-m", "-f", "{{.Dir}}", ownModule)
	if root = strings.TrimSpace(out); err == nil && root == "" {
		err = fmt.Errorf("%s is not downloaded: run `go mod download`", ownModule)
	}
	return root, err
}

// linkedModule is the copy of Plimsoll in a program, as its main module or as a dependency. It is empty if info does not say.
func linkedModule(info *debug.BuildInfo) debug.Module {
	if info == nil {
		return debug.Module{}
	}
	for _, m := range append([]*debug.Module{&info.Main}, info.Deps...) {
		if m.Path != ownModule {
			continue
		}
		if m.Replace != nil {
			return *m.Replace
		}
		return *m
	}
	return debug.Module{}
}

// moduleDir downloads module@version, and returns where it is.
func moduleDir(ctx context.Context, workDir, module string) (string, error) {
	out, err := command.Output(goCommand(ctx, workDir, "mod", "download", "-json", module))
	if err != nil {
		return "", err
	}
	var download struct{ Dir string }
	err = json.Unmarshal([]byte(out), &download)
	return download.Dir, err
}
