package images

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"golang.org/x/mod/modfile"

	"github.com/plimsoll/plimsoll/internal/command"
	"github.com/plimsoll/plimsoll/progress"
)

// The module files are not named go.mod, because a module's zip, and so `go install`, would leave them out.
// The Go files are here because they are inputs of the images that they describe.
//
//go:embed recipes node.go kindnode.go
var embedded embed.FS

func recipe(name string) string {
	text, err := embedded.ReadFile(name)
	if err != nil {
		panic(err) // No name comes from a user.
	}
	return string(text)
}

// pins reads a recipe's module file.
func pins(name string) *modfile.File {
	file, err := modfile.ParseLax(name+".mod", []byte(recipe("recipes/"+name+".mod")), nil)
	if err != nil {
		panic(err)
	}
	return file
}

func required(file *modfile.File, module string) string {
	for _, require := range file.Require {
		if require.Mod.Path == module {
			return require.Mod.Version
		}
	}
	panic(module + " is not pinned")
}

var defaultPins = sync.OnceValue(func() *modfile.File { return pins("kubernetes") })

// pinned is the version of a module that the default images are built from.
func pinned(module string) string { return required(defaultPins(), module) }

// programs is a directory with the default Kubernetes, etcd, containerd, CoreDNS and the sidecars.
// They share one module, so that what they have in common is compiled once.
func programs() artifact {
	return compiled("kubernetes", "CGO_ENABLED=0", versionFlags(pinned(kubernetesModule)), "tool", "./coredns")
}

// versionFlags stamps Kubernetes' programs with their version, as its own build does.
func versionFlags(version string) string {
	parts := strings.Split(strings.TrimPrefix(version, "v"), ".")
	var flags strings.Builder
	flags.WriteString("-ldflags=-s -w")
	for _, pkg := range []string{"k8s.io/component-base/version", "k8s.io/client-go/pkg/version"} {
		fmt.Fprintf(&flags, " -X %[1]s.gitVersion=%[2]s -X %[1]s.gitMajor=%[3]s -X %[1]s.gitMinor=%[4]s", pkg, version, parts[0], parts[1])
	}
	return flags.String()
}

// runc is linked against the host's libraries, so a node must have the same ones or newer.
func runc() artifact {
	a := compiled("runc", "CGO_ENABLED=1", "-tags=seccomp", "-ldflags=-s -w", "tool")
	return a.keyed(a.key, hostSuite())
}

func compiled(module, cgo string, args ...string) artifact {
	files := []struct{ name, text string }{
		{"go.mod", recipe("recipes/" + module + ".mod")},
		{"go.sum", recipe("recipes/" + module + ".sum")},
		{"coredns/main.go", recipe("recipes/coredns.go.txt")},
	}
	return artifact{kind: module, verb: "compile", make: func(ctx context.Context, j job) error {
		err := os.Mkdir(filepath.Join(j.scratch, "coredns"), 0o755)
		for _, f := range files {
			err = errors.Join(err, os.WriteFile(filepath.Join(j.scratch, f.name), []byte(f.text), 0o644))
		}
		if err != nil {
			return err
		}
		// Go's own cache keeps each finished package, so an interrupted compile resumes too.
		build := goCommand(ctx, j.scratch, append([]string{"build", "-v", "-buildvcs=false", "-o", j.out + "/"}, args...)...)
		build.Env = append(build.Env, cgo, "GOGC=400")
		log := &buildLog{task: j.task}
		build.Stderr = log
		if _, err := command.Output(build); err != nil {
			return fmt.Errorf("%w%s", err, log.tail())
		}
		return nil
	}}.keyed(append([]string{cgo, fmt.Sprint(files)}, args...)...)
}

func goCommand(ctx context.Context, dir string, args ...string) *exec.Cmd {
	cmd := command.New(ctx, "go", args...)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "GOWORK=off", "GOOS=linux", "GOARCH="+runtime.GOARCH, "CGO_ENABLED=0")
	return cmd
}

// buildLog shows progress from `go build -v`, which prints a line for each package.
type buildLog struct {
	task  *progress.Task
	text  bytes.Buffer
	lines int
}

func (l *buildLog) Write(p []byte) (int, error) {
	l.lines += bytes.Count(p, []byte("\n"))
	l.task.Detailf("(%d modules and packages done)", l.lines)
	return l.text.Write(p)
}

func (l *buildLog) tail() []byte { return l.text.Bytes()[max(0, l.text.Len()-2000):] }
