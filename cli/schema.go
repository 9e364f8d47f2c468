package cli

import (
	"encoding/json"

	"github.com/spf13/cobra"

	"github.com/plimsoll/plimsoll/config"
	"github.com/plimsoll/plimsoll/driverfile"
)

//go:generate sh -c "for file in config driver; do go run ../cmd/plimsoll schema $DOLLAR{file} >../schemas/$DOLLAR{file}.json; done"

func (a *app) schema() *cobra.Command {
	return &cobra.Command{
		Use:       "schema config|driver",
		Short:     "Print the JSON Schema of the configuration or of a driver file",
		Example:   "  plimsoll schema driver >driver.schema.json",
		ValidArgs: []string{"config", "driver"},
		Args:      cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		RunE: func(_ *cobra.Command, args []string) error {
			schema := config.Schema
			if args[0] == "driver" {
				schema = driverfile.Schema
			}
			out := json.NewEncoder(a.out)
			out.SetIndent("", "  ")
			return out.Encode(schema())
		},
	}
}
