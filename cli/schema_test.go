package cli_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"sigs.k8s.io/yaml"
)

func TestSchemas(t *testing.T) {
	for name, c := range map[string]struct{ examples, wrong []string }{
		"config": {
			[]string{"examples/config.yaml", "test/vm/ordinary.yaml"},
			[]string{"{}", "{version: 2}", "{version: 1, threads: 2}", "{version: 1, cluster: {workers: 10}}", "{version: 1, claimSize: 1GB}", "{version: 1, samples: {zone: 5}}"},
		},
		"driver": {
			[]string{"examples/hostpath/driver.yaml", "examples/hostpath-unthrottled.yaml", "examples/existing-class.yaml", "test/filedriver/files/driver.yaml"},
			[]string{"{Manifest: a}", "{Capabilities: {blok: true}}", "{Wait: [{Kind: Pod}]}", "{Timeouts: {PodStart: 5}}", "{Helm: {Values: a.yaml}}"},
		},
	} {
		path := filepath.Join("..", "schemas", name+".json")
		printed, _ := plimsoll(t, "schema "+name, 0)
		if committed, err := os.ReadFile(path); string(committed) != printed {
			t.Fatalf("%s does not match the types (%v): run `make generate`", path, err)
		}
		schema, err := jsonschema.NewCompiler().Compile(path)
		must(t, err)
		validate := func(text []byte) error {
			text, err := yaml.YAMLToJSON(text)
			must(t, err)
			value, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
			must(t, err)
			return schema.Validate(value)
		}
		for _, example := range c.examples {
			text, err := os.ReadFile(filepath.Join("..", example))
			if must(t, err); validate(text) != nil {
				t.Errorf("%s: %v", example, validate(text))
			}
		}
		for _, text := range c.wrong {
			if validate([]byte(text)) == nil {
				t.Errorf("the %s schema accepts %s", name, text)
			}
		}
	}
}
