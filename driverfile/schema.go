package driverfile

import "github.com/plimsoll/plimsoll/internal/yamlfile"

// Schema is the JSON Schema of a driver file.
func Schema() *yamlfile.Schema {
	capabilities := map[string]*yamlfile.Schema{}
	for _, key := range capabilityKeys() {
		capabilities[key] = yamlfile.Typed("boolean")
	}
	text := yamlfile.Typed("string", "number", "boolean")
	return yamlfile.SchemaOf[driverFile](&yamlfile.Decoder{Formats: formats}, "Plimsoll driver file", map[string]*yamlfile.Schema{
		"Base": yamlfile.Typed("string"), "Capabilities": yamlfile.Object(capabilities), "ExtraArgs": yamlfile.MapOf(yamlfile.Typed("array", "string")),
		"Attributes": yamlfile.MapOf(text), "Command": text, "Values": yamlfile.Typed("object"),
	})
}
