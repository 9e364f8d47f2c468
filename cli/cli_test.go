package cli_test

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/plimsoll/plimsoll/bench"
	"github.com/plimsoll/plimsoll/cli"
	"github.com/plimsoll/plimsoll/internal/version"
	"github.com/plimsoll/plimsoll/runner"
	"github.com/plimsoll/plimsoll/suites"
	"github.com/plimsoll/plimsoll/suites/lvm"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// sandbox moves to a directory with these files, which is also home and cache. No engine is on its PATH, so no mistake can make a cluster.
func sandbox(t *testing.T, files map[string]string) {
	dir := t.TempDir()
	t.Chdir(dir)
	for _, name := range []string{"HOME", "PATH", "PLIMSOLL_CACHE"} {
		t.Setenv(name, dir)
	}
	for _, name := range []string{"KUBECONFIG", "PLIMSOLL_ENGINE", "PLIMSOLL_IMAGES", "GITHUB_STEP_SUMMARY"} {
		t.Setenv(name, "")
	}
	for name, text := range files {
		must(t, os.MkdirAll(filepath.Dir(name), 0o755))
		must(t, os.WriteFile(name, []byte(text), 0o600))
	}
}

// tree is the text of every file in dir.
func tree(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	must(t, filepath.WalkDir(dir, func(path string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		text, err := os.ReadFile(path)
		files[path] = string(text)
		return err
	}))
	return files
}

// plimsoll runs a command line, and expects its exit code and each of the parts in what it prints.
func plimsoll(t *testing.T, line string, code int, parts ...string) (stdout, stderr string) {
	t.Helper()
	var out, errs strings.Builder
	got := cli.Main(strings.Fields(line), &out, &errs)
	all := out.String() + errs.String()
	if got != code || slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(all, part) }) {
		t.Errorf("plimsoll %s: want exit %d and %q, got exit %d and:\n%s", line, code, parts, got, all)
	}
	return out.String(), errs.String()
}

func wroteReports(t *testing.T, dir, cause string) {
	t.Helper()
	files := tree(t, dir)
	for _, name := range []string{"results.json", "report.html", "junit.xml", "summary.md"} {
		if !strings.Contains(files[filepath.Join(dir, name)], cause) {
			t.Errorf("%s does not say %q", name, cause)
		}
	}
}

func TestUsageErrorsNameTheirCauseAndMakeNothing(t *testing.T) {
	files := map[string]string{
		"key.yaml":    "clutser: {}",
		"value.yaml":  "cluster:\n  workers: 0",
		"syntax.yaml": "cluster: [",
		"known.yaml":  "Base: hostpath\nExpectedFailures:\n- {ID: no-such-check, Reason: slow}",
		"class.yaml":  "StorageClass: {FromExistingClassName: fast}\nDriverInfo: {Name: csi.example.com}",
	}
	sandbox(t, files)
	for line, cause := range map[string]string{
		"rnu":                                   `unknown command "rnu"`,
		"run --fcous x":                         "unknown flag: --fcous",
		"run --focus":                           "needs an argument: --focus",
		"run extra":                             `"extra"`,
		"run --focus (":                         "--focus: error parsing regexp",
		"run --skip [":                          "--skip: error parsing regexp",
		"run --focus no-such-check":             "nothing to run",
		"run --skip .":                          "nothing to run",
		"run --require gold":                    `"gold" is not a profile`,
		"run --driver hostpath --require lvm":   `"lvm" is not a profile of this driver's`,
		"run --config absent.yaml":              "absent.yaml",
		"run --config key.yaml":                 "clutser",
		"run --config value.yaml":               "value.yaml:2",
		"up --config syntax.yaml":               "syntax.yaml",
		"doctor --config key.yaml":              "clutser",
		"images --config key.yaml":              "clutser",
		"run --driver lmv":                      "lvm, hostpath or a driver file",
		"run --driver syntax.yaml":              "syntax.yaml",
		"run --driver class.yaml":               "--kubeconfig",
		"run --driver known.yaml":               `no check has the id "no-such-check"`,
		"run --name Big":                        `cluster name "Big"`,
		"run --cluster ../a":                    `cluster name "../a"`,
		"up --name a_b":                         `cluster name "a_b"`,
		"up --name=":                            `cluster name ""`,
		"down --name ../a":                      `cluster name "../a"`,
		"down --name=":                          `cluster name ""`,
		"run --context c":                       "name it with --kubeconfig",
		"run --storage-class fast":              "name it with --kubeconfig",
		"run --dry-run":                         "name it with --kubeconfig",
		"run --kubeconfig k --cluster c":        "not both",
		"run --kubeconfig k --keep":             "--keep and --name",
		"run --cluster c --name n":              "--keep and --name",
		"run --kubeconfig k --driver lvm":       "only on clusters that Plimsoll makes",
		"run --cluster c --driver hostpath":     "leave out --driver",
		"run --kubeconfig k --allow everything": `"everything" is not known`,
		"run --out key.yaml":                    "cannot write reports to --out",
		"clean":                                 "needs --kubeconfig",
		"report":                                "at least 1 arg",
		"report absent.json":                    "absent.json",
		"report key.yaml":                       "key.yaml",
		"compare one.json":                      "2 arg",
		"export --format xml one.json":          `"xml" is not csv or benchfmt`,
	} {
		if stdout, _ := plimsoll(t, line, 2, cause); stdout != "" {
			t.Errorf("plimsoll %s printed its error among its results: %s", line, stdout)
		}
		if _, err := os.Stat("out"); err == nil || !maps.Equal(tree(t, "."), files) {
			t.Fatalf("plimsoll %s made out, or left %q", line, slices.Sorted(maps.Keys(tree(t, "."))))
		}
	}
}

func TestHostWithNoEngineIsToldTheRemedy(t *testing.T) {
	sandbox(t, nil)
	for _, line := range []string{"doctor", "up", "images", "run"} {
		plimsoll(t, line, 2, "docker: not installed", "podman: not installed", "install Docker, or Podman")
	}
	wroteReports(t, "out", "no container engine works here")
	if _, err := os.Stat("clusters"); err == nil {
		t.Error("a cluster's state was made")
	}
	plimsoll(t, "run --cluster absent", 2, "plimsoll up --name absent")
}

func TestListGivesEveryIDFirstOnItsLine(t *testing.T) {
	stdout, _ := plimsoll(t, "list", 0, "\nreclaim-retain ", "\nbench-bind-idle ")
	var got, want []string
	for line := range strings.Lines(stdout) {
		got = append(got, strings.Fields(line)[0])
	}
	for _, item := range runner.Items(bench.Options{}, suites.Portable(), lvm.Suite()) {
		want = append(want, item.ID)
	}
	if !slices.Equal(got, want) {
		t.Errorf("listed %q, want %q", got, want)
	}
}

func TestAnotherDriverIsNotShownTheBundledChecks(t *testing.T) {
	sandbox(t, map[string]string{"class.yaml": "DriverInfo: {Name: csi.example.com}\nExpectedFailures: [{ID: wipe-none, Reason: old}]"})
	for _, driver := range []string{"hostpath", "class.yaml"} {
		if stdout, _ := plimsoll(t, "list --driver "+driver, 0, "\nreclaim-retain "); regexp.MustCompile(`(?m)^(lvm|lsc|wipe|bench-wipe)`).MatchString(stdout) {
			t.Errorf("%s has the bundled driver's checks:\n%s", driver, stdout)
		}
	}
	plimsoll(t, "run --driver class.yaml --kubeconfig absent", 2, "absent: no such file")
	if results := tree(t, "out")["out/results.json"]; strings.Contains(results, "wipe-none") || !strings.Contains(results, "reclaim-retain") {
		t.Errorf("the results are %s", results)
	}
}

func TestAReaderThatLeavesChangesNoExitCode(t *testing.T) {
	reader, closed, err := os.Pipe()
	must(t, errors.Join(err, reader.Close()))
	for line, want := range map[string]int{"list": 0, "export ../reports/testdata/minimal.json": 0} {
		if got := cli.Main(strings.Fields(line), closed, io.Discard); got != want {
			t.Errorf("plimsoll %s exits with %d", line, got)
		}
	}
}

func TestHelpVersionAndCompletion(t *testing.T) {
	plimsoll(t, "--version", 0, version.String())
	plimsoll(t, "--help", 0, "Exit codes", "PLIMSOLL_IMAGES")
	plimsoll(t, "completion bash", 0, "__start_plimsoll")
	plimsoll(t, "completion nushell", 2, "nushell")
	plimsoll(t, "__complete run --require=", 0, "core\n", "snapshot\n")
}

func TestSavedResults(t *testing.T) {
	text, err := os.ReadFile("../reports/testdata/minimal.json")
	must(t, err)
	sandbox(t, map[string]string{"good/results.json": string(text), "bad.json": strings.Replace(string(text), `"passed"`, `"failed"`, 1)})
	plimsoll(t, "report good bad.json --out site", 0, "site/report.html")
	plimsoll(t, "compare good good", 0)
	plimsoll(t, "compare bad.json good", 0, "reclaim-retain")
	plimsoll(t, "compare good bad.json --format markdown --out site", 1, "reclaim-retain")
	plimsoll(t, "compare good good --format pdf", 2, `"pdf" is not text, markdown or html`)
	plimsoll(t, "export good", 0, "bench-bind-idle", "41.2", "39.8")
	plimsoll(t, "export good --format benchfmt", 0, "Benchmark", "Immediate")
	site := tree(t, "site")
	for _, name := range []string{"report.html", "junit.xml", "compare.md", "compare.html"} {
		if !strings.Contains(site["site/"+name], "reclaim-retain") {
			t.Errorf("%s does not name the check", name)
		}
	}
}
